//! What the two versions of BIOM share: named rows and columns, and cells given by position.

use std::path::Path;

use super::{Grid, NEGATIVE};
use crate::{Error, Result, table::limits};

/// The largest BIOM file, after decompression.
pub(super) const MAX_BYTES: u64 = 4 << 30;

/// A grid of zeros.
pub(super) fn zeros(path: &Path, ids: Vec<String>, samples: Vec<String>) -> Result<Grid> {
    let mut values = Vec::new();
    limits::reserve(path, &mut values, ids.len(), samples.len())?;
    values.resize(ids.len() * samples.len(), 0.0);
    Ok(Grid { corner: "#OTU ID".to_owned(), ids, samples, values, ..Grid::default() })
}

/// Adds `value` to a cell, as entries of a sparse matrix that share a cell are summed.
pub(super) fn add(
    path: &Path,
    grid: &mut Grid,
    row: usize,
    column: usize,
    value: f64,
) -> Result<()> {
    let fault = match (grid.ids.get(row), grid.samples.get(column)) {
        (Some(id), Some(sample)) if value < 0.0 || value.is_infinite() => {
            let fault = if value < 0.0 { NEGATIVE } else { "is not a finite number; correct it" };
            format!("{value} for {id} in sample {sample} {fault}")
        }
        (Some(_), Some(_)) => {
            grid.values[row * grid.samples.len() + column] += value;
            return Ok(());
        }
        _ => format!(
            "the BIOM matrix has a cell at [{row}, {column}], outside its {} rows and {} columns; export the table again",
            grid.ids.len(),
            grid.samples.len()
        ),
    };
    Err(Error::in_file(path, fault))
}
