//! The kinds of gene family, and the KOs of each.

use std::collections::BTreeSet;

use itertools::Itertools;
use musicc_core::{
    Ko,
    genome::flagellar,
    markers::{self, Features},
    random::{self, Stream},
};

/// A small core, and pools that are larger than any one genome, so that genomes differ in content.
const HOUSEKEEPING_FAMILIES: usize = 330;
const ACCESSORY_FAMILIES: usize = 6_000;
const UNLABELLED_FAMILIES: usize = 24_000;
/// The number of species that a KO is taken to occur in, if none is published.
const UNPUBLISHED_SPECIES: f64 = 30.0;

/// How a family behaves in evolution.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// Conserved, never lost, and rarely duplicated.
    Marker,
    /// Exactly one copy in every genome.
    Flagellar,
    /// In most genomes.
    Housekeeping,
    /// Comes and goes.
    Accessory,
    /// Comes and goes, and has no KO.
    Unlabelled,
}

impl Role {
    /// The median substitutions at a site from the tree's root to a tip. Their ratios are those at
    /// which reads of each kind are lost as in real genomes that are mapped to other species.
    pub fn substitution_rate(self) -> f64 {
        match self {
            Self::Marker => 0.85,
            Self::Housekeeping => 0.95,
            Self::Accessory => 1.0,
            Self::Flagellar => 1.65,
            Self::Unlabelled => 1.7,
        }
    }

    /// The rate at which a single gene is lost.
    pub fn loss(self) -> f64 {
        if self.is_essential() { 0.0 } else { 0.08 }
    }

    /// The rate at which it is duplicated.
    pub fn duplication(self) -> f64 {
        match self {
            Self::Flagellar => 0.0,
            Self::Marker => 0.009,
            Self::Housekeeping | Self::Accessory | Self::Unlabelled => 0.05,
        }
    }

    /// For families without a published length: the median length in residues, and the standard
    /// deviation of its logarithm.
    pub fn typical_length(self) -> (f64, f64) {
        match self {
            Self::Flagellar => (240.0, 0.55),
            Self::Unlabelled => (215.0, 0.65),
            _ => (320.0, 0.5),
        }
    }

    pub fn is_mobile(self) -> bool {
        matches!(self, Self::Accessory | Self::Unlabelled)
    }

    pub fn is_essential(self) -> bool {
        matches!(self, Self::Marker | Self::Flagellar)
    }
}

/// Each role's families by their KOs, the commonest first: roughly in the order of the published
/// numbers of species that have them. The semi-markers are housekeeping genes.
pub(super) fn labels(stream: &mut Stream) -> [(Role, Vec<Option<Ko>>); 5] {
    let universal: Vec<Ko> =
        markers::universal().into_iter().chain(markers::raes()).unique().collect();
    let taken: BTreeSet<Ko> = universal.iter().copied().chain(flagellar::kos()).collect();
    let semi = markers::semi();
    let prevalence = |ko: Ko| {
        let species = published(ko, "#species").unwrap_or(UNPUBLISHED_SPECIES);
        let species = species * libm::exp(0.2 * random::normal(stream));
        (ko, if semi.contains(&ko) { f64::INFINITY } else { species })
    };
    let free = (1..=16_000).filter_map(Ko::new).filter(|ko| !taken.contains(ko)).map(prevalence);
    let mut free = free.sorted_by(|a, b| b.1.total_cmp(&a.1)).map(|(ko, _)| Some(ko));
    [
        (Role::Marker, universal.into_iter().map(Some).collect()),
        (Role::Flagellar, flagellar::kos().into_iter().map(Some).collect()),
        (Role::Housekeeping, free.by_ref().take(HOUSEKEEPING_FAMILIES).collect()),
        (Role::Accessory, free.take(ACCESSORY_FAMILIES).collect()),
        (Role::Unlabelled, vec![None; UNLABELLED_FAMILIES]),
    ]
}

/// One of the gene features that were published with MUSiCC.
pub(super) fn published(ko: Ko, property: &str) -> Option<f64> {
    let features = Features::published();
    let column = features.properties().iter().position(|name| name == property)?;
    Some(features.values()[[features.row(&ko.to_string())?, column]]).filter(|v| !v.is_nan())
}
