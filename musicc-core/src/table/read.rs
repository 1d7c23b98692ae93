//! Reads a table from a file.

use std::path::Path;

use ndarray::Array2;

use super::{Loaded, Table, Unit};
use crate::{Error, Result, io};

/// Reads a tab-separated table.
pub fn read(path: &Path) -> Result<Loaded> {
    let text = io::read_text(path, 4 << 30)?;
    let mut lines = text.lines().map(|line| line.split('\t'));
    let samples: Vec<String> =
        lines.next().into_iter().flatten().skip(1).map(str::to_owned).collect();
    let (mut features, mut values) = (Vec::new(), Vec::new());
    for (mut cells, line) in lines.zip(2..) {
        features.extend(cells.next().map(str::to_owned));
        for cell in cells {
            let value = if cell == "NA" { Ok(f64::NAN) } else { cell.parse() };
            values
                .push(value.map_err(|_| {
                    Error::at_line(path, line, format!("{cell:?} is not a number"))
                })?);
        }
    }
    let values = Array2::from_shape_vec((features.len(), samples.len()), values)
        .map_err(|_| Error::in_file(path, "rows differ in length"))?;
    let corner = text.split('\t').next().unwrap_or_default();
    Ok(Loaded::new(Table::new(features, samples, values, Unit::Unknown)?, corner))
}
