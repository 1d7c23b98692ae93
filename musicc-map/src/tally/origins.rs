//! Which genomes a sample's reads hit.
//!
//! A *tie* is the set of genomes that hold a read's best hits, often just one. Ties are kept whole,
//! since only the whole sample shows how to divide them. Only what was hit takes room.

mod gather;

use bytemuck::{cast, cast_slice, cast_slice_mut};

pub(crate) use gather::Gatherer;

use super::{
    IDENTITY_BINS, Weight,
    packed::{Packer, Unpacker},
    sums::add_words,
};

/// A KO's hits are kept in this many bands of identity.
pub(crate) const BANDS: usize = 4;

/// The band of a bin of identity: from 95%, from 85%, from 70%, or less.
pub(crate) fn band(bin: usize) -> usize {
    usize::from(bin > 1) + usize::from(bin > 3) + usize::from(bin > 6)
}

/// The reads that hit the same genomes best, whether on a labelled protein or not.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Tie {
    /// Sorted.
    pub genomes: Box<[u32]>,
    /// Fragments, by the bin of their identity.
    pub reads: [Weight; IDENTITY_BINS],
}

/// A KO, a tie and a band in one word, which sorts in that order.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Cell(u64);

impl Cell {
    /// The bits of the tie and the band, which leave room for every KO.
    const LOW_BITS: u32 = u32::BITS + BANDS.ilog2();

    fn new(ko: usize, tie: usize, band: usize) -> Self {
        Self((ko as u64) << Self::LOW_BITS | (tie * BANDS + band) as u64)
    }

    /// The KO's place in the catalog.
    pub fn ko(self) -> usize {
        (self.0 >> Self::LOW_BITS) as usize
    }

    /// The tie's place.
    pub fn tie(self) -> usize {
        (self.0 / BANDS as u64) as u32 as usize
    }

    pub fn band(self) -> usize {
        self.0 as usize % BANDS
    }
}

/// A sample's hits by genome. Both lists are sorted, so the order of the reads never shows.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Origins {
    pub ties: Vec<Tie>,
    /// Fragments per kilobase. Those of a KO add up to its abundance.
    pub cells: Vec<(Cell, Weight)>,
}

impl Origins {
    /// Sorts ties and cells, and adds up those that are the same.
    fn sorted(ties: Vec<Tie>, mut cells: Vec<(Cell, Weight)>) -> Self {
        let (mut places, mut numbered) =
            (vec![0; ties.len()], Vec::from_iter(ties.into_iter().zip(0..)));
        numbered.sort_by(|(a, _), (b, _)| a.genomes.cmp(&b.genomes));
        let mut ties: Vec<Tie> = Vec::with_capacity(numbered.len());
        for (tie, was) in numbered {
            match ties.last_mut().filter(|last| last.genomes == tie.genomes) {
                Some(same) => add_words(&mut same.reads, &tie.reads, 1),
                None => ties.push(tie),
            }
            places[was] = ties.len() - 1;
        }
        for (cell, _) in &mut cells {
            *cell = Cell::new(cell.ko(), places[cell.tie()], cell.band());
        }
        cells.sort_by_key(|&(cell, _)| cell);
        cells.dedup_by(|later, kept| (later.0 == kept.0).then(|| kept.1 += later.1).is_some());
        Self { ties, cells }
    }

    /// With the hits of more reads.
    pub(super) fn plus(mut self, other: &Self) -> Self {
        let moved = |&(cell, weight): &(Cell, Weight)| {
            (Cell::new(cell.ko(), self.ties.len() + cell.tie(), cell.band()), weight)
        };
        self.cells.extend(other.cells.iter().map(moved));
        self.ties.extend_from_slice(&other.ties);
        Self::sorted(self.ties, self.cells)
    }

    /// The ties, and then each KO's cells, each by how far it lies past the one before.
    pub(super) fn pack(&self, out: &mut Packer) {
        out.number(self.ties.len() as u64);
        for Tie { genomes, reads } in &self.ties {
            out.number(genomes.len() as u64);
            genomes.iter().for_each(|&genome| out.number(genome.into()));
            out.sparse(cast_slice(reads));
        }
        out.number(self.cells.len() as u64);
        let mut last = Cell::default();
        for &(cell, weight) in &self.cells {
            out.number(cell.0 - last.0);
            out.number(cast(weight));
            last = cell;
        }
    }

    /// The origins in a reference of so many `genomes` and `kos`.
    pub(super) fn unpack(from: &mut Unpacker<'_>, genomes: usize, kos: usize) -> Option<Self> {
        let mut origins = Self::default();
        for _ in 0..from.number()? {
            let count = from.number().filter(|&count| count > 0)?;
            let genome = |_| from.number().filter(|&g| g < genomes as u64).map(|g| g as u32);
            let genomes = (0..count).map(genome).collect::<Option<_>>()?;
            let mut tie = Tie { genomes, reads: Default::default() };
            from.sparse(cast_slice_mut(&mut tie.reads))?;
            origins.ties.push(tie);
        }
        let mut cell = Cell::default();
        for _ in 0..from.number()? {
            cell = Cell(cell.0.checked_add(from.number()?)?);
            (cell.ko() < kos && cell.tie() < origins.ties.len()).then_some(())?;
            origins.cells.push((cell, cast(from.number()?)));
        }
        Some(origins)
    }
}
