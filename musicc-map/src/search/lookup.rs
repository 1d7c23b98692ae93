//! From pieces to candidates: looks seeds up, and keeps the entries with the nearest signatures.
//!
//! Nearly every access here misses the cache, and only a few misses can be under way. So probes move in
//! small groups through three stages, each of which computes while what the others asked for arrives.

use std::ops::Range;

use super::{
    Ignored,
    pieces::Pieces,
    schedule::{Breadth, Round},
};
use crate::{
    index::{BLOCK, Index, SeedTable},
    kernels::{Kernel, LANES, lanes, prefetch},
    seeds::{self, Neighbours, REACH, SPAN},
};

/// Most buckets lie in this many blocks.
const USUAL_BLOCKS: usize = 3;
/// The probes that take a stage together.
const GROUP: usize = 20;
/// A seed gives at most this many candidates, taken evenly from those that tie for nearest.
const MAX_CANDIDATES: usize = 256;

/// A diagonal of the reference that is worth scoring against a piece.
#[derive(Debug, Clone, Copy)]
pub(super) struct Candidate {
    /// The seed's entry in the table.
    pub entry: usize,
    pub piece: u16,
    /// The lane of the piece at which the seed starts.
    pub lane: u8,
}

/// One seed of a piece.
#[derive(Debug, Clone, Copy, Default)]
struct Probe {
    bucket: usize,
    signature: u32,
    /// The signature's fields that lie within the piece.
    mask: u32,
    /// The most of them that may differ.
    limit: u8,
    lane: u8,
    piece: u16,
}

/// [`BLOCK`] consecutive entries, of which some are in a probe's bucket.
#[derive(Debug, Clone, Copy, Default)]
struct Block {
    start: usize,
    probe: u32,
    /// Those entries; once they are compared, the ones with a near signature.
    entries: u16,
}

/// A list with spare room, so that it can be written to without a branch.
#[derive(Debug, Default)]
struct Blocks {
    room: Vec<Block>,
    count: usize,
}

#[derive(Debug)]
pub(super) struct Lookup<'a> {
    index: &'a Index,
    table: SeedTable<'a>,
    /// The signature mask, by how many residues the piece has before and after the seed.
    masks: [[u32; REACH + 1]; REACH + 1],
    neighbours: Neighbours,
    breadth: Breadth,
    probes: Vec<Probe>,
    /// How many of them have their blocks listed.
    located: usize,
    /// The blocks of the last group that was located, and of the one before.
    blocks: [Blocks; 2],
    /// One probe's near entries and their distances.
    near: Vec<(usize, u32)>,
    pub candidates: Vec<Candidate>,
}

impl<'a> Lookup<'a> {
    pub fn new(index: &'a Index, breadth: Breadth) -> Self {
        let table = index.seed_table();
        Self {
            index,
            table,
            masks: std::array::from_fn(|before| {
                std::array::from_fn(|after| table.key.context_mask(before, after))
            }),
            neighbours: Neighbours::new(),
            probes: Vec::new(),
            breadth,
            located: 0,
            blocks: Default::default(),
            near: Vec::new(),
            candidates: Vec::new(),
        }
    }

    /// Queues some `seeds` of one piece, or their neighbours.
    #[inline(always)]
    pub fn add(&mut self, pieces: &Pieces, number: u16, seeds: u64, neighbours: bool) {
        let piece = &pieces.pieces[usize::from(number)];
        let first = piece.lanes.trailing_zeros() as usize;
        let last = LANES - piece.lanes.leading_zeros() as usize - SPAN;
        let Self { table, probes, masks, .. } = self;
        for lane in lanes(seeds) {
            let seed = pieces.seeds.seed(piece.origin as usize + lane);
            let mask = masks[(lane - first).min(REACH)][(last - lane).min(REACH)];
            let mut queue = |hash: u64| {
                let (bucket, signature) = (table.bucket(hash), seed.signature);
                table.ends.prefetch(bucket - 1, bucket);
                probes.push(Probe {
                    bucket,
                    signature,
                    mask,
                    limit: 0,
                    lane: lane as u8,
                    piece: number,
                });
            };
            if neighbours {
                self.neighbours.each(&pieces.residues(piece)[lane..], table.key.hash(seed), queue);
            } else {
                queue(table.key.hash(seed));
            }
        }
    }

    /// Turns queued seeds into [`candidates`](Self::candidates): all if `is_last`, else those that have
    /// waited long enough.
    #[inline(always)]
    pub fn advance(
        &mut self,
        kernel: impl Kernel,
        round: &Round,
        ignored: Option<&Ignored<'_>>,
        is_last: bool,
    ) {
        while self.probes.len() - self.located >= 2 * GROUP
            || is_last && (self.located < self.probes.len() || self.blocks[0].count > 0)
        {
            self.blocks.swap(0, 1);
            self.locate(round);
            self.compare(kernel);
            self.choose(ignored);
        }
        if is_last {
            self.probes.clear();
            self.located = 0;
        }
    }

    /// Lists the blocks of the next group, and starts to fetch them.
    #[inline(always)]
    fn locate(&mut self, round: &Round) {
        let (table, Blocks { room, count: listed }) = (self.table, &mut self.blocks[0]);
        let (group, mut count) = (self.located..self.probes.len().min(self.located + GROUP), 0);
        self.located = group.end;
        for (number, probe) in group.clone().zip(&mut self.probes[group]) {
            let Range { start, end } = table.entries(probe.bucket);
            probe.limit = round.max_distances.get(end - start, probe.mask.count_ones());
            let first = start - start % BLOCK;
            let needed = (end - first).div_ceil(BLOCK) * usize::from(start < end);
            if room.len() < count + needed + USUAL_BLOCKS {
                room.resize(2 * (count + needed + USUAL_BLOCKS), Block::default());
            }
            // A fixed number is written, since a branch on how many are needed could not be predicted.
            let blocks = &mut room[count..];
            let mut write = |at: usize| {
                let start = first + at * BLOCK;
                blocks[at] = Block { start, probe: number as u32, entries: u16::MAX };
                prefetch(table.signatures, start.min(end.wrapping_sub(1)));
            };
            (0..USUAL_BLOCKS).for_each(&mut write);
            (USUAL_BLOCKS..needed).for_each(write);
            blocks[needed.saturating_sub(1)].entries = u16::MAX >> (end.wrapping_neg() % BLOCK);
            blocks[0].entries &= u16::MAX << (start % BLOCK);
            count += needed;
        }
        *listed = count;
    }

    /// Of the earlier group's blocks, keeps those with a near signature.
    #[inline(always)]
    fn compare(&mut self, kernel: impl Kernel) {
        let Blocks { room, count } = &mut self.blocks[1];
        let (lines, blocks) = (self.table.signatures.as_chunks().0, &mut room[..*count]);
        let mut kept = 0;
        for number in 0..blocks.len() {
            let block = blocks[number];
            let Probe { signature, mask, limit, .. } = self.probes[block.probe as usize];
            let near = kernel.near(&lines[block.start / BLOCK], signature, mask, limit.into());
            blocks[kept] = Block { entries: block.entries & near, ..block };
            kept += usize::from(block.entries & near != 0);
        }
        *count = kept;
    }

    /// Makes candidates of each probe's nearest entries in those blocks. However many relatives a
    /// reference holds, only the few closest are worth scoring.
    #[inline(always)]
    fn choose(&mut self, ignored: Option<&Ignored<'_>>) {
        let (SeedTable { signatures, positions, .. }, breadth) = (self.table, self.breadth);
        let Blocks { room, count } = &self.blocks[1];
        for blocks in room[..*count].chunk_by(|a, b| a.probe == b.probe) {
            let Probe { signature, mask, piece, lane, .. } = self.probes[blocks[0].probe as usize];
            if let ([Block { start, entries, .. }], None) = (blocks, ignored)
                && entries.is_power_of_two()
            {
                let entry = start + entries.trailing_zeros() as usize;
                positions.prefetch(entry, entry);
                self.candidates.push(Candidate { entry, piece, lane });
                continue;
            }
            self.near.clear();
            let mut nearest = u32::MAX;
            for block in blocks {
                for entry in lanes(block.entries.into()).map(|offset| block.start + offset) {
                    let distance = seeds::distance(signatures[entry], signature, mask);
                    if let Some(Ignored(is_ignored)) = ignored
                        && (distance.saturating_sub(breadth.slack) > nearest
                            || self
                                .index
                                .kin_of(self.index.protein_at(self.table.position(entry)))
                                .all(is_ignored))
                    {
                        continue;
                    }
                    nearest = nearest.min(distance);
                    self.near.push((entry, distance));
                }
            }
            let mut limit = nearest.saturating_add(breadth.slack);
            if self.near.len() > breadth.candidates {
                let within = |limit: u32| self.near.iter().filter(|near| near.1 <= limit).count();
                while limit > nearest && within(limit) > breadth.candidates {
                    limit -= 1;
                }
                if self.near.len() > MAX_CANDIDATES {
                    self.near.retain(|near| near.1 <= limit);
                    super::thin_evenly(&mut self.near, MAX_CANDIDATES);
                }
            }
            let chosen = self.near.iter().filter(|near| near.1 <= limit);
            self.candidates.extend(chosen.map(|&(entry, _)| {
                positions.prefetch(entry, entry);
                Candidate { entry, piece, lane }
            }));
        }
    }
}
