//! KEGG's BRITE hierarchies, as `.keg` text or as JSON.

use std::{iter::successors, path::Path};

use itertools::Itertools;
use musicc_core::{Error, Ko, Note, Remedy, Result, Topic, table::feature_id};
use serde::Deserialize;

use super::{Entry, Features, is_module_id};

/// Whether `text` is such a file. In a `.keg` file, a `+` line names the deepest level, and `!`
/// stands above the first `A` line.
pub(super) fn is_brite(text: &str) -> bool {
    let is_mark = |line: &str| match line.trim_end().as_bytes() {
        [b'!'] | [b'+', b'A'..=b'Z', b'\t' | b' ', ..] => true,
        // Without those lines, the indented level below the first A tells.
        other => other.starts_with(b"B  ") && Ko::find_all(line).next().is_none(),
    };
    is_json(text) || text.lines().take(100).any(is_mark) && text.lines().any(|l| l.starts_with('A'))
}

fn is_json(text: &str) -> bool {
    text.trim_start().starts_with('{')
}

#[derive(Deserialize)]
struct Node {
    name: String,
    #[serde(default)]
    children: Vec<Node>,
}

impl Node {
    fn outline(self, depth: usize, lines: &mut Vec<(usize, String)>) {
        for mut child in self.children {
            lines.push((depth, std::mem::take(&mut child.name)));
            child.outline(depth + 1, lines);
        }
    }
}

/// Each heading and member in order, with its depth from 0.
fn outline(path: &Path, text: &str) -> Result<Vec<(usize, String)>> {
    if is_json(text) {
        let root: Node = serde_json::from_str(text)
            .map_err(|e| Error::in_file(path, format!("this JSON is no BRITE hierarchy: {e}")))?;
        let mut lines = Vec::new();
        root.outline(0, &mut lines);
        return Ok(lines);
    }
    let line = |line: &str| {
        let letter = line.bytes().next().filter(u8::is_ascii_uppercase)?;
        let label = line[1..].replace("<b>", "").replace("</b>", "").trim().to_owned();
        (!label.is_empty()).then_some((usize::from(letter - b'A'), label))
    };
    Ok(text.lines().filter_map(line).collect())
}

/// The members under each heading of `level`, or else under the heading right above them. A member
/// in a shallower branch goes to its deepest heading.
pub(super) fn read(
    path: &Path,
    text: &str,
    features: &Features<'_>,
    level: Option<&str>,
) -> Result<(Vec<Entry>, Vec<Note>)> {
    let lines = outline(path, text)?;
    let wanted = level.map(|level| match level.to_ascii_uppercase().as_bytes() {
        &[letter @ b'A'..=b'Z'] => usize::from(letter - b'A') + 1,
        _ => level.parse().unwrap_or(0),
    });
    let (mut above, mut found, mut deepest) = (Vec::<usize>::new(), Vec::new(), 0);
    let mut parents = vec![None; lines.len()];
    for (at, (depth, label)) in lines.iter().enumerate() {
        above.retain(|&heading| lines[heading].0 < *depth);
        let Some(member) = member(label, features) else {
            parents[at] = above.last().copied();
            above.push(at);
            continue;
        };
        deepest = deepest.max(above.len());
        let heading = above.iter().take(wanted.unwrap_or(usize::MAX)).next_back();
        found.extend(heading.zip(above.last()).map(|(&heading, &last)| ((heading, last), member)));
    }
    if let Some(level) =
        level.filter(|_| deepest > 0 && !wanted.is_some_and(|n| (1..=deepest).contains(&n)))
    {
        let message =
            format!("there is no level {level:?}; the levels are 1 to {deepest}, from the top");
        return Err(Error::invalid(message).about(path).remedy(Remedy::SetLevel));
    }

    let headings = found.into_iter().into_group_map().into_iter().sorted().collect_vec();
    let branch = |at: usize| {
        successors(Some(at), |&at| parents[at]).map(|at| lines[at].1.as_str()).collect_vec()
    };
    let branches = headings.iter().map(|&((at, _), _)| branch(at)).unique().collect_vec();
    let uses = branches.iter().flat_map(|up| (1..=up.len()).map(|length| &up[..length])).counts();
    let is_upper = headings.iter().any(|((at, last), _)| at != last);
    let entries = headings.into_iter().map(|((at, last), members)| {
        let (id, name) = id_and_name(&lines[at].1);
        // Many branches end in a heading such as "Others", so parents are added until it is unique.
        let set = id.map(String::from).unwrap_or_else(|| {
            let up = branch(at);
            let length = (1..up.len()).find(|&length| uses[&up[..length]] == 1);
            up[..length.unwrap_or(up.len())].iter().rev().join("; ")
        });
        let deepest = is_upper.then(|| last.to_string());
        Entry { set, name: name.to_owned(), members, inner: Vec::new(), deepest }
    });
    let text = format!("the sets are the deepest headings, of {deepest} levels");
    let note = Note::new(Topic::Guessed, text).remedy(Remedy::SetLevel);
    Ok((entries.collect(), Vec::from_iter((level.is_none() && deepest > 1).then_some(note))))
}

/// The feature that a line stands for. An organism's file has the gene, a tab, and then its KO.
fn member(label: &str, features: &Features<'_>) -> Option<String> {
    let mut words = label.split('\t').filter_map(|cell| cell.split_whitespace().next());
    let word = words.find(|word| features.contains_key(word) || Ko::parse(word).is_some())?;
    Some(feature_id(word).into_owned())
}

/// KEGG's id in a heading such as `00010 Glycolysis [PATH:ko00010]`, and its words.
fn id_and_name(label: &str) -> (Option<&str>, &str) {
    let tag = ["[PATH:", "[BR:"].iter().find_map(|tag| label.split_once(tag));
    let words = tag.map_or(label, |(words, _)| words).trim();
    let tagged = tag.and_then(|(_, rest)| rest.split([']', ' ']).next());
    match words.split_once(' ') {
        Some((id, name)) if is_module_id(id) => (Some(id), name.trim()),
        Some((number, name)) if number.len() == 5 && number.parse::<u32>().is_ok() => {
            (tagged, name.trim())
        }
        _ => (tagged, words),
    }
}
