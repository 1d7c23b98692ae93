//! The errors of single cells, and the constant that makes each of them least.
//!
//! Every function takes the cells' ratios of estimate to truth, and a *scale* divides the estimates.

use crate::stats::summary::median;

/// The median of |e ÷ t − 1|.
pub(super) fn relative(ratios: &[f64], scale: f64) -> f64 {
    median(&mut Vec::from_iter(ratios.iter().map(|ratio| (ratio / scale - 1.0).abs())))
}

/// The mean of |e − t| ÷ max(e, t). It is at most 1, which is the error of an estimate of zero.
///
/// Most rare cells have no read, so their median says nothing, and their mean relative error would
/// fall if all were set to zero.
pub(super) fn bounded(ratios: &[f64], scale: f64) -> f64 {
    let error = |ratio: &f64| 1.0 - (ratio / scale).min(scale / ratio).max(0.0);
    ratios.iter().map(error).sum::<f64>() / ratios.len() as f64
}

/// The scale that makes [`relative`] least.
///
/// The half of the ratios that is closest to any scale is a run of neighbours, and the largest error
/// of a run is least midway between its ends.
pub(super) fn best_for_relative(ratios: &[f64]) -> Option<f64> {
    let sorted = sorted(ratios.iter().copied());
    let runs = sorted.windows(sorted.len() / 2 + 1);
    // The median of an even number is the mean over a run and that run less one of its ends.
    let less = usize::from(sorted.len().is_multiple_of(2));
    let pairs = runs.flat_map(|run| [[run, &run[less..]], [run, &run[..run.len() - less]]]);
    let ends = |run: &[f64]| (run[0], run[run.len() - 1]);
    least(pairs.flat_map(|runs| {
        let runs = runs.map(ends);
        runs.map(|(low, high)| (low + high) / 2.0).map(|scale| {
            let largest = runs.map(|(low, high)| (1.0 - low / scale).max(high / scale - 1.0));
            (largest[0] + largest[1], scale)
        })
    }))
    .map(|(_, scale)| scale)
}

/// The scale that makes [`bounded`] least. Between two neighbouring ratios the error is concave, so
/// it is one of the ratios.
pub(super) fn best_for_bounded(ratios: &[f64]) -> Option<f64> {
    let sorted = sorted(ratios.iter().copied().filter(|&ratio| ratio > 0.0));
    let (mut inverses_above, mut sum_up_to) = (vec![0.0; sorted.len()], 0.0);
    for at in (1..sorted.len()).rev() {
        inverses_above[at - 1] = inverses_above[at] + 1.0 / sorted[at];
    }
    least(sorted.iter().zip(inverses_above).map(|(&scale, inverses)| {
        sum_up_to += scale;
        (-(sum_up_to / scale + scale * inverses), scale)
    }))
    .map(|(_, scale)| scale)
}

/// Of some (error, scale), the first with the least error whose scale is usable.
pub(super) fn least(candidates: impl IntoIterator<Item = (f64, f64)>) -> Option<(f64, f64)> {
    let usable =
        candidates.into_iter().filter(|&(e, scale)| (e + scale).is_finite() && scale > 0.0);
    usable.min_by(|a, b| a.0.total_cmp(&b.0))
}

fn sorted(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut values = Vec::from_iter(values);
    values.sort_unstable_by(f64::total_cmp);
    values
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::random;

    #[test]
    fn no_scale_on_a_fine_grid_beats_the_best() {
        let stream = &mut random::stream(1, "ratios", &[]);
        for count in (2..14).cycle().take(120) {
            let zeros = stream.random_range(0..=count / 2);
            let ratio = |at| if at < zeros { 0.0 } else { libm::exp(random::normal(stream)) };
            let ratios = Vec::from_iter((0..count).map(ratio));
            let best = [best_for_relative(&ratios).unwrap(), best_for_bounded(&ratios).unwrap()];
            for scale in (-400..400).map(|step| libm::exp(f64::from(step) / 100.0)) {
                assert!(relative(&ratios, best[0]) <= relative(&ratios, scale) + 1e-12);
                assert!(bounded(&ratios, best[1]) <= bounded(&ratios, scale) + 1e-12);
            }
        }
    }

    #[test]
    fn zero_is_the_worst_estimate_of_a_rare_cell() {
        assert_eq!(bounded(&[0.0, -0.0, -3.0], 1.0), 1.0);
        assert_eq!(bounded(&[1.0, 4.0, 2.0, 8.0], 2.0), (0.5 + 0.5 + 0.0 + 0.75) / 4.0);
    }
}
