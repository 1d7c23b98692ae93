//! The hash table from seeds to the places where they occur.

mod fill;

use std::ops::Range;

use rayon::prelude::*;

use super::{
    listed::Proteins,
    packed::{self, ALIGNED, Packed},
};
use crate::{
    kernels::LANES,
    seeds::{Key, Share},
};
pub(super) use fill::fill;

/// Signatures are compared this many at a time.
pub(crate) const BLOCK: usize = 16;
/// With more, a lookup would fetch more entries of other seeds than the smaller directory saves.
const SEEDS_PER_BUCKET: usize = 5;
/// The table is filled in this many parts at once.
const PARTS: usize = 64;

/// The seeds of a reference, grouped by bucket, and within one by position.
#[derive(Debug, Clone, Copy)]
pub(crate) struct SeedTable<'a> {
    pub key: Key,
    buckets: usize,
    /// Where each bucket ends. The first is never used.
    pub ends: Packed<&'a [u8]>,
    pub signatures: &'a [u32],
    pub positions: Packed<&'a [u8]>,
    /// The last position that a seed can have.
    last: usize,
}

impl<'a> SeedTable<'a> {
    pub(super) fn new(
        text: &[u8],
        ends: &'a [u8],
        signatures: &'a [u32],
        places: &'a [u8],
    ) -> Self {
        let ends = Packed::new(ends, signatures.len());
        let (key, positions) = (Key::of(signatures.len() as u64), Packed::new(places, text.len()));
        Self { key, buckets: ends.len(), ends, signatures, positions, last: text.len() - LANES - 1 }
    }

    #[inline(always)]
    pub fn bucket(&self, hash: u64) -> usize {
        bucket(hash, self.buckets)
    }

    /// A bucket's entries. Like [`position`](Self::position), it keeps within bounds whatever the file
    /// says, as checking all of a table would take longer than mapping a sample.
    #[inline(always)]
    pub fn entries(&self, bucket: usize) -> Range<usize> {
        let end = self.ends.get(bucket).min(self.signatures.len());
        self.ends.get(bucket - 1).min(end)..end
    }

    /// Where an entry's seed starts in the text.
    #[inline(always)]
    pub fn position(&self, entry: usize) -> usize {
        self.positions.get(entry).max(LANES).min(self.last)
    }
}

#[inline(always)]
fn bucket(hash: u64, buckets: usize) -> usize {
    1 + ((u128::from(hash) * (buckets - 1) as u128) >> u64::BITS) as usize
}

/// The dimensions of a table.
#[derive(Debug, Clone, Copy)]
pub(super) struct Shape {
    pub share: Share,
    buckets: usize,
    /// Its seeds, and room to align each part and to end in a whole block.
    entries: usize,
    text: usize,
}

impl Shape {
    /// That of so many `seeds` in a `text` of this length.
    fn new(share: Share, seeds: usize, text: usize) -> Self {
        let buckets = (seeds / SEEDS_PER_BUCKET + 1).next_multiple_of(PARTS * ALIGNED);
        let entries = (seeds + PARTS * ALIGNED).next_multiple_of(BLOCK);
        Self { share, buckets, entries, text }
    }

    /// That of the largest share of the seeds that takes at most `room` bytes, or else of the least.
    pub fn within(proteins: Proteins<'_>, room: u64) -> Self {
        let none = || [0; Share::FULL.0 as usize];
        let count = |mut counts: [usize; Share::FULL.0 as usize], slice: &Range<usize>| {
            proteins.each_seed(slice, Share::FULL, |seed| counts[usize::from(seed.level)] += 1);
            counts
        };
        let add = |a: [usize; _], b: [usize; _]| std::array::from_fn(|level| a[level] + b[level]);
        let counts = proteins.slices().par_iter().fold(none, count).reduce(none, add);
        let shape = |share: u8| {
            Self::new(Share(share), counts[..share.into()].iter().sum(), proteins.text.len())
        };
        let mut shapes = (Share::LEAST.0..=Share::FULL.0).rev().map(shape);
        shapes.find(|shape| shape.bytes() <= room).unwrap_or_else(|| shape(Share::LEAST.0))
    }

    /// The bytes of the buckets' ends, the signatures and the positions.
    fn sections(&self) -> [usize; 3] {
        let Self { buckets, entries, text, .. } = *self;
        [packed::bytes(buckets, entries), entries * size_of::<u32>(), packed::bytes(entries, text)]
    }

    pub fn bytes(&self) -> u64 {
        self.sections().iter().sum::<usize>() as u64
    }
}
