//! Cumulative sum scaling: N_j is the sum of sample j's counts up to a quantile of its positive
//! counts. The quantile is where the samples' distributions start to diverge, and at least 0.5.
//!
//! Paulson et al. (2013), Nature Methods 10:1200; metagenomeSeq's `cumNormStatFast` and
//! `calcNormFactors`.

use super::{matrix::Matrix, method};
use crate::{
    Error, Result,
    method::{Evidence, Fit, Method},
    stats::summary::median,
};

pub(super) const METHOD: Method =
    method("css", "Sum of the counts up to a learned quantile (metagenomeSeq)", fit);

/// The relative change in the samples' deviation that marks the quantile.
const DIVERGENCE: f64 = 0.1;

fn fit(evidence: &Evidence<'_>) -> Result<Fit> {
    let counts = Matrix::of(evidence)?;
    let samples = counts.positives();
    let further: Vec<f64> = samples.iter().map(|sample| (sample.len() - 1) as f64).collect();
    let cause = "css needs quantiles, but only one feature has a count";
    counts.require_positive(&further, cause, "remove such samples, or use total")?;
    let share = divergence(&samples).ok_or_else(|| {
        Error::unsuitable(
            "the samples' distributions diverge nowhere, so css has no quantile; use total",
        )
    })?;
    let sum = |sample: &Vec<f64>| {
        let limit = quantile(sample, share.max(0.5));
        // metagenomeSeq allows this much for rounding in the quantile.
        sample.iter().take_while(|&&count| count - f64::EPSILON * count.min(1.0) <= limit).sum()
    };
    Ok(counts.scaling(samples.iter().map(sum).collect()))
}

/// The first quantile after which the median deviation from the mean distribution jumps.
fn divergence(samples: &[Vec<f64>]) -> Option<f64> {
    let ranks = samples.iter().map(Vec::len).max()?;
    let deviation = |rank: usize| {
        // For the mean, shorter samples are filled up from below with zeros.
        let at_rank = samples.iter().filter_map(|s| s.get((rank + s.len()).checked_sub(ranks)?));
        let centre = at_rank.sum::<f64>() / samples.len() as f64;
        let share = if rank + 1 == ranks { 1.0 } else { rank as f64 * (1.0 / (ranks - 1) as f64) };
        median(&mut samples.iter().map(|s| (centre - quantile(s, share)).abs()).collect::<Vec<_>>())
    };
    let mut steps = itertools::Itertools::tuple_windows((0..ranks).map(deviation));
    let jump = steps
        .position(|(before, after): (f64, f64)| (after - before).abs() / after > DIVERGENCE)?;
    Some((jump + 1) as f64 / ranks as f64)
}

/// The quantile of sorted values, rounded step by step as in R: counts are compared with it, so
/// its last bit can decide whether one is summed.
fn quantile(sorted: &[f64], share: f64) -> f64 {
    let place = 1.0 + (sorted.len() - 1) as f64 * share;
    let (low, high) = (sorted[place as usize - 1], sorted[place.ceil() as usize - 1]);
    if low == high { low } else { (1.0 - place.fract()) * low + place.fract() * high }
}
