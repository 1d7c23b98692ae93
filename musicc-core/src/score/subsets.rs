//! The pathway's CoV over random subsets of the samples, as in the MUSiCC paper's Figure 9C.

use rand::seq::index;

use super::Score;
use crate::{
    random,
    stats::summary::{cov, known},
};

/// The number of subsets.
pub const SUBSETS: u64 = 100;

/// The samples in each subset: 10, or half of fewer than 20. `None` if that has no CoV.
pub fn size(samples: usize) -> Option<usize> {
    Some(samples.div_ceil(2).min(10)).filter(|&size| size >= 2)
}

/// The pathway CoV of each subset that has one. A seed gives every method the same subsets.
pub fn pathway_covs(score: &Score, seed: u64) -> Vec<f64> {
    let ratios = &score.pathway_ratios;
    let Some(size) = size(ratios.len()) else { return Vec::new() };
    let draw = |subset| {
        let mut stream = random::stream(seed, "sample subsets", &[subset]);
        let chosen = index::sample(&mut stream, ratios.len(), size);
        cov(&known(chosen.iter().map(|sample| ratios[sample])))
    };
    known((0..SUBSETS).map(draw))
}
