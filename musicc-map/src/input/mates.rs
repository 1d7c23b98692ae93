//! Finds the files that are mates: their names differ only in mate marks, and their first reads
//! agree. The plainer the mark, the less agreement it needs.

use std::{
    cmp::Reverse,
    path::{Path, PathBuf},
    sync::OnceLock,
};

use itertools::Itertools;
use musicc_core::{Cause, Error, Remedy, Result, io};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{
    Kind,
    head::{Agreement, Head},
    stem::{Marks, Stem, without_suffix},
};

/// A file whose place in a sample is sought.
pub(super) struct File<'a> {
    pub path: &'a Path,
    pub stem: Stem,
    kind: Kind<'a>,
    head: OnceLock<Option<Head>>,
}

impl<'a> File<'a> {
    pub fn all(paths: &'a [PathBuf], kind: Kind<'a>) -> Vec<Self> {
        let file = |path: &'a PathBuf| Self {
            path,
            stem: Stem::new(path, kind.suffixes()),
            kind,
            head: OnceLock::new(),
        };
        paths.iter().map(file).collect()
    }

    fn head(&self) -> Option<&Head> {
        self.head.get_or_init(|| Head::read(self.path, self.kind)).as_ref()
    }

    /// The first reads of both, if both can be known.
    pub fn heads<'s>(&'s self, other: &'s Self) -> Option<(&'s Head, &'s Head)> {
        self.head().zip(other.head())
    }

    pub fn agreement(&self, other: &Self, name: &str) -> Agreement {
        self.heads(other).map_or(Agreement::Unknown, |(a, b)| a.agreement(b, name, self.kind))
    }
}

/// Two files whose names differ only in mate marks.
pub(super) struct Pair {
    /// Their places among the files.
    pub files: [usize; 2],
    /// The name that they have in common.
    pub name: String,
    pub marks: Marks,
    pub agreement: Agreement,
    needs: Agreement,
}

/// The mates among `files`, and the pairs of other files that are only named like mates.
pub(super) fn find(files: &[File<'_>]) -> Result<(Vec<Pair>, Vec<Pair>)> {
    let mut pairs = named_alike(files);
    pairs.par_iter_mut().for_each(|pair| {
        let [first, second] = pair.files.map(|at| &files[at]);
        pair.agreement = first.agreement(second, &pair.name);
    });
    pairs.sort_by_key(|p| (Reverse(p.agreement), p.marks.count_ones(), p.needs, p.marks, p.files));
    let mut is_mate = vec![false; files.len()];
    let (mut mates, mut others) = (Vec::new(), Vec::new());
    for pair in pairs {
        if pair.files.iter().any(|&at| is_mate[at]) {
            continue;
        }
        if are_mates(&pair, files)? {
            pair.files.iter().for_each(|&at| is_mate[at] = true);
            mates.push(pair);
        } else if pair.needs < Agreement::Named {
            others.push(pair);
        }
    }
    others.retain(|pair| pair.files.iter().all(|&at| !is_mate[at]));
    Ok((mates, others))
}

fn named_alike(files: &[File<'_>]) -> Vec<Pair> {
    let named = files.iter().enumerate().filter(|(_, file)| !io::is_stdin(file.path));
    let readings = named.flat_map(|(at, file)| file.stem.readings().map(move |r| (at, r)));
    let stems: FxHashSet<_> = files.iter().map(|file| file.stem.text.to_lowercase()).collect();
    let mut pairs = Vec::new();
    for alike in readings.into_group_map_by(|(_, reading)| reading.shape.clone()).into_values() {
        // Mates may lie in two folders, unless that leaves a choice.
        let folder = |at: usize| files[at].path.parent().filter(|_| alike.len() > 2);
        for near in alike.iter().into_group_map_by(|(at, _)| folder(*at)).into_values() {
            let &[(first, reading), (second, other)] =
                &near.into_iter().sorted_by_key(|(_, reading)| !reading.is_first).collect_vec()[..]
            else {
                continue;
            };
            if reading.is_first && !other.is_first {
                let File { stem, kind, .. } = &files[*first];
                // Beside an `R3`, `R1` and `R2` may as well be replicates.
                let has_third = stems.contains(&reading.shape.replace('/', "3").to_lowercase());
                pairs.push(Pair {
                    files: [*first, *second],
                    // Bowtie 2 puts the mark after the suffix: `gut.fq.1.gz`.
                    name: without_suffix(&stem.name(reading.marks), kind.suffixes()).to_owned(),
                    marks: reading.marks,
                    agreement: Agreement::Unknown,
                    needs: reading.needs.max(if has_third {
                        Agreement::Likely
                    } else {
                        Agreement::Unknown
                    }),
                });
            }
        }
    }
    pairs
}

fn are_mates(pair: &Pair, files: &[File<'_>]) -> Result<bool> {
    let [first, second] = pair.files.map(|at| &files[at]);
    if first.stem.is_orphaned() {
        // "Single" may as well be part of a sample's name, so shared reads still make mates.
        let shares_reads =
            pair.agreement == Agreement::Serial || pair.agreement >= Agreement::Named;
        return Ok(shares_reads && pair.agreement >= pair.needs);
    }
    match (pair.needs, pair.agreement, first.heads(second)) {
        (Agreement::Unknown, Agreement::Apart, Some((head, _))) if first.kind.is_hits() => {
            Ok(head.recurs_in(second.path, first.kind))
        }
        (Agreement::Unknown, Agreement::Apart, Some((a, b))) => {
            let message = format!(
                "is named as the mate of {}, but starts with the read \"{}\" where that has \"{}\"; \
                 the mates are out of step, or the files are not mates",
                first.path.display(),
                b.first.escape_ascii(),
                a.first.escape_ascii()
            );
            Err(Error::in_file(second.path, message)
                .because(Cause::Unsuitable)
                .remedy(Remedy::Sheet))
        }
        _ => Ok(pair.agreement >= pair.needs),
    }
}
