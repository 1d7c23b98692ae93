//! Summaries of values. Each is NaN when there are too few values; callers drop missing ones first.

use std::borrow::Borrow;

/// The values that are not missing (NaN).
pub fn known(values: impl IntoIterator<Item: Borrow<f64>>) -> Vec<f64> {
    values.into_iter().map(|value| *value.borrow()).filter(|value| !value.is_nan()).collect()
}

/// The values that are neither missing nor infinite.
pub fn finite(values: impl IntoIterator<Item: Borrow<f64>>) -> Vec<f64> {
    values.into_iter().map(|value| *value.borrow()).filter(|value| value.is_finite()).collect()
}

/// The arithmetic mean.
pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The sample variance, with divisor n − 1.
pub fn variance(values: &[f64]) -> f64 {
    let centre = mean(values);
    values.iter().map(|v| (v - centre) * (v - centre)).sum::<f64>()
        / values.len().saturating_sub(1) as f64
}

/// The coefficient of variation: standard deviation ÷ mean.
pub fn cov(values: &[f64]) -> f64 {
    variance(values).sqrt() / mean(values)
}

/// The median. Reorders `values`.
pub fn median(values: &mut [f64]) -> f64 {
    quantile(values, 0.5)
}

/// The quantile at `share` (0 to 1), interpolated as R's default type 7. Reorders `values`.
pub fn quantile(values: &mut [f64], share: f64) -> f64 {
    if values.is_empty() {
        return f64::NAN;
    }
    let rank = (values.len() - 1) as f64 * share.clamp(0.0, 1.0);
    let (_, &mut low, above) = values.select_nth_unstable_by(rank as usize, f64::total_cmp);
    match above.iter().copied().min_by(f64::total_cmp) {
        Some(high) if rank.fract() > 0.0 && high != low => {
            (1.0 - rank.fract()) * low + rank.fract() * high
        }
        _ => low,
    }
}

/// Pearson's correlation of paired values.
pub fn pearson(x: &[f64], y: &[f64]) -> f64 {
    let (x_mean, y_mean) = (mean(x), mean(y));
    let (mut xy, mut xx, mut yy) = (0.0, 0.0, 0.0);
    for (a, b) in x.iter().zip(y).map(|(a, b)| (a - x_mean, b - y_mean)) {
        xy += a * b;
        xx += a * a;
        yy += b * b;
    }
    (xy / (xx * yy).sqrt()).clamp(-1.0, 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn summaries_match_values_worked_by_hand() {
        let mut values = [4.0, 1.0, 3.0, 2.0];
        assert_eq!(variance(&values), 5.0 / 3.0);
        assert_eq!(pearson(&values, &[-8.0, -2.0, -6.0, -4.0]), -1.0);
        assert_eq!(median(&mut values), 2.5);
        assert_eq!(quantile(&mut values, 0.75), 3.25);
        assert!(median(&mut []).is_nan() && variance(&[1.0]).is_nan());
    }
}
