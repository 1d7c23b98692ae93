//! Ridge regression of many responses on one design, with one penalty for all of them, chosen by
//! generalized cross-validation (Golub, Heath & Wahba 1979, Technometrics 21:215).

use nalgebra::DMatrix;
use ndarray::{Array1, Array2, ArrayView2, Axis};

use super::{Centred, column_means, product};

/// From barely shrunk to no model at all, for standardized variables.
const PENALTIES: [f64; 11] =
    [0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0, 128.0, f64::INFINITY];

/// The weights, indexed `[[variable, response]]`, for `y[[observation, response]]`. Each response
/// has its own intercept, which is not returned.
pub fn weights(x: ArrayView2<'_, f64>, y: ArrayView2<'_, f64>) -> Array2<f64> {
    let (n, variables) = (x.nrows() as f64, x.ncols());
    let x = Centred::new(x);
    let y = &y - &column_means(y);
    let eigen =
        DMatrix::from_fn(variables, variables, |i, j| x.covariances[[i, j]]).symmetric_eigen();
    let axes = Array2::from_shape_fn((variables, variables), |at| eigen.eigenvectors[at]);
    let spreads = Array1::from_iter(eigen.eigenvalues.iter().map(|spread| spread.max(0.0)));
    let loads = product(product(x.values.view(), axes.view()).t(), y.view()) / n;
    let (energies, total) = (loads.pow2().sum_axis(Axis(1)), y.pow2().sum() / n);

    let error = |penalty: f64| {
        let gains = (&spreads + penalty).recip();
        let kept = &spreads * &gains;
        let explained = (&energies * &gains * (2.0 - &kept)).sum();
        let free = n - 1.0 - kept.sum();
        (total - explained) / (free * free)
    };
    let best = PENALTIES.into_iter().min_by(|&a, &b| error(a).total_cmp(&error(b)));
    let shrunk = loads / (spreads + best.unwrap_or(f64::INFINITY)).insert_axis(Axis(1));
    product(axes.view(), shrunk.view())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random;

    #[test]
    fn signal_is_kept_and_noise_is_shrunk_away() {
        let mut stream = random::stream(1, "ridge", &[]);
        let mut draw = |shape| Array2::from_shape_simple_fn(shape, || random::normal(&mut stream));
        let (x, truth, noise) = (draw((200, 5)), draw((5, 40)), draw((200, 40)));
        let signal = product(x.view(), truth.view());
        let missed = weights(x.view(), (signal + &noise).view()) - &truth;
        assert!(missed.pow2().sum() < 0.06 * truth.pow2().sum());
        assert!(weights(x.view(), noise.view()).iter().all(|weight| weight.abs() < 0.05));
    }
}
