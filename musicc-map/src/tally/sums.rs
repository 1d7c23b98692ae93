//! The sums that a tally holds, and what a read adds to them.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use musicc_core::{Ko, markers};

use super::{Match, Symptoms, Weight};
use crate::{
    calibrate::{IDENTITY_BINS, identity_bin, marker_rows},
    search::Miss,
};

/// Where the reads went. The weights from `assigned` to `low_complexity` add up to `fragments`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Totals {
    pub(super) reads: u64,
    pub(super) bases: u64,
    /// The reads and windows that were searched, and the bases of them that the search looked at.
    pub(super) searches: u64,
    pub(super) searched_bases: u64,
    pub(super) fragments: Weight,
    pub(super) assigned: Weight,
    pub(super) unlabelled: Weight,
    pub(super) no_hit: Weight,
    pub(super) too_short: Weight,
    pub(super) low_complexity: Weight,
    pub symptoms: Symptoms,
}

/// A KO's use in finding the depth of the genomes that have it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    None,
    Widespread,
    Marker,
}

impl Role {
    /// The role of each of some sorted `kos`.
    pub fn of(kos: &[Ko]) -> Arc<[Self]> {
        let mut roles = vec![Self::None; kos.len()];
        let widespread = markers::widespread().iter().filter_map(|ko| kos.binary_search(ko).ok());
        widespread.for_each(|ko| roles[ko] = Self::Widespread);
        marker_rows(kos).into_iter().for_each(|ko| roles[ko] = Self::Marker);
        roles.into()
    }

    /// The places of the KOs that have one.
    pub fn places(roles: &[Self]) -> impl Iterator<Item = usize> {
        (0..roles.len()).filter(|&ko| roles[ko] != Self::None)
    }
}

/// Fragments per kilobase on one genome's genes of each [`Role`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct GenomeSums {
    pub widespread: Weight,
    pub markers: Weight,
}

/// The sums that [`Credit`]s go to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Sums {
    pub kos: Vec<KoSums>,
    /// All zero if the hits' genomes are unknown.
    pub genomes: Vec<GenomeSums>,
    pub roles: Arc<[Role]>,
}

impl Sums {
    pub fn new(kos: &[Ko], genomes: usize) -> Self {
        let genomes = vec![GenomeSums::default(); genomes];
        Self { kos: vec![KoSums::default(); kos.len()], genomes, roles: Role::of(kos) }
    }

    #[inline]
    pub fn add(&mut self, credit: Credit) {
        let sums = &mut self.kos[credit.ko as usize];
        sums.count += credit.count;
        sums.abundance[credit.bin as usize] += credit.abundance;
        match (self.roles[credit.ko as usize], self.genomes.get_mut(credit.genome as usize)) {
            (Role::Widespread, Some(sums)) => sums.widespread += credit.abundance,
            (Role::Marker, Some(sums)) => sums.markers += credit.abundance,
            _ => {}
        }
    }

    pub fn absorb(&mut self, other: &Self) {
        add_words(&mut self.kos, &other.kos, 1);
        add_words(&mut self.genomes, &other.genomes, 1);
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct KoSums {
    pub count: Weight,
    /// Fragments per kilobase, by the identity of the hit.
    pub abundance: [Weight; IDENTITY_BINS],
}

pub(super) const NO_GENOME: u64 = u64::MAX;

/// What a hit adds to the sums of one KO.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Credit {
    /// The KO's place in the catalog.
    pub(super) ko: u32,
    /// The bin of the hit's identity.
    pub(super) bin: u32,
    /// The genome that was hit, or [`NO_GENOME`].
    pub(super) genome: u64,
    pub(super) count: Weight,
    pub(super) abundance: Weight,
}

impl Totals {
    /// Counts a read of `bases` bases. Its `weight` must then go to hits or misses.
    pub fn add_read(&mut self, weight: Weight, bases: usize) {
        self.reads += 1;
        self.bases += bases as u64;
        self.fragments += weight;
    }

    /// Notes the length of what one search looked at, on which its sensitivity depends.
    pub fn add_search(&mut self, bases: usize) {
        self.searches += 1;
        self.searched_bases += bases as u64;
    }

    /// Splits `weight` evenly between tied best hits. A protein's part goes whole to each of its KOs.
    pub fn add_hits<'a>(
        &mut self,
        weight: Weight,
        hits: impl ExactSizeIterator<Item = Match<'a>>,
        credit: &mut impl FnMut(Credit),
    ) {
        let tied = hits.len();
        if tied == 0 {
            return self.add_miss(weight, Miss::NoHit);
        }
        let count = weight.split(tied);
        let mut labelled = 0;
        for hit in hits.filter(|hit| !hit.kos.is_empty()) {
            labelled += 1;
            let abundance = count.scaled(1000.0 / hit.effective_length);
            let bin = identity_bin(hit.identity) as u32;
            let genome = hit.genome.map_or(NO_GENOME, u64::from);
            hit.kos.iter().for_each(|&ko| credit(Credit { ko, bin, genome, count, abundance }));
        }
        let assigned = weight.part(0..labelled, tied);
        self.assigned += assigned;
        self.unlabelled += weight - assigned;
    }

    /// Accounts for `weight` that hit nothing.
    pub fn add_miss(&mut self, weight: Weight, miss: Miss) {
        *match miss {
            Miss::NoHit => &mut self.no_hit,
            Miss::TooShort => &mut self.too_short,
            Miss::LowComplexity => &mut self.low_complexity,
        } += weight;
    }

    /// Adds other totals so many `times`.
    pub(super) fn add(&mut self, other: &Self, times: u64) {
        add_words(std::slice::from_mut(self), std::slice::from_ref(other), times);
    }
}

impl Credit {
    #[inline]
    pub(super) fn times(self, times: u64) -> Self {
        Self { count: self.count.times(times), abundance: self.abundance.times(times), ..self }
    }
}

/// Adds `more` so many `times` to `sums`, word by word.
pub(super) fn add_words<T: Pod>(sums: &mut [T], more: &[T], times: u64) {
    let (sums, more): (&mut [u64], &[u64]) = (cast_slice_mut(sums), cast_slice(more));
    for (sum, more) in sums.iter_mut().zip(more) {
        *sum = sum.saturating_add(more.saturating_mul(times));
    }
}
