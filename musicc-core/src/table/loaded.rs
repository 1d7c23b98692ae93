//! A table as it came from a file.

use std::io::{self, Write};

use ndarray::Array2;

use super::{Format, Strata, Table, Unit, write};
use crate::Note;

/// A table, with what else its file held and what the reader has to say about it.
#[derive(Debug, Clone)]
pub struct Loaded {
    /// The features and samples that may enter sums, in the file's order.
    pub table: Table,
    /// What was left out or merged, for the user.
    pub notes: Vec<Note>,
    /// The name of the feature column.
    pub corner: String,
    /// The length in bases by which to divide each cell, NaN where it is unknown: one column for all
    /// samples, or one for each. For a sum of genes, it gives the sum of each divided by its own.
    pub lengths: Option<Array2<f64>>,
    /// Whether these are the caller's lengths of the genes, rather than the file's.
    pub has_given_lengths: bool,
    /// The `FEATURE|taxon` rows.
    pub strata: Strata,
}

impl Loaded {
    /// Writes the table as it is now, each feature followed by its strata, which keep their share
    /// of it. Log ratios have no shares, so they are written without strata.
    ///
    /// The table's values may have changed since it was read, but not its rows or columns.
    pub fn write(&self, out: &mut dyn Write, format: Format) -> io::Result<()> {
        let none = Strata::default();
        let strata = if self.table.unit() == Unit::LogRatio { &none } else { &self.strata };
        write::table(out, format, &self.corner, write::MISSING, &self.table, strata)
    }
}
