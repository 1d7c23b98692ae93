//! The tables of `musicc markers`.

use std::io::{self, Write};

use itertools::Itertools;
use musicc_core::{
    Ko,
    stats::summary::{mean, median, variance},
    table::Records,
};

use super::{Cooccurrence, Family, Recovery};

/// Writes how widespread each family is, in the form that `normalize --markers` reads.
pub fn write_families<'a>(
    out: &mut dyn Write,
    families: impl IntoIterator<Item = &'a Family>,
) -> io::Result<()> {
    let mut records = Records::new(out, ["ko", "genomes", "prevalence", "mean_copies"])?;
    for family in families {
        records.text(&family.ko.to_string()).number(family.genomes.len() as f64);
        records.number(rounded(family.prevalence)).number(rounded(family.mean_copies())).end()?;
    }
    Ok(())
}

/// Writes each family's features, in the form that `normalize --features` reads.
///
/// Prevalence and copies are not among them: markers are chosen to agree in those, so a model
/// fitted to markers would extrapolate wildly to other genes.
pub fn write_features(
    out: &mut dyn Write,
    families: &[Family],
    recovery: &Recovery<'_>,
) -> io::Result<()> {
    let header = "ko mean_length median_length sd_length mean_gc median_gc sd_gc conservation recall precision";
    let mut records = Records::new(out, header.split(' '))?;
    let summary =
        |values: &[f64]| [mean(values), median(&mut values.to_vec()), variance(values).sqrt()];
    for family in families {
        records.text(&family.ko.to_string());
        for value in
            [summary(&family.lengths), summary(&family.gc), recovery.measures(family.ko)].concat()
        {
            records.number(rounded(value));
        }
        records.end()?;
    }
    Ok(())
}

/// Writes the co-occurring pairs.
pub fn write_pairs(out: &mut dyn Write, cooccurrence: &Cooccurrence) -> io::Result<()> {
    let mut records = Records::new(out, ["ko_a", "ko_b", "jaccard"])?;
    cooccurrence.pairs().try_for_each(|(a, b, jaccard)| {
        records.text(&a.to_string()).text(&b.to_string()).number(rounded(jaccard)).end()
    })
}

/// Writes one row for each cluster.
pub fn write_clusters(out: &mut dyn Write, clusters: &[Vec<Ko>]) -> io::Result<()> {
    let mut records = Records::new(out, ["cluster", "size", "kos"])?;
    (1..).zip(clusters).try_for_each(|(number, kos)| {
        records
            .text(&format!("cluster_{number}"))
            .number(kos.len() as f64)
            .text(&kos.iter().join(","))
            .end()
    })
}

fn rounded(value: f64) -> f64 {
    (value * 1e6).round() / 1e6
}
