//! One sample's sums, and the tables made from them.
//!
//! All sums are integers, so the order in which threads or jobs add to them never shows.

mod catalog;
mod file;
mod profile;
mod summary;
mod tables;
mod weight;

use musicc_core::{Error, Result};

pub use catalog::Catalog;
pub(crate) use catalog::gene_bases;
pub use profile::Profile;
pub use summary::Summary;
pub use tables::Tables;
pub use weight::Weight;

pub use crate::calibrate::Aligner;
use crate::{
    calibrate::{IDENTITY_BINS, identity_bin},
    index::Index,
    kernels::prefetch,
    search::Miss,
};

/// A protein that a read hit.
#[derive(Debug, Clone, Copy)]
pub struct Match<'a> {
    /// Its KOs, as places in the [`Catalog`]; none if it is unlabelled.
    pub kos: &'a [u32],
    /// The number of positions at which a read counts for it, in bases.
    pub effective_length: f64,
    /// The share of identical residues.
    pub identity: f64,
}

/// The sums of one sample, or of a part of it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tally {
    /// The checksum of the catalog.
    reference: u64,
    aligner: Aligner,
    totals: Totals,
    kos: Vec<KoSums>,
}

/// Where the reads went. The weights from `assigned` on add up to `fragments`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Totals {
    reads: u64,
    bases: u64,
    /// The reads and windows that were searched, and the bases of them that the search looked at.
    searches: u64,
    searched_bases: u64,
    fragments: Weight,
    assigned: Weight,
    unlabelled: Weight,
    no_hit: Weight,
    too_short: Weight,
    low_complexity: Weight,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct KoSums {
    count: Weight,
    /// Fragments per kilobase, by the identity of the hit.
    abundance: [Weight; IDENTITY_BINS],
}

impl Tally {
    /// An empty tally.
    pub fn new(catalog: &Catalog, aligner: Aligner) -> Self {
        Self::empty(catalog.checksum(), catalog.kos().len(), aligner)
    }

    pub(crate) fn of_index(index: &Index, aligner: Aligner) -> Self {
        Self::empty(index.checksum(), index.kos().len(), aligner)
    }

    fn empty(reference: u64, kos: usize, aligner: Aligner) -> Self {
        Self { reference, aligner, totals: Totals::default(), kos: vec![KoSums::default(); kos] }
    }

    /// Counts a read of `bases` bases. Its `weight` must then go to hits or misses.
    pub fn add_read(&mut self, weight: Weight, bases: usize) {
        self.totals.reads += 1;
        self.totals.bases += bases as u64;
        self.totals.fragments += weight;
    }

    /// Notes that some of another aligner's hits came without an identity.
    pub(crate) fn forget_identities(&mut self) {
        self.aligner = Aligner::OtherWithoutIdentity;
    }

    /// Notes the length of what one search looked at, on which its sensitivity depends.
    pub(crate) fn add_search(&mut self, bases: usize) {
        self.totals.searches += 1;
        self.totals.searched_bases += bases as u64;
    }

    /// Starts loading the sums that these hits will add to, so that their cache misses overlap.
    pub(crate) fn prefetch<'a>(&self, hits: impl Iterator<Item = &'a [u32]>) {
        hits.filter_map(<[u32]>::first).for_each(|&ko| prefetch(&self.kos, ko as usize));
    }

    /// Splits `weight` evenly between tied best hits. A protein's part goes whole to each of its KOs.
    pub fn add_hits<'a>(&mut self, weight: Weight, hits: impl ExactSizeIterator<Item = Match<'a>>) {
        let tied = hits.len();
        if tied == 0 {
            return self.add_miss(weight, Miss::NoHit);
        }
        let share = weight.split(tied);
        let mut labelled = 0;
        for hit in hits.filter(|hit| !hit.kos.is_empty()) {
            labelled += 1;
            let abundance = share.scaled(1000.0 / hit.effective_length);
            let bin = identity_bin(hit.identity);
            for &ko in hit.kos {
                let sums = &mut self.kos[ko as usize];
                sums.count += share;
                sums.abundance[bin] += abundance;
            }
        }
        let assigned = weight.part(0..labelled, tied);
        self.totals.assigned += assigned;
        self.totals.unlabelled += weight - assigned;
    }

    /// Accounts for `weight` that hit nothing.
    pub fn add_miss(&mut self, weight: Weight, miss: Miss) {
        *match miss {
            Miss::NoHit => &mut self.totals.no_hit,
            Miss::TooShort => &mut self.totals.too_short,
            Miss::LowComplexity => &mut self.totals.low_complexity,
        } += weight;
    }

    /// Adds the sums of more reads, which were mapped in the same way to the same reference.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        if (self.reference, self.aligner) != (other.reference, other.aligner) {
            return Err(Error::unsuitable(
                "counts from different references or search settings cannot be added",
            ));
        }
        self.absorb(other);
        Ok(())
    }

    pub(crate) fn absorb(&mut self, other: &Self) {
        fn add<T: bytemuck::Pod>(sums: &mut [T], more: &[T]) {
            let (sums, more): (&mut [u64], &[u64]) =
                (bytemuck::cast_slice_mut(sums), bytemuck::cast_slice(more));
            sums.iter_mut().zip(more).for_each(|(sum, more)| *sum = sum.saturating_add(*more));
        }
        add(std::slice::from_mut(&mut self.totals), &[other.totals]);
        add(&mut self.kos, &other.kos);
    }
}

#[cfg(test)]
mod tests {
    use musicc_core::Ko;
    use proptest::prelude::*;

    use super::*;

    pub(super) fn catalog() -> Catalog {
        Catalog::new((1..=3).filter_map(Ko::new).collect(), vec![900.0; 3])
    }

    /// A tally of reads that are each tied between proteins of these lengths and KOs.
    pub(super) fn tally(reads: &[Vec<(u16, Vec<u32>)>]) -> Tally {
        let mut tally = Tally::new(&catalog(), Aligner::Other);
        for hits in reads {
            tally.add_read(Weight::READ, 100);
            let hits = hits.iter().map(|(length, kos)| Match {
                kos,
                effective_length: f64::from(*length),
                identity: 1.0,
            });
            tally.add_hits(Weight::READ, hits);
        }
        tally
    }

    #[test]
    fn ties_are_split_and_each_ko_of_a_gene_counts_whole() {
        let tied = vec![(500, vec![0]), (2000, vec![0, 1]), (300, vec![]), (300, vec![])];
        let profile = Profile::new("s", &tally(&[tied, vec![]]), &catalog());
        let tables = Tables::new(&catalog(), &[profile]).unwrap();
        assert_eq!(tables.counts.values().column(0).to_vec(), [0.5, 0.25, 0.0]);
        assert_eq!(tables.abundance.values().column(0).to_vec(), [0.625, 0.125, 0.0]);
        assert_eq!(tables.lengths, [800.0, 2000.0, 900.0]);
        let summary = &tables.summaries[0];
        assert_eq!((summary.assigned, summary.unlabelled, summary.no_hit), (0.5, 0.5, 1.0));
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 64,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn order_never_shows_and_no_weight_is_lost(
            mut reads in prop::collection::vec(
                prop::collection::vec((30..9000u16, prop::collection::vec(0..3u32, 0..2)), 0..40),
                1..20,
            )
        ) {
            let whole = tally(&reads);
            reads.iter_mut().for_each(|hits| hits.reverse());
            let (first, second) = reads.split_at(reads.len() / 2);
            let mut merged = tally(second);
            merged.merge(&tally(first)).unwrap();
            prop_assert_eq!(&merged, &whole);
            let Totals { fragments, assigned, unlabelled, no_hit, .. } = whole.totals;
            prop_assert_eq!(fragments - assigned - unlabelled, no_hit);
        }
    }
}
