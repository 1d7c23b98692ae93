//! The factor by which a KO's abundance falls short.
//!
//! Let e be a hit's divergence beyond the point where reads start to be lost, and d the distance of
//! the sample's unknown genomes. log gain is linear in these means over the KO's hits:
//!
//! - e and e²;
//! - d·e and d·min(e, 0.1), alone and times the family's loss and its divergence;
//! - d²·e and d²·min(e, 0.1), alone and times the family's paralogy.
//!
//! So a KO whose hits are all close is left as it is, and family traits fade for a near sample, even
//! if the index had no close relatives to learn that from. The gain does not depend on the number of
//! hits, so twice the reads give twice the copies.
//!
//! β solves the weighted Poisson equations Σ w x (truth − found × gain) = 0, with a slight ridge.

use nalgebra::{SMatrix, SVector};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    family::Traits,
    identity::{self, Distance, Histogram},
    mixture::Example,
};

/// As listed above.
const TERMS: usize = 12;
type Terms = SVector<f64, TERMS>;
type Curvature = SMatrix<f64, TERMS, TERMS>;

/// Hits up to this divergence, about 75% identity, are no sign of lost reads.
const LOSS_ONSET: f64 = 0.22;
/// The divergence past that point over which the first losses set in.
const ONSET_WIDTH: f64 = 0.1;
/// Examples weigh (truth + offset)^power. Power 0 would give the best guess at each copy number,
/// which shrinks large ones; 1 would be unbiased for large ones at the cost of inflating the rest.
const WEIGHT_POWER: f64 = 0.6;
/// Without it, hits on KOs that a mixture lacks would have no weight.
const WEIGHT_OFFSET: f64 = 0.3;
/// A share of each term's curvature, which keeps similar terms from cancelling each other.
const RIDGE: f64 = 1e-3;
/// The steps are damped, and this many recover a planted loss to within 2%.
const ITERATIONS: usize = 8;
/// Gains stay between 1 and 10.
const LOG_GAIN_RANGE: (f64, f64) = (0.0, 2.3);

/// What the gain of one KO in one sample depends on.
#[derive(Debug, Clone, Copy)]
pub(super) struct Evidence {
    /// The mean divergence of the KO's hits.
    pub divergence: f64,
    /// The sample's mean distance.
    pub distance: f64,
    terms: [f64; TERMS],
}

impl Evidence {
    pub fn new(hits: &Histogram, distance: Distance, family: Traits) -> Self {
        let mean = |of: fn(f64) -> f64| identity::mean(hits, |x| of((x - LOSS_ONSET).max(0.0)));
        let (excess, onset, d) = (mean(|e| e), mean(|e| e.min(ONSET_WIDTH)), distance.of_unknown);
        let [paralogy, loss, divergence] = family.0.map(f64::from);
        let mut terms = [0.0; TERMS];
        let (alone, scaled) = terms.split_at_mut(2);
        alone.copy_from_slice(&[excess, mean(|e| e * e)]);
        let factors = [d, d * loss, d * divergence, d * d, d * d * paralogy];
        scaled.copy_from_slice(factors.map(|by| [excess * by, onset * by]).as_flattened());
        Self { divergence: identity::mean_divergence(hits), distance: distance.mean, terms }
    }
}

/// The fitted coefficients.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Gain(pub [f64; TERMS]);

impl Gain {
    pub fn of(&self, evidence: &Evidence) -> f64 {
        self.of_terms(&evidence.terms)
    }

    fn of_terms(&self, terms: &[f64; TERMS]) -> f64 {
        let log_gain: f64 = terms.iter().zip(self.0).map(|(term, beta)| term * beta).sum();
        libm::exp(log_gain.clamp(LOG_GAIN_RANGE.0, LOG_GAIN_RANGE.1))
    }

    /// Solves the equations by damped Newton steps.
    pub fn fit(mixtures: &[Vec<Example>]) -> Self {
        let weigh = |mixture: &Vec<Example>| -> Vec<([f64; TERMS], f64, f64)> {
            let hit = mixture.iter().filter(|example| example.found > 0.0);
            hit.map(|example| {
                let weight = libm::pow(example.truth + WEIGHT_OFFSET, WEIGHT_POWER);
                (example.evidence.terms, weight * example.found, weight * example.truth)
            })
            .collect()
        };
        let rows: Vec<_> = mixtures.par_iter().map(weigh).collect();
        let mut gain = Self([0.0; TERMS]);
        let mut ridge = None;
        for _ in 0..ITERATIONS {
            let parts: Vec<_> = rows.par_iter().map(|rows| gain.derivatives(rows)).collect();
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
    fn derivatives(&self, rows: &[([f64; TERMS], f64, f64)]) -> (Terms, Curvature) {
        let (mut slope, mut curvature) = ([0.0; TERMS], [[0.0; TERMS]; TERMS]);
        for (terms, found, truth) in rows {
            let estimate = found * self.of_terms(terms);
            for (i, &term) in terms.iter().enumerate() {
                slope[i] += term * (truth - estimate);
                let weight = term * (truth + estimate) / 2.0;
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
        let planted = |e: &Evidence| libm::exp(2.0 * e.terms[0] + 3.0 * e.terms[4]);
        let examples = itertools::iproduct!(0..12, 0..300).map(|(bin, step)| {
            let evidence = evidence(bin, step as f32 / 150.0);
            Example { evidence, found: 1.0 / planted(&evidence), truth: 1.0 }
        });
        let gain = Gain::fit(&[examples.collect()]);
        for test in [evidence(7, 0.2), evidence(10, 1.7)] {
            assert!((gain.of(&test) / planted(&test) - 1.0).abs() < 0.02);
        }
        assert_eq!(gain.of(&evidence(5, 1.0)), 1.0);
    }
}
