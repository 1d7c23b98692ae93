//! The trimming by rank that `tmm` and `tmmwsp` share.
//!
//! edgeR ranks logarithms, and on tied counts their last bits decide what is trimmed. Logarithms
//! are slow, so features are ranked by the ratio or product itself, and only those next to a cut
//! are ranked again by edgeR's own expression.

use super::matrix::Matrix;

/// The share of features cut from each end of the log ratios (M).
pub(super) const RATIO_TRIM: f64 = 0.3;
/// The share of features cut from each end of the mean log abundances (A).
pub(super) const ABUNDANCE_TRIM: f64 = 0.05;

/// Keys within this share of each other may change places in their logarithms.
const NEAR: f64 = 1e-10;

/// The rank of equal values.
#[derive(Clone, Copy)]
pub(super) enum Ties {
    /// They share their mean rank, so they stay or go together.
    Averaged,
    /// They are ranked in their order.
    InOrder,
}

/// Clears `keep` for the `share` of positive `keys` at each end. `exact` orders close keys.
pub(super) fn trim(
    keys: &[f64],
    share: f64,
    ties: Ties,
    exact: impl Fn(usize) -> (f64, f64),
    keep: &mut [bool],
) {
    let cut = (keys.len() as f64 * share) as usize;
    let (first, last) = (cut, keys.len() - 1 - cut);
    let mut bits: Vec<u64> = keys.iter().map(|key| key.to_bits()).collect();
    let low = f64::from_bits(*bits.select_nth_unstable(first).1);
    let high = f64::from_bits(*bits[first..].select_nth_unstable(last - first).1);

    let (floor, ceiling) = (low * (1.0 - NEAR), high * (1.0 + NEAR));
    let (above_low, below_high) = (low * (1.0 + NEAR), high * (1.0 - NEAR));
    let (mut below, mut inside, mut near) = (0, 0, Vec::new());
    for (index, (&key, keep)) in keys.iter().zip(&mut *keep).enumerate() {
        let (is_within, is_inside) =
            ((key >= floor) & (key <= ceiling), (key > above_low) & (key < below_high));
        below += usize::from(key < floor);
        inside += usize::from(is_inside);
        *keep &= is_within;
        if is_within != is_inside {
            near.push((exact(index), index));
        }
    }
    near.sort_by(|(a, _), (b, _)| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let mut place = below;
    for group in near.chunk_by(|a, b| matches!(ties, Ties::Averaged) && a.0 == b.0) {
        let start = place + if keys[group[0].1] > above_low { inside } else { 0 };
        let is_kept = (2 * first..=2 * last).contains(&(2 * start + group.len() - 1));
        group.iter().for_each(|&(_, index)| keep[index] &= is_kept);
        place += group.len();
    }
}

/// The approximate variance of the logarithm of a share.
pub(super) fn variance(count: f64, total: f64) -> f64 {
    (total - count) / (total * count)
}

/// Whether all `ratios` are so close to 1 that edgeR takes the samples as alike.
pub(super) fn are_alike(ratios: &[f64]) -> bool {
    ratios.iter().all(|&ratio| libm::log2(ratio).abs() < 1e-6)
}

/// The sample with the largest sum of square roots, which has many features and many reads.
pub(super) fn richest_sample(counts: &Matrix<'_>) -> usize {
    first_least(counts.map_samples(|_, column| -column.iter().map(|c| c.sqrt()).sum::<f64>()))
}

/// The place of the first least value.
pub(super) fn first_least(values: impl IntoIterator<Item = f64>) -> usize {
    values.into_iter().enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(place, _)| place)
}
