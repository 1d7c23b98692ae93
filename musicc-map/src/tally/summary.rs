//! `summary.tsv`: where each sample's reads went, and how far to trust its copy numbers.

use std::io::{self, Write};

use musicc_core::{method::Sequencing, table::Columns};

use crate::calibrate::Estimate;

/// One sample's row. The five fates, from `assigned` on, add up to `fragments`.
#[derive(Debug, Clone, PartialEq)]
pub struct Summary {
    /// The sample's name.
    pub sample: String,
    /// Unpaired reads and pairs.
    pub fragments: f64,
    /// Single reads, counting both mates.
    pub reads: u64,
    /// Their bases; 0 if unknown.
    pub bases: u64,
    /// Fragments that hit a protein with a KO.
    pub assigned: f64,
    /// Fragments that hit a protein without one.
    pub unlabelled: f64,
    /// Fragments that hit nothing.
    pub no_hit: f64,
    /// Fragments too short to search.
    pub too_short: f64,
    /// Fragments that are simple repeats.
    pub low_complexity: f64,
    /// What the marker genes say about the sample.
    pub estimate: Estimate,
}

impl Summary {
    /// The mean length of a single read; NaN if unknown.
    pub fn read_length(&self) -> f64 {
        if self.bases == 0 { f64::NAN } else { self.bases as f64 / self.reads as f64 }
    }

    /// How much was sequenced, for the genome-size methods.
    pub fn sequencing(&self) -> Sequencing {
        Sequencing::new(self.fragments, self.read_length())
    }
}

pub(super) fn write(out: &mut dyn Write, summaries: &[Summary]) -> io::Result<()> {
    Columns::of(summaries)
        .with("sample", |s| &s.sample)
        .with("reads", |s| s.fragments)
        .with("assigned", |s| s.assigned)
        .with("unlabelled", |s| s.unlabelled)
        .with("no_hit", |s| s.no_hit)
        .with("too_short", |s| s.too_short)
        .with("low_complexity", |s| s.low_complexity)
        .with("pairs", |s| s.reads as f64 - s.fragments)
        .with("bases", |s| (s.bases > 0).then_some(s.bases))
        .with("read_length", Summary::read_length)
        .with("marker_reads", |s| s.estimate.marker_reads)
        .with("genome_equivalents", |s| s.estimate.genome_equivalents)
        .with("average_genome_size", |s| s.estimate.average_genome_size)
        .with("distance", |s| s.estimate.distance)
        .with("method", |s| s.estimate.method.name())
        .with("reliability", |s| s.estimate.verdict.reliability())
        .with("reason", |s| s.estimate.verdict.reason())
        .with("microbial_fraction", |s| s.estimate.microbial_fraction)
        .write(out)
}
