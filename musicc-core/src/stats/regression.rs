//! Linear regression: a [`Line`], [`LeastSquares`] on several columns, and penalized fits for small
//! designs of tens of genes by tens of properties.
//!
//! Sums run in a fixed order. The matrix products of ndarray and nalgebra choose fused instructions
//! by processor, which would change the last bits of results.

pub(crate) mod elastic_net;
pub(crate) mod least_angle;
mod least_squares;
mod line;
pub(crate) mod ridge;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use rand::seq::SliceRandom;

pub use self::{
    least_squares::{LeastSquares, dot},
    line::Line,
};
use crate::random::Stream;

/// The number of folds in every cross-validation.
pub(crate) const FOLDS: usize = 5;

/// One split of the observations.
#[derive(Debug, Clone)]
pub(crate) struct Fold {
    pub train: Vec<usize>,
    pub test: Vec<usize>,
}

/// Splits `n` observations at random, `repeats` times over, into folds of nearly equal size.
pub(crate) fn folds(n: usize, repeats: usize, stream: &mut Stream) -> Vec<Fold> {
    let mut labels: Vec<_> = (0..n).map(|i| i % FOLDS).collect();
    let mut folds = Vec::new();
    for _ in 0..repeats {
        labels.shuffle(stream);
        folds.extend(labelled_folds(&labels));
    }
    folds
}

fn labelled_folds(labels: &[usize]) -> impl Iterator<Item = Fold> {
    (0..FOLDS).map(|fold| {
        let (test, train) = (0..labels.len()).partition(|&i| labels[i] == fold);
        Fold { train, test }
    })
}

/// The rows of `matrix`, each times its weight, summed.
pub fn combine(weights: ArrayView1<'_, f64>, matrix: ArrayView2<'_, f64>) -> Array1<f64> {
    let matrix = matrix.as_standard_layout();
    let mut sum = vec![0.0; matrix.ncols()];
    let rows = matrix.as_slice().unwrap_or_default().chunks_exact(sum.len().max(1));
    for (&weight, row) in weights.iter().zip(rows) {
        add_scaled(&mut sum, weight, row);
    }
    sum.into()
}

/// The matrix product.
pub(crate) fn product(left: ArrayView2<'_, f64>, right: ArrayView2<'_, f64>) -> Array2<f64> {
    let right = right.as_standard_layout();
    let mut product = Array2::zeros((left.nrows(), right.ncols()));
    for (weights, mut row) in left.rows().into_iter().zip(product.rows_mut()) {
        row.assign(&combine(weights, right.view()));
    }
    product
}

fn add_scaled(sum: &mut [f64], weight: f64, values: &[f64]) {
    if weight != 0.0 {
        sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
    }
}

/// The mean of each column.
pub(crate) fn column_means(values: ArrayView2<'_, f64>) -> Array1<f64> {
    values.sum_axis(Axis(0)) / values.nrows() as f64
}

/// The share of the variance of `observed` that `predicted` explains. It is negative for a
/// prediction that is worse than the mean.
pub(crate) fn r_squared(observed: ArrayView1<'_, f64>, predicted: ArrayView1<'_, f64>) -> f64 {
    let mean = observed.sum() / observed.len() as f64;
    1.0 - (&observed - &predicted).pow2().sum() / (&observed - mean).pow2().sum()
}

/// A design whose columns are centred, with their covariances.
#[derive(Debug)]
pub(crate) struct Centred {
    means: Array1<f64>,
    values: Array2<f64>,
    covariances: Array2<f64>,
}

impl Centred {
    pub fn new(x: ArrayView2<'_, f64>) -> Self {
        let means = column_means(x);
        let values = &x - &means;
        let covariances = product(values.t(), values.view()) / x.nrows() as f64;
        Self { means, values, covariances }
    }
}

/// The numbers of a table in `fixtures/markers/`.
#[cfg(test)]
fn fixture(name: &str) -> Array2<f64> {
    let path = format!("{}/../fixtures/markers/{name}", env!("CARGO_MANIFEST_DIR"));
    crate::markers::Features::embedded(&std::fs::read_to_string(path).unwrap()).values().to_owned()
}
