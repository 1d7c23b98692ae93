//! Correlation tests. Each statistic is the correlation, and each p-value comes from
//! t = r·√(df ÷ (1 − r²)).

use super::{Test, distribution::f_upper, regression::LeastSquares, summary};

/// Pearson's correlation, as R's `cor.test`.
pub fn pearson(x: &[f64], y: &[f64]) -> Test {
    test(summary::pearson(x, y), x.len() as f64 - 2.0)
}

/// Pearson's correlation of what is left of `x` and `y` after regressing each on the `controls`.
pub fn partial<C: AsRef<[f64]>>(x: &[f64], y: &[f64], controls: &[C]) -> Test {
    let model = LeastSquares::with_intercept(x.len(), controls);
    if model.explains(x) || model.explains(y) {
        return Test::UNDEFINED;
    }
    let r = summary::pearson(&model.residuals(x), &model.residuals(y));
    test(r, x.len() as f64 - model.rank() as f64 - 1.0)
}

fn test(r: f64, df: f64) -> Test {
    Test { statistic: r, p: f_upper(r * r * df / (1.0 - r * r), 1.0, df) }
}
