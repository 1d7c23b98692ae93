//! What a table's values measure.

use serde::{Deserialize, Serialize};

/// The unit of a table's values.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Unit {
    /// Not known, as for a table just read from a file.
    Unknown,
    /// Reads or fragments, not corrected for gene length. Ties make fractions.
    Counts,
    /// Length-corrected abundance. The mapper's is reads per kilobase of gene.
    Abundance,
    /// Comparable between samples, but on an arbitrary scale.
    Unitless,
    /// Average copies of a gene per genome.
    CopyNumber,
    /// Logarithms of ratios, which can be negative.
    LogRatio,
}
