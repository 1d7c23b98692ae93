//! The factor by which a KO's abundance falls short.
//!
//! log gain = Σ βᵢⱼ uᵢ vⱼ. The uᵢ are the first three moments of the divergence of the KO's hits, and
//! the sample's distance. The vⱼ are 1 and the family's three traits. Every u is zero when the sample's
//! genomes are in the reference, so such a sample is left as it is. The gain does not depend on the
//! number of hits, so twice the reads give twice the copies.
//!
//! β solves the weighted Poisson equations Σ w x (truth − found × gain) = 0, with a slight ridge.

use nalgebra::{SMatrix, SVector};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    family::Family,
    identity::{self, Histogram},
    mixture::Example,
};

const TERMS: usize = 16;
type Terms = SVector<f64, TERMS>;
type Curvature = SMatrix<f64, TERMS, TERMS>;

/// Examples weigh (truth + offset)^power. Power 0 would give the best guess at each copy number,
/// which shrinks large ones; 1 would be unbiased for large ones at the cost of inflating the rest.
const WEIGHT_POWER: f64 = 0.6;
const WEIGHT_OFFSET: f64 = 0.3;
const RIDGE: f64 = 2e-4;
const ITERATIONS: usize = 8;
/// Gains stay between 0.6 and 10.
const LOG_GAIN_RANGE: (f64, f64) = (-0.5, 2.3);

/// What the gain of one KO in one sample depends on.
#[derive(Debug, Clone, Copy)]
pub(super) struct Evidence {
    moments: [f64; 3],
    pub distance: f64,
    family: Family,
}

impl Evidence {
    pub fn new(hits: &Histogram, distance: f64, family: Family) -> Self {
        Self { moments: identity::moments(hits), distance, family }
    }

    /// The mean divergence of the KO's hits.
    pub fn divergence(&self) -> f64 {
        self.moments[0]
    }

    fn terms(&self) -> Terms {
        let ([a, b, c], [x, y, z]) = (self.moments, self.family.0.map(f64::from));
        let (sample, family) = ([a, b, c, self.distance], [1.0, x, y, z]);
        Terms::from_fn(|term, _| sample[term / 4] * family[term % 4])
    }
}

/// The fitted coefficients.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Gain([f64; TERMS]);

impl Gain {
    pub fn of(&self, evidence: &Evidence) -> f64 {
        self.of_terms(&evidence.terms())
    }

    fn of_terms(&self, terms: &Terms) -> f64 {
        let log_gain: f64 = terms.iter().zip(self.0).map(|(term, beta)| term * beta).sum();
        libm::exp(log_gain.clamp(LOG_GAIN_RANGE.0, LOG_GAIN_RANGE.1))
    }

    /// Solves the equations by damped Newton steps.
    pub fn fit(mixtures: &[Vec<Example>]) -> Self {
        let weigh = |mixture: &Vec<Example>| -> Vec<(Terms, f64, f64)> {
            let hit = mixture.iter().filter(|example| example.found > 0.0);
            hit.map(|example| {
                let weight = libm::pow(example.truth + WEIGHT_OFFSET, WEIGHT_POWER);
                (example.evidence.terms(), weight * example.found, weight * example.truth)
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
    fn derivatives(&self, rows: &[(Terms, f64, f64)]) -> (Terms, Curvature) {
        let (mut slope, mut curvature) = ([0.0; TERMS], [[0.0; TERMS]; TERMS]);
        for (terms, found, truth) in rows {
            let estimate = found * self.of_terms(terms);
            let terms: [f64; TERMS] = (*terms).into();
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
    fn a_planted_loss_is_recovered_and_perfect_hits_are_left_alone() {
        let evidence = |bin: usize, trait_: f32| {
            let hits = std::array::from_fn(|other| f64::from(u8::from(other == bin)));
            Evidence::new(&hits, bin as f64 / 100.0, Family([0.0, trait_, 0.3]))
        };
        let planted = |e: &Evidence| libm::exp(e.moments[1] * (3.0 + f64::from(e.family.0[1])));
        let examples = itertools::iproduct!(0..12, 0..300).map(|(bin, step)| {
            let evidence = evidence(bin, step as f32 / 150.0);
            Example { evidence, found: 1.0 / planted(&evidence), truth: 1.0 }
        });
        let gain = Gain::fit(&[examples.collect()]);
        for test in [evidence(4, 0.2), evidence(10, 1.7)] {
            assert!((gain.of(&test) / planted(&test) - 1.0).abs() < 0.02);
        }
        assert_eq!(gain.of(&evidence(0, 1.0)), 1.0);
    }
}
