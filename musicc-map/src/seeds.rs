//! Seeds and their signatures, computed in the same way for proteins and for translated reads.
//!
//! A *seed* is a spaced word over a reduced alphabet. Its *signature* holds two bits on each of 16
//! residues around it. The index stores the signature beside the position, so most chance matches
//! are discarded, and the closest relatives picked out, without touching the proteins themselves.
//! That makes short, sensitive seeds affordable.

use std::sync::LazyLock;

use crate::{
    alphabet::{Lookup, grouping},
    kernels::Kernel,
    tune,
};

pub(crate) struct Design {
    pub key: Vec<usize>,
    pub context: Vec<usize>,
    pub before: usize,
    pub span: usize,
    pub reach: usize,
    letters: Lookup,
    classes: Lookup,
    pub density: f64,
}

pub(crate) static DESIGN: LazyLock<Design> = LazyLock::new(|| {
    let layout = tune::text("LAYOUT", "......KKK.K..KK.K......");
    let at = |c: char| layout.char_indices().filter(|x| x.1 == c).map(|x| x.0).collect::<Vec<_>>();
    let (key, context) = (at('K'), at('.'));
    assert_eq!(context.len(), 16);
    Design {
        before: key[0],
        span: key[key.len() - 1] - key[0] + 1,
        reach: layout.len(),
        key,
        context,
        letters: grouping(&tune::text("LETTERS", "ILMV FWY A ST G P C H KR DENQ"), 15),
        classes: grouping(&tune::text("CLASSES", "ILMVFWYC AST GPND EKRQH"), 0),
        density: tune::num("DENSITY", 0.76),
    }
});

/// The hashed seed and the signature that start at each residue of a text.
#[derive(Debug, Default)]
pub(crate) struct Seeds {
    pub hashes: Vec<u32>,
    pub signatures: Vec<u32>,
    letters: Vec<u8>,
    classes: Vec<u8>,
}

/// Residues handled in one go, sized for the widest vectors.
const BLOCK: usize = 64;

impl Seeds {
    /// Describes every position of `residues`. Near the ends, the missing residues are arbitrary.
    #[inline(always)]
    pub fn describe(&mut self, kernel: impl Kernel, residues: &[u8]) {
        let d = &*DESIGN;
        let length = residues.len().next_multiple_of(BLOCK);
        for (reduced, table) in [(&mut self.letters, &d.letters), (&mut self.classes, &d.classes)] {
            reduced.clear();
            reduced.resize(d.before, 0);
            reduced.extend_from_slice(residues);
            reduced.resize(length + BLOCK, 0);
            for block in reduced.as_chunks_mut().0 {
                *block = kernel.look_up(table, block);
            }
        }
        self.hashes.resize(length, 0);
        self.signatures.resize(length, 0);
        let blocks =
            self.hashes.as_chunks_mut().0.iter_mut().zip(self.signatures.as_chunks_mut().0);
        for (start, (hashes, signatures)) in (0..).step_by(BLOCK).zip(blocks) {
            pack::<4>(&self.letters[start..], &d.key, hashes);
            hashes.iter_mut().for_each(|key| *key = hash(*key));
            pack::<2>(&self.classes[start..], &d.context, signatures);
        }
    }

    /// Which of the 64 seeds from `start` on are of the kind that is indexed.
    #[inline(always)]
    pub fn indexed(&self, kernel: impl Kernel, start: usize, buckets: Buckets) -> u64 {
        let mut mask = 0;
        for (hashes, shift) in
            self.hashes[start..start + 64].as_chunks().0.iter().zip([0, 16, 32, 48])
        {
            mask |= u64::from(kernel.below(hashes, buckets.limit)) << shift;
        }
        mask
    }
}

/// Packs `BITS` bits from each of the `offsets` into one word per position, lowest bits first.
#[inline(always)]
fn pack<const BITS: usize>(text: &[u8], offsets: &[usize], words: &mut [u32; BLOCK]) {
    // Whole bytes are filled first, because a vector holds four times as many bytes as words.
    let mut bytes = [[0u8; BLOCK]; 4];
    for (byte, offsets) in bytes.iter_mut().zip(offsets.chunks(8 / BITS)) {
        for &offset in offsets.iter().rev() {
            let fields: &[u8; BLOCK] = text[offset..].first_chunk().expect("the text is padded");
            for i in 0..BLOCK {
                byte[i] = byte[i] << BITS | fields[i];
            }
        }
    }
    for i in 0..BLOCK {
        words[i] = u32::from_le_bytes([bytes[0][i], bytes[1][i], bytes[2][i], bytes[3][i]]);
    }
}

#[inline(always)]
fn hash(key: u32) -> u32 {
    let mixed = key.wrapping_mul(0x9e37_79b1);
    (mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b)
}

/// The number of positions at which two signatures differ, among those whose low bit is in `mask`.
#[inline(always)]
pub(crate) fn distance(a: u32, b: u32, mask: u32) -> u32 {
    let different = a ^ b;
    ((different | different >> 1) & mask).count_ones()
}

/// Spreads the indexed seeds over buckets.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Buckets {
    /// Seeds with a hash below this are indexed.
    pub limit: u32,
    scale: u64,
}

impl Buckets {
    pub fn new(count: usize) -> Self {
        let limit = (DESIGN.density * f64::from(u32::MAX)) as u32;
        Self { limit, scale: ((count as u64) << 32) / u64::from(limit) }
    }

    /// The bucket of an indexed seed.
    #[inline(always)]
    pub fn of(self, hash: u32) -> usize {
        ((u64::from(hash) * self.scale) >> 32) as usize
    }
}
