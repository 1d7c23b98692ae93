//! Fisher's exact test of two shares, as R's `fisher.test`.

use super::distribution::hypergeometric_masses;

/// Tables whose chances differ by less than this share are equally likely.
const TIE: f64 = 1e-7;

/// The chance of a split no likelier than `hits` of `sizes` in two groups, given the totals.
///
/// ```
/// assert!((musicc_core::stats::fisher::exact([0, 3], [3, 3]) - 0.1).abs() < 1e-12);
/// ```
pub fn exact(hits: [usize; 2], sizes: [usize; 2]) -> f64 {
    let masses = hypergeometric_masses(sizes[0], hits[0] + hits[1], sizes[0] + sizes[1]);
    let limit = masses[hits[0]] * (1.0 + TIE);
    masses.iter().filter(|&&mass| mass <= limit).sum::<f64>().min(1.0)
}
