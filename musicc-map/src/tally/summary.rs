//! `summary.tsv`: where each sample's reads went, and how far to trust its copy numbers.

use std::io::{self, Write};

use musicc_core::{method::Sequencing, table::Records};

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
        let read_length = self.read_length();
        Sequencing {
            reads: self.fragments.round() as u64,
            read_length,
            min_overlap: read_length / 2.0,
        }
    }
}

type Column = (&'static str, fn(&Summary) -> f64);

const NUMBERS: [Column; 13] = [
    ("reads", |s| s.fragments),
    ("assigned", |s| s.assigned),
    ("unlabelled", |s| s.unlabelled),
    ("no_hit", |s| s.no_hit),
    ("too_short", |s| s.too_short),
    ("low_complexity", |s| s.low_complexity),
    ("pairs", |s| s.reads as f64 - s.fragments),
    ("bases", |s| if s.bases == 0 { f64::NAN } else { s.bases as f64 }),
    ("read_length", Summary::read_length),
    ("marker_reads", |s| s.estimate.marker_reads),
    ("genome_equivalents", |s| s.estimate.genome_equivalents),
    ("average_genome_size", |s| s.estimate.average_genome_size),
    ("distance", |s| s.estimate.distance),
];

pub(super) fn write(out: &mut dyn Write, summaries: &[Summary]) -> io::Result<()> {
    let header = ["sample"].into_iter().chain(NUMBERS.map(|(name, _)| name));
    let mut records = Records::new(out, header.chain(["method", "reliability", "reason"]))?;
    for summary in summaries {
        records.text(&summary.sample);
        NUMBERS.iter().for_each(|(_, value)| _ = records.number(value(summary)));
        let Estimate { method, verdict, .. } = summary.estimate;
        records.text(method.name()).text(verdict.reliability()).text(verdict.reason()).end()?;
    }
    Ok(())
}
