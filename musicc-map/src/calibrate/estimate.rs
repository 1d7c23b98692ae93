//! Applies the model to one sample.

use musicc_core::{Ko, markers};

use super::{
    CopyNumber, Learned, Method, Model, State, Verdict,
    gain::Evidence,
    identity::{self, Histogram},
    interval::Margins,
    marker_rows,
    scale::{self, Marker, Scale},
};

/// Up to this distance, plain marker scaling is right to within a few percent.
const NEAR: f64 = 0.015;
/// A sample gets no copy numbers if it lies this much beyond what was learned from.
const TOO_FAR: f64 = 0.06;
/// The relative standard error of the scale above which a sample is too shallow to trust.
const SHALLOW: f64 = 0.05;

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
    /// Mean gene lengths in bases; NaN if unknown.
    pub lengths: &'a [f64],
    pub counts: &'a [f64],
    /// Fragments per kilobase.
    pub hits: &'a [Histogram],
    /// The fragments that were long enough to search.
    pub fragments: f64,
    pub bases: f64,
    pub read_length: f64,
    /// The mean number of bases that one search looked at.
    pub searched_length: f64,
}

/// What the marker genes say about a sample. What could not be estimated is NaN.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Estimate {
    /// Fragments that hit a marker.
    pub marker_reads: f64,
    /// Sequenced bases ÷ average genome size: the summed coverage of all genomes.
    pub genome_equivalents: f64,
    /// Sequenced DNA per genome, in bases. Host and viral reads inflate it.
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

impl Model {
    pub(crate) fn estimate(&self, observed: &Observed<'_>) -> (Estimate, Vec<CopyNumber>) {
        let markers = marker_rows(observed.kos);
        let learned = match &self.0 {
            State::Learned(learned) if observed.aligner.is_own() => Some(&**learned),
            _ => None,
        };
        let (distance, corrected) = correct(observed, learned, &markers);
        let scale = fit_scale(&markers, &corrected);
        let verdict = match scale {
            Ok(scale) => self.judge(observed.aligner, distance, scale),
            Err(verdict) => verdict,
        };
        let scale = scale.ok().filter(|_| verdict.gives_copy_numbers());
        let margins = learned.map_or(Margins::UNLEARNED, |learned| learned.margins);
        let copy_number = |ko: &Corrected| {
            let Some(scale) = scale else { return CopyNumber::MISSING };
            let counted = CopyNumber::counted(ko.reads, ko.per_read / scale.depth);
            let margins = margins.around(counted.value, ko.divergence, distance);
            counted.with_scale_error(scale.relative_error).widened(margins)
        };
        let has_distance = observed.aligner != Aligner::OtherWithoutIdentity;
        let genome_size = scale.map_or(f64::NAN, |scale| 1000.0 * observed.fragments / scale.depth);
        let marker_reads = markers.iter().fold(0.0, |sum, &marker| sum + observed.counts[marker]);
        let known_if = |is_known: bool, value: f64| if is_known { value } else { f64::NAN };
        let estimate = Estimate {
            marker_reads,
            genome_equivalents: known_if(observed.bases > 0.0, observed.bases / genome_size),
            // Other aligners list only the reads that hit, so the total is unknown.
            average_genome_size: known_if(observed.aligner.is_own(), genome_size.round()),
            microbial_fraction: f64::NAN,
            distance: known_if(has_distance && marker_reads > 0.0, distance),
            method: match (scale, learned) {
                (None, _) => Method::None,
                (_, None) => Method::Markers,
                _ => Method::Calibrated,
            },
            verdict,
        };
        (estimate, corrected.iter().map(copy_number).collect())
    }

    fn judge(&self, aligner: Aligner, distance: f64, scale: Scale) -> Verdict {
        let reach = match &self.0 {
            State::NoIndex => f64::INFINITY,
            State::Unlearned => 0.0,
            State::Learned(learned) => learned.reach,
        };
        match aligner {
            Aligner::OtherWithoutIdentity => Verdict::Unmeasured,
            _ if distance > reach + TOO_FAR => Verdict::Unlearned,
            _ if scale.relative_error > SHALLOW => Verdict::Shallow,
            _ if distance <= NEAR => Verdict::Near,
            _ if !matches!(self.0, State::Learned(_)) => Verdict::Uncorrected,
            Aligner::Other => Verdict::Uncorrected,
            Aligner::Own { default_cutoff: false, .. } => Verdict::OtherCutoff,
            _ if distance > reach + NEAR => Verdict::Extrapolated,
            _ => Verdict::Corrected,
        }
    }
}

/// The sample's distance, and each KO after any correction.
fn correct(
    observed: &Observed<'_>,
    learned: Option<&Learned>,
    markers: &[usize],
) -> (f64, Vec<Corrected>) {
    let restated = learned.map(|learned| {
        let sensitive = matches!(observed.aligner, Aligner::Own { sensitive: true, .. });
        let transfer = learned.transfers.between(sensitive, observed.searched_length);
        observed.hits.iter().map(|hits| transfer.apply(hits)).collect::<Vec<_>>()
    });
    let hits = restated.as_deref().unwrap_or(observed.hits);
    let distance = identity::distance(hits, markers);
    let corrected = hits.iter().enumerate().map(|(ko, hits)| {
        let found = identity::total(hits);
        let gain = match learned {
            Some(learned) if found > 0.0 => {
                learned.gain.of(&Evidence::new(hits, distance, learned.families[ko]))
            }
            _ => 1.0,
        };
        let length = if observed.lengths[ko] > 0.0 { observed.lengths[ko] } else { 1000.0 };
        // A read that is longer than the gene gives it only a part of its weight.
        let reads_per_count = (observed.read_length / length).max(1.0);
        let reads = observed.counts[ko] * reads_per_count;
        let per_typical_read = gain * 1000.0 / length / reads_per_count;
        let per_read = if reads > 0.0 { gain * found / reads } else { per_typical_read };
        Corrected { reads, per_read, per_typical_read, divergence: identity::mean_divergence(hits) }
    });
    (distance.mean, corrected.collect())
}

fn fit_scale(markers: &[usize], corrected: &[Corrected]) -> Result<Scale, Verdict> {
    if markers.len() < 2 * markers::universal().len() / 3 {
        return Err(Verdict::FewMarkers);
    }
    let marker = |ko: &Corrected| Marker {
        abundance: ko.reads * ko.per_read,
        exposure: 1.0 / ko.per_typical_read,
    };
    let markers: Vec<Marker> = markers.iter().map(|&ko| marker(&corrected[ko])).collect();
    if 2 * markers.iter().filter(|marker| marker.abundance > 0.0).count() <= markers.len() {
        return Err(Verdict::FewMarkerReads);
    }
    Ok(scale::fit(&markers))
}
