//! The catalogue of gene families, grouped into the operons that genomes gain and lose whole.

use std::ops::Range;

use musicc_core::{
    Ko, markers,
    random::{self, Stream},
    stats::summary::{mean, variance},
};
use rand::{
    RngExt,
    distr::{Distribution, weighted::WeightedIndex},
    seq::IndexedRandom,
};

use super::{
    protein::{self, Site, Substitutions},
    roles::{self, Role},
};

/// The standard deviation of the logarithm of families' rates, within a role.
const RATE_SPREAD: f64 = 0.33;
/// How closely a real KO's published conservation predicts the share of its reads that are found.
const CONSERVATION_CORRELATION: f64 = 0.55;
/// The shares of accessory and of unlabelled families that have a domain of a family with a KO.
const HOMOLOGS: (f64, f64) = (0.6, 0.1);
/// The substitutions at a site by which that domain differs at the root.
const HOMOLOG_DISTANCE: Range<f64> = 0.2..2.0;
/// The share of the shorter protein that it covers.
const DOMAIN_SHARE: Range<f64> = 0.5..1.0;
/// About so many accessory and unlabelled modules are on offer again and again.
const COMMON_MODULES: (f64, f64) = (14.0, 150.0);

#[derive(Debug)]
pub(super) struct GeneFamily {
    pub ko: Option<Ko>,
    pub rate: f64,
    /// Residues in the ancestral protein.
    length: usize,
    /// The family that this one has a domain of; often itself.
    founder: usize,
    /// In a founder: its own KO and those of the families that derive from it.
    kindred: Vec<Ko>,
}

/// Families that lie side by side.
#[derive(Debug)]
pub(super) struct Module {
    pub role: Role,
    pub families: Range<usize>,
}

/// The modules of one mobile role, and how often each is gained.
#[derive(Debug)]
struct Pool {
    first: usize,
    weights: WeightedIndex<f64>,
}

#[derive(Debug)]
pub(super) struct Catalogue {
    pub families: Vec<GeneFamily>,
    pub modules: Vec<Module>,
    accessory: Pool,
    unlabelled: Pool,
    neutral: Substitutions,
    seed: u64,
}

impl Catalogue {
    pub fn new(seed: u64) -> Self {
        let stream = &mut random::stream(seed, "families", &[]);
        let (mut families, mut modules) = (Vec::new(), Vec::new());
        for (role, kos) in roles::labels(stream) {
            let mut start = families.len();
            add_families(&mut families, role, &kos, stream);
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
        }
        Self {
            accessory: Pool::new(&modules, Role::Accessory, COMMON_MODULES.0),
            unlabelled: Pool::new(&modules, Role::Unlabelled, COMMON_MODULES.1),
            families,
            modules,
            neutral: Substitutions::new(0.5),
            seed,
        }
    }

    /// A module that a genome comes by, which carries KOs with the chance `labelled`.
    pub fn offer(&self, labelled: f64, stream: &mut Stream) -> usize {
        let pool = if stream.random_bool(labelled) { &self.accessory } else { &self.unlabelled };
        pool.first + pool.weights.sample(stream)
    }

    /// The KO of one of the family's homologs, or its own.
    pub fn kindred_ko(&self, family: usize, stream: &mut Stream) -> Option<Ko> {
        self.families[self.families[family].founder].kindred.choose(stream).copied()
    }

    /// The family's protein at the root of the tree.
    pub fn ancestor(&self, family: usize) -> Vec<Site> {
        let GeneFamily { length, founder, .. } = self.families[family];
        let stream = &mut random::stream(self.seed, "ancestor", &[family as u64]);
        let mut sites = self.neutral.random_sites(length, stream);
        if founder != family {
            let source = self.ancestor(founder);
            let shared = length.min(source.len()) as f64 * stream.random_range(DOMAIN_SHARE);
            let shared = shared as usize;
            let [from, to] =
                [source.len(), length].map(|all| stream.random_range(0..=all - shared));
            let distance = stream.random_range(HOMOLOG_DISTANCE);
            let domain = &source[from..from + shared];
            let domain = protein::evolve(domain, distance, distance, &self.neutral, stream);
            sites.splice(to..to + shared, domain);
        }
        sites
    }
}

/// Adds a family of this role for each of the `kos`.
fn add_families(
    families: &mut Vec<GeneFamily>,
    role: Role,
    kos: &[Option<Ko>],
    stream: &mut Stream,
) {
    let conservation = |ko: &Option<Ko>| roles::published((*ko)?, "mean_cons");
    let known: Vec<f64> = kos.iter().filter_map(conservation).collect();
    let (centre, spread) = (mean(&known), variance(&known).sqrt());
    let (homologs, labelled) = match role {
        Role::Accessory => (HOMOLOGS.0, usize::MAX),
        Role::Unlabelled => (HOMOLOGS.1, families.len()),
        _ => (0.0, 0),
    };
    for ko in kos {
        let own = families.len();
        let founder = if stream.random_bool(homologs) {
            families[stream.random_range(0..own.min(labelled))].founder
        } else {
            own
        };
        let published = ko.and_then(|ko| markers::mean_length(&ko.to_string()));
        let (median, scatter) =
            published.map_or(role.typical_length(), |bases| (bases / 3.0 - 2.0, 0.0));
        let length = median * libm::exp(scatter * random::normal(stream));
        let (speed, r) = (random::normal(stream), CONSERVATION_CORRELATION);
        let speed = conservation(ko)
            .map_or(speed, |value| (1.0 - r * r).sqrt() * speed - r * (value - centre) / spread);
        families.push(GeneFamily {
            ko: *ko,
            rate: role.substitution_rate() * libm::exp(RATE_SPREAD * speed),
            length: length.clamp(45.0, 2500.0) as usize,
            founder,
            kindred: Vec::new(),
        });
        // A marker or a flagellar gene is too well known to lend its KO to another.
        families[founder].kindred.extend(ko.filter(|_| !role.is_essential()));
    }
}

impl Pool {
    /// Zipf's law: beyond the first `common` modules, each is ever rarer.
    fn new(modules: &[Module], role: Role, common: f64) -> Self {
        let first = modules.iter().take_while(|module| module.role != role).count();
        let ranks = modules.iter().filter(|module| module.role == role).enumerate();
        let weights = WeightedIndex::new(ranks.map(|(rank, _)| 1.0 / (rank as f64 + common)));
        Self { first, weights: weights.expect("a mobile role has modules") }
    }
}
