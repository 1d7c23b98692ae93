//! Facts about samples, such as their group.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::{
    Error, Note, Result, Topic,
    table::{Row, Sheet, is_missing, name_some},
};

/// A metadata file, matched by name to the samples of a table.
#[derive(Debug, Clone)]
pub struct Metadata {
    path: PathBuf,
    sheet: Sheet,
    id_column: usize,
    /// Each sample's row in the sheet.
    rows: Vec<Option<usize>>,
    /// The samples that only one side has, for the user.
    pub notes: Vec<Note>,
}

impl Metadata {
    /// Reads a file with a header and one row per sample. The column that holds the most of
    /// `samples` names the rows.
    ///
    /// Names that differ only in letter case and punctuation, as after R's `make.names`, match if
    /// that leaves no doubt.
    pub fn read(path: &Path, samples: &[String]) -> Result<Self> {
        let sheet = Sheet::read(path)?;
        let names = Names::new(samples);
        let body = &sheet.rows[1..];
        let matches = |column: usize| {
            body.iter().filter_map(|r| names.find(&r.cells[column])).unique().count()
        };
        let id_column =
            (0..sheet.rows[0].cells.len()).rev().max_by_key(|&c| matches(c)).unwrap_or(0);
        if names.exact.contains_key(sheet.rows[0].cells[id_column].as_str()) {
            let message = "the first row holds a sample; give one row per sample below a header \
                           line that names the columns";
            return Err(sheet.error(&sheet.rows[0], message));
        } else if matches(id_column) == 0 {
            return Err(Error::in_file(
                path,
                format!(
                    "no column holds the table's sample names ({}); the first holds {}. Give one row \
                     per sample, named as in the table",
                    name_some(samples),
                    name_some(body.iter().map(|row| &row.cells[0]))
                ),
            ));
        }
        let (rows, mut notes) = assign(&sheet, id_column, &names)?;
        let unlisted = samples.iter().zip(&rows).filter(|(_, row)| row.is_none()).map(|(s, _)| s);
        notes.extend(listed(
            Topic::LeftOut,
            "samples of the table that the metadata lack",
            unlisted.collect(),
        ));
        Ok(Self { path: path.to_owned(), sheet, id_column, rows, notes })
    }

    /// The names of the columns, but for that of the sample names.
    pub fn columns(&self) -> impl Iterator<Item = &str> {
        let header = self.sheet.rows[0].cells.iter().enumerate();
        header.filter(|(at, name)| *at != self.id_column && !name.is_empty()).map(|(_, n)| &**n)
    }

    /// Each sample's text in a column; `None` if it is missing or the sample has no row.
    ///
    /// Spellings that differ only in letter case are one label, unless that would leave only one.
    pub fn labels(&self, column: &str) -> Result<Vec<Option<&str>>> {
        let exact = self.cells(column)?;
        let mut spellings = FxHashMap::default();
        let merged = exact
            .iter()
            .map(|cell| cell.map(|text| *spellings.entry(text.to_lowercase()).or_insert(text)))
            .collect();
        Ok(if spellings.len() > 1 { merged } else { exact })
    }

    /// Each sample's text in a column, exactly as it is written.
    pub fn cells(&self, column: &str) -> Result<Vec<Option<&str>>> {
        let at = self.position(column)?;
        let cell = |row: Option<_>| row.map(|row: &Row| &*row.cells[at]).filter(|c| !is_missing(c));
        Ok(self.sample_rows().map(cell).collect())
    }

    /// Each sample's number in a column, NaN where it is missing; `None` for a column of text.
    /// A column in which most cells are numbers, but not all, is an error.
    pub fn numbers(&self, column: &str) -> Result<Option<Vec<f64>>> {
        let at = self.position(column)?;
        let parsed = self
            .sample_rows()
            .map(|row| row.map_or(Ok(f64::NAN), |row| self.sheet.number(row, at)))
            .collect_vec();
        let numbers = parsed.iter().flatten().filter(|number| !number.is_nan()).count();
        if numbers <= parsed.iter().filter(|cell| cell.is_err()).count() {
            return Ok(None);
        }
        parsed.into_iter().collect::<Result<_>>().map(Some)
    }

    /// A fault in the file as a whole.
    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::in_file(&self.path, message)
    }

    fn sample_rows(&self) -> impl Iterator<Item = Option<&Row>> {
        self.rows.iter().map(|row| row.map(|row| &self.sheet.rows[row]))
    }

    fn position(&self, column: &str) -> Result<usize> {
        let header = &self.sheet.rows[0];
        match header.cells.iter().positions(|name| name == column).collect_vec()[..] {
            [at] => Ok(at),
            [] => self.sheet.column(&[column]).ok_or_else(|| {
                let names = self.columns().take(50).join(", ");
                self.error(format!("there is no column {column:?}; choose from {names}"))
            }),
            _ => Err(self
                .sheet
                .error(header, format!("two columns are named {column:?}; rename one"))),
        }
    }
}

/// Each sample's row, and notes on the rows that fit no sample or fit one only loosely.
fn assign(
    sheet: &Sheet,
    column: usize,
    names: &Names<'_>,
) -> Result<(Vec<Option<usize>>, Vec<Note>)> {
    let mut rows: Vec<Option<usize>> = vec![None; names.exact.len()];
    let (mut foreign, mut respelled) = (Vec::new(), Vec::new());
    let is_exact = |at: usize| names.exact.contains_key(sheet.rows[at].cells[column].as_str());
    for at in (1..sheet.rows.len()).sorted_by_key(|&at| !is_exact(at)) {
        let (row, name) = (&sheet.rows[at], &sheet.rows[at].cells[column]);
        match names.find(name).map(|sample| (sample, rows[sample])) {
            Some((sample, None)) => {
                rows[sample] = Some(at);
                respelled.extend((!is_exact(at)).then_some(name));
            }
            Some((_, Some(first))) if sheet.rows[first].cells == row.cells => {}
            Some((_, Some(first))) if is_exact(at) == is_exact(first) => {
                let line = sheet.rows[first].line;
                let message =
                    format!("sample {name:?} has other values on line {line}; keep one row");
                return Err(sheet.error(row, message));
            }
            _ => foreign.push(name),
        }
    }
    let notes = [
        listed(
            Topic::Guessed,
            "samples matched without regard to letter case and punctuation",
            respelled,
        ),
        listed(Topic::LeftOut, "samples of the metadata that the table lacks", foreign),
    ];
    Ok((rows, notes.into_iter().flatten().collect()))
}

fn listed(topic: Topic, what: &str, names: Vec<&String>) -> Option<Note> {
    (!names.is_empty())
        .then(|| Note::new(topic, format!("{what} ({}): {}", names.len(), name_some(names))))
}

/// Finds a table's samples by name.
struct Names<'a> {
    exact: FxHashMap<&'a str, usize>,
    /// `None` where several samples share the spelling.
    loose: FxHashMap<String, Option<usize>>,
}

impl<'a> Names<'a> {
    fn new(samples: &'a [String]) -> Self {
        let mut loose = FxHashMap::default();
        for (at, sample) in samples.iter().enumerate() {
            loose.entry(Self::loosen(sample)).and_modify(|found| *found = None).or_insert(Some(at));
        }
        Self { exact: samples.iter().map(String::as_str).zip(0..).collect(), loose }
    }

    fn find(&self, name: &str) -> Option<usize> {
        self.exact.get(name).copied().or_else(|| *self.loose.get(&Self::loosen(name))?)
    }

    /// R replaces punctuation by points, and puts an X before a leading digit.
    fn loosen(name: &str) -> String {
        let rest =
            name.strip_prefix('X').filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        rest.unwrap_or(name).to_lowercase().replace(|c: char| !c.is_alphanumeric(), ".")
    }
}
