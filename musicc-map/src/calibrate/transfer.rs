//! Restates hits as those that the default search of 101-base reads would have given.
//!
//! Longer reads and the sensitive search find more distant hits, and so need less correction.
//! Rather than learn the gain for each, the same places are searched both ways, and a matrix counts
//! in which bin of identity a hit of one kind turns up as a hit of the other, if at all.

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    identity::{self, BINS, CLOSE_BINS, Histogram},
    reference::Reference,
    trial::Trial,
    windows::{self, Window, bin_of},
};
use crate::search::WINDOW_BASES;

/// The lengths, in residues, between which matrices are interpolated.
const LENGTHS: [usize; 7] = [16, 19, 24, windows::RESIDUES, 41, 49, WINDOW_BASES / 3];
/// The places that are searched, over all trials.
const PLACES: usize = 6400;
/// Each bin starts with this many hits that stay in it, which steadies the rarely hit ones.
const PRIOR_HITS: f64 = 4.0;

/// For each bin of the hits at hand, the standard hits that one of them stands for.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Transfer([Histogram; BINS]);

/// By sensitivity and length.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Transfers([[Transfer; LENGTHS.len()]; 2]);

/// A place's bin, and the share of its tied hits that have the gene's KO.
type Found = (usize, f64);

impl Transfers {
    /// Learns on the proteins that `is_wanted` picks.
    pub fn learn(
        reference: &Reference<'_>,
        trials: &[Trial],
        is_wanted: impl Fn(u32) -> bool + Sync,
    ) -> Self {
        let index = reference.index;
        let search = |trial: &Trial| {
            let genes = reference.proteins(trial.portion).filter(|&protein| is_wanted(protein));
            let all = genes.flat_map(|p| windows::tile(index, p, usize::MAX)).collect_vec();
            let step = (all.len() * trials.len()).div_ceil(PLACES).max(1);
            let places: Vec<Window> = all.into_iter().step_by(step).collect();
            [false, true].map(|sensitive| {
                let mut searcher = trial.left_out.searcher(index, sensitive);
                LENGTHS.map(|length| {
                    let mut found: Vec<Found> = vec![(0, 0.0); places.len()];
                    windows::search(index, &mut searcher, &places, length, |at, hit, share| {
                        let own = index.kos_of(places[at].protein);
                        if index.kos_of(hit.protein).iter().any(|ko| own.contains(ko)) {
                            found[at] = (bin_of(hit), found[at].1 + share);
                        }
                    });
                    found
                })
            })
        };
        let searched: Vec<_> = trials.par_iter().map(search).collect();
        let standard = LENGTHS.iter().position(|&length| length == windows::RESIDUES);
        let pooled =
            |mode: usize, length: usize| searched.iter().flat_map(move |s| &s[mode][length]);
        let standard = pooled(0, standard.expect("the standard length is listed"));
        Self(std::array::from_fn(|mode| {
            std::array::from_fn(|length| {
                Transfer::count(pooled(mode, length).zip(standard.clone()))
            })
        }))
    }

    /// Every cell of every matrix.
    pub fn shares(&self) -> impl Iterator<Item = f64> {
        self.0.iter().flatten().flat_map(|transfer| transfer.0.as_flattened()).copied()
    }

    /// The matrix for reads of which the search saw this many bases.
    pub fn between(&self, sensitive: bool, bases: f64) -> Transfer {
        let residues = (bases - 2.0) / 3.0;
        let upper = LENGTHS.partition_point(|&l| (l as f64) < residues).clamp(1, LENGTHS.len() - 1);
        let (from, to) = (LENGTHS[upper - 1] as f64, LENGTHS[upper] as f64);
        let along = ((residues - from) / (to - from)).clamp(0.0, 1.0);
        let mut transfer = Transfer::default();
        for (length, weight) in [(upper - 1, 1.0 - along), (upper, along)] {
            let rows = transfer.0.iter_mut().zip(&self.0[usize::from(sensitive)][length].0);
            rows.for_each(|(sum, row)| identity::add(sum, row, weight));
        }
        transfer
    }
}

impl Transfer {
    /// From pairs of what this search and the standard one found at one place.
    fn count<'a>(pairs: impl Iterator<Item = (&'a Found, &'a Found)>) -> Self {
        let (mut at_hand, mut standard) = ([PRIOR_HITS; BINS], [PRIOR_HITS; BINS]);
        let mut both = [Histogram::default(); BINS];
        (0..BINS).for_each(|bin| both[bin][bin] = PRIOR_HITS);
        for (&(from, share), &(to, standard_share)) in pairs {
            at_hand[from] += share;
            standard[to] += standard_share;
            both[from][to] += share.min(standard_share);
        }
        // Standard hits that this search missed are shared out among those that it found.
        let seen: Histogram = std::array::from_fn(|to| both.iter().map(|row| row[to]).sum());
        Self(std::array::from_fn(|from| {
            std::array::from_fn(|to| {
                if from < CLOSE_BINS {
                    return f64::from(u8::from(to == from));
                }
                let share = both[from][to] / at_hand[from] * (standard[to] / seen[to]);
                (share * 1e4).round() / 1e4
            })
        }))
    }

    pub fn apply(&self, hits: &Histogram) -> Histogram {
        let mut standard = Histogram::default();
        for (row, &weight) in self.0.iter().zip(hits).filter(|(_, weight)| **weight > 0.0) {
            identity::add(&mut standard, row, weight);
        }
        standard
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn extra_hits_count_less_and_scarcer_hits_count_more() {
        let hits: Histogram = std::array::from_fn(|bin| if bin == 9 { 1.0 } else { 0.0 });
        let (both, one, other) = (((9, 1.0), (8, 1.0)), ((9, 1.0), (0, 0.0)), ((0, 0.0), (8, 1.0)));
        for (places, expected) in [([both, one], 0.5), ([both, other], 2.0)] {
            let pairs = places.iter().cycle().take(4000).map(|(a, b)| (a, b));
            assert!((Transfer::count(pairs).apply(&hits)[8] / expected - 1.0).abs() < 0.01);
        }
    }
}
