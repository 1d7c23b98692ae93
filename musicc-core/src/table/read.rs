//! Reads a table from any of the files that users have.
//!
//! Each format yields a [`Grid`] of raw rows, which [`features`] turns into the table.

mod biom;
mod biom1;
mod biom2;
mod columns;
mod delimited;
mod features;
mod id;
mod row;

use std::path::Path;

use crate::Note;

pub use id::feature_id;

use super::{
    Loaded,
    text::{Content, Text},
};
use crate::Result;

/// Reads a table from a file, or from standard input for `-`.
///
/// The format is recognized by content: delimited text, xlsx, BIOM 1 or BIOM 2, each also
/// compressed. Values are finite and not negative, or NaN where missing. KOs are spelled `K00001`.
pub fn read(path: &Path) -> Result<Loaded> {
    let grid = match Content::open(path)? {
        Content::Json(source) => biom1::read(path, source)?,
        Content::Hdf5(source) => biom2::read(path, source)?,
        text => delimited::read(path, Text::new(path, text)?)?,
    };
    features::assemble(path, grid)
}

/// A file's rows as they stand, with one column per sample.
#[derive(Debug, Default)]
struct Grid {
    corner: String,
    ids: Vec<String>,
    samples: Vec<String>,
    /// The values, row after row.
    values: Vec<f64>,
    /// Each row's taxon, if a column gives it.
    taxa: Option<Vec<String>>,
    /// Each row's gene length, if a column gives it.
    lengths: Option<Vec<f64>>,
    notes: Vec<Note>,
}

/// Why a number cannot be an abundance.
const NEGATIVE: &str = "is negative; give counts or abundances, not logarithms or differences";
