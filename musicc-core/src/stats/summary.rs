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

/// The values that come with `true`. Unlike a filter, it loses no time if they come at random.
pub fn those_with<T: Copy + Default>(values: impl ExactSizeIterator<Item = (T, bool)>) -> Vec<T> {
    let (mut kept, mut count) = (vec![T::default(); values.len()], 0);
    for (value, is_kept) in values {
        kept[count] = value;
        count += usize::from(is_kept);
    }
    kept.truncate(count);
    kept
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
    // Whole numbers compare several times as fast. Flipping twice restores a value.
    let keys = bytemuck::cast_slice_mut::<f64, i64>(values);
    let flip = |key: i64| if key < 0 { key ^ i64::MAX } else { key };
    keys.iter_mut().for_each(|key| *key = flip(*key));
    let found = interpolate(keys.len(), share, |rank| {
        let (_, &mut low, above) = keys.select_nth_unstable(rank);
        let high = above.iter().copied().min().unwrap_or(low);
        [low, high].map(|key| bytemuck::cast(flip(key)))
    });
    keys.iter_mut().for_each(|key| *key = flip(*key));
    found
}

/// The quantile of `count` values, given the value of any rank and the next.
pub(crate) fn interpolate(
    count: usize,
    share: f64,
    neighbours: impl FnOnce(usize) -> [f64; 2],
) -> f64 {
    if count == 0 {
        return f64::NAN;
    }
    let rank = (count - 1) as f64 * share.clamp(0.0, 1.0);
    let ([low, high], fraction) = (neighbours(rank as usize), rank.fract());
    if fraction > 0.0 && high != low { (1.0 - fraction) * low + fraction * high } else { low }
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
        let mut signed = [-1.0, 5.0, -8.0, -2.0];
        assert_eq!((median(&mut signed), signed.iter().sum()), (-1.5, -6.0));
        assert!(median(&mut []).is_nan() && variance(&[1.0]).is_nan());
    }
}
