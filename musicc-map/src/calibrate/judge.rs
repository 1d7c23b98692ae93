//! Gives a sample its verdict. Faults of the reads come first, since they pass for all others.

use super::{Aligner, Model, Observed, Verdict, member::Matched, scale::Scale};
use crate::{seeds::SPAN, tally::Symptoms};

/// Up to this distance of the markers, and this divergence of all labelled hits, a sample's scale is
/// right to within a few percent.
const NEAR: (f64, f64) = (0.015, 0.03);
/// Beyond this share of distant hits on its most abundant KOs, these may be 5% off.
const STRAYS: f64 = 0.02;
/// A sample gets no copy numbers if it lies this much beyond what was learned from.
const TOO_FAR: f64 = 0.06;
/// The relative standard errors of the scale above which it may be 5% off, and is too rough to trust.
const FEW_READS: f64 = 0.02;
const SHALLOW: f64 = 0.05;
/// Below this microbial fraction, a sample is said to hold other DNA, and below the second, that is
/// why it has few marker reads.
pub(super) const HOST: (f64, f64) = (0.9, 0.5);
/// The share of a sample's labels that can be filled in or missing without moving its scale by 5%.
const FEW_LABELS: f64 = 0.04;
/// The same for the share of its hits that are on catalogues whose pieces are not marked.
const FEW_PIECES: f64 = 0.25;
/// With fewer indexed seeds in a read than these, so many reads have none that the scale is rough,
/// and is wrong.
const FEW_SEEDS: (f64, f64) = (2.9, 2.0);
/// The shares of the hits that break off, above which copy numbers are rough, and are wrong.
const BROKEN: (f64, f64) = (0.035, 0.06);
/// The share of the reads with an adapter above which it matters.
const ADAPTERS: f64 = 0.05;
/// Stretches of rRNA for each base. A genome has under a third of this, and pure rRNA ten times it.
const RIBOSOMAL: f64 = 1.5e-4;
/// Fewer screened reads than this with an adapter or rRNA may be chance.
const FEWEST_SCREENED: u64 = 4;
/// The markers of RNA scatter by more than this, beyond counting. Those of DNA do not, though they
/// scatter more in a sample that is not near.
const RNA_SPREAD: (f64, f64) = (0.55, 0.7);

/// What is known of a sample.
pub(super) struct Findings<'a> {
    pub observed: &'a Observed<'a>,
    pub matched: &'a Matched,
    pub scale: Result<Scale, Verdict>,
    pub distance: f64,
    /// The mean divergence of all labelled hits.
    pub divergence: f64,
    /// The share of distant hits on the most abundant KOs.
    pub strays: f64,
    /// NaN if unknown.
    pub microbial_fraction: f64,
}

impl Model {
    pub(super) fn judge(&self, findings: &Findings<'_>) -> Verdict {
        let &Findings { observed, matched, distance, microbial_fraction, .. } = findings;
        let is_near = distance <= NEAR.0;
        let fault = fault_of_reads(&observed.symptoms, is_near);
        let is_mostly_host = microbial_fraction < HOST.1;
        let seeds = match (observed.aligner, self.seed_share) {
            (Aligner::Own { .. }, Some(share)) if observed.searched_length > 0.0 => {
                share * ((observed.searched_length - 2.0) / 3.0 - (SPAN - 1) as f64)
            }
            _ => f64::INFINITY,
        };
        let scale = match (findings.scale, fault) {
            (Err(Verdict::FewMarkers), _) => return Verdict::FewMarkers,
            (_, Some(fault)) if !fault.gives_copy_numbers() => return fault,
            _ if seeds < FEW_SEEDS.1 => return Verdict::TooFewSeeds,
            (Err(_), Some(Verdict::Adapters)) => return Verdict::ManyAdapters,
            (Err(_), _) if is_mostly_host => return Verdict::MostlyHost,
            (Err(verdict), _) => return verdict,
            (Ok(scale), _) => scale,
        };
        let reach = match &self.learned {
            Some(learned) => learned.reach,
            None if self.members.is_empty() => f64::INFINITY,
            None => 0.0,
        };
        let has_host = microbial_fraction < HOST.0;
        let rna_spread = if is_near { RNA_SPREAD.0 } else { RNA_SPREAD.1 };
        let verdict = match observed.aligner {
            _ if scale.spread > rna_spread && scale.spread_is_known => Verdict::UnevenMarkers,
            Aligner::OtherWithoutIdentity => Verdict::Unmeasured,
            _ if distance > reach + TOO_FAR => Verdict::Unlearned,
            _ if seeds < FEW_SEEDS.0 => Verdict::FewSeeds,
            _ if matched.unmarked > FEW_PIECES => Verdict::UnmarkedPieces,
            _ if scale.relative_error > SHALLOW && scale.is_scattered => Verdict::VeryScattered,
            _ if scale.relative_error > SHALLOW && is_mostly_host => Verdict::ShallowForHost,
            _ if scale.relative_error > SHALLOW => Verdict::Shallow,
            _ if matched.missing > FEW_LABELS => Verdict::MissingLabels,
            _ if !is_near && self.learned.is_none() => Verdict::Uncorrected,
            Aligner::Other if !is_near => Verdict::Uncorrected,
            Aligner::Own { default_cutoff: false, .. } if !is_near => Verdict::OtherCutoff,
            _ if !is_near && distance > reach + NEAR.0 => Verdict::Extrapolated,
            _ if matched.filled > FEW_LABELS => Verdict::FilledLabels,
            _ if !is_near || findings.divergence > NEAR.1 => {
                if has_host {
                    Verdict::CorrectedWithHost
                } else {
                    Verdict::Corrected
                }
            }
            _ if findings.strays > STRAYS && has_host => Verdict::CorrectedWithHost,
            _ if findings.strays > STRAYS => Verdict::Strays,
            _ if scale.relative_error > FEW_READS && scale.is_scattered => Verdict::Scattered,
            _ if scale.relative_error > FEW_READS => Verdict::FewReads,
            _ if has_host => Verdict::NearWithHost,
            _ => Verdict::Near,
        };
        match fault {
            Some(Verdict::Adapters) if verdict == Verdict::Unlearned => Verdict::ManyAdapters,
            Some(Verdict::Indels) if verdict == Verdict::Unlearned => Verdict::ManyIndels,
            Some(fault) if verdict.gives_copy_numbers() => fault,
            _ => verdict,
        }
    }
}

fn fault_of_reads(symptoms: &Symptoms, is_near: bool) -> Option<Verdict> {
    let exceeds = |count: u64, share: f64, of: u64| {
        count >= FEWEST_SCREENED && count as f64 > share * of as f64
    };
    let has_adapters = exceeds(symptoms.adapters, ADAPTERS, symptoms.screened);
    let breaks = |share| !is_near && exceeds(symptoms.broken, share, symptoms.hit);
    match () {
        () if exceeds(symptoms.ribosomal, RIBOSOMAL, symptoms.screened_bases) => {
            Some(Verdict::Ribosomal)
        }
        () if has_adapters && breaks(2.0 * BROKEN.1) => Some(Verdict::ManyAdapters),
        () if has_adapters => Some(Verdict::Adapters),
        () if breaks(BROKEN.1) => Some(Verdict::ManyIndels),
        () if breaks(BROKEN.0) => Some(Verdict::Indels),
        () => None,
    }
}
