//! What a method may look at. It never includes true copy numbers.

use crate::{Error, Result, Table};

/// A kind of evidence.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// Read counts.
    Counts,
    /// Read counts without fractions. [`Method::estimate`](super::Method::estimate) rounds them.
    WholeCounts,
    /// Length-corrected abundance.
    Abundance,
    /// Read totals and lengths, with abundance in reads per kilobase.
    Sequencing,
    /// The true average genome sizes.
    TrueGenomeSize,
    /// Average genome sizes from reads aligned to genomes.
    AlignedGenomeSize,
    /// The mapper's copy numbers, which rest on its alignments.
    Alignments,
}

/// How much of one sample was sequenced.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sequencing {
    /// Reads, mapped or not. A pair counts once.
    pub reads: u64,
    /// The mean length of a single read, in bases.
    pub read_length: f64,
    /// The bases that a read must share with a gene to count for it.
    pub min_overlap: f64,
}

/// The evidence at hand. All of it covers the same samples, and the tables the same features, in
/// the same order.
#[derive(Debug, Clone, Copy, Default)]
pub struct Evidence<'a> {
    /// Read counts.
    pub counts: Option<&'a Table>,
    /// Length-corrected abundance.
    pub abundance: Option<&'a Table>,
    /// Read totals and lengths.
    pub sequencing: Option<&'a [Sequencing]>,
    /// The true average genome sizes, in bases.
    pub true_genome_sizes: Option<&'a [f64]>,
    /// Average genome sizes from reads aligned to genomes, in bases.
    pub aligned_genome_sizes: Option<&'a [f64]>,
    /// The mapper's copy numbers.
    pub calibrated: Option<&'a Table>,
    /// Choices for the marker methods; the published markers and features when absent.
    pub marker_settings: Option<&'a super::marker::Settings>,
    /// The seed for methods that draw.
    pub seed: u64,
}

impl Need {
    /// Unwraps this evidence, or says that it is missing: `Need::Counts.of(evidence.counts)?`.
    pub fn of<T>(self, evidence: Option<T>) -> Result<T> {
        evidence.ok_or_else(|| Error::invalid(format!("this method needs {}", self.describe())))
    }

    /// The evidence in words, with where to get it.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Counts => "read counts",
            Self::WholeCounts => "whole read counts",
            Self::Abundance => "length-corrected abundance",
            Self::Sequencing => "read totals and lengths, which `musicc experiment` has",
            Self::TrueGenomeSize => "true genome sizes, which only `musicc experiment` knows",
            Self::AlignedGenomeSize => {
                "reads aligned to reference genomes, as in `musicc experiment` with a folder of genomes"
            }
            Self::Alignments => "alignments; its result is the copy_number.tsv of `musicc map`",
        }
    }
}

impl Evidence<'_> {
    /// Whether this evidence is at hand.
    pub fn has(&self, need: Need) -> bool {
        match need {
            Need::Counts | Need::WholeCounts => self.counts.is_some(),
            Need::Abundance => self.abundance.is_some(),
            Need::Sequencing => self.sequencing.is_some(),
            Need::TrueGenomeSize => self.true_genome_sizes.is_some(),
            Need::AlignedGenomeSize => self.aligned_genome_sizes.is_some(),
            Need::Alignments => self.calibrated.is_some(),
        }
    }
}
