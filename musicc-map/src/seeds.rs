//! Seeds and their signatures, computed in the same way for proteins and for translated reads.
//!
//! A *seed* is a spaced word over a reduced alphabet. Its *signature* holds two bits on each of 16
//! residues around it. The index stores the signature beside the position, so most chance matches
//! are discarded, and the closest relatives picked out, without touching the proteins themselves.
//! That makes short, sensitive seeds affordable.

use serde::{Deserialize, Serialize};

use crate::{
    alphabet::{CODES, Lookup, SCORES, grouping},
    kernels::{Kernel, LANES, Window},
};

/// The residues that a seed spans.
pub(crate) const SPAN: usize = 7;
/// How far a signature reaches before and after its seed.
pub(crate) const REACH: usize = 8;
/// The residues that make up a seed, from its start.
const KEY: [usize; 6] = [0, 1, 2, 4, 5, 6];
/// The residues that make up a signature, from [`REACH`] before the seed's start.
const CONTEXT: [usize; 16] = [0, 1, 2, 3, 4, 5, 6, 7, 11, 15, 16, 17, 18, 19, 20, 21];
const LETTERS: Lookup = grouping(b"IV LM FY W A S T G P C H KR EQ D N", 15);
const CLASSES: Lookup = grouping(b"ILMV FWYCHP ASTG NDEKRQ", 0);
/// The chance that unrelated residues are of different classes.
pub(crate) const CLASS_MISMATCH: f64 = 0.73;
/// Multiplying by this is the hash.
const MULTIPLIER: u32 = 0x9e37_79b1;

/// Which seeds are indexed and looked up: those whose hash starts with a byte below this.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Share(pub u8);

impl Share {
    /// Three in four. At eight bytes each, that keeps the whole index under eight bytes a residue.
    pub const FULL: Self = Self(192);
    /// With fewer, one read of 100 bases in twenty would hold none, even if it is in the reference.
    pub const LEAST: Self = Self(28);

    pub fn value(self) -> f64 {
        f64::from(self.0) / 256.0
    }

    /// The largest share that lacks this seed.
    pub fn without(hash: u32) -> Self {
        Self(hash.to_be_bytes()[0])
    }

    /// The lowest hash that it lacks.
    #[inline(always)]
    fn limit(self) -> u32 {
        u32::from_be_bytes([self.0, 0, 0, 0])
    }
}

/// The hashed seed and the signature that start at each residue of a text.
#[derive(Debug, Default)]
pub(crate) struct Seeds {
    pub hashes: Vec<u32>,
    pub signatures: Vec<u32>,
    letters: Vec<u8>,
    classes: Vec<u8>,
}

impl Seeds {
    /// Describes every position of `residues`. Near the ends, the missing residues are arbitrary.
    #[inline(always)]
    pub fn describe(&mut self, kernel: impl Kernel, residues: &[u8]) {
        let length = residues.len().next_multiple_of(LANES);
        self.letters.clear();
        self.letters.extend([0; REACH]);
        self.letters.extend_from_slice(residues);
        self.letters.resize(length + LANES, 0);
        self.classes.resize(length + LANES, 0);
        for (letters, classes) in
            self.letters.as_chunks_mut().0.iter_mut().zip(self.classes.as_chunks_mut().0)
        {
            (*letters, *classes) =
                (kernel.look_up(&LETTERS, letters), kernel.look_up(&CLASSES, letters));
        }
        self.hashes.resize(length, 0);
        self.signatures.resize(length, 0);
        let blocks =
            self.hashes.as_chunks_mut().0.iter_mut().zip(self.signatures.as_chunks_mut().0);
        for (start, (hashes, signatures)) in (0..).step_by(LANES).zip(blocks) {
            let letters = &self.letters[start + REACH..][..LANES + SPAN];
            let classes = &self.classes[start..][..2 * LANES];
            let key = |i: usize| pack::<4, 2>(letters, [KEY[i], KEY[i + 1]]);
            *hashes = words([key(0), key(2), key(4), [0; LANES]], MULTIPLIER);
            let [first, second, third, fourth] =
                const { *CONTEXT.as_chunks().0.first_chunk().unwrap() };
            let bytes = [
                pack::<2, 4>(classes, first),
                pack::<2, 4>(classes, second),
                pack::<2, 4>(classes, third),
                pack::<2, 4>(classes, fourth),
            ];
            *signatures = words(bytes, 1);
        }
    }

    /// Which of the 64 seeds from `start` on are of the kind that is indexed.
    #[inline(always)]
    pub fn indexed(&self, kernel: impl Kernel, start: usize, share: Share) -> u64 {
        let mut mask = 0;
        for (hashes, shift) in
            self.hashes[start..start + LANES].as_chunks().0.iter().zip([0, 16, 32, 48])
        {
            mask |= u64::from(kernel.below(hashes, share.limit())) << shift;
        }
        mask
    }
}

/// Packs `BITS` bits from each of the `offsets` into one byte per position, lowest bits first.
#[inline(always)]
fn pack<const BITS: usize, const FIELDS: usize>(text: &[u8], offsets: [usize; FIELDS]) -> Window {
    let mut bytes = [0; LANES];
    for (field, offset) in offsets.into_iter().enumerate() {
        let values = &text[offset..offset + LANES];
        for lane in 0..LANES {
            bytes[lane] |= values[lane] << (BITS * field);
        }
    }
    bytes
}

/// Joins four bytes in each lane, and multiplies the words by `factor`.
#[inline(always)]
fn words(bytes: [Window; 4], factor: u32) -> [u32; LANES] {
    let mut words = [0; LANES];
    for lane in 0..LANES {
        words[lane] =
            u32::from_le_bytes([bytes[0][lane], bytes[1][lane], bytes[2][lane], bytes[3][lane]])
                .wrapping_mul(factor);
    }
    words
}

/// The bucket of an indexed seed, among `count`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Buckets {
    scale: u64,
}

impl Buckets {
    pub fn new(count: usize, share: Share) -> Self {
        Self { scale: ((count as u64) << 32) / u64::from(share.limit()) }
    }

    #[inline(always)]
    pub fn of(self, hash: u32) -> usize {
        ((u64::from(hash) * self.scale) >> 32) as usize
    }
}

/// The low bits of the signature's positions that lie at most `before` and `after` residues from
/// the seed.
pub(crate) fn context_mask(before: usize, after: usize) -> u32 {
    let inside = REACH.saturating_sub(before)..REACH + SPAN + after;
    CONTEXT
        .iter()
        .zip(0..)
        .filter(|(offset, _)| inside.contains(offset))
        .map(|(_, field)| 1 << (2 * field))
        .sum()
}

/// The number of positions at which two signatures differ, among those of a [`context_mask`].
#[inline(always)]
pub(crate) fn distance(a: u32, b: u32, mask: u32) -> u32 {
    let different = a ^ b;
    ((different | different >> 1) & mask).count_ones()
}

/// Finds the seeds that differ from a given one by a single favourable substitution.
#[derive(Debug)]
pub(crate) struct Neighbours {
    /// For each residue, what replacing its letter adds to the hash, in a seed's first position.
    steps: [Vec<u32>; CODES],
    share: Share,
}

impl Neighbours {
    pub fn new(share: Share) -> Self {
        let steps = |residue: usize| {
            let similar = (0..CODES)
                .filter(|&other| SCORES[residue][other] > 0 && LETTERS[other] != LETTERS[residue]);
            let changes = similar
                .map(|other| u32::from(LETTERS[other]).wrapping_sub(LETTERS[residue].into()));
            itertools::Itertools::unique(changes)
                .map(|change| change.wrapping_mul(MULTIPLIER))
                .collect()
        };
        Self { steps: std::array::from_fn(steps), share }
    }

    /// Visits the hash of each indexed neighbour of the seed that starts `residues`.
    #[inline(always)]
    pub fn each(&self, residues: &[u8], hash: u32, mut visit: impl FnMut(u32)) {
        for (field, offset) in KEY.into_iter().enumerate() {
            for step in &self.steps[usize::from(residues[offset])] {
                let neighbour = hash.wrapping_add(step << (4 * field));
                if neighbour < self.share.limit() {
                    visit(neighbour);
                }
            }
        }
    }
}
