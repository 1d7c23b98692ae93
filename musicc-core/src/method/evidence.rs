//! What a method may look at. It never includes true copy numbers.

use std::fmt;

use ndarray::Array2;

use super::{Family, Method, counts::Memo, marker};
use crate::{Cause, Error, Remedy, Result, Table, Unit, markers::Verdict};

/// A kind of evidence.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// Read counts.
    Counts,
    /// Read counts without fractions. [`Method::estimate`] rounds them.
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

impl Sequencing {
    /// Of reads that count for the gene over their middle base.
    pub fn new(reads: f64, read_length: f64) -> Self {
        Self { reads: reads.round() as u64, read_length, min_overlap: read_length / 2.0 }
    }
}

/// Abundance by the identity of the hits that make it up.
#[derive(Debug, Clone, PartialEq)]
pub struct Identities {
    /// The least share of identical residues at each level, falling. The last takes all below too.
    pub levels: Vec<f64>,
    /// Each sample's abundance, indexed `[[feature, level]]`.
    pub samples: Vec<Array2<f64>>,
}

/// The evidence at hand. All of it covers the same samples, and the tables the same features, in
/// the same order.
#[derive(Debug, Clone, Copy, Default)]
pub struct Evidence<'a> {
    /// Read counts.
    pub counts: Option<&'a Table>,
    /// What other methods have learned of the counts. One of another table is ignored.
    pub memo: Option<&'a Memo<'a>>,
    /// Length-corrected abundance.
    pub abundance: Option<&'a Table>,
    /// Gene lengths in kilobases, if they are known: one column, or one for each sample.
    pub kilobases: Option<&'a Array2<f64>>,
    /// Read totals and lengths.
    pub sequencing: Option<&'a [Sequencing]>,
    /// The true average genome sizes, in bases.
    pub true_genome_sizes: Option<&'a [f64]>,
    /// Average genome sizes from reads aligned to genomes, in bases.
    pub aligned_genome_sizes: Option<&'a [f64]>,
    /// The mapper's copy numbers.
    pub calibrated: Option<&'a Table>,
    /// What the mapper's copy numbers rest on, if an external command asks for it.
    pub identities: Option<&'a Identities>,
    /// Choices for the marker methods; the published markers and features when absent.
    pub marker_settings: Option<&'a marker::Settings>,
    /// The seed for methods that draw.
    pub seed: u64,
}

impl Need {
    /// Unwraps this evidence, or says that it is missing: `Need::Counts.of(evidence.counts)?`.
    pub fn of<T>(self, evidence: Option<T>) -> Result<T> {
        evidence.ok_or_else(|| Error::new(Cause::Lacks(self), format!("it needs {self}")))
    }
}

/// The evidence in words, with where to get it.
impl fmt::Display for Need {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Counts => "read counts",
            Self::WholeCounts => "whole read counts",
            Self::Abundance => "length-corrected abundance",
            Self::Sequencing => "read totals and lengths, which `musicc experiment` has",
            Self::TrueGenomeSize => "true genome sizes, which only `musicc experiment` knows",
            Self::AlignedGenomeSize => {
                "reads aligned to reference genomes, as in `musicc experiment` with a folder of genomes"
            }
            Self::Alignments => "alignments; its result is the copy_number.tsv of `musicc map`",
        })
    }
}

impl<'a> Evidence<'a> {
    fn has(&self, need: Need) -> bool {
        match need {
            Need::Counts | Need::WholeCounts => self.counts.is_some(),
            Need::Abundance => self.abundance.is_some(),
            Need::Sequencing => self.sequencing.is_some(),
            Need::TrueGenomeSize => self.true_genome_sizes.is_some(),
            Need::AlignedGenomeSize => self.aligned_genome_sizes.is_some(),
            Need::Alignments => self.calibrated.is_some(),
        }
    }

    /// The table that `method` reads. Fails unless all that it needs is here, in the right unit.
    pub(super) fn check(&self, method: &Method) -> Result<&'a Table> {
        method.needs.iter().try_for_each(|&need| need.of(self.has(need).then_some(())))?;
        let (need, table, units): (_, _, &[Unit]) = if method.reads_abundance() {
            (Need::Abundance, self.abundance, &[Unit::Abundance, Unit::CopyNumber, Unit::Unitless])
        } else {
            (Need::Counts, self.counts, &[Unit::Counts])
        };
        let table = need.of(table)?;
        let (unit, (rows, samples)) = (table.unit(), table.values().dim());
        if unit != Unit::Unknown && !units.contains(&unit) {
            let message = format!("{} needs {need}, but the table's unit is {unit:?}", method.name);
            return Err(Error::new(Cause::Unit(unit), message));
        }
        let tables = [self.counts, self.abundance, self.calibrated].into_iter().flatten();
        let sizes = [self.true_genome_sizes, self.aligned_genome_sizes].into_iter().flatten();
        let mut lists = sizes.map(<[_]>::len).chain(self.sequencing.map(<[_]>::len));
        if tables.into_iter().any(|other| other.values().dim() != (rows, samples))
            || self
                .kilobases
                .is_some_and(|k| k.nrows() != rows || ![1, samples].contains(&k.ncols()))
            || lists.any(|length| length != samples)
        {
            return Err(Error::invalid(
                "the evidence does not all cover the same features and samples",
            ));
        }
        // Of a table that does not say so itself, the markers must show that it is corrected.
        if method.family == Family::Marker && matches!(unit, Unit::Unknown | Unit::Unitless) {
            let check = self.marker_settings.unwrap_or(&marker::PUBLISHED).check_lengths(table)?;
            if check.verdict != Verdict::Corrected {
                let finding = check.describe(table.samples());
                return Err(Error::new(Cause::GeneLength, finding).remedy(Remedy::Lengths));
            }
        }
        Ok(table)
    }
}
