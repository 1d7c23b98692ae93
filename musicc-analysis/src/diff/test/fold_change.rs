//! From the default test's coefficients back to fold changes.
//!
//! One doubling adds less than 1 on the test's [scale](super::scale). So a coefficient and its
//! interval are divided by what one doubling does add, between the two sides that it compares.

use libm::{exp2, log2};

use super::scale::Logs;

/// A difference of fewer doublings may be chance, and counts for less than its size.
const BEYOND_CHANCE: f64 = 2.0;

/// The samples on one side of a coefficient.
#[derive(Clone, Copy)]
struct Side {
    /// The share that is above zero.
    present: f64,
    /// The mean of those on the test's scale.
    log: f64,
    /// Their mean slope.
    slope: f64,
    /// How much the side's samples count.
    trust: f64,
}

/// What one doubling adds to a coefficient that gives the samples these `weights`.
///
/// A feature can double by its level where it is present, or by being present twice as often,
/// which adds more. Each rate counts by the doublings that the sides differ by.
pub(super) fn per_doubling(logs: &Logs, weights: &[f64]) -> f64 {
    if logs.slopes.is_empty() {
        return 1.0;
    }
    let [a, b] = [-1.0, 1.0].map(|sign| Side::new(logs, weights, sign));
    let slope = (a.slope + b.slope) / 2.0 * curvature(a.log, b.log);
    let mut rate = (a.present + b.present) / 2.0 * slope;
    let (level, presence) = ((b.log - a.log) / slope, log2(b.present / a.present));
    if presence.abs() > 1e-9 {
        let by_presence = (a.log + b.log) / 2.0 * (b.present - a.present) / presence;
        let parts = [presence, level].map(|part| part.abs() * part.abs().min(BEYOND_CHANCE));
        rate += (by_presence - rate) * parts[0] / (parts[0] + parts[1]);
    }
    rate * a.trust * b.trust / logs.mean_slope
}

/// The same for a difference between groups in their `changes`, each given by its weights. Each group's
/// rate counts by the size of its change, and is divided by the `reaches` as its values were.
pub(super) fn per_doubling_of_changes(logs: &Logs, changes: &[Vec<f64>], reaches: &[f64]) -> f64 {
    if logs.slopes.is_empty() {
        return 1.0;
    }
    let (mut added, mut doublings) = (0.0, 0.0);
    for weights in changes {
        let [a, b] = [-1.0, 1.0].map(|sign| Side::new(logs, weights, sign));
        let reach = weights.iter().position(|&weight| weight != 0.0).map_or(1.0, |at| reaches[at]);
        let change = (b.present * b.log - a.present * a.log).abs().max(f64::EPSILON);
        (added, doublings) =
            (added + change / reach, doublings + change / per_doubling(logs, weights));
    }
    added / doublings
}

impl Side {
    /// The samples whose weights have this `sign`. If all are zero, one is given half a read, or half the
    /// least value.
    fn new(feature: &Logs, weights: &[f64], sign: f64) -> Self {
        let [mut plain, mut all, mut heaviest, mut present, mut log, mut slope] = [0.0_f64; 6];
        for (sample, (weight, &y)) in weights.iter().zip(&feature.logs).enumerate() {
            // Without branches, since which side a sample is on follows no pattern.
            let own = if y >= 0.0 { (weight * sign).max(0.0) } else { 0.0 };
            let weight = own * feature.trust.get(sample).unwrap_or(&1.0);
            (plain, all, heaviest) = (plain + own, all + weight, heaviest.max(weight));
            present += if y > 0.0 { weight } else { 0.0 };
            log += weight * y.max(0.0);
            slope += weight * feature.slopes[sample].max(0.0);
        }
        let trust = all / plain;
        if present > 1e-9 * all {
            return Self {
                present: present / all,
                log: log / present,
                slope: slope / present,
                trust,
            };
        }
        let least = feature.logs.iter().copied().filter(|&y| y > 0.0).fold(f64::INFINITY, f64::min);
        let half = (exp2(least) - 1.0).min(feature.read) / 2.0;
        Self { present: heaviest / all, log: log2(1.0 + half), slope: half / (1.0 + half), trust }
    }
}

/// The mean slope between two values on the test's scale ÷ the mean of the slopes at both.
fn curvature(a: f64, b: f64) -> f64 {
    let [x, y] = [a, b].map(|log| (exp2(log) - 1.0).max(f64::EPSILON));
    let doublings = log2(y / x);
    if doublings.abs() < 1e-4 {
        return 1.0;
    }
    (b - a) / doublings / ((x / (1.0 + x) + y / (1.0 + y)) / 2.0)
}

/// log₂ of the ratio of two groups' means, from their `sums` and `sizes`. A group that is all zero is
/// given half the least of the `values`.
pub(super) fn plain_change(values: &[f64], sums: [f64; 2], sizes: [f64; 2]) -> f64 {
    let least = values.iter().copied().filter(|&value| value > 0.0).fold(f64::NAN, f64::min);
    let [control, case] = [0, 1].map(|group| sums[group].max(least / 2.0) / sizes[group]);
    log2(case / control)
}
