//! How well a table's differences between samples follow the true ones.
//!
//! Both measures are means over the KOs whose true copy number differs between samples. A rare KO
//! counts no less than a common one, and neither measure depends on the table's scale.

use super::MIN_TRUTH;
use crate::stats::summary::{mean, pearson};

/// Values that are this close, relative to their size, differ only by rounding.
const ROUNDING: f64 = 1e-9;
/// The share of two means' sum that is added to each, which keeps their ratio within 33-fold.
const PRIOR: f64 = 1.0 / 32.0;

/// Whether the values differ by more than rounding.
pub fn varies(values: &[f64]) -> bool {
    let differs = |&value: &f64| (value - values[0]).abs() > ROUNDING * values[0].abs();
    values.iter().any(differs)
}

/// Pearson's correlation, or 0 where it is undefined. Giving up on a gene must not spare a method
/// from being judged on it.
pub fn agreement(truth: &[f64], estimates: &[f64]) -> f64 {
    let r = pearson(truth, estimates);
    if varies(truth) && varies(estimates) && r.is_finite() { r } else { 0.0 }
}

/// One KO's correlations, wherever its truth varies: over all samples, and over those in which it is
/// rare or absent. In the first, the differences between those vanish beside the large ones.
pub(super) fn correlations(truth: &[f64], estimates: &[f64]) -> impl Iterator<Item = f64> {
    [f64::INFINITY, MIN_TRUTH].into_iter().filter_map(|limit| {
        let pairs = truth.iter().copied().zip(estimates.iter().copied());
        let (truth, estimates): (Vec<_>, Vec<_>) = pairs.filter(|&(t, _)| t < limit).unzip();
        varies(&truth).then(|| agreement(&truth, &estimates))
    })
}

/// The error, in log₂, of one KO's fold change between the samples that truly have more of it than
/// the average and the others.
///
/// Between single samples, counting noise would make "no change" the best guess at low depth.
pub(super) fn fold_error(truth: &[f64], estimates: &[f64]) -> f64 {
    let average = mean(truth);
    let log_fold = |values: &[f64]| {
        let [high, low] = [true, false].map(|is_high| {
            let group = values.iter().zip(truth).filter(|&(_, &t)| (t > average) == is_high);
            mean(&Vec::from_iter(group.map(|(value, _)| value.max(0.0))))
        });
        let prior = PRIOR * (high + low);
        Some(libm::log2((high + prior) / (low + prior))).filter(|f| f.is_finite()).unwrap_or(0.0)
    };
    (log_fold(estimates) - log_fold(truth)).abs()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn measures_match_values_worked_by_hand() {
        let rounded = |truth: &[f64], estimates: &[f64]| {
            Vec::from_iter(correlations(truth, estimates).map(|r| (r * 1e6).round() / 1e6))
        };
        assert_eq!(rounded(&[1.0, 2.0, 3.0], &[0.0, 2.0, 1.0]), [0.5]);
        assert_eq!(rounded(&[1.0, 2.0, 3.0], &[0.3, 0.1 + 0.2, 0.3]), [0.0]);
        // Zeroing the rare cell hardly changes the first correlation.
        assert_eq!(rounded(&[0.0, 0.001, 9.0], &[0.0, 0.0, 9.0]), [1.0, 0.0]);
        // The true means are 31 and 1, and the prior is 1.
        let truth = [2.0, 31.0, 0.0];
        assert_eq!(fold_error(&truth, &[20.0, 310.0, 0.0]), 0.0);
        assert_eq!(fold_error(&truth, &[0.0; 3]), 4.0);
        assert_eq!(fold_error(&truth, &[31.0, 1.0, 31.0]), 8.0);
    }
}
