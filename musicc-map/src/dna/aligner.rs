//! Aligns reads to the indexed genomes.
//!
//! Nearly all the time would go on cache misses, so each step runs over a batch of reads, whose
//! loads are independent and overlap.

use std::{hint::black_box, ops::Range};

use super::{
    Index, Tally,
    packed::{self, SEED_BASES, Seed, WORD_BASES},
};

/// Enough for the loads to overlap, and few enough for what they load to stay in the cache.
const BATCH_READS: usize = 64;
/// This and the e-value are those of Manor & Borenstein (2015).
const MISMATCH_PENALTY: i32 = 3;
const MAX_E_VALUE: f64 = 0.001;
/// Karlin–Altschul parameters of ungapped +1/−3 scoring, as `blastn` reports them.
const LAMBDA: f64 = 1.374;
const K: f64 = 0.711;
/// A seed with more sites than this for each genome is a simple repeat, and is skipped.
const MAX_SITES_PER_GENOME: usize = 64;

/// One thread's working space.
#[derive(Debug)]
pub struct Aligner<'a> {
    index: &'a Index,
    /// The batch's reads, packed.
    words: Vec<u64>,
    reads: Vec<Read>,
    seeds: Vec<(usize, Seed)>,
    buckets: Vec<Range<usize>>,
    candidates: Vec<Candidate>,
    /// The genomes that one read aligns to, with raw scores.
    hits: Vec<(usize, i32)>,
    /// The last read length, and the least score that is significant at it.
    threshold: (usize, i32),
}

#[derive(Debug, Clone, Copy)]
struct Read {
    first_word: usize,
    length: usize,
}

/// A way to lay a read on a genome.
#[derive(Debug, Clone, Copy)]
struct Candidate {
    read: usize,
    is_reverse: bool,
    /// The position of the read's first base, or on the reverse strand the position after it.
    anchor: i64,
    /// The position of the seed.
    site: usize,
}

impl Index {
    /// A working space for one thread.
    pub fn aligner(&self) -> Aligner<'_> {
        Aligner {
            index: self,
            words: Vec::new(),
            reads: Vec::new(),
            seeds: Vec::new(),
            buckets: Vec::new(),
            candidates: Vec::new(),
            hits: Vec::new(),
            threshold: (0, 0),
        }
    }
}

impl Aligner<'_> {
    /// Aligns reads and adds them to a tally of the same index. A read with `N`s is aligned by its
    /// longest stretch without one.
    pub fn align<R: AsRef<[u8]>>(&mut self, reads: &[R], tally: &mut Tally) {
        tally.reads += reads.len() as u64;
        for batch in reads.chunks(BATCH_READS) {
            self.find_seeds(batch);
            self.find_candidates();
            let mut candidates = std::mem::take(&mut self.candidates);
            for of_read in candidates.chunk_by_mut(|a, b| a.read == b.read) {
                self.find_hits(of_read);
                let best = self.hits.iter().map(|&(_, score)| score).max().unwrap_or(0);
                // 2^S for the bit score S, up to a factor that the weights share.
                let odds = |score| {
                    if score == best { 1.0 } else { libm::exp(LAMBDA * f64::from(score - best)) }
                };
                let weight = |&(genome, score): &(usize, i32)| {
                    (genome, odds(score) / self.index.lengths[genome] as f64)
                };
                tally.add_alignments(self.hits.iter().map(weight));
            }
            self.candidates = candidates;
        }
    }

    fn find_seeds<R: AsRef<[u8]>>(&mut self, batch: &[R]) {
        self.words.clear();
        self.reads.clear();
        self.seeds.clear();
        for (at, letters) in batch.iter().enumerate() {
            let bases =
                packed::stretches(letters.as_ref()).max_by_key(|bases| bases.len()).unwrap_or(&[]);
            let read = Read { first_word: self.words.len(), length: bases.len() };
            packed::pack(bases, &mut self.words);
            packed::each_seed(&self.words[read.first_word..], read.length, |seed| {
                self.seeds.push((at, seed))
            });
            self.reads.push(read);
        }
    }

    fn find_candidates(&mut self) {
        let index = self.index;
        self.buckets.clear();
        self.buckets.extend(self.seeds.iter().map(|(_, seed)| index.bucket(seed.key)));
        let ends =
            self.buckets.iter().flat_map(|bucket| [bucket.start, bucket.end.wrapping_sub(1)]);
        preload(ends.filter_map(|at| index.sites.get(at)).map(|site| site.key().into()));
        self.candidates.clear();
        for (&(read, seed), bucket) in self.seeds.iter().zip(&self.buckets) {
            let bucket = &index.sites[bucket.clone()];
            let sites = &bucket[bucket.partition_point(|site| site.key() < seed.key)..];
            let too_many = MAX_SITES_PER_GENOME * index.lengths.len();
            if sites.get(too_many).is_some_and(|site| site.key() == seed.key) {
                continue;
            }
            for site in sites.iter().take_while(|site| site.key() == seed.key) {
                let is_reverse = site.is_flipped() != seed.is_flipped;
                let (site, offset) = (site.position(), seed.offset as i64);
                let anchor =
                    site as i64 + if is_reverse { offset + SEED_BASES as i64 } else { -offset };
                let candidate = Candidate { read, is_reverse, anchor, site };
                if self.candidates.last().is_none_or(|last| last.diagonal() != candidate.diagonal())
                {
                    self.candidates.push(candidate);
                }
            }
        }
        let ends = self.candidates.iter().flat_map(|candidate| {
            let length = self.reads[candidate.read].length as i64;
            [
                candidate.anchor,
                candidate.anchor + if candidate.is_reverse { -length } else { length },
            ]
        });
        preload(ends.filter_map(|end| index.words.get(end as usize / WORD_BASES).copied()));
    }

    /// Sets `hits` to each genome's best significant score among one read's candidates.
    fn find_hits(&mut self, candidates: &mut [Candidate]) {
        let read = self.reads[candidates[0].read];
        if self.threshold.0 != read.length {
            let space = read.length as f64 * self.index.lengths.iter().sum::<u64>() as f64;
            self.threshold =
                (read.length, (libm::log(K * space / MAX_E_VALUE) / LAMBDA).ceil() as i32);
        }
        candidates.sort_unstable_by_key(|candidate| (candidate.diagonal(), candidate.site));
        self.hits.clear();
        for same in candidates.chunk_by(|a, b| a.diagonal() == b.diagonal()) {
            let stretch = self.index.stretch(same[0].site);
            let score = self.score(read, same[0], &stretch.span);
            if score >= self.threshold.1 {
                self.hits.push((stretch.genome, score));
            }
        }
        self.hits.sort_unstable_by_key(|&(genome, score)| (genome, -score));
        self.hits.dedup_by_key(|&mut (genome, _)| genome);
    }

    /// The best local, ungapped score on a candidate's diagonal, within the `span` of its stretch.
    fn score(&self, read: Read, candidate: Candidate, span: &Range<usize>) -> i32 {
        let Candidate { anchor, is_reverse, .. } = candidate;
        let (first, last) = (span.start as i64 - anchor, span.end as i64 - anchor);
        let (start, end) = if is_reverse { (-last, -first) } else { (first, last) };
        let (start, end) = (start.max(0) as usize, (end as usize).min(read.length));
        let (mut best, mut running, mut scored) = (0, 0, start);
        for offset in (start..end).step_by(WORD_BASES) {
            let genome = if is_reverse {
                let position = anchor as usize - offset - WORD_BASES;
                packed::reverse_complement(packed::window(&self.index.words, position))
            } else {
                packed::window(&self.index.words, (anchor + offset as i64) as usize)
            };
            let mut wrong =
                packed::mismatches(genome, packed::window(&self.words[read.first_word..], offset));
            wrong &= u64::MAX >> (2 * WORD_BASES.saturating_sub(end - offset));
            while wrong != 0 {
                let at = offset + wrong.trailing_zeros() as usize / 2;
                running += (at - scored) as i32;
                best = best.max(running);
                running = (running - MISMATCH_PENALTY).max(0);
                scored = at + 1;
                wrong &= wrong - 1;
            }
        }
        best.max(running + (end - scored) as i32)
    }
}

impl Candidate {
    fn diagonal(&self) -> (usize, bool, i64) {
        (self.read, self.is_reverse, self.anchor)
    }
}

/// Loads values in one tight loop, so that they are in the cache when they are needed.
fn preload(values: impl Iterator<Item = u64>) {
    black_box(values.fold(0, |all, value| all ^ value));
}

#[cfg(test)]
impl Aligner<'_> {
    /// The raw scores of a read, by genome.
    pub(super) fn scores(&mut self, read: &[u8]) -> Vec<(usize, i32)> {
        self.hits.clear();
        self.align(&[read], &mut self.index.tally());
        self.hits.clone()
    }
}
