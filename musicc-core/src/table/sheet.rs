//! Small files of text cells: metadata, sample sheets, gene lengths and the like.

use std::{
    borrow::Cow,
    path::{Path, PathBuf},
};

use super::text::{Block, Content, Decimal, Text, plain};
use crate::{Error, Result};

/// The most memory that a sheet's cells may take.
const MAX_BYTES: usize = 512 << 20;

/// The rows of a TSV, CSV or xlsx file, without its titles, comments and empty rows.
#[derive(Debug, Clone)]
pub struct Sheet {
    /// The rows, all equally wide. The first is the header, if the file has one.
    pub rows: Vec<Row>,
    path: PathBuf,
    decimal: Decimal,
}

/// One row of a [`Sheet`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Row {
    /// The line of the file, counted from 1.
    pub line: u64,
    /// The cells, unquoted and trimmed.
    pub cells: Vec<String>,
}

impl Sheet {
    /// Reads a file that has at least one row, or standard input for `-`.
    pub fn read(path: &Path) -> Result<Self> {
        let Text { first_line, first_row, mut lines, .. } = Text::new(path, Content::open(path)?)?;
        let mut rows = vec![Row { line: first_line, cells: first_row }];
        let mut block = Block::default();
        let (mut width, mut text_bytes) = (filled(&rows[0].cells), 0);
        lines.read(&mut block)?;
        let separator = block.separator;
        while !block.lines.is_empty() {
            for line in &block.lines {
                let cells = block.cells(line).take(MAX_BYTES / size_of::<String>());
                let mut cells: Vec<String> = cells.map(Cow::into_owned).collect();
                cells.truncate(filled(&cells));
                cells.shrink_to_fit();
                width = width.max(cells.len());
                text_bytes += cells.iter().map(String::len).sum::<usize>() + size_of::<Row>();
                rows.push(Row { line: line.number, cells });
                if text_bytes + rows.len() * width * size_of::<String>() > MAX_BYTES {
                    let limit = MAX_BYTES >> 20;
                    return Err(Error::in_file(
                        path,
                        format!(
                            "its cells take more than the limit of {limit} MiB for this kind of file; check that it is the right file"
                        ),
                    ));
                }
            }
            lines.read(&mut block)?;
        }
        rows.retain(|row| filled(&row.cells) > 0);
        let margin =
            rows.iter().filter_map(|row| row.cells.iter().position(|c| !c.is_empty())).min();
        let margin = margin.ok_or_else(|| Error::in_file(path, "the file holds no rows"))?;
        for row in &mut rows {
            row.cells.resize(width, String::new());
            row.cells.drain(..margin);
        }
        let decimal = Decimal::of(rows.iter().flat_map(|row| &row.cells[1..]), separator);
        Ok(Self { rows, path: path.to_owned(), decimal })
    }

    /// The column that the first row calls by the first of `names` that it has.
    ///
    /// Letter case and punctuation are ignored, so `sampleid` finds `#Sample_ID`.
    pub fn column(&self, names: &[&str]) -> Option<usize> {
        let header: Vec<String> = self.rows.first()?.cells.iter().map(|cell| plain(cell)).collect();
        names.iter().map(|name| plain(name)).find_map(|name| header.iter().position(|c| *c == name))
    }

    /// The finite number in a cell, or NaN if the cell is empty or `NA`.
    pub fn number(&self, row: &Row, column: usize) -> Result<f64> {
        let cell = row.cells.get(column).map_or("", String::as_str);
        let fault = |fault| self.error(row, format!("{cell:?} in column {} {fault}", column + 1));
        self.decimal.parse(cell).map_err(fault)
    }

    /// A fault in `row`, with its file and line.
    pub fn error(&self, row: &Row, message: impl Into<String>) -> Error {
        Error::at_line(&self.path, row.line, message)
    }
}

/// The number of cells up to the last that is not empty.
fn filled(cells: &[String]) -> usize {
    cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
}
