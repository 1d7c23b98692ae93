//! Which seeds of the proteins the table lists.
//!
//! Kin share most of their seeds, and only the first that has one lists it. Unlabelled proteins list
//! fewer, and those that are [unrelated](super::unrelated) to all labelled ones the fewest.

use std::ops::Range;

use super::Entry;
use crate::{
    kernels::{Choice, Job, Kernel, LANES, lanes},
    seeds::{self, Key, Seed, Seeds, Share, WHOLE_CONTEXT},
};

/// The residues that a thread takes at a time.
const SLICE: u64 = 1 << 18;

/// A seed stands for that of its kin if their signatures differ in at most this many fields. A search
/// allows as much between the nearest entry and the other candidates.
const TOLERANCE: u32 = 1;

/// The proteins of an index that has no table yet.
#[derive(Clone, Copy)]
pub(super) struct Proteins<'a> {
    pub text: &'a [u8],
    pub entries: &'a [Entry],
}

/// A seed of the table.
pub(super) struct Listed {
    pub seed: Seed,
    pub level: u8,
    pub position: usize,
}

impl Proteins<'_> {
    /// The proteins' numbers, in runs that part no kin.
    pub fn slices(&self) -> Vec<Range<usize>> {
        let (mut slices, mut first) = (Vec::new(), 0);
        for (end, entry) in self.entries.iter().enumerate().skip(1) {
            let is_full = entry.start - self.entries[first].start >= SLICE && entry.kin_before == 0;
            if is_full || end + 1 == self.entries.len() {
                slices.push(std::mem::replace(&mut first, end)..end);
            }
        }
        slices
    }

    /// Visits the seeds of a slice that a table of this `share` lists, in the order of the text.
    pub fn each_seed(self, slice: &Range<usize>, share: Share, visit: impl FnMut(Listed)) {
        Choice::best().run(Walk { proteins: self, slice: slice.clone(), share, visit });
    }
}

struct Walk<'a, F> {
    proteins: Proteins<'a>,
    slice: Range<usize>,
    share: Share,
    visit: F,
}

impl<F: FnMut(Listed)> Job for Walk<'_, F> {
    #[inline(always)]
    fn run(self, kernel: impl Kernel) {
        let Self { proteins: Proteins { text, entries }, slice, share, mut visit } = self;
        let (mut seeds, mut shared) = (Seeds::default(), Shared::default());
        for protein in slice {
            let entry = entries[protein];
            let residues = &text[entry.start as usize..entries[protein + 1].start as usize - 1];
            let share = share.min(match entry {
                Entry { is_sparse: 1.., .. } => Share::LEAST,
                Entry { label: 0, .. } => Share::UNLABELLED,
                _ => Share::FULL,
            });
            let has_kin = entry.kin_before > 0 || entry.kin_after > 0;
            if has_kin && entry.kin_before == 0 {
                shared.clear(residues.len());
            }
            seeds.describe(kernel, residues);
            for first in (0..residues.len()).step_by(LANES) {
                for at in lanes(seeds.up_to(kernel, first, share.rank())).map(|lane| first + lane) {
                    let position = entry.start as usize + at;
                    let listed = Listed { seed: seeds.seed(at), level: seeds.level(at), position };
                    let column = entry.column.wrapping_add(at as u32);
                    if listed.level < share.0 && (!has_kin || shared.add(column, &listed)) {
                        visit(listed);
                    }
                }
            }
        }
    }
}

/// The seeds that some kin have listed so far.
#[derive(Default)]
struct Shared {
    /// By the low bits of a column, its last seed.
    lasts: Vec<u32>,
    seeds: Vec<Known>,
}

struct Known {
    hash: u64,
    signature: u32,
    column: u32,
    level: u8,
    previous: u32,
}

impl Shared {
    fn clear(&mut self, columns: usize) {
        self.seeds.clear();
        self.lasts.clear();
        self.lasts.resize(columns.next_power_of_two(), u32::MAX);
    }

    /// Adds a seed, unless another stands for it in every table that would list it.
    #[inline(always)]
    fn add(&mut self, column: u32, &Listed { seed, level, .. }: &Listed) -> bool {
        let (hash, signature) = (Key::WIDEST.hash(seed), seed.signature);
        let slot = column as usize & (self.lasts.len() - 1);
        let mut next = self.lasts[slot];
        while let Some(known) = self.seeds.get(next as usize) {
            if (known.hash, known.column) == (hash, column)
                && known.level <= level
                && seeds::distance(known.signature, signature, WHOLE_CONTEXT) <= TOLERANCE
            {
                return false;
            }
            next = known.previous;
        }
        let previous = std::mem::replace(&mut self.lasts[slot], self.seeds.len() as u32);
        self.seeds.push(Known { hash, signature, column, level, previous });
        true
    }
}
