//! One thread's share of the mapping.

use std::{cell::RefCell, ops::Range};

use super::{Mapper, per_read::Row};
use crate::{
    index::Index,
    input::{Batch, Mate},
    search::{Hit, Hits, Miss, Searcher, WINDOW_BASES},
    tally::{Credit, Match, Tally, Totals, Weight, gene_bases, origins::Gatherer},
};

/// Reads of more bases than this may span several genes, and are searched in windows.
const LONG_READ: usize = 320;
/// The most bases in a window of a long read.
const WINDOW: usize = 160;

pub(super) struct Worker<'a> {
    index: &'a Index,
    searcher: Searcher<'a>,
    tally: Tally,
    /// Present for real reads, which are also screened for adapters and rRNA.
    gatherer: Option<RefCell<Gatherer>>,
}

/// A batch and its hits.
pub(super) struct Mapped<'a> {
    index: &'a Index,
    pub batch: &'a Batch,
    /// The reads, with each long one as its windows.
    queries: Vec<&'a [u8]>,
    hits: &'a Hits,
}

/// A read, or one window of a long read.
pub(super) struct Piece<'a> {
    bases: usize,
    /// Its part of the read's weight.
    weight: Weight,
    hits: &'a [Hit],
    miss: Option<Miss>,
}

impl<'a> Worker<'a> {
    pub fn new(mapper: &Mapper<'a>, records_origins: bool) -> Self {
        let searcher = Searcher::new(mapper.index, mapper.settings);
        let gatherer = records_origins.then(RefCell::default);
        Self { index: mapper.index, searcher, tally: mapper.empty_tally(), gatherer }
    }

    /// Searches a batch and adds it to the tally.
    pub fn map<'b>(&'b mut self, batch: &'b Batch) -> Mapped<'b> {
        let index = self.index;
        let mapped = Mapped::search(index, &mut self.searcher, batch);
        self.tally.prefetch(mapped.hits.all().iter().map(|hit| index.kos_of(hit.protein)));
        let (totals, mut credit) = self.tally.parts();
        let Some(gatherer) = &self.gatherer else {
            mapped.reads().for_each(|(read, pieces)| mapped.add(read, pieces, totals, &mut credit));
            return mapped;
        };
        totals.symptoms.screen(&mapped.queries);
        let trace = |Piece { weight, hits, .. }: &Piece<'_>| {
            if let Some(first) = hits.first() {
                let genomes = hits.iter().map(|hit| index.genome_of(hit.protein));
                gatherer.borrow_mut().add_read(*weight, first.identity(), genomes);
            }
        };
        let mut credit = |given| {
            credit(given);
            gatherer.borrow_mut().add_credit(given);
        };
        for (read, pieces) in mapped.reads() {
            mapped.add(read, pieces.inspect(trace), totals, &mut credit);
        }
        mapped
    }

    pub fn into_tally(self) -> Tally {
        self.tally.with_origins(self.gatherer.map(|gatherer| gatherer.into_inner().finish()))
    }
}

impl<'a> Mapped<'a> {
    pub fn search(index: &'a Index, searcher: &'a mut Searcher<'_>, batch: &'a Batch) -> Self {
        let mut queries = Vec::with_capacity(batch.len());
        for bases in (0..batch.len()).map(|read| batch.bases(read)) {
            match window_count(bases.len()) {
                1 => queries.push(bases),
                count => {
                    let edge = |window: usize| {
                        (bases.len() as u64 * window as u64 / count as u64) as usize
                    };
                    queries.extend((0..count).map(|window| &bases[edge(window)..edge(window + 1)]));
                }
            }
        }
        Self { index, batch, hits: searcher.search(&queries), queries }
    }

    /// Adds one of the [`reads`](Self::reads) to the totals, and hands on what its KOs get.
    pub fn add<'p>(
        &self,
        read: usize,
        pieces: impl Iterator<Item = Piece<'p>>,
        totals: &mut Totals,
        credit: &mut impl FnMut(Credit),
    ) {
        totals.add_read(read_weight(self.batch.mate(read)), self.batch.bases(read).len());
        for Piece { bases, weight, hits, miss } in pieces {
            if miss != Some(Miss::TooShort) {
                totals.add_search(bases.min(WINDOW_BASES));
            }
            hits.first().inspect(|hit| totals.symptoms.add_hit(hit));
            match miss {
                Some(miss) => totals.add_miss(weight, miss),
                None => totals.add_hits(
                    weight,
                    hits.iter().map(|hit| to_match(self.index, hit)),
                    credit,
                ),
            }
        }
    }

    pub fn rows(&self) -> Vec<Row<'_>> {
        let rows = self.reads().filter_map(|(read, pieces)| {
            let hits = pieces.flat_map(|Piece { weight, hits, .. }| {
                let share = weight.value() / hits.len() as f64;
                hits.iter().map(move |hit| (to_match(self.index, hit), share, hit.score.into()))
            });
            Row::new(self.batch.name(read), self.batch.mate(read), self.index.kos(), hits)
        });
        rows.collect()
    }

    /// Each read's place in the batch, and its pieces.
    pub fn reads(&self) -> impl Iterator<Item = (usize, impl Iterator<Item = Piece<'_>>)> {
        let mut next_query = 0;
        (0..self.batch.len()).map(move |read| {
            let queries = next_query..next_query + window_count(self.batch.bases(read).len());
            next_query = queries.end;
            (read, self.pieces(queries, read_weight(self.batch.mate(read))))
        })
    }

    fn pieces(&self, queries: Range<usize>, weight: Weight) -> impl Iterator<Item = Piece<'_>> {
        let count = queries.len();
        queries.enumerate().map(move |(window, query)| Piece {
            bases: self.queries[query].len(),
            weight: weight.part(window..window + 1, count),
            hits: self.hits.of(query),
            miss: self.hits.miss(query),
        })
    }
}

fn window_count(bases: usize) -> usize {
    if bases <= LONG_READ { 1 } else { bases.div_ceil(WINDOW) }
}

/// Each mate counts half, whatever the other hit. Counting a pair whole for a gene that only one
/// mate reached would favour short genes.
fn read_weight(mate: Mate) -> Weight {
    if mate == Mate::Single { Weight::READ } else { Weight::MATE }
}

fn to_match<'a>(index: &'a Index, hit: &Hit) -> Match<'a> {
    Match {
        kos: index.kos_of(hit.protein),
        effective_length: gene_bases(index.gene_length(hit.protein).into()),
        genome: Some(index.genome_of(hit.protein)),
        identity: hit.identity(),
    }
}
