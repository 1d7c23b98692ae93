//! What a caller can tell the table reader, in place of its guesses.

use crate::{Error, Result, genome::Labels, markers::GeneLengths};

/// How to read a table. By default everything is inferred from the file.
#[derive(Debug, Default)]
pub struct Options {
    /// The KOs of the rows' genes, by which the rows are summed.
    pub ko_map: Option<Labels>,
    /// Lengths of the genes that are summed into KOs.
    pub gene_lengths: Option<GeneLengths>,
    /// The name of the column of feature ids.
    pub id_column: Option<String>,
    /// The names of the columns of values, or of the measure that they hold, such as `TPM`.
    pub value_columns: Vec<String>,
    /// The sheet of a workbook.
    pub worksheet: Option<String>,
    /// What is known about the file.
    pub readings: Vec<Reading>,
    /// Whether the values must be abundances, so that what looks like logarithms is refused.
    pub needs_abundances: bool,
    /// Whether values may be negative, as log ratios are.
    pub allows_negatives: bool,
}

/// A fact about a table's file that would otherwise be guessed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    /// Each row is a sample.
    SamplesInRows,
    /// Each column of values is a sample.
    SamplesInColumns,
    /// The values are not logarithms.
    Linear,
    /// The values are logarithms to base 2, which are undone.
    Log2,
    /// The same for base 10.
    Log10,
    /// The same for natural logarithms.
    Ln,
    /// Empty and NA cells are 0.
    EmptyZero,
    /// Empty and NA cells are missing.
    EmptyMissing,
    /// `1.234` is a fraction.
    DecimalPoint,
    /// `1,234` is a fraction.
    DecimalComma,
    /// Rows of the same feature are summed.
    RepeatsSummed,
    /// Identical rows of the same feature count once.
    RepeatsOnce,
    /// Rows such as `UNMAPPED` and `Others` are features.
    AllRows,
    /// Ids are not searched for KOs or taxa.
    LiteralIds,
    /// Samples match their metadata only by their exact names.
    ExactNames,
    /// Each row of the metadata is a sample.
    MetadataInRows,
}

impl Options {
    /// For a table that musicc wrote, in which nothing needs a guess.
    pub fn as_written() -> Self {
        use Reading::*;
        let readings = [SamplesInColumns, Linear, EmptyMissing, DecimalPoint, AllRows, LiteralIds];
        Self { readings: readings.into(), allows_negatives: true, ..Self::default() }
    }

    /// Whether the caller stated `reading`.
    pub fn has(&self, reading: Reading) -> bool {
        self.readings.contains(&reading)
    }

    /// The base of the logarithms that the values are stated to be.
    pub(super) fn log_base(&self) -> Option<f64> {
        let bases =
            [(Reading::Log2, 2.0), (Reading::Log10, 10.0), (Reading::Ln, std::f64::consts::E)];
        bases.into_iter().find(|&(reading, _)| self.has(reading)).map(|(_, base)| base)
    }

    /// Fails if two readings contradict each other.
    pub fn check(&self) -> Result<()> {
        use Reading::*;
        let alternatives: [(&str, &[Reading]); 5] = [
            ("where the samples are", &[SamplesInRows, SamplesInColumns]),
            ("the scale", &[Linear, Log2, Log10, Ln]),
            ("empty cells", &[EmptyZero, EmptyMissing]),
            ("the decimal mark", &[DecimalPoint, DecimalComma]),
            ("repeated rows", &[RepeatsSummed, RepeatsOnce]),
        ];
        match alternatives.iter().find(|(_, all)| all.iter().filter(|&&r| self.has(r)).count() > 1)
        {
            Some((what, _)) => {
                Err(Error::invalid(format!("two readings disagree on {what}; give one")))
            }
            None => Ok(()),
        }
    }
}
