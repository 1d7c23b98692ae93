//! The rows of a file of hits, under whichever header came last.

use std::path::Path;

use musicc_core::{Cause, Error, Remedy, Result, io::Lines};

use super::columns::{Columns, FIELDS, Row};

pub(super) struct Rows {
    lines: Lines,
    columns: Option<Columns>,
    /// Whether the caller named the columns, so that headers do not count.
    are_named: bool,
    /// The last comment that named the columns. BLAST repeats it for every read.
    header: String,
    wants_length: bool,
    /// The column that was taken for the protein's length, although nothing names it.
    pub guessed_length: Option<usize>,
}

impl Rows {
    pub fn open(path: &Path, columns: Option<&Columns>, wants_length: bool) -> Result<Self> {
        Ok(Self {
            lines: Lines::open(path)?,
            columns: columns.cloned(),
            are_named: columns.is_some(),
            header: String::new(),
            wants_length,
            guessed_length: None,
        })
    }

    /// Moves to the next line, if there is one.
    pub fn advance(&mut self) -> Result<bool> {
        self.lines.advance()
    }

    /// The current line, unless it is a comment or a header.
    pub fn row(&mut self) -> Result<Option<Row<'_>>> {
        let line = self.lines.text();
        let is_comment = line.starts_with('#');
        if is_comment {
            let may_name = self.columns.is_none() || line.starts_with(FIELDS);
            if self.are_named || !may_name || line == self.header {
                return Ok(None);
            }
        } else {
            let is_first = self.columns.is_none();
            let standard = || Columns::standard(line, self.wants_length);
            let columns = self.columns.get_or_insert_with(standard);
            match columns.row(line) {
                Ok(row) => {
                    if is_first {
                        self.guessed_length = columns.length_column();
                    }
                    return Ok(Some(row));
                }
                Err(fault) if Columns::from_header(line).is_none() => return Err(fault),
                Err(_) if self.are_named => return Ok(None),
                Err(_) => {}
            }
        }
        match Columns::from_header(line) {
            Some(columns) => (self.columns, self.header) = (Some(columns), line.to_owned()),
            None if line.starts_with(FIELDS) => {
                let message = "the header does not name a query, a subject and a bit score";
                return Err(Error::new(Cause::Malformed, message).remedy(Remedy::Columns));
            }
            None => {}
        }
        Ok(None)
    }

    /// A fault, placed on the current line.
    pub fn place(&self, fault: Error) -> Error {
        Error { cause: fault.cause, remedy: fault.remedy, ..self.lines.error(fault.message) }
    }
}

/// Hands each row's read and protein to `take`, until it returns false or a row is at fault.
pub(crate) fn visit(
    path: &Path,
    columns: Option<&Columns>,
    mut take: impl FnMut(&[u8], &[u8]) -> bool,
) {
    let Ok(mut rows) = Rows::open(path, columns, false) else { return };
    while let Ok(true) = rows.advance() {
        let Ok(row) = rows.row() else { return };
        if row.is_some_and(|row| !take(row.query.as_bytes(), row.subject.as_bytes())) {
            return;
        }
    }
}
