//! Writes tables and other tab-separated results.

use std::io::{self, Write};

use super::Table;

impl Table {
    /// Writes the table as TSV, with `corner` as the name of the feature column.
    pub fn write_tsv(&self, out: &mut dyn Write, corner: &str) -> io::Result<()> {
        let mut records =
            Records::new(out, [corner].into_iter().chain(self.samples.iter().map(String::as_str)))?;
        for (feature, row) in self.features.iter().zip(self.values.rows()) {
            records.text(feature);
            row.iter().for_each(|&value| _ = records.number(value));
            records.end()?;
        }
        Ok(())
    }
}

/// The shortest text that reads back as `value`; `NA` if it is missing.
pub fn number(value: f64) -> String {
    if value.is_nan() {
        "NA".to_owned()
    } else {
        zmij::Buffer::new().format(value).trim_end_matches(".0").to_owned()
    }
}

/// Writes TSV rows cell by cell. All tab-separated results go through it.
pub struct Records<'a> {
    out: &'a mut dyn Write,
    line: Vec<u8>,
}

impl<'a> Records<'a> {
    /// Writes the header line.
    pub fn new<S: AsRef<str>>(
        out: &'a mut dyn Write,
        header: impl IntoIterator<Item = S>,
    ) -> io::Result<Self> {
        let mut records = Self { out, line: Vec::new() };
        header.into_iter().for_each(|name| _ = records.text(name.as_ref()));
        records.end().map(|()| records)
    }

    /// Adds a text cell.
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.line.extend_from_slice(text.as_bytes());
        self.line.push(b'\t');
        self
    }

    /// Adds a number cell.
    pub fn number(&mut self, value: f64) -> &mut Self {
        self.line.extend_from_slice(number(value).as_bytes());
        self.line.push(b'\t');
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
