//! Applies the model to one sample.

use itertools::Itertools;
use musicc_core::{Ko, markers};

use super::{
    CopyNumber, Learned, Method, Model, Verdict,
    depth::{self, Gene, Widespread},
    gain::Evidence,
    identity::{self, Histogram},
    interval::{self, Margins},
    judge::{Findings, HOST},
    marker_rows,
    member::Matched,
    microbial,
    scale::{self, Marker, Scale},
    shortfall::{Pooled, Shortfall},
};
use crate::tally::{GenomeSums, Role, Symptoms};

/// A hit that diverges by more than this is not from the genome that it hit.
const DISTANT: f64 = 0.12;
/// Up to this distance, nearly all reads of the markers find them.
const MARKERS_FOUND: f64 = 0.05;
/// A depth needs one in this many of the markers.
const MARKERS_PER_USED: usize = 3;

/// What found the hits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Aligner {
    /// musicc's search.
    Own {
        /// Whether it was the sensitive one.
        sensitive: bool,
        /// Whether it used the default e-value.
        default_cutoff: bool,
    },
    /// Another program.
    Other,
    /// Another program, which did not say how alike a read and its hit are.
    OtherWithoutIdentity,
}

impl Aligner {
    fn is_own(self) -> bool {
        matches!(self, Self::Own { .. })
    }
}

/// One sample's hits. Slices run over the KOs of the reference.
pub(crate) struct Observed<'a> {
    pub aligner: Aligner,
    pub kos: &'a [Ko],
    pub roles: &'a [Role],
    /// Mean gene lengths in bases; NaN if unknown.
    pub lengths: &'a [f64],
    pub counts: &'a [f64],
    /// Fragments per kilobase.
    pub hits: &'a [Histogram],
    /// The fragments that were long enough to search, and no simple repeats.
    pub fragments: f64,
    /// Those of them that hit any protein.
    pub fragments_hit: f64,
    pub genomes: &'a [GenomeSums],
    pub symptoms: Symptoms,
    /// All bases but those of simple repeats.
    pub bases: f64,
    pub read_length: f64,
    /// The mean number of bases that one search looked at.
    pub searched_length: f64,
}

impl Observed<'_> {
    fn length(&self, ko: usize) -> f64 {
        if self.lengths[ko] > 0.0 { self.lengths[ko] } else { 1000.0 }
    }

    /// A read that is longer than the gene gives it only a part of its weight.
    fn reads_per_count(&self, ko: usize) -> f64 {
        (self.read_length / self.length(ko)).max(1.0)
    }

    /// The fragments per kilobase that a read stands for on a gene of the family's mean length.
    fn per_read(&self, ko: usize) -> f64 {
        1000.0 / self.length(ko) / self.reads_per_count(ko)
    }
}

/// What the marker genes say about a sample. What could not be estimated is NaN.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Estimate {
    /// Fragments that hit a marker.
    pub marker_reads: f64,
    /// The fragments per kilobase of a gene that each cell has once.
    pub depth: f64,
    /// Microbial bases ÷ average genome size: the summed coverage of all genomes.
    pub genome_equivalents: f64,
    /// Microbial DNA per genome, in bases.
    pub average_genome_size: f64,
    /// The share of the DNA that is from bacteria and archaea, from 0 to 1.
    pub microbial_fraction: f64,
    /// The mean share of residues in which marker reads differ from their hits, less 0.04 a read
    /// for sequencing errors.
    pub distance: f64,
    /// How the copy numbers were made.
    pub method: Method,
    /// How far to trust them.
    pub verdict: Verdict,
}

impl Estimate {
    /// Whether it has copy numbers, and much DNA that is not microbial.
    pub fn has_host(&self) -> bool {
        self.verdict.gives_copy_numbers() && self.microbial_fraction < HOST.0
    }
}

/// One KO in one sample, after any correction.
struct Corrected {
    /// The independent reads behind it.
    reads: f64,
    /// The fragments per kilobase that each stands for.
    per_read: f64,
    /// The fragments per kilobase that a read stands for on a gene of the family's mean length.
    per_typical_read: f64,
    divergence: f64,
}

/// A sample's hits, after any correction.
struct Sample {
    kos: Vec<Corrected>,
    distance: f64,
    pooled: Pooled,
    /// The hits that the standard search would have made, for each of those that were made.
    restated: f64,
}

impl Model {
    pub(crate) fn estimate(&self, observed: &Observed<'_>) -> (Estimate, Vec<CopyNumber>) {
        let (markers, is_own) = (marker_rows(observed.kos), observed.aligner.is_own());
        let learned = self.learned.as_deref().filter(|_| is_own);
        let sample = Sample::new(observed, learned, &markers);
        let matched = Matched::new(&self.members, observed.genomes, markers.len());
        // Far from the reference, the rarer markers lose more reads in any case. Among unmarked
        // pieces, they are merely the short ones.
        let tells = sample.distance <= MARKERS_FOUND && matched.unmarked == 0.0;
        let rarity = if tells { &self.marker_rarity[..] } else { &[] };
        let scale = fit_scale(&markers, &sample.kos, &matched, rarity)
            .map(|scale| depth::combine(scale, &matched, sample.widespread(observed)));
        let shortfall = learned.map_or(Shortfall::UNLEARNED, |learned| learned.shortfall);
        let known_if = |is_known: bool, value: f64| if is_known { value } else { f64::NAN };
        // Other aligners list only the reads that hit, so the total is unknown.
        let hit = known_if(is_own, observed.fragments_hit / observed.fragments);
        let short = shortfall.of_genes(&sample.pooled) * sample.restated;
        let microbial_fraction =
            microbial::fraction(hit, short, matched.coding, distant_share(&sample.pooled.labelled));
        let (distance, divergence) =
            (sample.distance, identity::mean_divergence(&sample.pooled.labelled));
        let verdict = self.judge(&Findings {
            observed,
            matched: &matched,
            scale,
            distance,
            divergence,
            strays: sample.strays(observed),
            microbial_fraction,
        });
        let scale = scale.ok().filter(|_| verdict.gives_copy_numbers());
        let margins = learned.map_or(Margins::UNLEARNED, |learned| learned.margins);
        let copy_number = |ko: &Corrected| {
            let Some(scale) = scale else { return CopyNumber::MISSING };
            let counted = CopyNumber::counted(ko.reads, ko.per_read / scale.depth);
            (counted.with_scale_error(scale.relative_error))
                .widened(margins.around(counted.value, ko.divergence, distance))
                .widened(interval::of_labels(counted.value, matched.filled, matched.missing))
                .with_scale_error(interval::UNMARKED_PIECES * matched.unmarked)
        };
        let has_distance = observed.aligner != Aligner::OtherWithoutIdentity;
        let depth = scale.map_or(f64::NAN, |scale| scale.depth);
        let marker_reads = markers.iter().fold(0.0, |sum, &marker| sum + observed.counts[marker]);
        let bases_per_genome = 1000.0 * observed.fragments / depth;
        let estimate = Estimate {
            marker_reads,
            depth,
            genome_equivalents: known_if(observed.bases > 0.0, observed.bases / bases_per_genome),
            average_genome_size: (microbial_fraction * bases_per_genome).round(),
            microbial_fraction: known_if(verdict.gives_microbial_fraction(), microbial_fraction),
            distance: known_if(has_distance && marker_reads > 0.0, distance),
            method: match (scale, learned) {
                (None, _) => Method::None,
                (_, None) => Method::Markers,
                _ => Method::Calibrated,
            },
            verdict,
        };
        (estimate, sample.kos.iter().map(copy_number).collect())
    }
}

impl Sample {
    fn new(observed: &Observed<'_>, learned: Option<&Learned>, markers: &[usize]) -> Self {
        let is_marker = |ko: usize| observed.roles[ko] == Role::Marker;
        let restated = learned.map(|learned| {
            let sensitive = matches!(observed.aligner, Aligner::Own { sensitive: true, .. });
            let transfers = [&learned.transfers, &learned.marker_transfers]
                .map(|transfers| transfers.between(sensitive, observed.searched_length));
            let restate = |(ko, hits)| transfers[usize::from(is_marker(ko))].apply(hits);
            observed.hits.iter().enumerate().map(restate).collect::<Vec<_>>()
        });
        let hits = restated.as_deref().unwrap_or(observed.hits);
        let (distance, pooled) = (identity::distance(hits, markers), Pooled::new(hits, markers));
        let marker_gain = learned.map_or(1.0, |learned| learned.shortfall.of_markers(&pooled));
        let corrected = hits.iter().enumerate().map(|(ko, hits)| {
            let found = identity::total(hits);
            let gain = match learned {
                _ if is_marker(ko) => marker_gain,
                Some(learned) if found > 0.0 => {
                    learned.gain.of(&Evidence::new(hits, distance, learned.families[ko]))
                }
                _ => 1.0,
            };
            let reads = observed.counts[ko] * observed.reads_per_count(ko);
            let per_typical_read = gain * observed.per_read(ko);
            let per_read = if reads > 0.0 { gain * found / reads } else { per_typical_read };
            Corrected {
                reads,
                per_read,
                per_typical_read,
                divergence: identity::mean_divergence(hits),
            }
        });
        let made = identity::total(&identity::pool(observed.hits));
        let restated = if made > 0.0 { identity::total(&pooled.labelled) / made } else { 1.0 };
        Self { kos: corrected.collect(), distance: distance.mean, pooled, restated }
    }

    /// The share of the hits that are distant, with each KO weighted by its squared abundance, as
    /// it is in a slope against the truth.
    fn strays(&self, observed: &Observed<'_>) -> f64 {
        let mut weighted = Histogram::default();
        for (ko, hits) in self.kos.iter().zip(observed.hits) {
            identity::add(&mut weighted, hits, ko.reads * ko.per_read);
        }
        distant_share(&weighted)
    }

    fn widespread(&self, observed: &Observed<'_>) -> Widespread {
        let with = |role: Role| observed.roles.iter().positions(move |&own| own == role);
        let reads = |role| with(role).map(|ko| self.kos[ko].reads).sum::<f64>();
        let hits = with(Role::Marker).chain(with(Role::Widespread)).map(|ko| &observed.hits[ko]);
        let distant = distant_share(&identity::pool(hits));
        let marker_reads = reads(Role::Marker);
        let is_measured = observed.aligner != Aligner::OtherWithoutIdentity;
        let gene = |ko: usize| Gene {
            found: identity::total(&observed.hits[ko]),
            per_read: observed.per_read(ko),
        };
        Widespread {
            each: Role::places(observed.roles).map(gene).collect(),
            reads: marker_reads + reads(Role::Widespread),
            marker_reads,
            distant: if is_measured { distant } else { 1.0 },
        }
    }
}

fn distant_share(hits: &Histogram) -> f64 {
    identity::mean(hits, |divergence| f64::from(u8::from(divergence > DISTANT)))
}

/// Cells that hit no single genome are taken to lack each marker by its `rarity`, if at all.
fn fit_scale(
    markers: &[usize],
    kos: &[Corrected],
    matched: &Matched,
    rarity: &[f64],
) -> Result<Scale, Verdict> {
    let marker = |(at, &ko): (usize, &usize)| {
        let Corrected { reads, per_read, per_typical_read, .. } = kos[ko];
        let lacking =
            matched.lacking[at] + matched.pooled.max(0.0) * rarity.get(at).unwrap_or(&0.0);
        Marker { abundance: reads * per_read, exposure: 1.0 / per_typical_read, lacking }
    };
    let markers: Vec<Marker> = markers.iter().enumerate().map(marker).collect();
    let usual =
        markers.iter().zip(&matched.lacking).filter(|(_, lacking)| **lacking <= scale::MOSTLY);
    let usual = usual.map(|(marker, _)| marker);
    if MARKERS_PER_USED * usual.clone().count() < markers::universal().len() {
        return Err(Verdict::FewMarkers);
    }
    if 2 * usual.clone().filter(|marker| marker.abundance > 0.0).count() <= usual.count() {
        return Err(Verdict::FewMarkerReads);
    }
    Some(scale::fit(&markers)).filter(|scale| scale.depth > 0.0).ok_or(Verdict::FewMarkerReads)
}
