//! From pieces to candidates: looks seeds up, and keeps the entries with the nearest signatures.
//!
//! Nearly every access here misses the cache. So the probes of a whole batch go through one loop, which
//! fetches a later probe's bucket while it compares an earlier one's.

use super::{
    pieces::Pieces,
    schedule::{Round, Schedule},
};
use crate::{
    index::{Index, SeedTable},
    kernels::{Kernel, LANES, lanes, prefetch},
    seeds::{self, Neighbours, REACH, SPAN},
};

/// The signatures that are compared at a time: a cache line.
const BLOCK: u32 = 16;
/// How many probes ahead a bucket's place is fetched, and then its signatures.
const AHEAD: usize = 16;
/// Candidates are chosen once this many blocks are waiting, which bounds the memory that a batch takes.
const WAITING_BLOCKS: usize = 1 << 12;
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
#[derive(Debug, Clone, Copy, Default)]
struct Probe {
    /// The bucket, until it is replaced by where the bucket starts.
    start: u32,
    end: u32,
    signature: u32,
    /// The signature's positions that lie within the piece.
    mask: u32,
    piece: u16,
    lane: u8,
}

impl Probe {
    /// Finds its bucket's entries, and starts to fetch them. The processor follows up on a long bucket.
    #[inline(always)]
    fn locate(&mut self, starts: &[u32], signatures: &[u32]) {
        let bucket = self.start as usize;
        (self.start, self.end) = (starts[bucket], starts[bucket + 1]);
        for block in 0..4 {
            prefetch(signatures, self.end.min(self.start + block * BLOCK) as usize);
        }
    }
}

/// [`BLOCK`] consecutive entries, of which some are in a probe's bucket.
#[derive(Debug, Clone, Copy, Default)]
struct Block {
    start: u32,
    probe: u32,
    /// The entries with a near signature.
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
            neighbours: Neighbours::new(index.share()),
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
        let (buckets, probes) = (self.table.buckets, &mut self.probes);
        let mut queue = |lane: usize, hash: u32| {
            let mask = self.masks[(lane - first).min(REACH)][(last - lane).min(REACH)];
            probes.push(Probe {
                start: buckets.of(hash) as u32,
                end: 0,
                signature: signatures[lane],
                mask,
                piece: number,
                lane: lane as u8,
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
        let count = self.probes.len();
        self.probes.resize(count + 2 * AHEAD, Probe::default());
        let SeedTable { starts, signatures, .. } = self.table;
        self.probes[..2 * AHEAD].iter().for_each(|probe| prefetch(starts, probe.start as usize));
        self.probes[..AHEAD].iter_mut().for_each(|probe| probe.locate(starts, signatures));
        let mut next = 0;
        while next < count {
            let matched = self.compare(kernel, round, &mut next);
            self.choose(matched, schedule);
        }
        self.probes.clear();
    }

    /// Lists the blocks with a near signature, for the probes from `next` on, and says how many they are.
    #[inline(always)]
    fn compare(&mut self, kernel: impl Kernel, round: &Round, next: &mut usize) -> usize {
        let SeedTable { starts, signatures, .. } = self.table;
        let (lines, probes) = (signatures.as_chunks().0, &mut self.probes[..]);
        let (mut count, mut number) = (0, *next);
        while let Some(ahead) = probes[number..].first_chunk_mut::<{ 2 * AHEAD + 1 }>()
            && count < WAITING_BLOCKS
        {
            prefetch(starts, ahead[2 * AHEAD].start as usize);
            ahead[AHEAD].locate(starts, signatures);
            let Probe { start, end, signature, mask, .. } = ahead[0];
            let limit = round.max_distances.get(end - start, mask.count_ones()).into();
            let room = count + ((end - start) / BLOCK) as usize + 2;
            if self.blocks.len() < room {
                self.blocks.resize(2 * room, Block::default());
            }
            let blocks = &mut self.blocks[..];
            let (mut first, mut inside) = (start - start % BLOCK, u32::MAX << (start % BLOCK));
            loop {
                inside &= !(u32::MAX << (end - first).min(BLOCK));
                let stored = &lines[(first / BLOCK) as usize];
                let entries = inside as u16 & kernel.near(stored, signature, mask, limit);
                blocks[count] = Block { start: first, probe: number as u32, entries };
                count += usize::from(entries != 0);
                (first, inside) = (first + BLOCK, u32::MAX);
                if first >= end {
                    break;
                }
            }
            number += 1;
        }
        *next = number;
        count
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
