//! A file's name, and the words in it that may say which reads of a sample it holds.

use std::{path::Path, sync::LazyLock};

use itertools::Itertools;
use musicc_core::io;
use regex::Regex;

use super::head::Agreement;

const SEPARATORS: [char; 4] = ['_', '.', '-', ' '];
/// Each tool adds a mark or two, at the end of the name. The limit keeps their subsets few.
const MAX_MARKS: usize = 4;
/// Words after which a 1 or 2 numbers a mate.
const NUMBERED: &[&str] = &["read", "mate", "pair", "paired", "pe", "end", "val", "unpaired"];
/// The words for the first and the second mate, and what the reads must show.
const DIRECTIONS: [(&str, &str, Agreement); 5] = [
    ("forward", "reverse", Agreement::Serial),
    ("fwd", "rev", Agreement::Serial),
    ("fw", "rv", Agreement::Serial),
    ("f", "r", Agreement::Likely),
    ("left", "right", Agreement::Likely),
];
/// Words for reads that have lost their mates.
const ORPHANED: &[&str] =
    &["unpaired", "unmatched", "single", "singles", "singleton", "singletons", "orphan", "orphans"];
/// Their short forms, which mean that only after the last mark, as in `gut_R1_U`.
const ORPHANED_SHORT: &[&str] = &["u", "un", "up", "unp", "se"];
/// Words that set the pairs and the single reads of one library apart, but have other uses too.
const LAYOUTS: &[&str] = &["pe", "se", "merged", "assembled", "collapsed", "extendedfrags"];
/// Words that only some of the files from one run of a trimmer may have.
const TRIMMED: &[&str] = &["trim", "trimmed", "truncated"];
/// Words for the pairs that a trimmer or a merger of mates left as pairs. They name no sample.
const STILL_PAIRED: &[&str] = &["paired", "unmerged", "unassembled", "notcombined"];
/// Words for the reads that a trimmer rejected.
const REJECTED: &[&str] = &["discarded", "fail", "failed"];

/// A word that ends in a lone 1 or 2, or in that and letters for paired or unpaired.
static DIGIT_MARK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)^(|.*\D)([12])((?i:p|un?|))$").expect("the pattern is valid")
});
static LANE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)^(.+)_L(00[0-9](?:_0[0-9][0-9])?)([_.].*)?$").expect("the pattern is valid")
});

/// A set of a stem's marks, the last of which is the lowest bit.
pub(super) type Marks = u8;

/// A file's name without its suffixes.
#[derive(Debug)]
pub(super) struct Stem {
    pub text: String,
    words: Vec<Word>,
    /// The name of the file's folder, which names the sample if nothing else does.
    folder: String,
}

#[derive(Debug)]
struct Word {
    separator: String,
    text: String,
    mark: Option<(Marks, Mark)>,
}

#[derive(Debug)]
struct Mark {
    is_first: bool,
    /// The least agreement of reads that makes two files with this mark mates.
    needs: Agreement,
    /// The word as it is in both mates' names.
    shape: String,
    /// What of the word belongs to the sample's name.
    rest: String,
    is_orphaned: bool,
}

/// One way to read a stem as that of a mate.
pub(super) struct Reading {
    /// What the stem of the other mate has too.
    pub shape: String,
    pub marks: Marks,
    pub is_first: bool,
    pub needs: Agreement,
}

impl Stem {
    pub fn new(path: &Path, suffixes: &[&str]) -> Self {
        let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
        let text = without_suffix(&name, suffixes).to_owned();
        let separators = std::iter::once("").chain(text.matches(SEPARATORS));
        let word = |(separator, text): (&str, &str)| Word {
            separator: separator.to_owned(),
            text: text.to_owned(),
            mark: None,
        };
        let mut words: Vec<Word> = separators.zip(text.split(SEPARATORS)).map(word).collect();
        let marks = (0..words.len()).rev().filter_map(|at| Some((at, Mark::of(&words, at)?)));
        for (bit, (at, mark)) in marks.take(MAX_MARKS).enumerate().collect::<Vec<_>>() {
            words[at].mark = Some((1 << bit, mark));
        }
        let absolute = std::path::absolute(path).unwrap_or_default();
        let folder = absolute.parent().and_then(Path::file_name).unwrap_or(text.as_ref());
        Self { folder: folder.to_string_lossy().into_owned(), text, words }
    }

    /// Every set of marks that all stand for the same mate, later marks first.
    pub fn readings(&self) -> impl Iterator<Item = Reading> {
        let count = self.words.iter().filter(|word| word.mark.is_some()).count();
        (1..1 << count).filter_map(|marks: Marks| {
            let chosen = || self.words.iter().filter_map(|word| word.mark_in(marks));
            let is_first = chosen().next()?.is_first;
            let mut needs = chosen().map(|mark| mark.needs).min()?;
            if marks.count_ones() > 1 {
                needs = needs.max(Agreement::Serial);
            }
            let shape = self.words.iter().flat_map(|word| {
                [&*word.separator, word.mark_in(marks).map_or(&word.text, |mark| &mark.shape)]
            });
            let is_one_mate = chosen().all(|mark| mark.is_first == is_first);
            is_one_mate.then(|| Reading { shape: shape.collect(), marks, is_first, needs })
        })
    }

    /// The name without these marks and the words that go with them.
    pub fn name(&self, marks: Marks) -> String {
        let kept = self.kept(marks).flat_map(|(separator, text)| [separator, text]);
        match kept.skip(1).collect::<String>() {
            name if name.is_empty() => self.folder.clone(),
            name => name,
        }
    }

    /// What the files of one library's pairs and single reads have in common without these marks.
    pub fn library(&self, marks: Marks) -> String {
        let is_layout = |word: &str| {
            [ORPHANED, LAYOUTS, TRIMMED, REJECTED].iter().any(|kind| is_any(word, kind))
                || self.after(marks) == Some(word)
                    && (is_any(word, ORPHANED_SHORT) || is_any(word, &["p"]))
        };
        match self.kept(marks).map(|(_, text)| text).filter(|word| !is_layout(word)).join("_") {
            library if library.is_empty() => self.folder.clone(),
            library => library,
        }
    }

    /// Whether the name says that the reads have lost their mates.
    pub fn is_orphaned(&self) -> bool {
        self.words.iter().any(|word| {
            is_any(&word.text, ORPHANED) || word.mark.as_ref().is_some_and(|(_, m)| m.is_orphaned)
        }) || self.after(Marks::MAX).is_some_and(|word| is_any(word, ORPHANED_SHORT))
    }

    /// Whether the name says that the reads failed a filter.
    pub fn is_rejected(&self) -> bool {
        self.words.iter().any(|word| is_any(&word.text, REJECTED))
    }

    /// The stem of the first reads, if this is that of Illumina's index reads.
    pub fn indexed(&self) -> Option<String> {
        let at = self.words.iter().rposition(|word| matches!(&*word.text, "I1" | "I2"))?;
        let words = self.words.iter().enumerate();
        Some(
            words
                .flat_map(|(i, w)| [&*w.separator, if i == at { "R1" } else { &w.text }])
                .collect(),
        )
    }

    /// The word after the last mark, if that is among `marks` and is no part of the sample's name.
    fn after(&self, marks: Marks) -> Option<&str> {
        let last = self.words.iter().rposition(|word| word.mark.is_some())?;
        self.words[last].mark_in(marks).filter(|mark| mark.rest.is_empty())?;
        self.words.get(last + 1).map(|word| &*word.text)
    }

    fn kept(&self, marks: Marks) -> impl Iterator<Item = (&str, &str)> {
        let is_mark = move |at: usize| self.words.get(at).and_then(|w| w.mark_in(marks)).is_some();
        self.words.iter().enumerate().filter_map(move |(at, word)| {
            let text = match word.mark_in(marks) {
                Some(mark) if mark.rest.is_empty() => return None,
                Some(mark) => &mark.rest,
                None => &word.text,
            };
            let goes_with_mark = (text == "001" && at > 0 && is_mark(at - 1))
                || (text == "val" && is_mark(at + 1))
                || is_any(text, STILL_PAIRED);
            (!goes_with_mark).then_some((&*word.separator, &**text))
        })
    }
}

impl Word {
    fn mark_in(&self, marks: Marks) -> Option<&Mark> {
        self.mark.as_ref().filter(|(bit, _)| bit & marks != 0).map(|(_, mark)| mark)
    }
}

impl Mark {
    fn of(words: &[Word], at: usize) -> Option<Self> {
        let Word { separator, text, .. } = &words[at];
        let Some(parts) = DIGIT_MARK.captures(text) else {
            let &(first, _, needs) = DIRECTIONS.iter().find(|(a, b, _)| is_any(text, &[a, b]))?;
            let (is_first, shape) = (is_any(text, &[first]), format!("/{first}"));
            return Some(Self { is_first, needs, shape, rest: String::new(), is_orphaned: false });
        };
        let (_, [before, digit, after]) = parts.extract();
        let (needs, rest) = match before {
            "" | "R" | "r" if !after.is_empty() => (Agreement::Serial, ""),
            _ if !after.is_empty() => return None,
            // Illumina's index reads.
            "I" => return None,
            "R" | "r" if matches!(&**separator, "_" | ".") => (Agreement::Unknown, ""),
            "R" | "r" if at + 1 == words.len() => (Agreement::Serial, ""),
            "" if at > 0 && is_any(&words[at - 1].text, NUMBERED) => (Agreement::Serial, ""),
            "" | "R" | "r" => (Agreement::Likely, ""),
            _ if is_any(before, NUMBERED) => (Agreement::Serial, ""),
            _ => match before.strip_suffix('R') {
                Some(rest) => (Agreement::Named, rest),
                None => (Agreement::Numbered, before),
            },
        };
        Some(Self {
            is_first: digit == "1",
            needs,
            // No file name holds a slash.
            shape: format!("{before}/{after}").to_lowercase(),
            rest: rest.to_owned(),
            is_orphaned: is_any(after, ORPHANED_SHORT) || is_any(before, ORPHANED),
        })
    }
}

fn is_any(word: &str, words: &[&str]) -> bool {
    words.iter().any(|other| word.eq_ignore_ascii_case(other))
}

/// A name without a suffix for compression and one of `suffixes`.
pub(super) fn without_suffix<'a>(name: &'a str, suffixes: &[&str]) -> &'a str {
    let name = io::strip_compression_suffix(name);
    match name.rsplit_once('.') {
        Some((stem, suffix)) if !stem.is_empty() && is_any(suffix, suffixes) => stem,
        _ => name,
    }
}

/// A name without Illumina's lane and the number of its chunk, and those.
pub(super) fn split_lane(name: &str) -> (String, Option<String>) {
    match LANE.captures(name) {
        Some(parts) => {
            let after = parts.get(3).map_or("", |part| part.as_str());
            ([&parts[1], after].concat(), Some(parts[2].to_owned()))
        }
        None => (name.to_owned(), None),
    }
}
