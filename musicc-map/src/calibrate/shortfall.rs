//! The factors by which a sample's hits fall short on the markers, and on all genes together.
//!
//! Each has two terms, which are 0 for a sample whose genomes are in the reference, and is fitted to
//! the mixtures by least squares with no coefficient below 0.

use nalgebra::{Matrix2, Vector2};
use serde::{Deserialize, Serialize};

use super::{
    identity::{self, Histogram, LOSS_ONSET},
    mixture::Mixture,
};

/// The hits of a sample, pooled.
#[derive(Debug, Clone, Copy)]
pub(super) struct Pooled {
    pub markers: Histogram,
    /// Over all KOs.
    pub labelled: Histogram,
}

impl Pooled {
    pub fn new(hits: &[Histogram], markers: &[usize]) -> Self {
        Self {
            markers: identity::pool(markers.iter().map(|&ko| &hits[ko])),
            labelled: identity::pool(hits),
        }
    }

    /// The mean divergence past the onset of losses, and its mean square.
    fn marker_terms(&self) -> [f64; 2] {
        let excess = |divergence: f64| (divergence - LOSS_ONSET).max(0.0);
        [
            identity::mean(&self.markers, excess),
            identity::mean(&self.markers, |x| excess(x) * excess(x)),
        ]
    }

    fn gene_terms(&self) -> [f64; 2] {
        [&self.markers, &self.labelled].map(identity::mean_divergence)
    }
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Shortfall {
    markers: [f64; 2],
    genes: [f64; 2],
}

impl Shortfall {
    /// For a reference that learned nothing: no correction of the markers, and for all genes about
    /// what broad references of real genomes give.
    pub const UNLEARNED: Self = Self { markers: [0.0; 2], genes: [1.0, 2.5] };

    pub fn fit(mixtures: &[Mixture]) -> Self {
        Self {
            markers: fit(mixtures
                .iter()
                .map(|one| (one.pooled.marker_terms(), 1.0 / one.marker_recall - 1.0))),
            genes: fit(mixtures
                .iter()
                .map(|one| (one.pooled.gene_terms(), -libm::log(one.recall)))),
        }
    }

    pub fn of_markers(&self, pooled: &Pooled) -> f64 {
        1.0 + Vector2::from(self.markers).dot(&Vector2::from(pooled.marker_terms()))
    }

    pub fn of_genes(&self, pooled: &Pooled) -> f64 {
        libm::exp(Vector2::from(self.genes).dot(&Vector2::from(pooled.gene_terms())))
    }

    pub fn coefficients(&self) -> impl Iterator<Item = f64> {
        self.markers.into_iter().chain(self.genes)
    }
}

/// A share of each term's sum of squares, which keeps the two from cancelling each other.
const RIDGE: f64 = 1e-3;

fn fit(points: impl Iterator<Item = ([f64; 2], f64)>) -> [f64; 2] {
    let (mut squares, mut products) = (Matrix2::zeros(), Vector2::zeros());
    for (terms, value) in points.filter(|(_, value)| value.is_finite()) {
        let terms = Vector2::from(terms);
        squares += terms * terms.transpose();
        products += terms * value;
    }
    squares.set_diagonal(&(squares.diagonal() * (1.0 + RIDGE)).add_scalar(f64::EPSILON));
    let both = squares.cholesky().map(|system| system.solve(&products));
    both.filter(|both| both.min() >= 0.0).map_or_else(
        || {
            let alone = products.component_div(&squares.diagonal()).map(|value| value.max(0.0));
            let explained = alone.component_mul(&products);
            if explained[0] >= explained[1] { [alone[0], 0.0] } else { [0.0, alone[1]] }
        },
        Into::into,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fit_finds_planted_coefficients_but_none_below_zero() {
        let points = |by: [f64; 2]| {
            [[1.0, 0.0], [0.0, 1.0], [1.0, 1.0]]
                .into_iter()
                .map(move |x| (x, x[0] * by[0] + x[1] * by[1]))
        };
        let near = |a: [f64; 2], b: [f64; 2]| (a[0] - b[0]).abs() + (a[1] - b[1]).abs() < 0.01;
        assert!(near(fit(points([2.0, 3.0])), [2.0, 3.0]));
        assert!(near(fit(points([-1.0, 3.0])), [0.0, 2.5]));
    }
}
