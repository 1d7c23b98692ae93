//! The factor by which a KO's abundance falls short.
//!
//! Close hits are left as they are, so genomes that are in the reference do not dilute the gain of
//! the others. Its logarithm is linear in means over the KO's other hits. Let e be a hit's divergence beyond the point where
//! reads start to be lost, and u the distance of the sample's unknown genomes. The terms are:
//!
//! - e², and e and min(e, 0.1), alone and times u;
//! - the hit's divergence up to 0.2, times u;
//! - that and min(e, 0.1), each times four traits of the family: its paralogy, its excess loss, how
//!   well that is known, and the product of these two.
//!
//! The gain does not depend on the number of hits, so twice the reads give twice the copies.
//!
//! β solves the weighted Poisson equations Σ w x (truth − found × gain) = 0, with a slight ridge.

use nalgebra::{SMatrix, SVector};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    family::Traits,
    identity::{self, CLOSE_BINS, Distance, Histogram, LOSS_ONSET},
    mixture::Example,
};

/// As listed above.
const TERMS: usize = 14;
type Terms = SVector<f64, TERMS>;
type Curvature = SMatrix<f64, TERMS, TERMS>;

/// The divergence past the onset over which the first losses set in.
const ONSET_WIDTH: f64 = 0.1;
/// Past this divergence, a hit is surely from an organism that the reference lacks.
const FOREIGN: f64 = 0.2;
/// Examples weigh (truth + offset)^power. Power 0 would give the best guess at each copy number,
/// which shrinks large ones; 1 would be unbiased for large ones at the cost of inflating the rest. So
/// the power is this plus the family's paralogy, up to 1.
const WEIGHT_POWER: f64 = 0.3;
/// An example that errs by much more than this share pulls no harder, as for a median.
const BOUNDED_ERROR: f64 = 0.15;
/// Without it, hits on KOs that a mixture lacks would have no weight.
const WEIGHT_OFFSET: f64 = 0.3;
/// A share of each term's curvature, which keeps similar terms from cancelling each other.
const RIDGE: f64 = 1e-3;
/// The steps are damped, and this many recover a planted loss to within 2%.
const ITERATIONS: usize = 12;
/// Errors are bounded only after this many, since at first all are large.
const PLAIN_ITERATIONS: usize = 3;
/// Gains stay between 1 and 10.
const LOG_GAIN_RANGE: (f64, f64) = (0.0, 2.3);

/// What the gain of one KO in one sample depends on.
#[derive(Debug, Clone, Copy)]
pub(super) struct Evidence {
    /// The mean divergence of the KO's hits.
    pub divergence: f64,
    /// The sample's mean distance.
    pub distance: f64,
    paralogy: f64,
    /// The share of the hits that are not close, and to which the terms and the gain apply.
    far: f64,
    terms: [f64; TERMS],
}

impl Evidence {
    pub fn new(hits: &Histogram, distance: Distance, family: Traits) -> Self {
        let mut far = *hits;
        far[..CLOSE_BINS].fill(0.0);
        let mean = |of: fn(f64) -> f64| identity::mean(&far, |x| of((x - LOSS_ONSET).max(0.0)));
        let (excess, onset, u) = (mean(|e| e), mean(|e| e.min(ONSET_WIDTH)), distance.of_unknown);
        let foreign = identity::mean(&far, |x| x.min(FOREIGN)) * u;
        let [paralogy, loss, known] = family.0.map(f64::from);
        let mut terms = [0.0; TERMS];
        let (alone, by_family) = terms.split_at_mut(6);
        alone.copy_from_slice(&[mean(|e| e * e), excess, onset, excess * u, onset * u, foreign]);
        let traits = [paralogy, loss, known, loss * known];
        by_family.copy_from_slice(traits.map(|by| [foreign * by, onset * by]).as_flattened());
        Self {
            divergence: identity::mean_divergence(hits),
            distance: distance.mean,
            paralogy,
            far: identity::total(&far) / identity::total(hits).max(f64::MIN_POSITIVE),
            terms,
        }
    }
}

/// An example and its weight.
type Row<'a> = (&'a Example, f64);

/// The fitted coefficients.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Gain(pub [f64; TERMS]);

impl Gain {
    pub fn of(&self, evidence: &Evidence) -> f64 {
        1.0 + evidence.far * (self.of_terms(&evidence.terms) - 1.0)
    }

    fn of_terms(&self, terms: &[f64; TERMS]) -> f64 {
        let log_gain: f64 = terms.iter().zip(self.0).map(|(term, beta)| term * beta).sum();
        libm::exp(log_gain.clamp(LOG_GAIN_RANGE.0, LOG_GAIN_RANGE.1))
    }

    /// The gain that brings single copy numbers closest to the truth.
    pub fn fit<'a>(examples: impl Iterator<Item = &'a [Example]>) -> Self {
        let weight = |example: &Example| {
            let power = (WEIGHT_POWER + example.evidence.paralogy).clamp(0.0, 1.0);
            libm::pow(example.truth + WEIGHT_OFFSET, power)
        };
        Self::solve(examples, weight, BOUNDED_ERROR)
    }

    /// The gain that makes sums of copy numbers right.
    pub fn fit_totals<'a>(examples: impl Iterator<Item = &'a [Example]>) -> Self {
        Self::solve(examples, |_| 1.0, f64::INFINITY)
    }

    /// Solves the equations by damped Newton steps.
    fn solve<'a>(
        examples: impl Iterator<Item = &'a [Example]>,
        weight: impl Fn(&Example) -> f64,
        bound: f64,
    ) -> Self {
        let weigh = |some: &'a [Example]| -> Vec<Row<'a>> {
            let hit = some.iter().filter(|example| example.evidence.far > 0.0);
            hit.map(|example| (example, weight(example))).collect()
        };
        let rows: Vec<_> = examples.map(weigh).collect();
        let mut gain = Self([0.0; TERMS]);
        let mut ridge = None;
        for step in 0..ITERATIONS {
            let bound = if step < PLAIN_ITERATIONS { f64::INFINITY } else { bound };
            let parts: Vec<_> = rows.par_iter().map(|rows| gain.derivatives(rows, bound)).collect();
            let (slope, curvature) = (parts.into_iter())
                .fold((Terms::zeros(), Curvature::zeros()), |sum, part| {
                    (sum.0 + part.0, sum.1 + part.1)
                });
            // The floor holds at zero the terms that no example has, as when all genomes are clones.
            let ridge =
                *ridge.get_or_insert_with(|| (RIDGE * curvature.diagonal()).add_scalar(1e-3));
            let beta = Terms::from(gain.0);
            let Some(system) = (curvature + Curvature::from_diagonal(&ridge)).cholesky() else {
                break;
            };
            gain.0 = (beta + system.solve(&(slope - ridge.component_mul(&beta)))).into();
        }
        gain
    }

    /// The residual of the equations, and their curvature midway to the truth, which damps the steps.
    fn derivatives(&self, rows: &[Row<'_>], bound: f64) -> (Terms, Curvature) {
        let (mut slope, mut curvature) = ([0.0; TERMS], [[0.0; TERMS]; TERMS]);
        for &(Example { evidence: Evidence { terms, far, .. }, found, truth }, weight) in rows {
            let raised = found * far * self.of_terms(terms);
            let estimate = found * (1.0 - far) + raised;
            let terms = terms.map(|term| term * raised / estimate);
            let (error, middle) = (truth - estimate, (truth + estimate) / 2.0);
            let weight =
                weight / (1.0 + error * error / (bound * bound * middle * (1.0 + middle))).sqrt();
            for (i, &term) in terms.iter().enumerate() {
                slope[i] += weight * term * error;
                let weight = weight * term * middle;
                curvature[i].iter_mut().zip(terms).for_each(|(sum, other)| *sum += weight * other);
            }
        }
        (slope.into(), curvature.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_planted_loss_is_recovered_and_close_hits_are_left_alone() {
        let evidence = |bin: usize, trait_: f32| {
            let hits = std::array::from_fn(|other| f64::from(u8::from(other == bin)));
            Evidence::new(
                &hits,
                Distance { mean: 0.2, of_unknown: 0.3 },
                Traits([0.0, trait_, 0.3]),
            )
        };
        let planted = |e: &Evidence| libm::exp(2.0 * e.terms[1] + 3.0 * e.terms[9]);
        let examples = itertools::iproduct!(0..12, 0..300).map(|(bin, step)| {
            let evidence = evidence(bin, step as f32 / 150.0);
            Example { evidence, found: 1.0 / planted(&evidence), truth: 1.0 }
        });
        let gain = Gain::fit([&Vec::from_iter(examples)[..]].into_iter());
        for test in [evidence(7, 0.2), evidence(10, 1.7)] {
            assert!((gain.of(&test) / planted(&test) - 1.0).abs() < 0.02);
        }
        assert_eq!(gain.of(&evidence(1, 1.0)), 1.0);
    }
}
