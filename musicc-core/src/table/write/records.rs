//! Writes results row by row.

use std::io::{self, Write};

use super::cell;

/// Writes TSV rows cell by cell. All tab-separated results go through it.
///
/// Text stays text: a cell with a tab, line break or quote is quoted, and one that a spreadsheet
/// would run as a formula gets an apostrophe in front.
pub struct Records<'a> {
    out: &'a mut dyn Write,
    separator: u8,
    line: Vec<u8>,
}

impl<'a> Records<'a> {
    /// Writes the header line.
    pub fn new<S: AsRef<str>>(
        out: &'a mut dyn Write,
        header: impl IntoIterator<Item = S>,
    ) -> io::Result<Self> {
        Self::separated(out, b'\t', header)
    }

    /// Goes on below a header that is written already.
    pub(super) fn continuing(out: &'a mut dyn Write) -> Self {
        Self { out, separator: b'\t', line: Vec::new() }
    }

    pub(super) fn separated<S: AsRef<str>>(
        out: &'a mut dyn Write,
        separator: u8,
        header: impl IntoIterator<Item = S>,
    ) -> io::Result<Self> {
        let mut records = Self { out, separator, line: Vec::new() };
        // A header such as `#OTU ID` stays unquoted, as the tools that write it expect.
        header.into_iter().for_each(|name| _ = records.push(name.as_ref(), false));
        records.end().map(|()| records)
    }

    /// Adds a text cell.
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.push(text, self.line.is_empty())
    }

    fn push(&mut self, text: &str, starts_row: bool) -> &mut Self {
        cell::push_text(&mut self.line, text, self.separator, starts_row);
        self.line.push(self.separator);
        self
    }

    /// Adds a number cell.
    pub fn number(&mut self, value: f64) -> &mut Self {
        cell::push_number(&mut self.line, value);
        self.line.push(self.separator);
        self
    }

    /// Ends the row.
    pub fn end(&mut self) -> io::Result<()> {
        self.line.pop();
        self.line.push(b'\n');
        let written = self.out.write_all(&self.line);
        self.line.clear();
        written
    }
}
