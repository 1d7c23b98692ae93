//! Gathers the origins of reads as they are counted.

use rustc_hash::FxHashMap;

use super::{Cell, Origins, Tie, band};
use crate::{
    calibrate::identity_bin,
    tally::{Credit, Weight},
};

/// Credits wait until there are this many, so that the cache misses of adding them overlap.
const WAITING: usize = 1 << 12;

/// One thread's origins so far.
#[derive(Debug, Default)]
pub(crate) struct Gatherer {
    ties: Vec<Tie>,
    /// The place of the tie of each genome alone, as most are, and of every other tie.
    alone: Vec<Option<u32>>,
    shared: FxHashMap<Box<[u32]>, u32>,
    cells: FxHashMap<Cell, Weight>,
    waiting: Vec<(Cell, Weight)>,
    /// The current read's genomes, and its tie and band.
    genomes: Vec<u32>,
    current: (usize, usize),
}

impl Gatherer {
    /// Adds a read whose best hits are of this `identity`, and in these `genomes`, at least one.
    #[inline]
    pub fn add_read(&mut self, weight: Weight, identity: f64, genomes: impl Iterator<Item = u32>) {
        self.genomes.clear();
        genomes.for_each(|genome| self.genomes.push(genome));
        let (tie, bin) = (self.place() as usize, identity_bin(identity));
        self.ties[tie].reads[bin] += weight;
        self.current = (tie, band(bin));
    }

    /// Adds what the last read gives a KO.
    #[inline]
    pub fn add_credit(&mut self, credit: Credit) {
        let cell = Cell::new(credit.ko as usize, self.current.0, self.current.1);
        match self.waiting.last_mut() {
            Some((last, sum)) if *last == cell => *sum += credit.abundance,
            _ => self.waiting.push((cell, credit.abundance)),
        }
        if self.waiting.len() == WAITING {
            self.add_waiting();
        }
    }

    pub fn finish(mut self) -> Origins {
        self.add_waiting();
        Origins::sorted(self.ties, self.cells.into_iter().collect())
    }

    fn add_waiting(&mut self) {
        for (cell, weight) in self.waiting.drain(..) {
            *self.cells.entry(cell).or_default() += weight;
        }
    }

    /// The place of the current read's tie.
    #[inline]
    fn place(&mut self) -> u32 {
        let Self { ties, alone, shared, genomes, .. } = self;
        if genomes.len() > 1 {
            genomes.sort_unstable();
            genomes.dedup();
        }
        let mut start = || {
            ties.push(Tie { genomes: genomes[..].into(), reads: Default::default() });
            ties.len() as u32 - 1
        };
        if let [genome] = genomes[..] {
            if alone.len() <= genome as usize {
                alone.resize(genome as usize + 1, None);
            }
            return *alone[genome as usize].get_or_insert_with(start);
        }
        let known = shared.get(&genomes[..]).copied();
        known.unwrap_or_else(|| *shared.entry(genomes[..].into()).or_insert(start()))
    }
}
