//! The hash table from seeds to the places where they occur.

use std::{io, ops::Range};

use rayon::prelude::*;

use super::storage::Array;
use crate::{
    alphabet::UNKNOWN,
    kernels::{Choice, Job, Kernel, LANES},
    seeds::{Buckets, REACH, SPAN, Seeds},
};

/// Signatures are compared this many at a time, so this many spare ones end the array.
pub(super) const PADDING: usize = 16;
/// The table is sorted in parts of this many buckets, each of which fits the cache.
const PART_BUCKETS: usize = 1 << 14;
/// The six seeds that a bucket then holds on average are compared in one go.
const RESIDUES_PER_BUCKET: usize = 8;
/// There are 8.5 million distinct indexed seeds, most of them rare, so more buckets would not help.
const MAX_BUCKETS: usize = 1 << 23;
/// The residues that are described at a time.
const STRETCH: usize = 1 << 13;

/// The seeds of a reference, grouped by bucket, and within one by position.
#[derive(Debug, Clone, Copy)]
pub(crate) struct SeedTable<'a> {
    pub buckets: Buckets,
    /// Where each bucket starts, and where the last one ends.
    pub starts: &'a [u32],
    pub signatures: &'a [u32],
    pub positions: &'a [u32],
}

impl<'a> SeedTable<'a> {
    pub(super) fn new(starts: &'a [u32], signatures: &'a [u32], positions: &'a [u32]) -> Self {
        Self { buckets: Buckets::new(starts.len() - 1), starts, signatures, positions }
    }

    /// Whether the table lists every seed that starts in `slice` of the text.
    pub(super) fn lists(&self, text: &[u8], slice: &Range<usize>) -> bool {
        let mut all = true;
        each_seed(text, slice, self.buckets, |bucket, signature, position| {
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

/// Builds the buckets' starts, the signatures and the positions.
///
/// It is a stable two-level counting sort. Slices of the text are counted and then scattered to
/// parts in parallel, and then each part is sorted by itself.
pub(super) fn build(text: &[u8]) -> io::Result<[Array; 3]> {
    let bucket_count = text.len().div_ceil(RESIDUES_PER_BUCKET).min(MAX_BUCKETS);
    let (buckets, parts) = (Buckets::new(bucket_count), bucket_count.div_ceil(PART_BUCKETS));
    let slice_length = text.len().div_ceil(4 * rayon::current_num_threads());
    let slices: Vec<_> = (LANES..text.len() - LANES)
        .step_by(slice_length)
        .map(|start| start..(start + slice_length).min(text.len() - LANES))
        .collect();

    let count = |slice: &Range<usize>| {
        let mut counts = vec![0; parts];
        each_seed(text, slice, buckets, |bucket, _, _| counts[bucket / PART_BUCKETS] += 1);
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
        each_seed(text, slice, buckets, |bucket, signature, position| {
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

/// Calls `visit` with the bucket, signature and position of each indexed seed that starts in `slice`.
fn each_seed(
    text: &[u8],
    slice: &Range<usize>,
    buckets: Buckets,
    visit: impl FnMut(usize, u32, u32),
) {
    struct Walk<'a, F>(&'a [u8], Range<usize>, Buckets, F);

    impl<F: FnMut(usize, u32, u32)> Job for Walk<'_, F> {
        #[inline(always)]
        fn run(self, kernel: impl Kernel) {
            let Self(text, slice, buckets, mut visit) = self;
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
                        crate::kernels::lanes(whole & seeds.indexed(kernel, first - origin))
                            .map(|lane| first + lane)
                    {
                        visit(
                            buckets.of(seeds.hashes[position - origin]),
                            seeds.signatures[position - origin],
                            position as u32,
                        );
                    }
                }
            }
        }
    }

    Choice::best().run(Walk(text, slice.clone(), buckets, visit));
}
