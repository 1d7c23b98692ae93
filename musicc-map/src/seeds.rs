//! Seeds and their signatures, computed in the same way for proteins and for translated reads.
//!
//! A *seed* is a spaced word over a reduced alphabet. Its *signature* holds two bits on each of 16
//! residues around it. The index stores the signature beside the position, so most chance matches
//! are discarded, and the closest relatives picked out, without touching the proteins themselves.
//! That makes short, sensitive seeds affordable.
//!
//! A seed's *rank* is the number of its neighbours that homologs are more likely to share. The index
//! holds the seeds of low rank, and the search tries the lowest first. Those are spread evenly.

use serde::{Deserialize, Serialize};

use crate::{
    alphabet::{CODES, Lookup, SCORES, UNKNOWN, WALL, grouping},
    kernels::{Kernel, LANES, Window},
};

/// The residues that a seed spans.
pub(crate) const SPAN: usize = 7;
/// How far a signature reaches before and after its seed.
pub(crate) const REACH: usize = 8;
/// The residues that make up a seed, from its start, and the one that it skips.
const KEY: [usize; 6] = [0, 1, 2, 4, 5, 6];
const GAP: usize = 3;
const LETTERS: Lookup = grouping(b"IV LM FY W A S T G P C H KR EQ D N", 15);
const CLASSES: Lookup = grouping(b"ILMV FWYCHP ASTG NDEKRQ", 0);
/// The chance that unrelated residues are of different classes.
pub(crate) const CLASS_MISMATCH: f64 = 0.73;
/// The bits of a residue's symbol that hold its letter, and its class.
const LETTER: u8 = 0x0f;
const CLASS: u8 = 0x30;
const SYMBOLS: Lookup = {
    let (mut symbols, mut code) = (LETTERS, 0);
    while code < symbols.len() {
        symbols[code] |= CLASSES[code] << CLASS.trailing_zeros();
        code += 1;
    }
    symbols
};
/// Multiplying by this is the hash.
const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

/// The seeds on each side that a seed is ranked among.
const RIVALS: usize = 4;
/// The weight of a residue that no seed may span, and the least rank of a seed that does.
const BLOCKED: u8 = u8::MAX;
const NO_RANK: u8 = 0x80;

/// What each residue adds to a seed's weight: much if homologs tend to keep its letter, and more if that
/// is rare, since the seed then has few entries.
const WEIGHTS: Lookup = {
    let by_letter = [22, 18, 24, 30, 8, 0, 12, 40, 32, 14, 24, 12, 8, 22, 14, BLOCKED];
    let (mut weights, mut code) = (LETTERS, 0);
    while code < weights.len() {
        weights[code] = by_letter[LETTERS[code] as usize];
        code += 1;
    }
    weights
};
/// The weight of a usual seed, which stands in for the rivals that the end of a protein cuts off.
const USUAL_WEIGHT: u8 = 105;

/// Which seeds are indexed: those of a [level](Seeds::level) below this.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Share(pub u8);

impl Share {
    /// The levels of one rank.
    const LEVELS: u8 = 16;
    /// Two in three. The search seldom tries the others.
    pub const FULL: Self = Self(6 * Self::LEVELS);
    /// The most for an unlabelled protein, which only has to win the reads that are closer to it.
    pub const UNLABELLED: Self = Self(5 * Self::LEVELS);
    /// Only the seeds that beat all their rivals. With fewer, short reads would often hold none.
    pub const LEAST: Self = Self(Self::LEVELS);

    /// About the share of all seeds.
    pub fn value(self) -> f64 {
        f64::from(self.0) / f64::from(Self::LEVELS) / (2 * RIVALS + 1) as f64
    }

    /// The highest rank of which it has any seeds.
    pub fn rank(self) -> u8 {
        (self.0 - 1) / Self::LEVELS
    }
}

/// The seed that starts at each residue of a text.
#[derive(Debug, Default)]
pub(crate) struct Seeds {
    /// These two have a window of padding at each end.
    symbols: Vec<Window>,
    weights: Vec<Window>,
    ranks: Vec<Window>,
}

impl Seeds {
    /// Describes every position of `residues`. What lies beyond a wall changes no rank.
    #[inline(always)]
    pub fn describe(&mut self, kernel: impl Kernel, residues: &[u8]) {
        let Self { symbols, weights, ranks } = self;
        let windows = residues.len().div_ceil(LANES);
        symbols.clear();
        symbols.resize(windows + 2, [WALL; LANES]);
        symbols.as_flattened_mut()[LANES..][..residues.len()].copy_from_slice(residues);
        weights.resize(windows + 2, [0; LANES]);
        ranks.resize(windows + 1, [0; LANES]);
        for (symbols, weights) in symbols.iter_mut().zip(weights.iter_mut()) {
            *weights = kernel.look_up(&WEIGHTS, symbols);
            *symbols = kernel.look_up(&SYMBOLS, symbols);
        }
        // Each residue's weight is replaced by that of the seed that it starts.
        for window in 1..=windows {
            let own = &weights.as_flattened()[window * LANES..][..LANES + SPAN];
            let mut sums = [0; LANES];
            for lane in 0..LANES {
                sums[lane] = if own[lane + GAP] == BLOCKED { BLOCKED } else { 0 };
            }
            for offset in KEY {
                for lane in 0..LANES {
                    sums[lane] = sums[lane].saturating_add(own[lane + offset]);
                }
            }
            let (mut first_ranks, mut new) = ([0; LANES], [0; LANES]);
            for lane in 0..LANES {
                first_ranks[lane] = if sums[lane] == BLOCKED { NO_RANK } else { 0 };
                new[lane] = if sums[lane] == BLOCKED { USUAL_WEIGHT } else { sums[lane] };
            }
            (ranks[window - 1], weights[window]) = (first_ranks, new);
        }
        (weights[0], weights[windows + 1]) = ([USUAL_WEIGHT; LANES], [USUAL_WEIGHT; LANES]);
        ranks[windows] = [NO_RANK; LANES];
        for (window, ranks) in ranks[..windows].iter_mut().enumerate() {
            let around = &weights.as_flattened()[(window + 1) * LANES - RIVALS..];
            let shifted =
                |by: usize| -> &Window { around[by..].first_chunk().expect("it is padded") };
            let (own, mut sums) = (shifted(RIVALS), *ranks);
            for step in 1..=RIVALS {
                let (before, after) = (shifted(RIVALS - step), shifted(RIVALS + step));
                for lane in 0..LANES {
                    // A tie goes to the earlier seed. Comparisons would not become vector code.
                    let beats_before = own[lane].saturating_sub(before[lane]).min(1);
                    let loses_after = after[lane].saturating_sub(own[lane]).min(1);
                    sums[lane] =
                        sums[lane].wrapping_add((beats_before ^ 1).wrapping_add(loses_after));
                }
            }
            *ranks = sums;
        }
    }

    /// Which of the 64 seeds from `start` on have at most this `rank`.
    #[inline(always)]
    pub fn up_to(&self, kernel: impl Kernel, start: usize, rank: u8) -> u64 {
        let ranks: &Window =
            self.ranks.as_flattened()[start..].first_chunk().expect("it is padded");
        let mut capped = [0; LANES];
        for lane in 0..LANES {
            capped[lane] = ranks[lane].min(rank);
        }
        kernel.equal(ranks, &capped)
    }

    /// A seed's rank, in finer steps that are dealt by chance. The seed must have a rank.
    #[inline(always)]
    pub fn level(&self, at: usize) -> u8 {
        let chance = Key::NARROWEST.hash(self.seed(at)) >> (u64::BITS - Share::LEVELS.ilog2());
        self.ranks.as_flattened()[at] * Share::LEVELS + chance as u8
    }

    #[inline(always)]
    pub fn seed(&self, at: usize) -> Seed {
        let symbols = &self.symbols.as_flattened()[LANES + at - REACH..LANES + at + SPAN + REACH];
        let word = |at: usize| u64::from_le_bytes(*symbols[at..].first_chunk().expect("it fits"));
        let (before, own, after) = (word(0), word(REACH), word(REACH + SPAN));
        let after = after << 8 | own >> (8 * GAP) & 0xff;
        let classes = u64::from_le_bytes([CLASS; 8]);
        let halves = (before & classes) >> 4 | (after & classes) >> 2;
        Seed { symbols: own, signature: (halves | halves >> 28) as u32 }
    }
}

/// The residue of each field of a signature, from [`REACH`] before the seed's start.
const CONTEXT: [usize; 16] = [0, REACH + GAP, 4, 18, 1, 15, 5, 19, 2, 16, 6, 20, 3, 17, 7, 21];

#[derive(Debug, Clone, Copy)]
pub(crate) struct Seed {
    /// Of its residues and the next.
    symbols: u64,
    pub signature: u32,
}

/// What a lookup must match. A large index asks for more than the seed's letters, so that a lookup
/// meets about as many entries as in a small one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Key(u64);

impl Key {
    /// What each asks of the skipped residue and of the next, and the seeds from which it is used.
    const ALL: [(Self, u64); 5] = [
        (Self::NARROWEST, 0),
        (Self::new(CLASS, 0), 70_000_000),
        (Self::new(CLASS, CLASS), 300_000_000),
        (Self::new(CLASS | LETTER, CLASS), 1_200_000_000),
        (Self::WIDEST, 5_000_000_000),
    ];
    pub const NARROWEST: Self = Self::new(0, 0);
    pub const WIDEST: Self = Self::new(CLASS | LETTER, CLASS | LETTER);

    const fn new(skipped: u8, next: u8) -> Self {
        let mut bits = [LETTER; 8];
        (bits[GAP], bits[SPAN]) = (skipped, next);
        Self(u64::from_le_bytes(bits))
    }

    /// The key of a table of so many `seeds`.
    pub fn of(seeds: u64) -> Self {
        Self::ALL[Self::ALL.partition_point(|&(_, from)| from <= seeds) - 1].0
    }

    #[inline(always)]
    pub fn hash(self, seed: Seed) -> u64 {
        (seed.symbols & self.0).wrapping_mul(MULTIPLIER)
    }

    /// The low bits of the signature's fields that lie at most `before` and `after` residues from
    /// the seed, and are not part of the key.
    pub fn context_mask(self, before: usize, after: usize) -> u32 {
        let inside = REACH.saturating_sub(before)..REACH + SPAN + after;
        let is_key = |offset: usize| {
            self.0.to_le_bytes().get(offset.wrapping_sub(REACH)).is_some_and(|&bits| bits != 0)
        };
        let fields = CONTEXT.into_iter().zip(0..);
        let fields = fields.filter(|&(offset, _)| inside.contains(&offset) && !is_key(offset));
        fields.map(|(_, field)| 1 << (2 * field)).sum()
    }
}

/// The mask of all fields of a signature.
pub(crate) const WHOLE_CONTEXT: u32 = 0x5555_5555;

/// The number of fields in which two signatures differ, among those of a [`Key::context_mask`].
#[inline(always)]
pub(crate) fn distance(a: u32, b: u32, mask: u32) -> u32 {
    let different = a ^ b;
    ((different | different >> 1) & mask).count_ones()
}

/// Finds the seeds that differ from a given one by a single favourable substitution.
#[derive(Debug)]
pub(crate) struct Neighbours {
    /// For each residue, what replacing its letter adds to the hash, in a seed's first position.
    steps: [Vec<u64>; CODES],
}

impl Neighbours {
    pub fn new() -> Self {
        let steps = |residue: usize| {
            let similar = (0..usize::from(UNKNOWN))
                .filter(|&other| SCORES[residue][other] > 0 && LETTERS[other] != LETTERS[residue]);
            let changes = similar
                .map(|other| u64::from(LETTERS[other]).wrapping_sub(LETTERS[residue].into()));
            itertools::Itertools::unique(changes)
                .map(|change| change.wrapping_mul(MULTIPLIER))
                .collect()
        };
        Self { steps: std::array::from_fn(steps) }
    }

    /// Visits the hash of each neighbour of the seed that starts `residues`.
    #[inline(always)]
    pub fn each(&self, residues: &[u8], hash: u64, mut visit: impl FnMut(u64)) {
        for offset in KEY {
            for step in &self.steps[usize::from(residues[offset])] {
                visit(hash.wrapping_add(step << (8 * offset)));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        alphabet::encode,
        kernels::{Choice, Job},
    };

    fn describe(letters: &[u8]) -> Seeds {
        struct Describe<'a>(&'a mut Seeds, Vec<u8>);
        impl Job for Describe<'_> {
            fn run(self, kernel: impl Kernel) {
                self.0.describe(kernel, &self.1);
            }
        }
        let code = |&letter: &u8| if letter == b'*' { WALL } else { encode(letter) };
        let mut seeds = Seeds::default();
        Choice::best().run(Describe(&mut seeds, letters.iter().map(code).collect()));
        seeds
    }

    #[test]
    fn each_residue_counts_once_either_in_the_key_or_in_the_signature() {
        let plain = describe(&[b'A'; 40]).seed(16);
        for ((key, _), at) in itertools::iproduct!(Key::ALL, 0..40) {
            let mut letters = [b'A'; 40];
            letters[at] = b'D';
            let seed = describe(&letters).seed(16);
            for (before, after) in [(REACH, REACH), (2, 3)] {
                let is_key = key.hash(seed) != key.hash(plain);
                let fields =
                    distance(seed.signature, plain.signature, key.context_mask(before, after));
                let is_seen = (16 - before..16 + SPAN + after.min(REACH - 1)).contains(&at);
                assert_eq!(u32::from(is_key) + fields, u32::from(is_seen), "{key:?}, {at}");
            }
        }
    }

    #[test]
    fn ranks_count_the_heavier_rivals_on_this_side_of_a_wall() {
        let protein =
            b"MKVLAAGITGHDEWRQSPLYTNCFAGGSLDEARRLLAEGKAPVIHTSWNDPEQLAKFYEGRMVTDPHGSALCIEK";
        let weight = |at: usize| match protein.get(at..at.saturating_add(SPAN)) {
            Some(seed) => KEY.iter().map(|&key| WEIGHTS[usize::from(encode(seed[key]))]).sum(),
            None => USUAL_WEIGHT,
        };
        let seeds = describe(&[b"GGWGPGG*", &protein[..], b"*SSSASSS"].concat());
        for at in 0..=protein.len() - SPAN {
            let beaten = |step: usize| {
                u8::from(weight(at.wrapping_sub(step)) >= weight(at))
                    + u8::from(weight(at + step) > weight(at))
            };
            assert_eq!(seeds.level(8 + at) / Share::LEVELS, (1..=RIVALS).map(beaten).sum::<u8>());
        }
    }
}
