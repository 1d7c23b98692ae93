//! Translated search: for each read, the reference proteins that match it best.
//!
//! A read belongs to the gene that covers its middle base. So in each of the six frames only the
//! stop-free *piece* through the middle is searched, and only against proteins that, laid along the
//! alignment, reach the middle. Pieces look up their seeds in rounds, and a read leaves as soon as a
//! hit is close enough to settle it. Candidates and their kin are scored by their best ungapped BLOSUM62 alignment.

mod coding;
mod extend;
mod frames;
mod hits;
mod lookup;
mod pieces;
mod schedule;
mod significance;
#[cfg(test)]
mod tests;
mod trace;

use serde::{Deserialize, Serialize};

use crate::{
    index::Index,
    kernels::{Choice, Job, Kernel, LANES},
    seeds::SPAN,
};
pub use hits::{Hit, Hits, Miss};

/// How much of a read, around its middle, is compared with the reference.
pub const WINDOW_BASES: usize = 3 * LANES;

/// Reads go through each stage together, so that their cache misses overlap.
const BATCH_READS: usize = 64;

/// What a residue typically scores against itself.
const SELF_SCORE: i32 = 5;

/// How hard to search, and what to accept.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// Whether to follow weaker leads, to find more distant homologs.
    pub sensitive: bool,
    /// The most hits that a random read may be expected to score as well by chance.
    pub max_evalue: f64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { sensitive: false, max_evalue: 0.005 }
    }
}

/// One thread's search of an index. A read's hits depend on nothing but its bases.
#[derive(Debug)]
pub struct Searcher<'a> {
    index: &'a Index,
    kernel: Choice,
    schedule: schedule::Schedule,
    cutoffs: significance::Cutoffs,
    /// The fewest residues with which a perfect match is likely to reach the cut-off.
    shortest: usize,
    ignored: Option<Ignored<'a>>,
    pieces: pieces::Pieces,
    lookup: lookup::Lookup<'a>,
    extender: extend::Extender<'a>,
    best: Vec<extend::Best>,
    hits: Hits,
}

/// Says which proteins give no hits.
struct Ignored<'a>(Box<dyn Fn(u32) -> bool + Send + Sync + 'a>);

impl std::fmt::Debug for Ignored<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("Ignored")
    }
}

impl<'a> Searcher<'a> {
    /// A searcher of the whole index.
    pub fn new(index: &'a Index, settings: Settings) -> Self {
        let cutoffs = significance::Cutoffs::new(index.residue_count(), settings.max_evalue);
        let schedule = schedule::Schedule::new(index, settings.sensitive);
        Self {
            index,
            kernel: Choice::best(),
            shortest: (SPAN..LANES)
                .find(|&length| SELF_SCORE * length as i32 >= cutoffs.at_length(length))
                .unwrap_or(LANES),
            cutoffs,
            ignored: None,
            pieces: pieces::Pieces::new(),
            lookup: lookup::Lookup::new(index, schedule.breadth),
            schedule,
            extender: extend::Extender::new(index),
            best: vec![extend::Best::default(); BATCH_READS],
            hits: Hits::default(),
        }
    }

    /// Ignores the proteins of these genomes from now on, and of no others.
    pub fn exclude(&mut self, genomes: &[u32]) {
        let (index, mut is_excluded) = (self.index, vec![false; self.index.genome_count()]);
        genomes.iter().for_each(|&genome| is_excluded[genome as usize] = true);
        self.ignore(move |protein| is_excluded[index.genome_of(protein) as usize]);
    }

    /// Ignores the proteins that `is_ignored` picks from now on, and no others.
    pub(crate) fn ignore(&mut self, is_ignored: impl Fn(u32) -> bool + Send + Sync + 'a) {
        self.ignored = Some(Ignored(Box::new(is_ignored)));
    }

    /// Searches reads, given as bases in either case. Anything but `ACGTU` is an unknown base.
    pub fn search(&mut self, reads: &[&[u8]]) -> &Hits {
        self.run(reads, true)
    }

    /// Searches peptides, given as codes of [`crate::alphabet`], as the reads that encode them would be.
    pub(crate) fn search_peptides(&mut self, peptides: &[&[u8]]) -> &Hits {
        self.run(peptides, false)
    }

    fn run(&mut self, queries: &[&[u8]], translate: bool) -> &Hits {
        self.hits.clear();
        self.kernel.run(Search { searcher: self, queries, translate });
        &self.hits
    }

    /// Runs the rounds on the present pieces.
    #[inline(always)]
    fn find_best(&mut self, kernel: impl Kernel) {
        let Self { pieces, lookup, ignored, .. } = self;
        for (best, query) in self.best.iter_mut().zip(&pieces.frames.queries) {
            best.reset(self.cutoffs.of(query));
        }
        self.extender.start_batch();
        let mut taken = [0; 6 * BATCH_READS];
        for round in &self.schedule.rounds {
            if !pieces.frames.queries.iter().any(|query| round.serves(query.residues)) {
                continue;
            }
            let mut count = 0;
            for (piece, number) in pieces.pieces.iter().zip(0..) {
                let query = usize::from(piece.query);
                let is_taken = round.serves(pieces.frames.queries[query].residues)
                    & round.takes(piece, number, &self.best[query]);
                taken[count] = number;
                count += usize::from(is_taken);
            }
            let neighbours = round.rule.neighbours;
            lookup.candidates.clear();
            for (&number, left) in taken[..count].iter().zip((0..count).rev()) {
                let piece = &mut pieces.pieces[usize::from(number)];
                let untried = &mut piece.untried[usize::from(neighbours)];
                let seeds =
                    *untried & pieces.seeds.up_to(kernel, piece.origin as usize, round.rule.rank);
                *untried &= !seeds;
                lookup.add(pieces, number, seeds, neighbours);
                lookup.advance(kernel, round, ignored.as_ref(), left == 0);
            }
            self.extender.run(kernel, pieces, &lookup.candidates, ignored.as_ref(), &mut self.best);
        }
    }

    /// Adds the present queries' results to the hits.
    #[inline(always)]
    fn report(&mut self, kernel: impl Kernel) {
        let best = &mut self.best[..self.pieces.frames.queries.len()];
        best.iter()
            .flat_map(|best| &best.ties)
            .for_each(|tie| _ = self.index.protein_near(tie.middle()));
        let mut found = Vec::new();
        for (best, query) in best.iter_mut().zip(&self.pieces.frames.queries) {
            let cutoff = self.cutoffs.of(query);
            trace::trace(kernel, self.index, &self.pieces, best, cutoff, &mut found);
            self.hits.push(&found, query.otherwise);
        }
    }
}

struct Search<'s, 'a> {
    searcher: &'s mut Searcher<'a>,
    queries: &'s [&'s [u8]],
    translate: bool,
}

impl Job for Search<'_, '_> {
    #[inline(always)]
    fn run(self, kernel: impl Kernel) {
        let Self { searcher, queries, translate } = self;
        for batch in queries.chunks(BATCH_READS) {
            if translate {
                searcher.pieces.frames.translate(kernel, batch);
            } else {
                searcher.pieces.frames.copy_peptides(batch);
            }
            searcher.pieces.cut(kernel, searcher.shortest);
            searcher.find_best(kernel);
            searcher.report(kernel);
        }
    }
}

/// Keeps `count` evenly spaced items, or all if there are no more.
#[cold]
fn thin_evenly<T: Copy>(items: &mut Vec<T>, count: usize) {
    let all = items.len();
    if all > count {
        (0..count).for_each(|kept| items[kept] = items[kept * all / count]);
        items.truncate(count);
    }
}
