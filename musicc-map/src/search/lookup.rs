//! From pieces to candidates: looks seeds up, and keeps the entries with the nearest signatures.
//!
//! Nearly every access here misses the cache. So each step is a loop over the whole batch that
//! fetches well ahead and avoids unpredictable branches, which would throw those fetches away.

use super::{
    pieces::Pieces,
    schedule::{Round, Schedule},
};
use crate::{
    index::{Index, SeedTable},
    kernels::{Kernel, LANES, lanes, prefetch},
    seeds::{self, Neighbours, REACH, SPAN},
};

/// The signatures that are compared at a time.
const BLOCK: u32 = 16;
/// How many blocks ahead the signatures are fetched.
const AHEAD: usize = 96;
/// Blocks are compared once this many are waiting, which bounds the memory that a batch takes.
const WAITING_BLOCKS: usize = 1 << 14;
/// A seed gives at most this many candidates, taken evenly from those that tie for nearest.
const MAX_TIES: usize = 256;

/// A diagonal of the reference that is worth scoring against a piece.
#[derive(Debug, Clone, Copy)]
pub(super) struct Candidate {
    /// The seed's entry in the table.
    pub entry: u32,
    pub piece: u16,
    /// The lane of the piece at which the seed starts.
    pub lane: u8,
}

/// One seed of a piece.
#[derive(Debug, Clone, Copy)]
struct Probe {
    /// The bucket, until it is replaced by where the bucket starts.
    start: u32,
    end: u32,
    signature: u32,
    /// The signature's positions that lie within the piece.
    mask: u32,
    piece: u16,
    lane: u8,
    max_distance: u8,
}

/// Up to [`BLOCK`] consecutive entries of a probe's bucket.
#[derive(Debug, Clone, Copy, Default)]
struct Block {
    start: u32,
    probe: u32,
    /// The entries with a near signature, once they are compared.
    entries: u16,
}

/// Says which proteins give no candidates.
pub(super) struct Ignored<'a>(pub Box<dyn Fn(u32) -> bool + Send + Sync + 'a>);

impl std::fmt::Debug for Ignored<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("Ignored")
    }
}

#[derive(Debug)]
pub(super) struct Lookup<'a> {
    index: &'a Index,
    table: SeedTable<'a>,
    pub ignored: Option<Ignored<'a>>,
    /// The signature mask, by how many residues the piece has before and after the seed.
    masks: [[u32; REACH + 1]; REACH + 1],
    neighbours: Neighbours,
    probes: Vec<Probe>,
    blocks: Vec<Block>,
    /// One probe's near entries and their distances.
    near: Vec<(u32, u32)>,
    pub candidates: Vec<Candidate>,
}

impl<'a> Lookup<'a> {
    pub fn new(index: &'a Index) -> Self {
        Self {
            index,
            table: index.seed_table(),
            ignored: None,
            masks: std::array::from_fn(|before| {
                std::array::from_fn(|after| seeds::context_mask(before, after))
            }),
            neighbours: Neighbours::new(),
            probes: Vec::new(),
            blocks: Vec::new(),
            near: Vec::new(),
            candidates: Vec::new(),
        }
    }

    /// Queues a round's seeds of one piece.
    #[inline(always)]
    pub fn add(&mut self, pieces: &Pieces, number: u16, round: &Round) {
        let piece = &pieces.pieces[usize::from(number)];
        let first = piece.lanes.trailing_zeros() as usize;
        let last = LANES - piece.lanes.leading_zeros() as usize - SPAN;
        let hashes = &pieces.seeds.hashes[piece.origin as usize..][..LANES];
        let signatures = &pieces.seeds.signatures[piece.origin as usize..][..LANES];
        let (SeedTable { buckets, starts, .. }, probes) = (self.table, &mut self.probes);
        let mut queue = |lane: usize, hash: u32| {
            let bucket = buckets.of(hash);
            prefetch(starts, bucket);
            let mask = self.masks[(lane - first).min(REACH)][(last - lane).min(REACH)];
            probes.push(Probe {
                start: bucket as u32,
                end: 0,
                signature: signatures[lane],
                mask,
                piece: number,
                lane: lane as u8,
                max_distance: 0,
            });
        };
        let seeds = piece.lanes & piece.lanes >> (SPAN - 1) & round.lanes;
        if round.neighbours {
            for lane in lanes(seeds) {
                self.neighbours
                    .each(&piece.residues[lane..], hashes[lane], |hash| queue(lane, hash));
            }
        } else {
            for lane in lanes(seeds & piece.indexed) {
                queue(lane, hashes[lane]);
            }
        }
    }

    /// Turns the queued seeds into [`candidates`](Self::candidates).
    #[inline(always)]
    pub fn run(&mut self, kernel: impl Kernel, schedule: &Schedule, round: &Round) {
        self.candidates.clear();
        let starts = self.table.starts;
        for probe in &mut self.probes {
            let bucket = probe.start as usize;
            (probe.start, probe.end) = (starts[bucket], starts[bucket + 1]);
        }
        for probe in &mut self.probes {
            probe.max_distance =
                round.max_distances.get(probe.end - probe.start, probe.mask.count_ones());
        }
        let mut next = 0;
        while next < self.probes.len() {
            let waiting = self.list_blocks(&mut next);
            let matched = self.compare(kernel, waiting);
            self.choose(matched, schedule);
        }
        self.probes.clear();
    }

    /// Cuts the buckets of the probes from `next` on into blocks, and says how many there are.
    #[inline(always)]
    fn list_blocks(&mut self, next: &mut usize) -> usize {
        // Writing a few blocks whether they are needed or not saves a branch on the bucket's size.
        const AT_ONCE: u32 = 4;
        let (mut count, mut probe) = (0, *next);
        while probe < self.probes.len() && count < WAITING_BLOCKS {
            let Probe { start, end, .. } = self.probes[probe];
            let blocks = (end - start).div_ceil(BLOCK) as usize;
            let room = count + blocks + AT_ONCE as usize;
            if self.blocks.len() < room {
                self.blocks.resize(2 * room, Block::default());
            }
            let mut first = start;
            for group in self.blocks[count..].as_chunks_mut().0 {
                *group = [0, 1, 2, 3].map(|block| Block {
                    start: first + block * BLOCK,
                    probe: probe as u32,
                    entries: 0,
                });
                first += AT_ONCE * BLOCK;
                if first >= end {
                    break;
                }
            }
            count += blocks;
            probe += 1;
        }
        *next = probe;
        count
    }

    /// Keeps, of the first `count` blocks, those with a near signature, and says how many they are.
    #[inline(always)]
    fn compare(&mut self, kernel: impl Kernel, count: usize) -> usize {
        let (signatures, blocks) = (self.table.signatures, &mut self.blocks[..count]);
        let fetch = |block: &Block| {
            prefetch(signatures, block.start as usize);
            prefetch(signatures, (block.start + BLOCK - 1) as usize);
        };
        blocks.iter().take(AHEAD).for_each(fetch);
        for number in 0..count {
            fetch(&blocks[(number + AHEAD).min(count - 1)]);
            let block = &mut blocks[number];
            let probe = &self.probes[block.probe as usize];
            let stored = signatures[block.start as usize..]
                .first_chunk()
                .expect("the signatures are padded");
            let inside = !(u32::MAX << (probe.end - block.start).min(BLOCK)) as u16;
            block.entries = inside
                & kernel.near(stored, probe.signature, probe.mask, probe.max_distance.into());
        }
        let mut kept = 0;
        for first in (0..count).step_by(64) {
            let group = &blocks[first..count.min(first + 64)];
            let matched =
                group.iter().rev().fold(0, |mask, block| mask << 1 | u64::from(block.entries != 0));
            for offset in lanes(matched) {
                blocks[kept] = blocks[first + offset];
                kept += 1;
            }
        }
        kept
    }

    /// Makes candidates of each probe's nearest entries among the first `count` blocks. However many
    /// relatives a reference holds, only the few closest are worth scoring.
    #[inline(always)]
    fn choose(&mut self, count: usize, schedule: &Schedule) {
        let SeedTable { signatures, positions, .. } = self.table;
        for block in &self.blocks[..count] {
            prefetch(positions, (block.start + block.entries.trailing_zeros()) as usize);
        }
        for blocks in self.blocks[..count].chunk_by(|a, b| a.probe == b.probe) {
            let Probe { signature, mask, piece, lane, .. } = self.probes[blocks[0].probe as usize];
            self.near.clear();
            let mut nearest = u32::MAX;
            for block in blocks {
                for entry in lanes(block.entries.into()).map(|offset| block.start as usize + offset)
                {
                    let distance = seeds::distance(signatures[entry], signature, mask);
                    if let Some(Ignored(is_ignored)) = &self.ignored
                        && (distance.saturating_sub(schedule.slack) > nearest
                            || is_ignored(self.index.protein_at(positions[entry])))
                    {
                        continue;
                    }
                    nearest = nearest.min(distance);
                    self.near.push((entry as u32, distance));
                }
            }
            let mut limit = nearest.saturating_add(schedule.slack);
            if self.near.len() > schedule.candidates {
                let within = |limit: u32| self.near.iter().filter(|near| near.1 <= limit).count();
                while limit > nearest && within(limit) > schedule.candidates {
                    limit -= 1;
                }
                if self.near.len() > MAX_TIES {
                    self.near.retain(|near| near.1 <= limit);
                    thin_evenly(&mut self.near);
                }
            }
            let chosen = self.near.iter().filter(|near| near.1 <= limit);
            self.candidates.extend(chosen.map(|&(entry, _)| Candidate { entry, piece, lane }));
        }
    }
}

/// Keeps [`MAX_TIES`] evenly spaced entries, or all if there are no more.
#[cold]
fn thin_evenly(near: &mut Vec<(u32, u32)>) {
    let ties = near.len();
    if ties > MAX_TIES {
        (0..MAX_TIES).for_each(|kept| near[kept] = near[kept * ties / MAX_TIES]);
        near.truncate(MAX_TIES);
    }
}
