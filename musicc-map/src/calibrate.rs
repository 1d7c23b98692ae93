//! Copy numbers corrected for reads that went undetected.

mod scale;
mod verdict;

use musicc_core::{Ko, Result, markers};

pub use verdict::{Method, Verdict};

use crate::{index::Index, tally::Aligner};

/// The number of classes of identity that hits are tallied in.
pub(crate) const IDENTITY_BINS: usize = 15;

pub(crate) fn identity_bin(identity: f64) -> usize {
    (((1.0 - identity) * 20.0 + 0.999) as usize).min(IDENTITY_BINS - 1)
}

/// Learns the index's calibration section.
pub fn learn(_: &Index) -> Vec<u8> {
    Vec::new()
}

/// What an index learned about its own blind spots.
#[derive(Debug, Clone)]
pub struct Model {}

/// One sample's hits.
pub(crate) struct Observed<'a> {
    pub aligner: Aligner,
    pub kos: &'a [Ko],
    pub lengths: &'a [f64],
    pub counts: &'a [f64],
    pub abundance: &'a [[f64; IDENTITY_BINS]],
    pub searched: f64,
    pub bases: f64,
    pub read_length: f64,
}

/// A copy number and its 95% interval.
#[derive(Debug, Clone, Copy)]
pub(crate) struct CopyNumber {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

/// What the marker genes say about a sample.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Estimate {
    /// Fragments that hit a marker.
    pub marker_reads: f64,
    /// Sequenced bases ÷ average genome size: the summed coverage of all genomes.
    pub genome_equivalents: f64,
    /// Sequenced DNA per genome, in bases.
    pub average_genome_size: f64,
    /// The mean share of residues in which marker reads differ from their hits.
    pub distance: f64,
    /// How the copy numbers were made.
    pub method: Method,
    /// How far to trust them.
    pub verdict: Verdict,
}

impl Model {
    pub(crate) fn untrained() -> Self {
        Self {}
    }

    /// The model that `index` holds.
    pub fn of_index(_: &Index) -> Result<Self> {
        Ok(Self {})
    }

    /// What the user should know about this model.
    pub fn note(&self) -> Option<String> {
        None
    }

    pub(crate) fn estimate(&self, observed: &Observed<'_>) -> (Estimate, Vec<CopyNumber>) {
        let _ = (observed.aligner, observed.read_length);
        let abundance = |ko: usize| observed.abundance[ko].iter().sum::<f64>();
        let rows: Vec<usize> = markers::universal()
            .iter()
            .filter_map(|ko| observed.kos.binary_search(ko).ok())
            .collect();
        let found: Vec<_> = rows
            .iter()
            .map(|&ko| scale::Marker {
                abundance: abundance(ko),
                exposure: observed.lengths[ko] / 1000.0,
            })
            .collect();
        let usable = found.iter().filter(|m| m.abundance > 0.0).count() >= 50;
        let depth = if usable { scale::fit(&found).depth } else { f64::NAN };
        let copy_number = |ko: usize| {
            let (value, count) = (abundance(ko) / depth, observed.counts[ko]);
            let step = 1000.0 / observed.lengths[ko] / depth;
            let spread = 1.96 * count.sqrt() * step;
            CopyNumber { value, low: value - spread.min(value), high: value + spread + 2.0 * step }
        };
        let differing: f64 = rows
            .iter()
            .flat_map(|&ko| {
                observed.abundance[ko]
                    .iter()
                    .zip(0..)
                    .map(|(a, bin)| a * (f64::from(bin) / 20.0 - 0.025).max(0.0))
            })
            .sum();
        let average_genome_size = 1000.0 * observed.searched / depth;
        let estimate = Estimate {
            marker_reads: rows.iter().map(|&ko| observed.counts[ko]).sum(),
            genome_equivalents: observed.bases / average_genome_size,
            average_genome_size,
            distance: differing / found.iter().map(|m| m.abundance).sum::<f64>(),
            method: if usable { Method::Markers } else { Method::None },
            verdict: if usable { Verdict::Near } else { Verdict::FewMarkerReads },
        };
        (estimate, (0..observed.kos.len()).map(copy_number).collect())
    }
}
