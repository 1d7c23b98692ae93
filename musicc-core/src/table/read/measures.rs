//! Columns that are named for what they measure, as `TPM` or `S1 Read Count` is.

use itertools::Itertools;

use super::id;
use crate::table::text::plain;

/// What a measure is good for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// Reads, which grow with a gene's length.
    Count,
    /// An abundance that is already divided by length.
    Corrected,
    /// An abundance that may be either.
    Unstated,
    Length,
    /// No abundance.
    Other,
}

/// The measures as [`plain`] spells them, the better first within each kind.
#[rustfmt::skip]
const MEASURES: [(Kind, &[&str]); 5] = [
    (Kind::Count, &["readcount", "readcounts", "rawreadcount", "rawcount", "rawcounts", "numreads",
        "estcounts", "expectedcount", "mappedreads", "count", "counts", "reads", "mapped"]),
    (Kind::Corrected, &["tpm", "rpkm", "fpkm", "rpk", "rpks", "readsperbase", "trimmedmean", "meandepth",
        "meancoverage", "avgfold", "mean", "depth", "coverage"]),
    (Kind::Unstated, &["taxonfunctionabun", "countcontributedbyotu", "abundance", "relativeabundance",
        "cpm", "value", "freq"]),
    (Kind::Length, &["effectivelength", "efflength", "length", "genelength",
        "ntlength", "orflength", "cdslength", "seqlength", "sequencelength", "featurelength",
        "genelen", "orflen", "cdslen", "seqlen", "len", "transcriptlength", "kolength",
        "meanlength", "avglength", "averagelength", "medianlength", "genesize", "size", "width",
        "lengthkb", "genelengthkb", "lengthaa", "genelengthaa", "aalength", "proteinlength"]),
    (Kind::Other, &["variance", "var", "percent", "pct", "coveredfraction", "coveredbases", "covbases", "rawbasecount",
        "bases", "anir", "meanbaseq", "meanmapq", "contiglength", "unmapped", "unmappedreads",
        "coveredpercent", "plusreads", "minusreads", "refgc", "readgc", "medianfold", "stddev"]),
];
/// Units that may follow any name of a length.
const BASES: [&str; 3] = ["bp", "nt", "bases"];
/// The most words in a measure's name.
const MOST_WORDS: usize = 3;

/// A column's measure.
#[derive(Debug, Clone, Copy)]
pub(super) struct Measure<'a> {
    pub kind: Kind,
    pub name: &'static str,
    /// The rest of the column's name, which may be empty.
    pub sample: &'a str,
    /// Its place in its kind.
    rank: usize,
}

impl<'a> Measure<'a> {
    /// The longest measure with which a column's name ends or starts.
    pub fn of(column: &'a str) -> Option<Self> {
        // In capitals, or beside other words, these units may be a sample's initials.
        let column = if ["bp", "nt"].contains(&column) { "length" } else { column };
        let starts = id::words(column).map(|(start, _)| start).collect_vec();
        let known = |name: &str, sample: &'a str| {
            let name = plain(name);
            let unitless = BASES.iter().find_map(|unit| name.strip_suffix(unit));
            MEASURES.iter().find_map(|&(kind, names)| {
                let name = unitless.filter(|_| kind == Kind::Length).unwrap_or(&name);
                let rank = names.iter().position(|known| *known == name)?;
                let sample = sample.trim_matches([' ', '_', '.', '-', ':', '(', ')', '[', ']']);
                Some(Self { kind, name: names[rank], sample, rank })
            })
        };
        (1..=MOST_WORDS.min(starts.len())).rev().find_map(|words| {
            let (rest, end) = column.split_at(starts[starts.len() - words]);
            let (start, after) = column.split_at(*starts.get(words).unwrap_or(&column.len()));
            known(end, rest).or_else(|| known(start, after))
        })
    }

    pub fn is_abundance(&self) -> bool {
        matches!(self.kind, Kind::Count | Kind::Corrected | Kind::Unstated)
    }
}

/// The measure to take as the values. Counts tell the most, but only with their lengths.
pub(super) fn best<'a>(
    measures: impl Iterator<Item = Measure<'a>> + Clone,
) -> Option<&'static str> {
    let order = match best_length(measures.clone()) {
        Some(_) => [Kind::Count, Kind::Corrected, Kind::Unstated],
        None => [Kind::Corrected, Kind::Count, Kind::Unstated],
    };
    order.into_iter().find_map(|kind| best_of(kind, measures.clone()))
}

/// The measure to take as the lengths.
pub(super) fn best_length<'a>(measures: impl Iterator<Item = Measure<'a>>) -> Option<&'static str> {
    best_of(Kind::Length, measures)
}

/// The bases in one unit of the measure of length that has this name.
pub(super) fn bases(length: &str) -> f64 {
    match length {
        "lengthkb" | "genelengthkb" => 1000.0,
        "lengthaa" | "genelengthaa" | "aalength" | "proteinlength" => 3.0,
        _ => 1.0,
    }
}

fn best_of<'a>(kind: Kind, measures: impl Iterator<Item = Measure<'a>>) -> Option<&'static str> {
    measures.filter(|measure| measure.kind == kind).min_by_key(|m| m.rank).map(|m| m.name)
}
