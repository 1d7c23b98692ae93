//! Fills the table in place, by a stable counting sort: one pass counts each bucket, and a second
//! puts each seed where it belongs.

use std::{io, ops::Range};

use rayon::prelude::*;

use super::{PARTS, Shape, bucket};
use crate::{
    index::{
        listed::Proteins,
        packed::{ALIGNED, Packed},
        storage::Array,
    },
    seeds::Key,
};

/// The slices of proteins whose seeds wait to be dealt at one time, for each thread.
const WAVE: usize = 8;
/// How many seeds ahead their bucket is fetched.
const AHEAD: usize = 16;

/// A seed on its way to a part.
#[derive(Clone, Copy)]
struct Waiting {
    /// Counted from the part's first.
    bucket: u32,
    signature: u32,
    position: usize,
}

/// A run of buckets, and their entries.
struct Part<'a> {
    ends: Packed<&'a mut [u8]>,
    /// The number of its first entry.
    first: usize,
    signatures: &'a mut [u32],
    positions: Packed<&'a mut [u8]>,
}

/// The buckets' ends, the signatures and the positions.
pub(in crate::index) fn fill(proteins: Proteins<'_>, shape: Shape) -> io::Result<[Array; 3]> {
    let [ends, signatures, positions] = shape.sections().map(Array::zeroed::<u8>);
    let (mut ends, mut signatures, mut positions) = (ends?, signatures?, positions?);
    let mut all_ends = Packed::new(ends.get_mut(), shape.entries);
    let mut counts = Vec::from_iter((0..PARTS).map(|_| all_ends.take(shape.buckets / PARTS)));
    deal(proteins, shape, &mut counts, |counts, seeds| {
        for (at, seed) in seeds.iter().enumerate() {
            seeds
                .get(at + AHEAD)
                .inspect(|later| counts.prefetch(later.bucket as usize, later.bucket as usize));
            counts.set(seed.bucket as usize, counts.get(seed.bucket as usize) + 1);
        }
    });

    let mut free_signatures = signatures.get_mut::<u32>();
    let (mut free_positions, mut next) = (Packed::new(positions.get_mut(), shape.text), 0);
    let part = |mut ends: Packed<_>| {
        let first = next;
        for bucket in 0..ends.len() {
            let count = ends.get(bucket);
            ends.set(bucket, next);
            next += count;
        }
        next = next.next_multiple_of(ALIGNED);
        let signatures = free_signatures.split_off_mut(..next - first).expect("they were counted");
        Part { ends, first, signatures, positions: free_positions.take(next - first) }
    };
    let mut parts = Vec::from_iter(counts.into_iter().map(part));
    deal(proteins, shape, &mut parts, Part::add);
    parts.iter_mut().for_each(Part::pad);
    Ok([ends, signatures, positions])
}

/// Hands each of the `parts` its seeds, in the order of the text.
fn deal<P: Send>(
    proteins: Proteins<'_>,
    shape: Shape,
    parts: &mut [P],
    take: impl Fn(&mut P, &[Waiting]) + Sync,
) {
    let (key, in_part) = (Key::of(shape.entries as u64), (shape.buckets / PARTS) as u32);
    let list = |(slice, lists): (&Range<usize>, &mut [Vec<Waiting>; PARTS])| {
        lists.iter_mut().for_each(Vec::clear);
        proteins.each_seed(slice, shape.share, |listed| {
            let bucket = bucket(key.hash(listed.seed), shape.buckets);
            let (part, bucket) = (bucket / in_part as usize, (bucket % in_part as usize) as u32);
            let (signature, position) = (listed.seed.signature, listed.position);
            lists[part].push(Waiting { bucket, signature, position });
        });
    };
    let mut lists = vec![[const { Vec::new() }; PARTS]; WAVE * rayon::current_num_threads()];
    for wave in proteins.slices().chunks(lists.len()) {
        wave.par_iter().zip(&mut lists).for_each(list);
        parts.par_iter_mut().enumerate().for_each(|(number, part)| {
            lists[..wave.len()].iter().for_each(|lists| take(part, &lists[number]));
        });
    }
}

impl Part<'_> {
    fn add(&mut self, seeds: &[Waiting]) {
        for (at, seed) in seeds.iter().enumerate() {
            seeds
                .get(at + 2 * AHEAD)
                .inspect(|later| self.ends.prefetch(later.bucket as usize, later.bucket as usize));
            if let Some(later) = seeds.get(at + AHEAD) {
                let entry = self.ends.get(later.bucket as usize) - self.first;
                crate::kernels::prefetch(self.signatures, entry);
                self.positions.prefetch(entry, entry);
            }
            let entry = self.ends.get(seed.bucket as usize);
            self.ends.set(seed.bucket as usize, entry + 1);
            self.signatures[entry - self.first] = seed.signature;
            self.positions.set(entry - self.first, seed.position);
        }
    }

    /// Repeats its last entry until the next part begins.
    fn pad(&mut self) {
        let (end, length) = (self.ends.get(self.ends.len() - 1), self.signatures.len());
        for entry in end - self.first..length {
            self.signatures[entry] = self.signatures[entry - 1];
            self.positions.set(entry, self.positions.get(entry - 1));
        }
        for bucket in (0..self.ends.len()).rev() {
            if self.ends.get(bucket) < end {
                break;
            }
            self.ends.set(bucket, self.first + length);
        }
    }
}
