//! Tests and intervals that assume normal errors: Student's t.

use super::{
    Test,
    distribution::{t_critical, t_two_sided},
    summary::{mean, variance},
};

/// A mean with its 95% t interval.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Estimate {
    /// The mean.
    pub mean: f64,
    /// Its standard error.
    pub standard_error: f64,
    /// The lower end of the interval.
    pub low: f64,
    /// The upper end of the interval.
    pub high: f64,
    /// The p-value for a true mean of zero.
    pub p: f64,
}

/// The mean of `values`, as R's one-sample `t.test`.
pub fn mean_interval(values: &[f64]) -> Estimate {
    let (mean, n) = (mean(values), values.len() as f64);
    let standard_error = (variance(values) / n).sqrt();
    let margin = t_critical(0.05, n - 1.0) * standard_error;
    let p = t_two_sided(mean / standard_error, n - 1.0);
    Estimate { mean, standard_error, low: mean - margin, high: mean + margin, p }
}

/// The mean of x − y over the pairs in which neither is NaN.
pub fn paired_difference(x: &[f64], y: &[f64]) -> Estimate {
    mean_interval(&x.iter().zip(y).map(|(x, y)| x - y).filter(|d| !d.is_nan()).collect::<Vec<_>>())
}

/// Student's t test of mean(x) − mean(y), with a pooled variance. The statistic is t.
pub fn t_test(x: &[f64], y: &[f64]) -> Test {
    let (m, n) = (x.len() as f64, y.len() as f64);
    let pooled = ((m - 1.0) * variance(x) + (n - 1.0) * variance(y)) / (m + n - 2.0);
    let statistic = (mean(x) - mean(y)) / (pooled * (1.0 / m + 1.0 / n)).sqrt();
    Test { statistic, p: t_two_sided(statistic, m + n - 2.0) }
}
