//! Streams a text file line by line, in bounded memory.

use std::{
    io::{self, BufRead, Read},
    path::{Path, PathBuf},
};

use super::{Source, open_text};
use crate::{Cause, Error, Result};

/// The longest line, in bytes.
const MAX_LINE_BYTES: u64 = 16 << 20;

/// The lines of a text file that are not blank.
pub struct Lines {
    source: Source,
    path: PathBuf,
    line: String,
    number: u64,
}

impl Lines {
    /// Opens a file, compressed or not, or standard input for `-`.
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self { source: open_text(path)?, path: path.to_owned(), line: String::new(), number: 0 })
    }

    /// Moves to the next line that is not blank, if there is one.
    pub fn advance(&mut self) -> Result<bool> {
        loop {
            self.line.clear();
            self.number += 1;
            let length = (&mut self.source)
                .take(MAX_LINE_BYTES)
                .read_line(&mut self.line)
                .map_err(|e| Error::io(&self.path, "read", e))?;
            if length as u64 == MAX_LINE_BYTES {
                return Err(self.error(
                    "the line is longer than the limit of 16 MiB; check that it is the right file",
                ).because(Cause::Limit));
            }
            if self.text().contains('\r') {
                return Err(self.error(
                    "lines end in a bare carriage return; save the file with Unix or Windows line ends",
                ));
            }
            let is_filler = |c: char| c.is_whitespace() || matches!(c, ',' | ';' | '"');
            // A spreadsheet's empty row is blank; a quote that closes the text of earlier lines is not.
            let is_blank = self.line.chars().all(is_filler)
                && self.line.matches('"').count().is_multiple_of(2);
            if length == 0 || !is_blank {
                return Ok(length > 0);
            }
        }
    }

    /// The current line, without its end.
    pub fn text(&self) -> &str {
        self.line.trim_end_matches(['\n', '\r'])
    }

    /// The current line's number, from 1.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// A fault on the current line.
    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::at_line(&self.path, self.number, message)
    }

    /// The rest of the file, from the start of the current line.
    pub fn into_rest(self) -> Source {
        Box::new(io::Cursor::new(self.line).chain(self.source))
    }
}
