//! The catalogue of gene families, grouped into the operons that genomes gain and lose whole.

use std::{collections::BTreeSet, ops::Range};

use itertools::Itertools;
use musicc_core::{
    Ko,
    genome::flagellar,
    markers,
    random::{self, Stream},
};
use rand::{RngExt, distr::weighted::WeightedIndex, seq::SliceRandom};

use super::protein::{self, Site, Substitutions};

/// A small core, and pools that are larger than any one genome, so that genomes differ in content.
const HOUSEKEEPING_FAMILIES: usize = 330;
const ACCESSORY_FAMILIES: usize = 6_000;
const UNLABELLED_FAMILIES: usize = 24_000;
/// The share of gained operons that carry KOs.
const LABELLED_GAINS: f64 = 0.46;
/// The share of accessory and unlabelled families that are distant homologs of another family.
const HOMOLOGS: f64 = 0.25;

/// How a family behaves in evolution.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// Conserved, and very rarely lost or duplicated.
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
    /// The median substitutions at a site from the tree's root to a tip.
    fn substitution_rate(self) -> f64 {
        match self {
            Self::Marker => 0.35,
            Self::Housekeeping => 0.65,
            Self::Flagellar | Self::Accessory => 1.0,
            Self::Unlabelled => 1.4,
        }
    }

    /// The rate at which a single gene is lost, and that at which it is duplicated.
    pub fn turnover(self) -> f64 {
        match self {
            Self::Flagellar => 0.0,
            Self::Marker => 0.01,
            Self::Housekeeping => 0.08,
            Self::Accessory | Self::Unlabelled => 0.1,
        }
    }

    pub fn is_mobile(self) -> bool {
        matches!(self, Self::Accessory | Self::Unlabelled)
    }

    pub fn is_essential(self) -> bool {
        matches!(self, Self::Marker | Self::Flagellar)
    }
}

#[derive(Debug)]
pub(super) struct GeneFamily {
    pub ko: Option<Ko>,
    pub rate: f64,
    /// Residues in the ancestral protein.
    length: usize,
    /// The family whose ancestral protein this one's derives from; often itself.
    founder: usize,
}

/// Families that lie side by side.
#[derive(Debug)]
pub(super) struct Module {
    pub role: Role,
    pub families: Range<usize>,
}

#[derive(Debug)]
pub(super) struct Catalogue {
    pub families: Vec<GeneFamily>,
    pub modules: Vec<Module>,
    /// How often each module is gained.
    pub gains: WeightedIndex<f64>,
    neutral: Substitutions,
    seed: u64,
}

impl Catalogue {
    pub fn new(seed: u64) -> Self {
        let stream = &mut random::stream(seed, "families", &[]);
        let (mut families, mut modules, mut gains) =
            (Vec::<GeneFamily>::new(), Vec::new(), Vec::new());
        for (role, kos) in labels(stream) {
            let (first, first_module) = (families.len(), modules.len());
            for ko in kos {
                let published = ko.and_then(|ko| markers::mean_length(&ko.to_string()));
                let founder =
                    (role.is_mobile() && published.is_none() && stream.random_bool(HOMOLOGS))
                        .then(|| families[stream.random_range(0..families.len())].founder);
                let (median, spread) =
                    published.map_or(typical_length(role), |bases| (bases / 3.0 - 2.0, 0.0));
                let length = (median * libm::exp(spread * random::normal(stream)))
                    .clamp(45.0, 2500.0) as usize;
                families.push(GeneFamily {
                    ko,
                    rate: role.substitution_rate() * libm::exp(0.35 * random::normal(stream)),
                    length: founder.map_or(length, |founder| families[founder].length),
                    founder: founder.unwrap_or(families.len()),
                });
            }
            let mut start = first;
            while start < families.len() {
                let size = if role.is_essential() {
                    stream.random_range(3..=12)
                } else {
                    [1, 1, 1, 1, 2, 2, 3, 4, 5, 8][stream.random_range(0..10)]
                };
                let end = families.len().min(start + size);
                modules.push(Module { role, families: start..end });
                start = end;
            }
            gains.extend(gain_weights(role, modules.len() - first_module));
        }
        let gains = WeightedIndex::new(gains).expect("mobile modules have weights");
        Self { families, modules, gains, neutral: Substitutions::new(0.5), seed }
    }

    /// The family's protein at the root of the tree.
    pub fn ancestor(&self, family: usize) -> Vec<Site> {
        let GeneFamily { length, founder, .. } = self.families[family];
        let stream = |family: usize| random::stream(self.seed, "ancestor", &[family as u64]);
        let sites = self.neutral.random_sites(length, &mut stream(founder));
        if founder == family {
            return sites;
        }
        let stream = &mut stream(family);
        let distance = stream.random_range(0.8..4.0);
        protein::evolve(&sites, distance, distance, &self.neutral, stream)
    }
}

/// Each role's families, by their KOs. Only markers, semi-markers (which are housekeeping genes
/// here) and flagellar genes behave as the real KOs of their numbers; the others are arbitrary.
fn labels(stream: &mut Stream) -> [(Role, Vec<Option<Ko>>); 5] {
    let universal: Vec<Ko> =
        markers::universal().into_iter().chain(markers::raes()).unique().collect();
    let taken: BTreeSet<Ko> = universal.iter().copied().chain(flagellar::kos()).collect();
    let semi: Vec<Ko> = markers::semi().into_iter().filter(|ko| !taken.contains(ko)).collect();
    let mut free: Vec<_> = (1..=16_000)
        .map(Ko::new)
        .filter(|ko| ko.is_some_and(|ko| !taken.contains(&ko) && !semi.contains(&ko)))
        .collect();
    free.shuffle(stream);
    free.extend(semi.into_iter().map(Some));
    [
        (Role::Marker, universal.into_iter().map(Some).collect()),
        (Role::Flagellar, flagellar::kos().into_iter().map(Some).collect()),
        (Role::Housekeeping, free.split_off(free.len() - HOUSEKEEPING_FAMILIES)),
        (Role::Accessory, free.split_off(free.len() - ACCESSORY_FAMILIES)),
        (Role::Unlabelled, vec![None; UNLABELLED_FAMILIES]),
    ]
}

/// For families without a published length: the median length in residues, and the standard
/// deviation of its logarithm.
fn typical_length(role: Role) -> (f64, f64) {
    match role {
        Role::Flagellar => (240.0, 0.55),
        Role::Unlabelled => (215.0, 0.65),
        _ => (320.0, 0.5),
    }
}

/// Zipf's law: a few modules are gained again and again, which makes paralogs, and most are rare.
fn gain_weights(role: Role, modules: usize) -> impl Iterator<Item = f64> {
    let (share, flatness) = match role {
        Role::Accessory => (LABELLED_GAINS, 25.0),
        Role::Unlabelled => (1.0 - LABELLED_GAINS, 150.0),
        _ => (0.0, 1.0),
    };
    let weights = (0..modules).map(move |rank| 1.0 / (rank as f64 + flatness));
    let total: f64 = weights.clone().sum();
    weights.map(move |weight| share * weight / total)
}
