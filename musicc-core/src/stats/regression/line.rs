//! The least-squares line through points, in closed form.

use crate::stats::summary::{finite, mean};

/// A smaller sum of squares of x is rounding noise, and gives no slope.
const NO_SPREAD: f64 = 1e-9;

/// A fitted line.
#[derive(Debug, Clone)]
pub struct Line {
    /// Its slope.
    pub slope: f64,
    /// The slope's standard error.
    pub error: f64,
    /// Each y less its fit.
    pub residuals: Vec<f64>,
}

impl Line {
    /// Fits the finite ones of the `(x, y)`. All is NaN if they are not at least `fewest`.
    pub fn fit(points: impl IntoIterator<Item = (f64, f64)>, fewest: usize) -> Self {
        let all = Vec::from_iter(points);
        let (xs, ys): (Vec<_>, Vec<_>) =
            all.iter().copied().filter(|(x, y)| (x + y).is_finite()).unzip();
        let (x_mean, y_mean) = (mean(&xs), mean(&ys));
        let xx: f64 = xs.iter().map(|x| (x - x_mean) * (x - x_mean)).sum();
        let xy: f64 = xs.iter().zip(&ys).map(|(x, y)| (x - x_mean) * (y - y_mean)).sum();
        let slope = if xs.len() >= fewest && xx > NO_SPREAD { xy / xx } else { f64::NAN };
        let residuals: Vec<_> =
            all.iter().map(|(x, y)| y - y_mean - slope * (x - x_mean)).collect();
        let squares: f64 = finite(&residuals).iter().map(|r| r * r).sum();
        Self { slope, error: (squares / (xs.len() as f64 - 2.0) / xx).sqrt(), residuals }
    }
}
