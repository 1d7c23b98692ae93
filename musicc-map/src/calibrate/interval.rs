//! 95% intervals of copy numbers.
//!
//! Three errors add in quadrature on each side: that of counting the KO's reads (Jeffreys' Poisson
//! interval), that of the sample's scale, and that of the gain. The last has a fixed shape, and a
//! size at which 5% of the index's own examples fall outside on each side: more than 2.5%, because
//! their few windows add a counting error of their own, which would otherwise count twice.

use musicc_core::stats::summary::quantile;
use serde::{Deserialize, Serialize};

use super::{gain::Gain, mixture::Mixture};

/// The 97.5th percentile of the standard normal distribution.
const Z: f64 = 1.959_964;

/// A copy number and its 95% interval.
#[derive(Debug, Clone, Copy)]
pub(crate) struct CopyNumber {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl CopyNumber {
    pub(super) const MISSING: Self = Self { value: f64::NAN, low: f64::NAN, high: f64::NAN };

    /// The copy number that `reads` independent reads of `per_read` copies each add up to.
    pub(super) fn counted(reads: f64, per_read: f64) -> Self {
        // Quantiles of a gamma distribution, by Wilson and Hilferty's cube.
        let shape = reads + 0.5;
        let bound = |z: f64| {
            let root = (1.0 - 1.0 / (9.0 * shape) + z / (3.0 * shape.sqrt())).max(0.0);
            per_read * shape * root * root * root
        };
        let value = reads * per_read;
        Self { value, low: bound(-Z).min(value), high: bound(Z) }
    }

    /// Allows for a scale with this relative standard error.
    pub(super) fn with_scale_error(self, error: f64) -> Self {
        self.widened([Z * error * self.value; 2])
    }

    /// Allows for another error, of these sizes below and above.
    pub(super) fn widened(self, [below, above]: [f64; 2]) -> Self {
        let combine = |a: f64, b: f64| (a * a + b * b).sqrt();
        Self {
            value: self.value,
            low: (self.value - combine(self.value - self.low, below)).max(0.0),
            high: self.value + combine(self.high - self.value, above),
        }
    }
}

/// The size of the gain's error, below and above.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Margins(pub [f64; 2]);

impl Margins {
    /// For estimates without a gain, which are too low by an amount that was not learned. These are
    /// about what broad references of real genomes give.
    pub const UNLEARNED: Self = Self([1.0, 2.0]);

    pub fn fit(mixtures: &[Mixture], gain: &Gain) -> Self {
        let mut errors = [Vec::new(), Vec::new()];
        for example in mixtures.iter().flat_map(|mixture| &mixture.examples) {
            let value = example.found * gain.of(&example.evidence);
            let [below, above] =
                shape(value, example.evidence.divergence, example.evidence.distance);
            errors[0].push((value - example.truth) / below.max(MIN_SHAPE));
            errors[1].push((example.truth - value) / above.max(MIN_SHAPE));
        }
        Self(errors.map(|mut errors| quantile(&mut errors, 0.95).max(0.0)))
    }

    pub fn around(self, value: f64, divergence: f64, distance: f64) -> [f64; 2] {
        let [below, above] = shape(value, divergence, distance);
        [self.0[0] * below, self.0[1] * above]
    }
}

/// The error that comes from labels: a `filled` share of them that was filled in, and a `missing` one.
pub(super) fn of_labels(value: f64, filled: f64, missing: f64) -> [f64; 2] {
    let (filled, missing) = (filled.min(1.0), missing.min(1.0));
    [
        FILLED[0] * filled * value.sqrt(),
        (FILLED[1] * filled + MISSING * missing) * (1.0 + value).sqrt(),
    ]
}

/// The sizes of those errors, which cover about 95% of values when labels are dropped at random.
const FILLED: [f64; 2] = [0.5, 1.5];
const MISSING: f64 = 2.0;

/// The relative standard error of a value whose genes are in pieces of guessed lengths.
pub(super) const UNMARKED_PIECES: f64 = 0.15;

/// Perfect hits have a shape of zero, by which no error can be divided.
const MIN_SHAPE: f64 = 0.01;

/// Divergent hits may belong to other genes. A distant sample may hold genes that left no hit at all.
fn shape(value: f64, divergence: f64, distance: f64) -> [f64; 2] {
    [(value * value.sqrt() * divergence).sqrt(), distance * (1.0 + value)]
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{ContinuousCDF, Gamma};

    use super::*;

    #[test]
    fn counting_intervals_are_the_quantiles_of_a_gamma_distribution() {
        for reads in [3.0, 10.5, 400.0] {
            let (interval, gamma) =
                (CopyNumber::counted(reads, 0.5), Gamma::new(reads + 0.5, 2.0).unwrap());
            assert!((gamma.cdf(interval.low) - 0.025).abs() < 0.002);
            assert!((gamma.cdf(interval.high) - 0.975).abs() < 0.002);
        }
        assert_eq!(CopyNumber::counted(0.0, 0.5).low, 0.0);
    }
}
