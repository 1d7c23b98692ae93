//! Translated search: for each read, the reference proteins that match it best.
//!
//! A read belongs to the gene that covers its middle base. So in each of the six frames only the
//! stop-free *piece* through the middle is searched, and only against proteins that, laid along the
//! alignment, reach the middle. Pieces look up their seeds in rounds, and a read leaves as soon as a
//! hit is close enough to settle it. Candidates are scored by their best ungapped BLOSUM62 alignment.

mod frames;
mod hits;
mod pieces;
mod plan;
mod rounds;
mod significance;

use serde::{Deserialize, Serialize};

use crate::{
    index::Index,
    kernels::{Choice, Job, Kernel, LANES},
};
pub use hits::{Hit, Hits, Outcome};

/// The longest read that should be searched as one. Any read is judged by the [`WINDOW_BASES`]
/// around its middle.
pub const MAX_READ_LENGTH: usize = 1000;

/// How much of a read is compared with the reference.
pub const WINDOW_BASES: usize = 3 * LANES;

/// Reads go through each stage together, so that their cache misses overlap.
const BATCH_READS: usize = 128;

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
        Self { sensitive: false, max_evalue: crate::tune::num("E", 0.1) }
    }
}

/// One thread's search of an index. A read's hits depend on nothing but its bases.
#[derive(Debug)]
pub struct Searcher<'a> {
    kernel: Choice,
    frames: frames::Frames,
    pieces: pieces::Pieces,
    rounds: rounds::Rounds<'a>,
    hits: Hits,
}

impl<'a> Searcher<'a> {
    /// A searcher of the whole index.
    pub fn new(index: &'a Index, settings: Settings) -> Self {
        Self {
            kernel: Choice::best(),
            frames: frames::Frames::new(),
            pieces: pieces::Pieces::new(index.seed_table().buckets),
            rounds: rounds::Rounds::new(index, settings),
            hits: Hits::default(),
        }
    }

    /// Ignores the proteins of these genomes from now on, and of no others.
    pub fn exclude(&mut self, genomes: &[u32]) {
        self.rounds.exclude(genomes);
    }

    /// Searches reads, given as bases in either case. Anything but `ACGTU` is an unknown base.
    pub fn search(&mut self, reads: &[&[u8]]) -> &Hits {
        self.run(reads, true)
    }

    /// Searches peptides, given as codes of [`crate::alphabet`], as the reads that encode them would be.
    pub fn search_peptides(&mut self, peptides: &[&[u8]]) -> &Hits {
        self.run(peptides, false)
    }

    fn run(&mut self, queries: &[&[u8]], translate: bool) -> &Hits {
        self.hits.clear();
        self.kernel.run(Search { searcher: self, queries, translate });
        &self.hits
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
        let Searcher { frames, pieces, rounds, hits, .. } = self.searcher;
        for batch in self.queries.chunks(BATCH_READS) {
            if self.translate {
                frames.translate(kernel, batch);
            } else {
                frames.copy_peptides(batch);
            }
            pieces.cut(kernel, frames, rounds.shortest_hit());
            rounds.search(kernel, pieces, hits);
        }
    }
}
pub use rounds::STATS;
