//! Geometric mean of pairwise ratios: N_j = (Π_k r_jk)^(1/n), where r_jk is the median of
//! Y_ij ÷ Y_ik over the features that have a count in both samples.
//!
//! Chen et al. (2018), PeerJ 6:e4600. A pair of samples that shares no feature is left out.

use rayon::prelude::*;

use super::{
    matrix::{Matrix, middle},
    method,
};
use crate::{
    Cause, Error, Result,
    method::{Evidence, Fit, Method},
};

pub(super) const METHOD: Method =
    method("gmpr", "Geometric mean of the median ratios to every other sample", fit);

/// Every pair of samples is compared, which takes hours beyond this many.
const MAX_SAMPLES: usize = 10_000;

fn fit(evidence: &Evidence<'_>) -> Result<Fit> {
    let counts = Matrix::of(evidence)?;
    let samples = counts.totals.len();
    if samples > MAX_SAMPLES {
        return Err(Error::new(
            Cause::Limit,
            format!(
                "gmpr compares every pair of samples, and has a limit of {MAX_SAMPLES} of them; use poscounts or tmmwsp"
            ),
        ));
    }
    let columns = counts.map_samples(|_, column| column);
    let (mut logs, mut partners) = (vec![0.0; samples], vec![0.0; samples]);
    for (sample, column) in columns.iter().enumerate() {
        let middles: Vec<_> = columns[sample + 1..]
            .par_iter()
            .map_init(
                || vec![0.0; column.len()],
                |ratios, other| middle_ratios(column, other, ratios),
            )
            .collect();
        for (other, middles) in (sample + 1..).zip(middles) {
            let Some((low, high)) = middles else { continue };
            logs[sample] += libm::log((low + high) / 2.0);
            logs[other] += libm::log((1.0 / low + 1.0 / high) / 2.0);
            partners[sample] += 1.0;
            partners[other] += 1.0;
        }
    }
    if samples > 1 {
        let cause = "gmpr finds no feature that another sample shares";
        counts.require_positive(&partners, cause, "use tmmwsp or total")?;
    }
    // A sample's ratio to itself is 1, and is part of its mean.
    let means = logs.iter().zip(&partners).map(|(log, partners)| libm::exp(log / (partners + 1.0)));
    Ok(counts.scaling(means.collect()))
}

fn middle_ratios(own: &[f64], other: &[f64], ratios: &mut [f64]) -> Option<(f64, f64)> {
    // Every ratio is stored and only the wanted ones are kept, since zeros defeat branch prediction.
    let mut shared = 0;
    for (&own, &other) in own.iter().zip(other) {
        ratios[shared] = own / other;
        shared += usize::from((own > 0.0) & (other > 0.0));
    }
    middle(&mut ratios[..shared])
}
