//! Looks up a batch's seeds and scores the candidates, round by round.

use super::{
    Hit, Hits, Outcome, Settings,
    frames::{MIDDLE, open_lanes, window},
    pieces::{Piece, Pieces},
    plan::{Plan, Round},
    significance,
};
use crate::{
    alphabet::SCORES,
    index::{Index, SeedTable},
    kernels::{Kernel, LANES, PairScores, lanes, prefetch},
    seeds::{self, DESIGN},
};

#[doc(hidden)]
pub static STATS: [std::sync::atomic::AtomicU64; 4] =
    [const { std::sync::atomic::AtomicU64::new(0) }; 4];
const AHEAD: usize = 16;
const MAX_TIES: usize = 256;
const SEEN: usize = 1 << 12;

#[derive(Debug, Clone, Copy, Default)]
struct Probe {
    start: u32,
    end: u32,
    signature: u32,
    mask: u32,
    piece: u16,
    lane: u8,
    limit: u8,
}

#[derive(Debug, Clone, Copy)]
struct Candidate {
    at: u32,
    piece: u16,
    lane: u8,
}

#[derive(Debug, Clone, Default)]
struct Best {
    score: i32,
    identity: u32,
    settled: bool,
    pieces: u64,
    ties: Vec<(u32, u16)>,
}

#[derive(Debug)]
pub(super) struct Rounds<'a> {
    index: &'a Index,
    table: SeedTable<'a>,
    plan: Plan,
    scores: PairScores,
    cutoffs: [i32; LANES + 1],
    excluded: Vec<bool>,
    masks: Vec<u32>,
    probes: Vec<Probe>,
    near: Vec<(u32, u32)>,
    candidates: Vec<Candidate>,
    seen: Vec<u64>,
    batch: u64,
    best: Vec<Best>,
    found: Vec<Hit>,
}

impl<'a> Rounds<'a> {
    pub fn new(index: &'a Index, settings: Settings) -> Self {
        let d = &*DESIGN;
        let masks = (0..256usize)
            .map(|i| {
                let (left, right) = (i / 16, i % 16);
                d.context
                    .iter()
                    .zip(0..)
                    .filter(|&(&o, _)| o + left >= d.before && o < d.before + d.span + right)
                    .fold(0, |m, (_, b)| m | 1u32 << (2 * b))
            })
            .collect();
        Self {
            index,
            table: index.seed_table(),
            plan: Plan::new(settings.sensitive),
            scores: PairScores::new(),
            cutoffs: significance::cutoffs(index.residue_count(), settings.max_evalue),
            excluded: Vec::new(),
            masks,
            probes: Vec::new(),
            near: Vec::new(),
            candidates: Vec::new(),
            seen: vec![0; SEEN],
            batch: 0,
            best: Vec::new(),
            found: Vec::new(),
        }
    }

    pub fn exclude(&mut self, genomes: &[u32]) {
        self.excluded.clear();
        if !genomes.is_empty() {
            self.excluded.resize(self.index.genome_count(), false);
            genomes.iter().for_each(|&genome| self.excluded[genome as usize] = true);
        }
    }

    pub fn shortest_hit(&self) -> usize {
        14
    }

    #[inline(always)]
    pub fn search(&mut self, kernel: impl Kernel, pieces: &Pieces, hits: &mut Hits) {
        self.batch += 1;
        if self.batch % (1 << 16) == 0 {
            self.seen.fill(0);
            self.batch += 1;
        }
        self.best.resize_with(pieces.queries.len().max(self.best.len()), Best::default);
        for (best, query) in self.best.iter_mut().zip(&pieces.queries) {
            (best.score, best.identity, best.settled, best.pieces) =
                (self.cutoffs[query.residues.min(LANES)], 0, false, 0);
            best.ties.clear();
        }
        for round in 0..self.plan.rounds.len() {
            let round = self.plan.rounds[round];
            self.probe(pieces, &round);
            self.scan(kernel);
            self.extend(kernel, pieces);
            self.best
                .iter_mut()
                .for_each(|best| best.settled |= best.identity >= round.settling_identity);
        }
        self.finish(kernel, pieces, hits);
    }

    #[inline(always)]
    fn probe(&mut self, pieces: &Pieces, round: &Round) {
        self.probes.clear();
        let span = DESIGN.span;
        for (piece, number) in pieces.pieces.iter().zip(0u16..) {
            let best = &self.best[usize::from(piece.query)];
            let plausible = piece.coding
                >= round
                    .min_coding
                    .max(pieces.most_coding[usize::from(piece.query)] - round.coding_gap);
            let wanted =
                if best.pieces == 0 { plausible } else { best.pieces >> (number % 64) & 1 == 1 };
            if best.settled || !wanted {
                continue;
            }
            let (first, end) = (
                piece.lanes.trailing_zeros() as usize,
                LANES - piece.lanes.leading_zeros() as usize,
            );
            let (hashes, signatures) = (
                &pieces.seeds.hashes[piece.origin as usize..][..64],
                &pieces.seeds.signatures[piece.origin as usize..][..64],
            );
            for lane in lanes(piece.seeds & round.lanes) {
                let mask = self.masks[(lane - first).min(15) * 16 + (end - span - lane).min(15)];
                let bucket = self.table.buckets.of(hashes[lane]);
                prefetch(self.table.starts, bucket);
                let limit = round.max_distance[mask.count_ones() as usize];
                self.probes.push(Probe {
                    start: bucket as u32,
                    end: 0,
                    signature: signatures[lane],
                    mask,
                    piece: number,
                    lane: lane as u8,
                    limit,
                });
            }
        }
        for probe in &mut self.probes {
            (probe.start, probe.end) = (
                self.table.starts[probe.start as usize],
                self.table.starts[probe.start as usize + 1],
            );
        }
    }

    #[inline(always)]
    fn scan(&mut self, kernel: impl Kernel) {
        self.candidates.clear();
        let signatures = self.table.signatures;
        let fetch = |probe: &Probe| {
            let (start, last) = (probe.start as usize, probe.end as usize);
            prefetch(signatures, start);
            prefetch(signatures, start + 15);
            prefetch(signatures, last.min(start + 32));
            prefetch(signatures, last.min(start + 48));
        };
        self.probes.iter().take(AHEAD).for_each(fetch);
        let mut entries = 0;
        for (number, probe) in self.probes.iter().enumerate() {
            if let Some(later) = self.probes.get(number + AHEAD) {
                fetch(later);
            }
            self.near.clear();
            let (mut limit, mut nearest) = (u32::from(probe.limit), u32::MAX);
            let mut start = probe.start;
            entries += probe.end - probe.start;
            loop {
                let block: &[u32; 16] =
                    signatures[start as usize..].first_chunk().expect("the signatures are padded");
                let inside = !(u64::MAX << (probe.end - start).min(16));
                for lane in lanes(
                    u64::from(kernel.near(block, probe.signature, probe.mask, limit)) & inside,
                ) {
                    let entry = start + lane as u32;
                    if !self.excluded.is_empty()
                        && self.excluded[self
                            .index
                            .genome_of(self.index.protein_at(self.table.positions[entry as usize]))
                            as usize]
                    {
                        continue;
                    }
                    let distance = seeds::distance(block[lane % 16], probe.signature, probe.mask);
                    nearest = nearest.min(distance);
                    limit = limit.min(nearest + self.plan.slack);
                    self.near.push((entry, distance));
                }
                start += 16;
                if start >= probe.end {
                    break;
                }
            }
            if self.near.is_empty() {
                continue;
            }
            let mut stride = 1;
            if self.near.len() > self.plan.candidates {
                let within = |limit: u32| self.near.iter().filter(|near| near.1 <= limit).count();
                while limit > nearest && within(limit) > self.plan.candidates {
                    limit -= 1;
                }
                stride = within(limit).div_ceil(MAX_TIES);
            }
            for &(at, _) in self.near.iter().filter(|near| near.1 <= limit).step_by(stride) {
                prefetch(self.table.positions, at as usize);
                self.candidates.push(Candidate { at, piece: probe.piece, lane: probe.lane });
            }
        }
        for (s, n) in STATS.iter().zip([
            self.probes.len() as u64,
            entries as u64,
            self.candidates.len() as u64,
        ]) {
            s.fetch_add(n, std::sync::atomic::Ordering::Relaxed);
        }
    }

    #[inline(always)]
    fn extend(&mut self, kernel: impl Kernel, pieces: &Pieces) {
        let text = self.index.text();
        let mut kept = 0;
        for number in 0..self.candidates.len() {
            let mut candidate = self.candidates[number];
            candidate.at = self.table.positions[candidate.at as usize] - u32::from(candidate.lane);
            let key = self.batch << 48 | u64::from(candidate.piece) << 32 | u64::from(candidate.at);
            let slot = &mut self.seen
                [(key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SEEN.ilog2())) as usize];
            self.candidates[kept] = candidate;
            kept += usize::from(std::mem::replace(slot, key) != key);
        }
        self.candidates.truncate(kept);
        STATS[3].fetch_add(kept as u64, std::sync::atomic::Ordering::Relaxed);
        let fetch = |candidate: &Candidate| {
            prefetch(text, candidate.at as usize);
            prefetch(text, candidate.at as usize + LANES - 1);
        };
        self.candidates.iter().take(AHEAD).for_each(fetch);
        for (number, candidate) in self.candidates.iter().enumerate() {
            if let Some(later) = self.candidates.get(number + AHEAD) {
                fetch(later);
            }
            let piece = &pieces.pieces[usize::from(candidate.piece)];
            let subject = window(text, candidate.at as usize);
            let compared = piece.lanes & open_lanes(kernel, subject);
            let score = kernel.score(&self.scores, &piece.residues, subject, compared);
            let best = &mut self.best[usize::from(piece.query)];
            if score >= best.score && compared >> candidate.lane & 1 == 1 {
                if score > best.score {
                    best.ties.clear();
                    (best.score, best.pieces, best.identity) = (score, 0, 0);
                }
                let identical = (kernel.equal(&piece.residues, subject) & compared).count_ones();
                best.identity = best.identity.max(100 * identical / piece.lanes.count_ones());
                best.pieces |= 1 << (candidate.piece % 64);
                best.ties.push((candidate.at, candidate.piece));
            }
        }
    }

    #[inline(always)]
    fn finish(&mut self, kernel: impl Kernel, pieces: &Pieces, hits: &mut Hits) {
        let index = self.index;
        for &(at, _) in self.best[..pieces.queries.len()].iter().flat_map(|best| &best.ties) {
            index.protein_near(at + MIDDLE as u32);
        }
        for (best, query) in self.best.iter_mut().zip(&pieces.queries) {
            self.found.clear();
            let mut otherwise = query.otherwise;
            best.ties.sort_unstable();
            for &(at, piece) in &best.ties {
                let protein = index.protein_at(at + MIDDLE as u32);
                if self.found.last().is_some_and(|hit| hit.protein == protein) {
                    continue;
                }
                let piece: &Piece = &pieces.pieces[usize::from(piece)];
                let subject = window(index.text(), at as usize);
                let compared = piece.lanes & open_lanes(kernel, subject);
                let scores = &*SCORES;
                let (mut start, mut end, mut running) = (compared.trailing_zeros() as usize, 0, 0);
                for lane in start..LANES {
                    running += i32::from(
                        scores[usize::from(piece.residues[lane] % 32)]
                            [usize::from(subject[lane] % 32)],
                    );
                    if running == best.score {
                        end = lane + 1;
                        break;
                    }
                    start = if running <= 0 { lane + 1 } else { start };
                    running = running.max(0);
                }
                if self.found.is_empty() {
                    let excess = (significance::composition_score(
                        &piece.residues,
                        subject,
                        start..end,
                        best.score,
                    ) - self.plan.composition)
                        .max(0);
                    if best.score - excess * (end - start) as i32 / 256
                        < self.cutoffs[query.residues.min(LANES)]
                    {
                        otherwise = Outcome::NoHit;
                        break;
                    }
                }
                let aligned = u64::MAX << start & u64::MAX >> (LANES - end);
                self.found.push(Hit {
                    protein,
                    start: at + start as u32 - index.start_of(protein),
                    score: best.score as u16,
                    identities: (kernel.equal(&piece.residues, subject) & aligned).count_ones()
                        as u16,
                    aligned: (end - start) as u16,
                    compared: compared.count_ones() as u16,
                });
            }
            hits.push(&self.found, otherwise);
        }
    }
}
