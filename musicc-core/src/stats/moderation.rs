//! Shrinks many features' variances towards a trend, as limma's `eBayes(trend = TRUE)`.
//!
//! True variances are taken to follow a scaled inverse χ² law, whose scale is a natural cubic spline
//! of a covariate. It is fitted by the moments of the log variances.
//!
//! Smyth (2004), Stat Appl Genet Mol Biol 3:3; Law et al. (2014), Genome Biology 15:R29.

use itertools::{Itertools, izip};
use libm::{exp, log};

use super::{
    bisect,
    regression::{LeastSquares, dot},
    summary::{mean, median, quantile},
};

/// A variance counts as at least this share of the median, so that an exact fit has a logarithm.
const LEAST_VARIANCE: f64 = 1e-5;
/// The numbers of features from which the trend has a second, a third and a fourth coefficient.
const FEATURES_PER_COEFFICIENT: [usize; 3] = [3, 6, 30];
/// Above this, the series below are exact to twelve digits.
const SERIES_FROM: f64 = 15.0;

/// A variance with its degrees of freedom.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Variance {
    /// The estimate.
    pub value: f64,
    /// Its degrees of freedom.
    pub df: f64,
}

/// Each feature's variance, given all the `own` estimates and each one's `covariate`.
pub fn moderate(own: &[Variance], covariate: &[f64]) -> Vec<Variance> {
    if own.len() < 2 {
        return own.to_vec();
    }
    let typical = median(&mut own.iter().map(|v| v.value).collect_vec());
    let least = LEAST_VARIANCE * if typical > 0.0 { typical } else { 1.0 };
    let logs = own.iter().map(|v| log(v.value.max(least)) - log_bias(v.df)).collect_vec();
    let trend = LeastSquares::with_intercept(own.len(), &spline(covariate));
    let residuals = trend.residuals(&logs);
    let scatter = dot(&residuals, &residuals) / (own.len() - trend.rank()) as f64;
    let excess = scatter - mean(&own.iter().map(|v| trigamma(v.df / 2.0)).collect_vec());
    let pooled_df: f64 = own.iter().map(|v| v.df).sum();
    // Without any excess, the features' true variances lie on the trend.
    let prior_df = (excess > 0.0).then(|| 2.0 * inverse_trigamma(excess));
    let shift = prior_df.map_or(0.0, log_bias);
    let moderated = |(own, log, residual): (&Variance, &f64, f64)| {
        let prior = exp(log - residual + shift);
        let Some(df) = prior_df else { return Variance { value: prior, df: pooled_df } };
        let value = (df * prior + own.df * own.value) / (df + own.df);
        Variance { value, df: pooled_df.min(df + own.df) }
    };
    izip!(own, &logs, residuals).map(moderated).collect()
}

/// The columns of a natural cubic spline with knots at even quantiles, without the intercept.
fn spline(x: &[f64]) -> Vec<Vec<f64>> {
    let mut sorted = x.iter().copied().sorted_by(f64::total_cmp).collect_vec();
    let wanted = 1 + FEATURES_PER_COEFFICIENT.iter().filter(|&&least| x.len() >= least).count();
    let spans = wanted.min(sorted.iter().dedup().count()) - 1;
    if spans == 0 {
        return Vec::new();
    }
    let knots = (0..=spans).map(|k| quantile(&mut sorted, k as f64 / spans as f64));
    let knots = knots.dedup().collect_vec();
    let [inner @ .., before, last] = &knots[..] else { return Vec::new() };
    let cube = |x: f64| x.max(0.0) * x * x;
    let bend = |x: f64, knot: f64| (cube(x - knot) - cube(x - last)) / (last - knot);
    let curved = |&knot: &f64| x.iter().map(|&x| bend(x, knot) - bend(x, *before)).collect();
    [x.iter().map(|x| x - knots[0]).collect()].into_iter().chain(inner.iter().map(curved)).collect()
}

/// E log(χ² ÷ df), which is ψ(df ÷ 2) − log(df ÷ 2).
fn log_bias(df: f64) -> f64 {
    let (mut x, mut sum) = (df / 2.0, 0.0);
    while x < SERIES_FROM {
        (sum, x) = (sum - 1.0 / x, x + 1.0);
    }
    let r = 1.0 / (x * x);
    let series = r * (1.0 / 12.0 - r * (1.0 / 120.0 - r * (1.0 / 252.0 - r / 240.0)));
    sum + log(2.0 * x / df) - 0.5 / x - series
}

/// ψ′(x), the variance of log χ² with 2x degrees of freedom.
fn trigamma(mut x: f64) -> f64 {
    let mut sum = 0.0;
    while x < SERIES_FROM {
        (sum, x) = (sum + 1.0 / (x * x), x + 1.0);
    }
    let r = 1.0 / (x * x);
    let series = r * (1.0 / 6.0 - r * (1.0 / 30.0 - r * (1.0 / 42.0 - r / 30.0)));
    sum + (1.0 + 0.5 / x + series) / x
}

fn inverse_trigamma(y: f64) -> f64 {
    exp(bisect((-20.0, 40.0), 60, |x| trigamma(exp(x)) > y))
}
