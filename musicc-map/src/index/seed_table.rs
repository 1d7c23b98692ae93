//! The hash table from seeds to the places where they occur.

use std::{io, ops::Range};

use rayon::prelude::*;

use super::storage::Array;
use crate::{
    alphabet::UNKNOWN,
    kernels::{Choice, Job, Kernel, LANES},
    seeds::{Buckets, REACH, SPAN, Seeds, Share},
};

/// Signatures are compared this many at a time, so this many spare ones end the array.
pub(super) const PADDING: usize = 16;
/// The table is sorted in parts of this many buckets, each of which fits the cache.
const PART_BUCKETS: usize = 1 << 14;
/// The six seeds that a bucket then holds on average are compared in one go.
const RESIDUES_PER_BUCKET: u64 = 8;
/// There are 8.5 million distinct indexed seeds, most of them rare, so more buckets would not help.
const MAX_BUCKETS: u64 = 1 << 23;
/// The residues that are described at a time.
const STRETCH: usize = 1 << 13;

/// The seeds of a reference, grouped by bucket, and within one by position.
#[derive(Debug, Clone, Copy)]
pub(crate) struct SeedTable<'a> {
    share: Share,
    pub buckets: Buckets,
    /// Where each bucket starts, and where the last one ends.
    pub starts: &'a [u32],
    pub signatures: &'a [u32],
    pub positions: &'a [u32],
}

impl<'a> SeedTable<'a> {
    pub(super) fn new(
        share: Share,
        starts: &'a [u32],
        signatures: &'a [u32],
        positions: &'a [u32],
    ) -> Self {
        Self {
            share,
            buckets: Buckets::new(starts.len() - 1, share),
            starts,
            signatures,
            positions,
        }
    }

    /// Whether the table lists every seed that starts in `slice` of the text.
    pub(super) fn lists(&self, text: &[u8], slice: &Range<usize>) -> bool {
        let mut all = true;
        each_seed(text, slice, self.share, |hash, signature, position| {
            let bucket = self.buckets.of(hash);
            let slots = self.starts[bucket] as usize..self.starts[bucket + 1] as usize;
            let found = self.positions[slots.clone()].binary_search(&position);
            all &= found.is_ok_and(|at| self.signatures[slots][at] == signature);
        });
        all
    }
}

/// One slice's share of the slots of one part.
struct Slots<'a> {
    buckets: &'a mut [u16],
    signatures: &'a mut [u32],
    positions: &'a mut [u32],
}

fn bucket_count(text_length: u64, share: Share) -> u64 {
    let full = text_length.div_ceil(RESIDUES_PER_BUCKET).min(MAX_BUCKETS);
    (full * u64::from(share.0)).div_ceil(Share::FULL.0.into())
}

/// The bytes of a table of so many `seeds`.
pub(super) fn bytes(text_length: u64, share: Share, seeds: u64) -> u64 {
    size_of::<u32>() as u64 * (bucket_count(text_length, share) + 1 + 2 * seeds + PADDING as u64)
}

/// The largest share of the text's seeds whose table takes at most `room` bytes.
pub(super) fn share_within(text: &[u8], room: u64) -> Option<Share> {
    let length = text.len() as u64;
    if bytes(length, Share::FULL, length) <= room {
        return Some(Share::FULL);
    }
    let count = |slice: &Range<usize>| {
        let mut counts = [0; Share::FULL.0 as usize];
        each_seed(text, slice, Share::FULL, |hash, _, _| {
            counts[usize::from(Share::without(hash).0)] += 1
        });
        counts
    };
    let counts: Vec<_> = slices(text).par_iter().map(count).collect();
    let seeds = |share: Share| counts.iter().flat_map(|counts| &counts[..share.0.into()]).sum();
    let shares = (Share::LEAST.0..=Share::FULL.0).map(Share);
    shares.rev().find(|&share| bytes(length, share, seeds(share)) <= room)
}

/// The text without its padding, in a few parts for each thread.
fn slices(text: &[u8]) -> Vec<Range<usize>> {
    let (length, end) = (text.len().div_ceil(4 * rayon::current_num_threads()), text.len() - LANES);
    (LANES..end).step_by(length).map(|start| start..(start + length).min(end)).collect()
}

/// Builds the buckets' starts, the signatures and the positions.
///
/// It is a stable two-level counting sort. Slices of the text are counted and then scattered to
/// parts in parallel, and then each part is sorted by itself.
pub(super) fn build(text: &[u8], share: Share) -> io::Result<[Array; 3]> {
    let (bucket_count, slices) = (bucket_count(text.len() as u64, share) as usize, slices(text));
    let (buckets, parts) = (Buckets::new(bucket_count, share), bucket_count.div_ceil(PART_BUCKETS));
    let count = |slice: &Range<usize>| {
        let mut counts = vec![0; parts];
        each_seed(text, slice, share, |hash, _, _| counts[buckets.of(hash) / PART_BUCKETS] += 1);
        counts
    };
    let counts: Vec<Vec<usize>> = slices.par_iter().map(count).collect();
    let part_sizes: Vec<usize> =
        (0..parts).map(|part| counts.iter().map(|counts| counts[part]).sum()).collect();
    let total = part_sizes.iter().sum();

    let mut in_part = Array::zeroed::<u16>(total)?;
    let mut signatures = Array::zeroed::<u32>(total + PADDING)?;
    let mut positions = Array::zeroed::<u32>(total)?;
    let mut free = Slots::of(&mut in_part, &mut signatures, &mut positions);
    let mut shares: Vec<Vec<Slots<'_>>> =
        slices.iter().map(|_| Vec::with_capacity(parts)).collect();
    for part in 0..parts {
        shares
            .iter_mut()
            .zip(&counts)
            .for_each(|(shares, counts)| shares.push(free.take(counts[part])));
    }
    slices.par_iter().zip(shares).for_each(|(slice, mut shares)| {
        let mut filled = vec![0; parts];
        each_seed(text, slice, share, |hash, signature, position| {
            let bucket = buckets.of(hash);
            let (slots, at) =
                (&mut shares[bucket / PART_BUCKETS], &mut filled[bucket / PART_BUCKETS]);
            (slots.buckets[*at], slots.signatures[*at], slots.positions[*at]) =
                ((bucket % PART_BUCKETS) as u16, signature, position);
            *at += 1;
        });
    });

    let mut starts = Array::zeroed::<u32>(bucket_count + 1)?;
    let mut free = Slots::of(&mut in_part, &mut signatures, &mut positions);
    let parts: Vec<_> =
        part_sizes.iter().map(|&size| (total - free.buckets.len(), free.take(size))).collect();
    let ends = starts.get_mut()[1..].par_chunks_mut(PART_BUCKETS);
    parts.into_par_iter().zip(ends).for_each_init(Vec::new, |copy, ((first, slots), ends)| {
        slots.sort(first as u32, ends, copy)
    });
    Ok([starts, signatures, positions])
}

impl<'a> Slots<'a> {
    fn of(buckets: &'a mut Array, signatures: &'a mut Array, positions: &'a mut Array) -> Self {
        let (signatures, positions) = (signatures.get_mut(), positions.get_mut());
        Self { buckets: buckets.get_mut(), signatures, positions }
    }

    fn take(&mut self, count: usize) -> Self {
        let enough = "the slots were counted";
        Self {
            buckets: self.buckets.split_off_mut(..count).expect(enough),
            signatures: self.signatures.split_off_mut(..count).expect(enough),
            positions: self.positions.split_off_mut(..count).expect(enough),
        }
    }

    /// Sorts a part that starts at slot `first` by bucket, and notes where each bucket ends.
    fn sort(self, first: u32, ends: &mut [u32], copy: &mut Vec<(u32, u32)>) {
        self.buckets.iter().for_each(|&bucket| ends[usize::from(bucket)] += 1);
        ends.iter_mut().fold(first, |start, count| start + std::mem::replace(count, start));
        copy.clear();
        copy.extend(self.signatures.iter().copied().zip(self.positions.iter().copied()));
        for (&bucket, &seed) in self.buckets.iter().zip(copy.iter()) {
            let end = &mut ends[usize::from(bucket)];
            let at = (*end - first) as usize;
            (self.signatures[at], self.positions[at]) = seed;
            *end += 1;
        }
    }
}

/// Calls `visit` with the hash, signature and position of each indexed seed that starts in `slice`.
fn each_seed(text: &[u8], slice: &Range<usize>, share: Share, visit: impl FnMut(u32, u32, u32)) {
    struct Walk<'a, F>(&'a [u8], Range<usize>, Share, F);

    impl<F: FnMut(u32, u32, u32)> Job for Walk<'_, F> {
        #[inline(always)]
        fn run(self, kernel: impl Kernel) {
            let Self(text, slice, share, mut visit) = self;
            let mut seeds = Seeds::default();
            let step = LANES - SPAN;
            for start in slice.clone().step_by(STRETCH) {
                let (origin, end) = (start - REACH, (start + STRETCH).min(slice.end));
                seeds.describe(kernel, &text[origin..end + LANES]);
                for first in (start..end).step_by(step) {
                    let window: &[u8; LANES] =
                        text[first..].first_chunk().expect("the text is padded");
                    let known = kernel.equal(window, &window.map(|code| code.min(UNKNOWN - 1)));
                    let whole = (0..SPAN).fold((1 << step.min(end - first)) - 1, |whole, shift| {
                        whole & known >> shift
                    });
                    for position in
                        crate::kernels::lanes(whole & seeds.indexed(kernel, first - origin, share))
                            .map(|lane| first + lane)
                    {
                        visit(
                            seeds.hashes[position - origin],
                            seeds.signatures[position - origin],
                            position as u32,
                        );
                    }
                }
            }
        }
    }

    Choice::best().run(Walk(text, slice.clone(), share, visit));
}
