//! Quick looks at GFF3 and FASTA files, to learn which belong together.
//!
//! A look draws no conclusion from a pipe or a damaged file, whose faults are left to the readers.

use std::{
    io::{BufRead, Read},
    path::Path,
};

use super::{
    decode,
    features::{Line, MAX_LINES},
};
use crate::{
    genome::{
        ids,
        limits::{MAX_GENOME_BYTES, check_size},
    },
    io::{Lines, open_text},
};

/// The name of the sequence of a GFF3 file's first CDS.
pub fn first_sequence(gff: &Path) -> Option<String> {
    search(gff, |line| match line {
        Line::Feature([sequence, _, kind, ..]) if is_cds(kind) => {
            Some(ids::sequence(&decode(sequence)).to_owned())
        }
        _ => None,
    })?
}

/// Whether a GFF3 file surely has no CDS.
pub fn lacks_genes(gff: &Path) -> bool {
    search(gff, |line| {
        matches!(line, Line::Feature([_, _, kind, ..]) if is_cds(kind)).then_some(())
    }) == Some(None)
}

/// Whether a GFF3 file surely has no DNA at its end.
pub fn lacks_dna(gff: &Path) -> bool {
    search(gff, |line| matches!(line, Line::Dna).then_some(())) == Some(None)
}

/// The first name in a FASTA file that `is_wanted`.
pub fn sequence_name(fasta: &Path, is_wanted: impl Fn(&str) -> bool) -> Option<String> {
    let text = open_text(readable(fasta)?).ok()?.take(MAX_GENOME_BYTES);
    text.split(b'\n').map_while(Result::ok).find_map(|line| {
        let header = String::from_utf8_lossy(line.trim_ascii_start().strip_prefix(b">")?);
        let name = ids::sequence(header.split_whitespace().next()?);
        is_wanted(name).then(|| name.to_owned())
    })
}

/// Whether a FASTA file has a sequence of this name.
pub fn holds(fasta: &Path, sequence: &str) -> bool {
    sequence_name(fasta, |name| name == sequence).is_some()
}

fn is_cds(kind: &str) -> bool {
    kind.eq_ignore_ascii_case("CDS")
}

fn readable(path: &Path) -> Option<&Path> {
    (path.is_file() && check_size(path, MAX_GENOME_BYTES).is_ok()).then_some(path)
}

/// The first find among the lines up to the DNA, if there is one. The outer `None` is no conclusion.
fn search<T>(gff: &Path, find: impl Fn(&Line<'_>) -> Option<T>) -> Option<Option<T>> {
    let mut lines = Lines::open(readable(gff)?).ok()?;
    while lines.advance().ok()? {
        let line = Line::of(lines.text());
        match (find(&line), line) {
            (Some(found), _) => return Some(Some(found)),
            (_, Line::Dna) => break,
            (_, Line::Malformed) => return None,
            _ if lines.number() > MAX_LINES => return None,
            _ => {}
        }
    }
    Some(None)
}
