//! `beszteri`: size = Σ(g + L − 2m) ÷ Σf over the single-copy markers.
//!
//! g is a marker's length, f its share of all reads, L the read length, and m the bases that a read
//! must share with a gene to count for it. In the style of Beszteri et al. (2010), whose
//! G = (g + L − 2m) ÷ f is for one gene; pooling keeps it finite when a marker has no read.

use super::Estimator;
use crate::{
    Result, Unit,
    markers::{self, Located},
    method::{Evidence, Family, Method, Need, Sequencing},
};

pub(super) const METHOD: Method = Method::builtin(
    "beszteri",
    "Relative abundance times a Beszteri-style genome size",
    Family::GenomeSize,
    &[Need::Counts, Need::Abundance, Need::Sequencing],
    |evidence| ESTIMATOR.fit_relative(evidence),
);

pub(super) const DEPTH: Method = Method::builtin(
    "beszteri-depth",
    "Depth over genome equivalents, from a Beszteri-style genome size",
    Family::GenomeSize,
    &[Need::Counts, Need::Abundance, Need::Sequencing],
    |evidence| ESTIMATOR.fit_depth(evidence),
)
.giving(Unit::CopyNumber);

pub(super) const ESTIMATOR: Estimator = Estimator { name: "beszteri", is_calibrated: true, sizes };

fn sizes(evidence: &Evidence<'_>) -> Result<Vec<f64>> {
    let counts = Need::Counts.of(evidence.counts)?;
    let abundance = Need::Abundance.of(evidence.abundance)?.values();
    let rows = Located::survey(counts, None).rows;
    // Counts ÷ abundance is the length of the genes that were hit, in kilobases.
    let gene_length = |row: usize, sample: usize| {
        let own = counts.values()[[row, sample]] / abundance[[row, sample]];
        Some(1000.0 * own)
            .filter(|bases| bases.is_finite())
            .or_else(|| markers::mean_length(&counts.features()[row]))
    };
    let size = |(sample, &Sequencing { reads, read_length, min_overlap }): (usize, &Sequencing)| {
        let lengths = rows.iter().filter_map(|&row| gene_length(row, sample));
        let targets: f64 = lengths.map(|length| length + read_length - 2.0 * min_overlap).sum();
        let hits: f64 = rows.iter().map(|&row| counts.values()[[row, sample]]).sum();
        if hits > 0.0 { targets / (hits / reads as f64) } else { f64::NAN }
    };
    Ok(Need::Sequencing.of(evidence.sequencing)?.iter().enumerate().map(size).collect())
}
