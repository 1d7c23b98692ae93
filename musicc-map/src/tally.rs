//! One sample's sums, and the tables made from them.
//!
//! All sums are integers, so the order in which threads or jobs add to them never shows.

mod catalog;
mod fates;
mod file;
mod identities;
pub(crate) mod origins;
mod packed;
mod profile;
mod summary;
mod sums;
mod symptoms;
mod tables;
mod weight;

use musicc_core::{Error, Result};

pub use catalog::Catalog;
pub(crate) use catalog::gene_bases;
pub(crate) use fates::Census;
pub use fates::{Fates, Variances, Vote};
pub use profile::Profile;
pub use summary::Summary;
pub(crate) use sums::{Credit, GenomeSums, Role, Totals};
pub(crate) use symptoms::Symptoms;
pub use tables::Tables;
pub use weight::Weight;

use self::{origins::Origins, sums::Sums};
pub use crate::calibrate::Aligner;
use crate::{calibrate::IDENTITY_BINS, index::Index, kernels::prefetch, search::Miss};

/// A protein that a read hit.
#[derive(Debug, Clone, Copy)]
pub struct Match<'a> {
    /// Its KOs, as places in the [`Catalog`]; none if it is unlabelled.
    pub kos: &'a [u32],
    /// The number of positions at which a read counts for it, in bases.
    pub effective_length: f64,
    /// Its genome's place in the reference, if that is known.
    pub genome: Option<u32>,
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
    sums: Sums,
    /// The genomes that were hit, if that was recorded for all reads.
    origins: Option<Origins>,
}

impl Tally {
    /// An empty tally.
    pub fn new(catalog: &Catalog, aligner: Aligner) -> Self {
        Self::empty(catalog.checksum(), Sums::new(catalog.kos(), catalog.genomes), aligner)
    }

    pub(crate) fn of_index(index: &Index, aligner: Aligner) -> Self {
        Self::empty(index.checksum(), Sums::new(index.kos(), index.genome_count()), aligner)
    }

    fn empty(reference: u64, sums: Sums, aligner: Aligner) -> Self {
        Self { reference, aligner, totals: Totals::default(), sums, origins: None }
    }

    /// The same tally, with the origins of all its reads.
    pub(crate) fn with_origins(self, origins: Option<Origins>) -> Self {
        Self { origins, ..self }
    }

    /// Whether it says which genomes were hit, as those of format version 1 do not.
    pub fn has_origins(&self) -> bool {
        self.origins.is_some()
    }

    /// Counts a read of `bases` bases. Its `weight` must then go to hits or misses.
    pub fn add_read(&mut self, weight: Weight, bases: usize) {
        self.totals.add_read(weight, bases);
    }

    /// Notes that some of another aligner's hits came without an identity.
    pub(crate) fn forget_identities(&mut self) {
        self.aligner = Aligner::OtherWithoutIdentity;
    }

    pub(crate) fn roles(&self) -> &[Role] {
        &self.sums.roles
    }

    pub(crate) fn aligner(&self) -> Aligner {
        self.aligner
    }

    /// The totals, and what adds a credit to its KO.
    pub(crate) fn parts(&mut self) -> (&mut Totals, impl FnMut(Credit)) {
        (&mut self.totals, |credit: Credit| self.sums.add(credit))
    }

    /// Starts loading the sums that these hits will add to, so that their cache misses overlap.
    pub(crate) fn prefetch<'a>(&self, hits: impl Iterator<Item = &'a [u32]>) {
        hits.filter_map(<[u32]>::first).for_each(|&ko| prefetch(&self.sums.kos, ko as usize));
    }

    /// Splits `weight` evenly between tied best hits. A protein's part goes whole to each of its KOs.
    pub fn add_hits<'a>(&mut self, weight: Weight, hits: impl ExactSizeIterator<Item = Match<'a>>) {
        let (totals, mut credit) = self.parts();
        totals.add_hits(weight, hits, &mut credit);
    }

    /// Accounts for `weight` that hit nothing.
    pub fn add_miss(&mut self, weight: Weight, miss: Miss) {
        self.totals.add_miss(weight, miss);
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
        self.totals.add(&other.totals, 1);
        self.sums.absorb(&other.sums);
        self.origins = self.origins.take().zip(other.origins.as_ref()).map(|(a, b)| a.plus(b));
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
                genome: None,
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
