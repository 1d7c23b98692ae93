//! The tables of `musicc markers`.

use std::{
    collections::BTreeMap,
    io::{self, Write},
};

use itertools::Itertools;
use musicc_core::{
    Ko,
    stats::summary::{mean, median, variance},
    table::Columns,
};

use super::{Cooccurrence, KoFamily};

/// Writes how widespread each family is, as a list of markers.
pub fn write_families<'a>(
    out: &mut dyn Write,
    families: impl IntoIterator<Item = &'a KoFamily>,
) -> io::Result<()> {
    Columns::of(families)
        .with("ko", |family| family.ko)
        .with("genomes", |family| family.genomes.len())
        .with("prevalence", |family| rounded(family.prevalence))
        .with("mean_copies", |family| rounded(family.mean_copies()))
        .write(out)
}

/// Writes each family's features, which include the conservation, recall and precision in `recovery`.
///
/// Prevalence and copies are not among them: markers are chosen to agree in those, so a model
/// fitted to markers would extrapolate wildly to other genes.
pub fn write_features(
    out: &mut dyn Write,
    families: &[KoFamily],
    recovery: &BTreeMap<Ko, [f64; 3]>,
) -> io::Result<()> {
    Columns::of(families)
        .with("ko", |family| family.ko)
        .with("mean_length", |family| rounded(mean(&family.lengths)))
        .with("median_length", |family| rounded(median(&mut family.lengths.clone())))
        .with("sd_length", |family| rounded(variance(&family.lengths).sqrt()))
        .with("mean_gc", |family| rounded(mean(&family.gc)))
        .with("median_gc", |family| rounded(median(&mut family.gc.clone())))
        .with("sd_gc", |family| rounded(variance(&family.gc).sqrt()))
        .with("conservation", |family| Some(rounded(recovery.get(&family.ko)?[0])))
        .with("recall", |family| Some(rounded(recovery.get(&family.ko)?[1])))
        .with("precision", |family| Some(rounded(recovery.get(&family.ko)?[2])))
        .write(out)
}

/// Writes the co-occurring pairs.
pub fn write_pairs(out: &mut dyn Write, cooccurrence: &Cooccurrence) -> io::Result<()> {
    Columns::of(cooccurrence.pairs())
        .with("ko_a", |(a, ..)| a)
        .with("ko_b", |(_, b, _)| b)
        .with("jaccard", |(.., jaccard)| rounded(jaccard))
        .write(out)
}

/// Writes one row for each cluster.
pub fn write_clusters(out: &mut dyn Write, clusters: &[Vec<Ko>]) -> io::Result<()> {
    Columns::of((1..).zip(clusters))
        .with("cluster", |(number, _)| format!("cluster_{number}"))
        .with("size", |(_, kos)| kos.len())
        .with("kos", |(_, kos)| kos.iter().join(","))
        .write(out)
}

fn rounded(value: f64) -> f64 {
    (value * 1e6).round() / 1e6
}
