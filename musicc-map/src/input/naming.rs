//! Groups files into samples by their names.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use musicc_core::{Error, Result, io};
use regex::Regex;
use rustc_hash::FxHashMap;

use super::{
    Run, Sample,
    fastx::Fastx,
    reader::{are_mates, read_name},
};

/// The suffixes of read files, less any for compression.
pub const READ_SUFFIXES: &[&str] = &["fastq", "fq", "fasta", "fa", "fna", "fas", "ffn"];

/// `_R1` as a whole word, with Illumina's `_001`, or a final `_1`. The last in a name is the mark.
static MATE_MARK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)^(?:(.+)[_.][Rr]([12])(?:_001)?([_.].*)?|(.+)[_.]([12]))$")
        .expect("the pattern is valid")
});
static LANE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?s)^(.+)_L(00[0-9])([_.].*)?$").expect("the pattern is valid"));

/// Groups files into samples, in the order of their first files.
///
/// A sample is named by its file, less compression and one of `suffixes`. `_R1` and `_R2` files
/// are mates when both are there. `_1` and `_2` may as well number samples, so such files are mates
/// only when their first reads say so. Lanes such as `_L001` merge. Standard input, `-`, is named
/// `stdin_name`.
pub fn group(
    paths: &[PathBuf],
    stdin_name: Option<&str>,
    suffixes: &[&str],
) -> Result<Vec<Sample>> {
    let stems: Vec<String> = paths.iter().map(|path| stem(path, suffixes)).collect();
    let marks: Vec<Option<Mark>> = stems.iter().map(|stem| Mark::find(stem)).collect();
    let mut by_mark: FxHashMap<&Mark, Vec<usize>> = FxHashMap::default();
    for (file, mark) in marks.iter().enumerate() {
        mark.iter().for_each(|mark| by_mark.entry(mark).or_default().push(file));
    }
    let mut samples = Samples::default();
    let mut unmated = Vec::new();
    for (file, path) in paths.iter().enumerate() {
        let single = Run { reads: path.clone(), mates: None };
        if io::is_stdin(path) {
            samples.add(stdin_name.unwrap_or("stdin").to_owned(), None, single)?;
            continue;
        }
        let pair = marks[file].as_ref().and_then(|mark| {
            let other = Mark { is_first: !mark.is_first, ..mark.clone() };
            let (&[_], &[mate]) = (&by_mark[mark][..], &by_mark.get(&other)?[..]) else {
                return None;
            };
            let (first, second) = if mark.is_first { (file, mate) } else { (mate, file) };
            (mark.is_explicit || start_with_mates(&paths[first], &paths[second], &mark.rest))
                .then_some((mark, first, second))
        });
        let (stem, run) = match pair {
            Some((_, first, second)) if file != first.min(second) => continue,
            Some((mark, first, second)) => (
                &mark.rest,
                Run { reads: paths[first].clone(), mates: Some(paths[second].clone()) },
            ),
            None => {
                unmated.extend(marks[file].iter().filter(|m| m.is_explicit).map(|m| (m, path)));
                (&stems[file], single)
            }
        };
        let (name, lane) = split_lane(stem);
        samples.add(name, lane, run)?;
    }
    for (mark, path) in unmated {
        if let (name, Some(_)) = split_lane(&mark.rest)
            && samples.lanes.contains_key(&name)
        {
            let message =
                format!("other lanes of {name:?} are paired, but this file's mate is missing");
            return Err(Error::in_file(path, format!("{message}; add it, or use a sample sheet")));
        }
    }
    Ok(samples.list)
}

/// Whether a file exists and is named as reads are.
pub(super) fn is_read_file(path: &Path) -> bool {
    stem(path, READ_SUFFIXES) != stem(path, &[]) && path.exists()
}

fn stem(path: &Path, suffixes: &[&str]) -> String {
    let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
    let name = io::strip_compression_suffix(&name);
    match name.rsplit_once('.') {
        Some((stem, suffix))
            if !stem.is_empty() && suffixes.iter().any(|s| suffix.eq_ignore_ascii_case(s)) =>
        {
            stem.to_owned()
        }
        _ => name.to_owned(),
    }
}

/// The part of a file name that may say which mate it holds.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
struct Mark {
    /// The name without the mark.
    rest: String,
    is_first: bool,
    /// Whether it is `_R1`, and not just `_1`.
    is_explicit: bool,
}

impl Mark {
    fn find(stem: &str) -> Option<Self> {
        let parts = MATE_MARK.captures(stem)?;
        let part = |group| parts.get(group).map_or("", |part| part.as_str());
        Some(Self {
            rest: [part(1), part(3), part(4)].concat(),
            is_first: part(2) == "1" || part(5) == "1",
            is_explicit: parts.get(2).is_some(),
        })
    }
}

fn split_lane(stem: &str) -> (String, Option<String>) {
    match LANE.captures(stem) {
        Some(parts) => {
            let after = parts.get(3).map_or("", |part| part.as_str());
            ([&parts[1], after].concat(), Some(parts[2].to_owned()))
        }
        None => (stem.to_owned(), None),
    }
}

/// Whether two files open with the two reads of one pair. Equal names alone are not enough, as
/// simulators number each sample's reads alike: the headers must differ, as mate numbers make them,
/// or bear the files' own accession.
fn start_with_mates(first: &Path, second: &Path, accession: &str) -> bool {
    let header = |path: &Path| {
        // A pipe can be read only once.
        path.is_file().then(|| Fastx::open(path).ok()?.next(|header, _| header.to_vec()).ok()?)?
    };
    let (Some(first), Some(second)) = (header(first), header(second)) else { return false };
    let (a, b) = (read_name(&first), read_name(&second));
    let illumina = first[a.len()..].starts_with(b" 1:") && second[b.len()..].starts_with(b" 2:");
    are_mates(a, b) && (a != b || illumina || a.starts_with(format!("{accession}.").as_bytes()))
}

#[derive(Default)]
struct Samples {
    list: Vec<Sample>,
    /// Each sample's place in the list, and the file of each of its lanes.
    lanes: FxHashMap<String, (usize, BTreeMap<Option<String>, PathBuf>)>,
}

impl Samples {
    fn add(&mut self, name: String, lane: Option<String>, run: Run) -> Result<()> {
        let (place, lanes) = self.lanes.entry(name.clone()).or_insert_with(|| {
            self.list.push(Sample { name: name.clone(), runs: Vec::new() });
            (self.list.len() - 1, BTreeMap::new())
        });
        let collides = |other: &Option<String>| lane.is_none() || other.is_none() || *other == lane;
        if let Some((_, earlier)) = lanes.iter().find(|(other, _)| collides(other)) {
            return Err(Error::invalid(format!(
                "{} and {} would both be the sample {name:?}; rename one, or use a sample sheet",
                earlier.display(),
                run.reads.display()
            )));
        }
        lanes.insert(lane, run.reads.clone());
        self.list[*place].runs.push(run);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each sample as `name:files`.
    fn grouped(files: &[impl AsRef<Path>]) -> Result<Vec<String>> {
        let paths: Vec<_> = files.iter().map(|file| file.as_ref().to_owned()).collect();
        let samples = group(&paths, Some("piped"), READ_SUFFIXES)?;
        Ok(samples.iter().map(|s| format!("{}:{}", s.name, s.files().count())).collect())
    }

    #[test]
    fn names_lose_suffixes_lanes_and_the_marks_of_present_mates() {
        let files = [
            "in/b.v2.FASTQ.gz",
            "a_S1_L001_R2_001.fq",
            "a_S1_L001_R1_001.fq",
            "a_S1_L002_R1_001.fq",
            "a_S1_L002_R2_001.fq",
            "lone_R1.fa.zst",
            "c_R1.trimmed.fq",
            "c_R2.trimmed.fq",
            "HD32R1.fq",
            "-",
        ];
        let expected = ["b.v2:1", "a_S1:4", "lone_R1:1", "c.trimmed:2", "HD32R1:1", "piped:1"];
        assert_eq!(grouped(&files).unwrap(), expected);
    }

    #[test]
    fn collisions_and_a_lane_without_its_mate_are_errors() {
        for files in [
            &["x/a.fq", "y/a.fa"][..],
            &["a.fq", "a_L001.fq"],
            &["a.fq", "a_R1.fq", "a_R2.fq"],
            &["x/a_R1.fq", "x/a_R2.fq", "y/a_R1.fq"],
            &["-", "-"],
        ] {
            assert!(grouped(files).unwrap_err().to_string().contains("would both be"), "{files:?}");
        }
        let error = grouped(&["a_L001_R1.fq", "a_L001_R2.fq", "a_L002_R1.fq"]).unwrap_err();
        assert!(error.to_string().contains("mate is missing"));
    }

    #[test]
    fn numbered_files_are_mates_only_if_their_reads_say_so() {
        let dir = tempfile::tempdir().unwrap();
        let files = [dir.path().join("SRR7_1.fa"), dir.path().join("SRR7_2.fa")];
        for (headers, samples) in [
            (["SRR7.1", "SRR7.1"], 1),
            (["x/1", "x/2"], 1),
            (["x 1:N:0", "x 2:N:0"], 1),
            (["read1", "read1"], 2),
            (["x/1", "y/2"], 2),
        ] {
            for (file, header) in files.iter().zip(headers) {
                std::fs::write(file, format!(">{header}\nACGT\n")).unwrap();
            }
            assert_eq!(grouped(&files).unwrap().len(), samples, "{headers:?}");
        }
    }
}
