//! Which scores are too high to be chance.
//!
//! Karlin–Altschul statistics assume long sequences and overstate chance many times for a piece of
//! 30 residues. So the distribution of a diagonal's best ungapped score is computed exactly, for
//! residues drawn from the background frequencies.

use std::sync::LazyLock;

use super::frames::Query;
use crate::{
    alphabet::{BACKGROUND, SCORES},
    kernels::{LANES, Window},
};

/// Scores above this are as good as impossible by chance.
const HIGHEST: usize = 200;
/// Of a random read's six frames, about this many have an open piece.
const OPEN_FRAMES: f64 = 3.0;

/// So much of [`Query::coding`] counts as one point of score, up to this many points.
const CODING_PER_SCORE: i32 = 4;
const MAX_RELIEF: i32 = 6;

/// `[n][s]`: an upper bound on the chance that a diagonal of n pairs holds a segment scoring at
/// least s. It adds up, over the starts, the chance of reaching s before falling to zero.
static CHANCE: LazyLock<Vec<[f64; HIGHEST + 1]>> = LazyLock::new(|| {
    let mut steps = [0.0; 16];
    for (a, b) in itertools::iproduct!(0..20, 0..20) {
        steps[(SCORES[a][b] + 4) as usize] += BACKGROUND[a] * BACKGROUND[b];
    }
    // The walks that start at one residue and have stayed positive, by their present score.
    let mut alive = [0.0; HIGHEST + 1];
    alive[0] = 1.0;
    let mut crossed = [0.0; HIGHEST + 1];
    let mut chance = vec![[0.0; HIGHEST + 1]];
    for length in 1..=LANES {
        let mut next = [0.0; HIGHEST + 1];
        for (from, (step, probability)) in
            itertools::iproduct!(0..=HIGHEST, steps.iter().enumerate())
        {
            let (to, weight) =
                ((from + step).saturating_sub(4).min(HIGHEST), alive[from] * probability);
            next[to] += weight;
            crossed.iter_mut().take(to + 1).skip(from + 1).for_each(|sum| *sum += weight);
        }
        next[0] = 0.0;
        alive = next;
        chance.push(std::array::from_fn(|score| chance[length - 1][score] + crossed[score]));
    }
    chance
});

/// The lowest significant score for a query of each length in residues.
#[derive(Debug)]
pub(super) struct Cutoffs([i32; LANES + 1]);

impl Cutoffs {
    pub fn new(reference_residues: u64, max_evalue: f64) -> Self {
        let diagonals = OPEN_FRAMES * reference_residues as f64;
        Self(std::array::from_fn(|length| {
            (1..=HIGHEST)
                .find(|&score| CHANCE[length][score] * diagonals <= max_evalue)
                .unwrap_or(HIGHEST) as i32
        }))
    }

    #[inline(always)]
    pub fn at_length(&self, residues: usize) -> i32 {
        self.0[residues.min(LANES)]
    }

    /// A query that looks like a gene needs less, as few random reads do.
    #[inline(always)]
    pub fn of(&self, query: &Query) -> i32 {
        self.at_length(query.residues)
            - (i32::from(query.coding) / CODING_PER_SCORE).min(MAX_RELIEF)
    }
}

/// The part of an alignment's `score` that its stretches would earn in any order, beyond what
/// ordinary proteins do. It is near zero for those, and near the whole score for runs of one or two
/// amino acids.
#[inline(always)]
pub(super) fn bias(a: &Window, b: &Window, lanes: std::ops::Range<usize>, score: i32) -> i32 {
    let scores = &*SCORES;
    let mut profile = [0i16; 32];
    for &code in &a[lanes.clone()] {
        let row = &scores[usize::from(code % 32)];
        for other in 0..32 {
            profile[other] += i16::from(row[other]);
        }
    }
    let all_pairs: i32 =
        b[lanes.clone()].iter().map(|&code| i32::from(profile[usize::from(code % 32)])).sum();
    let length = lanes.len() as i32;
    let shuffled = (all_pairs - score) / (length - 1).max(1);
    // Ordinary proteins score about −1 a pair when shuffled; up to −0.7 is let pass.
    (shuffled + 7 * length / 10).max(0)
}
