//! TMM with singleton pairing: as `tmm`, but features that are zero in only the sample or only the
//! reference are paired off, largest counts first, and take part.
//!
//! edgeR's `calcNormFactors(method = "TMMwsp")`; Robinson et al. (2010), Bioinformatics 26:139.

use libm::{exp2, log2};

use super::{
    matrix::Matrix,
    method,
    trim::{ABUNDANCE_TRIM, RATIO_TRIM, Ties, are_alike, richest_sample, trim, variance},
};
use crate::{
    Result,
    method::{Evidence, Fit, Method},
    stats::sort::sort,
};

pub(super) const METHOD: Method = method("tmmwsp", "TMM for sparse counts (edgeR)", fit);

fn fit(evidence: &Evidence<'_>) -> Result<Fit> {
    let counts = Matrix::of(evidence)?;
    let chosen = richest_sample(&counts);
    let reference = counts.column(chosen);
    Ok(counts.scaling(counts.map_samples(|sample, column| {
        let total = counts.totals[sample];
        exp2(log_ratio(&pairs(&column, &reference), total, counts.totals[chosen])) * total
    })))
}

/// The positive counts of the sample and the reference, side by side. There is at least one pair.
fn pairs(sample: &[f64], reference: &[f64]) -> Vec<(f64, f64)> {
    let (mut pairs, mut only_sample, mut only_reference) = (Vec::new(), Vec::new(), Vec::new());
    for (&own, &other) in sample.iter().zip(reference) {
        match (own > 0.0, other > 0.0) {
            (true, true) => pairs.push((own, other)),
            (true, false) => only_sample.push(own),
            (false, true) => only_reference.push(other),
            (false, false) => {}
        }
    }
    sort(&mut only_sample);
    sort(&mut only_reference);
    pairs.extend(only_sample.into_iter().rev().zip(only_reference.into_iter().rev()));
    pairs
}

fn log_ratio(pairs: &[(f64, f64)], total: f64, reference_total: f64) -> f64 {
    let shares = pairs.iter().map(|(own, other)| (own / total, other / reference_total));
    let (ratios, products): (Vec<f64>, Vec<f64>) = shares.map(|(p, q)| (p / q, p * q)).unzip();
    if are_alike(&ratios) {
        return 0.0;
    }
    // Equal ratios are ordered by what they would be with half a count more.
    let by_ratio = |at: usize| {
        let (own, other) = pairs[at];
        let shrunk = ((own + 0.5) / (total + 0.5)) / ((other + 0.5) / (reference_total + 0.5));
        (log2(ratios[at]), log2(shrunk))
    };
    let mut keep = vec![true; pairs.len()];
    trim(&ratios, RATIO_TRIM, Ties::InOrder, by_ratio, &mut keep);
    trim(&products, ABUNDANCE_TRIM, Ties::InOrder, |at| (log2(products[at]), 0.0), &mut keep);

    let (mut sum, mut weights) = (0.0, 0.0);
    for at in (0..pairs.len()).filter(|&at| keep[at]) {
        let (own, other) = pairs[at];
        let weight = 1.0 / (variance(own, total) + variance(other, reference_total) + 1e-6);
        sum += weight * log2(ratios[at]);
        weights += weight;
    }
    sum / weights
}
