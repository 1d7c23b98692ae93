//! A file's first reads, and what they say about two files.

use std::path::Path;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{
    Kind,
    fastx::Fastx,
    read_name::{are_mates, is_unique, mate_number, read_name, source, split},
};
use crate::tabular;

/// Enough for two files to share a read although each has lost most of them.
const READS: usize = 200;
/// Files of hits lack many reads, so fewer than this may share none by chance.
const TELLING_HITS: usize = 50;

/// How well the first reads of two files agree, from worst to best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Agreement {
    /// They are of different libraries.
    Foreign,
    /// They have no name in common.
    Apart,
    /// A file is a pipe or unreadable, or lists too few reads.
    Unknown,
    /// They share names that any two samples might share, such as `read1`.
    Serial,
    /// They are hits that share no name, but bear opposite mate numbers or the files' accession.
    Likely,
    /// They share names that no other sample has.
    Named,
    /// They share names, with opposite mate numbers.
    Numbered,
}

#[derive(Debug)]
pub(super) struct Head {
    /// The name of the first read.
    pub first: Vec<u8>,
    /// Whether the two reads of a pair follow each other.
    pub is_interleaved: bool,
    /// For each read, a hash that another file has only if it holds that fragment.
    pub identities: Vec<u64>,
    /// A hash of the headers and the bases or hits, which copies of a file have in common.
    pub digest: u64,
    /// The instrument or the accession, if all the names start with one.
    run: Option<Vec<u8>>,
    /// The hashes of the names without their mate numbers.
    fragments: FxHashSet<u64>,
    /// The mate number that all the reads have.
    mate: Option<u8>,
    /// How many bytes at the end of each name are a mate number that only their sameness reveals.
    ending: usize,
}

impl Head {
    /// `None` for a pipe, which can be read only once, and for a file without readable reads.
    pub fn read(path: &Path, kind: Kind<'_>) -> Option<Self> {
        let mut reads: Vec<(Vec<u8>, u64)> = Vec::new();
        visit(path, kind, |header, content| {
            let is_same_read = kind.is_hits() && reads.last().is_some_and(|last| last.0 == header);
            if !is_same_read {
                reads.push((header.to_owned(), xxh3_64(content)));
            }
            reads.len() < READS
        });
        let first = read_name(&reads.first()?.0).to_owned();
        let names = || reads.iter().map(|(header, _)| read_name(header));
        let stated = reads.iter().map(|(header, _)| mate_number(header)).all_equal_value();
        let (mate, ending) = match (stated.ok().flatten(), &first[..]) {
            (None, &[.., mark, mate @ (b'1' | b'2')])
                if mark.is_ascii_punctuation()
                    && !names().all_equal()
                    && names().all(|name| name.ends_with(&[mark, mate])) =>
            {
                (Some(mate), 2)
            }
            (stated, _) => (stated, 0),
        };
        let identity = |(name, &(_, content)): (&[u8], &(_, u64))| {
            xxh3_64_with_seed(fragment(name, ending), if is_unique(name) { 0 } else { content })
        };
        let is_pair = |(a, b): (&[u8], &[u8])| split(a).0 == split(b).0;
        Some(Self {
            is_interleaved: match kind {
                Kind::Reads => {
                    reads.len() > 1 && names().tuples().all(is_pair) && !names().all_equal()
                }
                Kind::Hits(_) => names().tuple_windows().any(is_pair),
            },
            identities: names().zip(&reads).map(identity).collect(),
            digest: reads
                .iter()
                .fold(0, |digest, (header, content)| xxh3_64_with_seed(header, digest ^ content)),
            run: names()
                .map(source)
                .all_equal_value()
                .ok()
                .flatten()
                .filter(|_| is_unique(&first))
                .map(Vec::from),
            fragments: names().map(|name| xxh3_64(fragment(name, ending))).collect(),
            first,
            mate,
            ending,
        })
    }

    /// The agreement with `other`, if the two files would make a sample of this `name`.
    pub fn agreement(&self, other: &Self, name: &str, kind: Kind<'_>) -> Agreement {
        let mates = self.mate.zip(other.mate);
        let (opposite, alike) = mates.map_or((false, false), |(a, b)| (a != b, a == b));
        let bears_name = [self, other].iter().all(|h| source(&h.first) == Some(name.as_bytes()));
        let unique = is_unique(&self.first) && is_unique(&other.first);
        let fewest = self.fragments.len().min(other.fragments.len());
        if self.overlaps(other) {
            return match () {
                () if opposite => Agreement::Numbered,
                () if bears_name || (unique && !alike) => Agreement::Named,
                () if alike && !unique => Agreement::Foreign,
                () => Agreement::Serial,
            };
        }
        match kind {
            _ if alike || (unique && !opposite && source(&self.first) != source(&other.first)) => {
                Agreement::Foreign
            }
            Kind::Hits(_) if opposite || bears_name => Agreement::Likely,
            Kind::Hits(_) if fewest < TELLING_HITS => Agreement::Unknown,
            Kind::Reads if fewest == 1 && are_mates(&self.first, &other.first) => Agreement::Likely,
            _ => Agreement::Apart,
        }
    }

    /// Whether the two have the name of a fragment in common.
    pub fn overlaps(&self, other: &Self) -> bool {
        !self.fragments.is_disjoint(&other.fragments)
    }

    /// Whether these names come from the same run as those of `pairs`, if both name their runs.
    pub fn is_of_run(&self, pairs: &Self) -> Option<bool> {
        // AdapterRemoval puts `M_` before the names of merged reads.
        self.run.as_ref().zip(pairs.run.as_ref()).map(|(own, theirs)| own.ends_with(theirs))
    }

    /// Whether the first names are the same up to their first digits.
    pub fn is_named_like(&self, other: &Self) -> bool {
        self.first.split(u8::is_ascii_digit).next() == other.first.split(u8::is_ascii_digit).next()
    }

    /// Whether one of these fragments is anywhere in a file. Some aligners reorder the reads.
    pub fn recurs_in(&self, path: &Path, kind: Kind<'_>) -> bool {
        let mut found = false;
        visit(path, kind, |header, _| {
            found = self.fragments.contains(&xxh3_64(fragment(read_name(header), self.ending)));
            !found
        });
        found
    }
}

fn fragment(name: &[u8], ending: usize) -> &[u8] {
    split(&name[..name.len().saturating_sub(ending)]).0
}

/// Hands each header, and the bases or the hit, to `take` for as long as it asks for more. Faults
/// only end the visit: they are reported when the file is read for its counts.
fn visit(path: &Path, kind: Kind<'_>, mut take: impl FnMut(&[u8], &[u8]) -> bool) {
    if musicc_core::io::is_stdin(path) || !path.is_file() {
        return;
    }
    match kind {
        Kind::Hits(columns) => tabular::visit_rows(path, columns, take),
        Kind::Reads => {
            let Ok(mut file) = Fastx::open(path) else { return };
            while let Ok(Some(true)) = file.next(&mut take) {}
        }
    }
}
