//! Principal coordinates (Gower 1966, Biometrika 53:325) of Bray–Curtis dissimilarities.

use itertools::Itertools;
use musicc_core::{random, stats::regression::combine};
use nalgebra::DMatrix;
use ndarray::{Array1, Array2, ArrayView2, Axis};
use rayon::prelude::*;

/// The size of the Krylov space in which the two leading axes are sought.
const KRYLOV_STEPS: usize = 64;
/// The samples compared at a time: few enough to stay in the cache.
const TILE: usize = 16;

/// Samples on their first two principal coordinates.
#[derive(Debug, Clone)]
pub struct Pcoa {
    /// Each sample's place.
    pub points: Vec<(f64, f64)>,
    /// Each axis's eigenvalue ÷ the sum of all eigenvalues.
    pub explained: [f64; 2],
    squared: Array2<f64>,
}

impl Pcoa {
    /// Ordinates `profiles[[sample, feature]]`, which hold no missing values.
    pub fn new(profiles: ArrayView2<'_, f64>) -> Self {
        let squared = bray_curtis(profiles).pow2();
        let n = squared.nrows() as f64;
        let means = squared.sum_axis(Axis(0)) / n;
        let grand = means.sum() / n;
        let centred = Array2::from_shape_fn(squared.dim(), |(i, j)| {
            (means[i] + means[j] - grand - squared[[i, j]]) / 2.0
        });
        let [(first, x), (second, y)] = leading_axes(&centred);
        let total = centred.diag().sum();
        Self {
            points: x.into_iter().zip(y).collect(),
            explained: [first / total, second / total],
            squared,
        }
    }

    /// The share of the squared dissimilarity that lies between groups: PERMANOVA's R². Samples
    /// without a group are left out.
    pub fn between(&self, groups: &[Option<usize>]) -> f64 {
        let spread = |members: &[usize]| {
            let pairs =
                members.iter().flat_map(|&i| members.iter().map(move |&j| self.squared[[i, j]]));
            pairs.sum::<f64>() / members.len() as f64
        };
        let grouped =
            (0..groups.len()).filter(|&i| groups[i].is_some()).sorted_by_key(|&i| groups[i]);
        let grouped = grouped.collect_vec();
        let within: f64 = grouped.chunk_by(|&a, &b| groups[a] == groups[b]).map(spread).sum();
        1.0 - within / spread(&grouped)
    }
}

/// Σ|a − b| ÷ Σ(a + b) for each pair of rows.
fn bray_curtis(profiles: ArrayView2<'_, f64>) -> Array2<f64> {
    let rows = profiles.rows().into_iter().map(|row| row.to_vec()).collect_vec();
    let totals = rows.iter().map(|row| row.iter().sum::<f64>()).collect_vec();
    let mut lower = Array2::zeros((rows.len(), rows.len()));
    lower.axis_chunks_iter_mut(Axis(0), TILE).into_par_iter().with_max_len(1).enumerate().for_each(
        |(tile, mut out)| {
            let first = tile * TILE;
            for j in 0..first + out.nrows() {
                for i in first.max(j + 1)..first + out.nrows() {
                    let total = totals[i] + totals[j];
                    out[[i - first, j]] =
                        if total > 0.0 { manhattan(&rows[i], &rows[j]) / total } else { 0.0 };
                }
            }
        },
    );
    &lower + &lower.t()
}

/// Eight running sums let the compiler use vectors without changing the order of additions.
fn manhattan(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        sums = std::array::from_fn(|lane| sums[lane] + (a[lane] - b[lane]).abs());
    }
    a_rest.iter().zip(b_rest).map(|(a, b)| (a - b).abs()).chain(sums).sum()
}

/// The two largest eigenvalues, each with its eigenvector scaled to their square root (Lanczos).
fn leading_axes(matrix: &Array2<f64>) -> [(f64, Array1<f64>); 2] {
    let n = matrix.nrows();
    let dot = |a: &Array1<f64>, b: &Array1<f64>| (a * b).sum();
    let mut stream = random::stream(0, "pcoa", &[]);
    let mut next = Array1::from_shape_simple_fn(n, || random::normal(&mut stream));
    let (mut basis, mut images) = (Vec::new(), Vec::new());
    while basis.len() < KRYLOV_STEPS.min(n) {
        // The second pass removes what rounding left of the first.
        for vector in basis.iter().chain(&basis) {
            next = &next - vector * dot(&next, vector);
        }
        let length = dot(&next, &next).sqrt();
        if length < 1e-14 {
            break;
        }
        let vector = next / length;
        next = combine(vector.view(), matrix.view());
        basis.push(vector);
        images.push(next.clone());
    }
    let size = basis.len();
    let eigen = DMatrix::from_fn(size, size, |i, j| dot(&basis[i], &images[j])).symmetric_eigen();
    let mut order =
        (0..size).sorted_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    std::array::from_fn(|_| {
        let Some(k) = order.next() else { return (0.0, Array1::zeros(n)) };
        let axis =
            (0..size).fold(Array1::zeros(n), |sum, i| sum + &basis[i] * eigen.eigenvectors[(i, k)]);
        let value = eigen.eigenvalues[k].max(0.0);
        // An axis has no direction of its own, so the first sample fixes it.
        let scale = value.sqrt().copysign(axis[0]);
        (value, axis * scale)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_leading_axes_of_many_samples_match_a_full_decomposition() {
        let mut stream = random::stream(1, "profiles", &[]);
        let profiles =
            Array2::from_shape_simple_fn((150, 43), || random::normal(&mut stream).abs());
        let pcoa = Pcoa::new(profiles.view());
        let distance = |i, j| {
            let (a, b) = (profiles.row(i), profiles.row(j));
            (&a - &b).abs().sum() / (&a + &b).sum()
        };
        let centring = DMatrix::identity(150, 150).add_scalar(-1.0 / 150.0);
        let squares = DMatrix::from_fn(150, 150, |i, j| -0.5 * distance(i, j) * distance(i, j));
        let values = (&centring * squares * &centring).symmetric_eigenvalues();
        let largest = values.iter().sorted_by(|a, b| f64::total_cmp(b, a));
        for (ours, exact) in pcoa.explained.iter().zip(largest) {
            assert!((ours - exact / values.sum()).abs() < 1e-10);
        }
    }
}
