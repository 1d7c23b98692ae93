//! Small files of text cells: metadata, sample sheets, gene lengths and the like.

use std::{
    borrow::Cow,
    io::Cursor,
    path::{Path, PathBuf},
};

use super::{
    limits::{self, MAX_COLUMNS},
    text::{Block, Content, Decimal, Text, plain},
};
use crate::{Cause, Error, Note, Result, io::read_limited};

/// The most memory that a sheet's cells may take.
const MAX_BYTES: usize = 512 << 20;

/// The rows of a TSV, CSV or xlsx file, without its titles, comments and empty rows.
#[derive(Debug, Clone)]
pub struct Sheet {
    /// The rows, all equally wide. The first is the header, if the file has one.
    pub rows: Vec<Row>,
    /// What was left out, for the user.
    pub notes: Vec<Note>,
    path: PathBuf,
    decimal: Decimal,
    separator: u8,
    /// The line of each column, if the rows are the file's columns.
    turned: Option<Vec<u64>>,
}

/// One row of a [`Sheet`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Row {
    /// The line of the file, counted from 1.
    pub line: u64,
    /// The cells, unquoted and trimmed.
    pub cells: Vec<String>,
}

/// A file that holds either cells or a format of its own.
#[derive(Debug, Clone)]
pub enum Ragged {
    /// Rows that may differ in length.
    Rows(Vec<Row>),
    /// The whole text, with Unix line ends.
    Text(String),
}

impl Sheet {
    /// Reads a file that has at least one row, or standard input for `-`.
    pub fn read(path: &Path) -> Result<Self> {
        Self::read_keeping(path, |_| false)
    }

    /// Reads a file that may lack a header. A row that `is_data` is no title, however short.
    pub fn read_keeping(path: &Path, is_data: impl Fn(&[String]) -> bool) -> Result<Self> {
        let mut text = Text::new(path, Content::open(path)?, None)?;
        let (line, cells) =
            text.lines.first_data(is_data).unwrap_or_else(|| text.lines.first_row(|_| false));
        let mut rows = vec![Row::new(line, cells)];
        let separator = read_rows(path, &mut text, &mut rows)?;
        let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        check_size(path, rows.len() * width * size_of::<String>())?;
        let starts = rows.iter().filter_map(|row| row.cells.iter().position(|c| !c.is_empty()));
        let margin = starts.min().unwrap_or(0);
        for row in &mut rows {
            row.cells.resize(width, String::new());
            row.cells.drain(..margin);
        }
        let decimal = Decimal::of(rows.iter().flat_map(|row| &row.cells[1..]), separator);
        Ok(Self {
            rows,
            notes: notes(text),
            path: path.to_owned(),
            decimal,
            separator,
            turned: None,
        })
    }

    /// Hands the rows of a file of any length to `accept`, and gives the notes. Each row ends at
    /// its last filled cell.
    pub(crate) fn stream(
        path: &Path,
        mut accept: impl FnMut(Row) -> Result<()>,
    ) -> Result<Vec<Note>> {
        let mut text = Text::new(path, Content::open(path)?, None)?;
        let (line, cells) = text.lines.first_row(|_| false);
        accept(Row::new(line, cells))?;
        each_row(path, &mut text, accept)?;
        Ok(notes(text))
    }

    /// The sheet whose rows are these columns. Their `line` is the column's number.
    pub(crate) fn turn(self) -> Self {
        let column = |at: usize| Row {
            line: at as u64 + 1,
            cells: self.rows.iter().map(|row| row.cells[at].clone()).collect(),
        };
        let rows = (0..self.rows[0].cells.len()).map(column).collect();
        Self { turned: Some(self.rows.iter().map(|row| row.line).collect()), rows, ..self }
    }

    /// Declares that a column holds counts or lengths, in which `1.234` may be 1234.
    pub(crate) fn expect_counts(&mut self, column: usize) {
        self.decimal =
            Decimal::of_counts(self.rows.iter().map(|row| &row.cells[column]), self.separator);
    }

    /// Reads a file whose rows differ in length, such as GMT. No row is taken for a title or a
    /// header, and each ends at its last filled cell.
    pub fn read_ragged(path: &Path) -> Result<Vec<Row>> {
        ragged_rows(path, Content::open(path)?)
    }

    /// Like [`read_ragged`](Self::read_ragged), but a text that `is_other` is given whole.
    pub fn read_ragged_unless(path: &Path, is_other: impl Fn(&str) -> bool) -> Result<Ragged> {
        let (source, again): (_, fn(_) -> _) = match Content::open(path)? {
            Content::Text(source) => (source, Content::Text),
            Content::Json(source) => (source, Content::Json),
            binary => return ragged_rows(path, binary).map(Ragged::Rows),
        };
        let bytes = read_limited(source, path, MAX_BYTES as u64)?;
        match String::from_utf8_lossy(&bytes).replace("\r\n", "\n").replace('\r', "\n") {
            text if is_other(&text) => Ok(Ragged::Text(text)),
            _ => ragged_rows(path, again(Box::new(Cursor::new(bytes)))).map(Ragged::Rows),
        }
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
        let (line, column) = match &self.turned {
            Some(lines) => (lines[column], row.line),
            None => (row.line, column as u64 + 1),
        };
        let fault = |fault| {
            Error::at_line(&self.path, line, format!("{cell:?} in column {column} {fault}"))
        };
        self.decimal.parse(cell).map_err(fault)
    }

    /// A fault in `row`, with its file and line.
    pub fn error(&self, row: &Row, message: impl Into<String>) -> Error {
        match self.turned {
            Some(_) => {
                Error::in_file(&self.path, format!("column {}: {}", row.line, message.into()))
            }
            None => Error::at_line(&self.path, row.line, message),
        }
    }
}

impl Row {
    fn new(line: u64, mut cells: Vec<String>) -> Self {
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
        cells.shrink_to_fit();
        Self { line, cells }
    }
}

fn ragged_rows(path: &Path, content: Content) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    read_rows(path, &mut Text::new(path, content, None)?, &mut rows).map(|_| rows)
}

/// Adds the rest of `text` to `rows`, drops the empty ones, and returns the separator.
fn read_rows(path: &Path, text: &mut Text<'_>, rows: &mut Vec<Row>) -> Result<u8> {
    let mut bytes = 0;
    let separator = each_row(path, text, |row| {
        bytes += size_of::<Row>() + size_of_val(&*row.cells);
        bytes += row.cells.iter().map(String::len).sum::<usize>();
        rows.push(row);
        check_size(path, bytes)
    })?;
    rows.retain(|row| !row.cells.is_empty());
    if rows.is_empty() {
        return Err(Error::in_file(path, "the file holds no rows"));
    }
    Ok(separator)
}

/// Hands the rest of `text` to `accept`, and returns the separator.
fn each_row(
    path: &Path,
    text: &mut Text<'_>,
    mut accept: impl FnMut(Row) -> Result<()>,
) -> Result<u8> {
    let mut block = Block::default();
    text.lines.read(&mut block)?;
    while !block.lines.is_empty() {
        for line in &block.lines {
            let cells: Vec<String> =
                block.cells(line).take(MAX_COLUMNS + 1).map(Cow::into_owned).collect();
            limits::check(0, cells.len()).map_err(|error| error.about(path))?;
            accept(Row::new(line.number, cells))?;
        }
        text.lines.read(&mut block)?;
    }
    Ok(block.separator)
}

/// The notes on a `text` that has been read to its end.
fn notes(text: Text<'_>) -> Vec<Note> {
    let notes = text.notes.into_iter().map(|note| Note { remedy: None, ..note });
    let path = text.lines.path.display();
    notes.chain(text.lines.commented_rows()).map(|note| note.of(&path)).collect()
}

fn check_size(path: &Path, bytes: usize) -> Result<()> {
    if bytes <= MAX_BYTES {
        return Ok(());
    }
    let limit = MAX_BYTES >> 20;
    Err(Error::in_file(
        path,
        format!(
            "its cells take more than the limit of {limit} MiB for this kind of file; check that it is the right file"
        ),
    ).because(Cause::Limit))
}
