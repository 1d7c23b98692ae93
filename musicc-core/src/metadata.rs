//! Facts about samples, such as their group.

mod column;
mod names;

use std::path::{Path, PathBuf};

use column::Column;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::{
    Error, Note, Remedy, Result, Topic,
    table::{Loaded, Options, Reading, Row, Sheet, is_missing, name_some},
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
    /// Reads a file with a header and one row per sample, or one column per sample. The column that
    /// names the most of `samples` names the rows.
    ///
    /// Names match where that is one to one, even if they differ in letter case, punctuation, leading
    /// zeros, or in what stands before or after them all.
    pub fn read(path: &Path, samples: &[String]) -> Result<Self> {
        Self::read_with(path, samples, &Options::default())
    }

    /// Like [`read`](Self::read), following the `options` with which the table was read.
    pub fn read_with(path: &Path, samples: &[String], options: &Options) -> Result<Self> {
        Self::new(path, Sheet::read(path)?, samples, options)
    }

    /// Like [`read_with`](Self::read_with), for the samples of a table. If it is the table's rows
    /// that the file names, the table is turned.
    pub fn read_for(path: &Path, loaded: &mut Loaded, options: &Options) -> Result<Self> {
        let sheet = Sheet::read(path)?;
        let own = Self::new(path, sheet.clone(), loaded.table.samples(), options);
        let is_stated =
            options.has(Reading::SamplesInColumns) || options.has(Reading::SamplesInRows);
        // Numbers among the names can make some features, such as OTU1, pass for samples.
        let is_weak = |own: &Self| {
            own.rows.contains(&None)
                && own.notes.iter().any(|note| note.remedy == Some(Remedy::SampleNames))
        };
        let least = own.as_ref().map_or(Some(0), |own| is_weak(own).then(|| own.matches()));
        let features = loaded.table.features();
        if let Some(least) = least.filter(|&least| {
            !is_stated
                && (least == 0 || features.len() <= sheet.rows.len().max(sheet.rows[0].cells.len()))
        }) {
            let rows = Self::new(path, sheet, features, options);
            if let Some(rows) =
                rows.ok().filter(|m| 2 * m.matches() > m.rows.len() && m.matches() >= least)
            {
                *loaded = loaded.turned(options)?;
                return Ok(rows);
            }
        }
        own
    }

    fn new(path: &Path, mut sheet: Sheet, samples: &[String], options: &Options) -> Result<Self> {
        let mut notes = std::mem::take(&mut sheet.notes);
        let in_rows = matched(&sheet, samples, options);
        if in_rows < samples.len().min(sheet.rows[0].cells.len() - 1)
            && !options.has(Reading::MetadataInRows)
        {
            let turned = sheet.clone().turn();
            if matched(&turned, samples, options) > in_rows.max(1) {
                notes.push(
                    Note::new(Topic::Guessed, "read one sample from each column of the metadata")
                        .remedy(Remedy::MetadataRows),
                );
                sheet = turned;
            }
        }
        let column = Column::best(&sheet, samples, options);
        let (header, id_column) = (&sheet.rows[0], column.as_ref().map_or(0, |column| column.at));
        let names = sheet.rows.iter().map(|row| &*row.cells[id_column]).unique().collect_vec();
        let own = samples.iter().map(String::as_str).collect_vec();
        let with_header =
            (in_rows < samples.len()).then(|| names::contained(&names, &own)).flatten();
        if own.contains(&names[0]) || with_header.is_some_and(|matches| matches[0].is_some()) {
            let message = "the first row holds a sample; give one row per sample below a header \
                           line that names the columns";
            return Err(sheet.error(header, message));
        }
        let column = column.ok_or_else(|| {
            Error::unsuitable(format!(
                "no column holds the table's sample names ({}) one to one; the first holds {}. Give one row \
                 per sample, named as in the table",
                name_some(samples),
                name_some(&names[1..])
            )).about(path)
        })?;
        if let Some(rival) = column.rival {
            let message = format!(
                "both column {} and column {} fit the samples, in different orders; call the right one \"sample\"",
                column.at + 1,
                rival + 1
            );
            return Err(sheet.error(header, message));
        }
        let (rows, remarks) = assign(&sheet, &column, samples)?;
        notes.extend(remarks);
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

    /// Whether a sample has a row.
    pub fn has(&self, sample: usize) -> bool {
        self.rows[sample].is_some()
    }

    /// A fault in the file as a whole.
    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::in_file(&self.path, message)
    }

    fn matches(&self) -> usize {
        self.rows.iter().flatten().count()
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

/// How many of `samples` the best column of `sheet` names.
fn matched(sheet: &Sheet, samples: &[String], options: &Options) -> usize {
    Column::best(sheet, samples, options).map_or(0, |column| column.count())
}

/// Each sample's row, and notes on the rows that fit no sample or fit one only loosely.
fn assign(
    sheet: &Sheet,
    column: &Column<'_>,
    samples: &[String],
) -> Result<(Vec<Option<usize>>, Vec<Note>)> {
    let places: FxHashMap<&str, usize> = column.pairs().collect();
    let (mut rows, mut foreign) = (vec![None; samples.len()], Vec::new());
    for (at, row) in sheet.rows.iter().enumerate().skip(1) {
        let name = &row.cells[column.at];
        let Some(&sample) = places.get(name.as_str()) else {
            foreign.push(name.clone());
            continue;
        };
        let first: &Row = &sheet.rows[*rows[sample].get_or_insert(at)];
        if first.cells != row.cells {
            let message =
                format!("sample {name:?} has other values on line {}; keep one row", first.line);
            return Err(sheet.error(row, message));
        }
    }
    let respelled = column.pairs().filter(|&(name, sample)| name != samples[sample]);
    let respelled =
        respelled.map(|(name, sample)| format!("{name} as {}", samples[sample])).collect();
    let unlisted =
        samples.iter().zip(&rows).filter(|(_, row)| row.is_none()).map(|(name, _)| name.clone());
    let notes = [
        listed(Topic::Guessed, "samples matched although their names differ", respelled)
            .map(|note| note.remedy(Remedy::SampleNames)),
        listed(Topic::LeftOut, "samples of the metadata that the table lacks", foreign),
        listed(Topic::LeftOut, "samples of the table that the metadata lack", unlisted.collect()),
    ];
    Ok((rows, notes.into_iter().flatten().collect()))
}

fn listed(topic: Topic, what: &str, names: Vec<String>) -> Option<Note> {
    (!names.is_empty())
        .then(|| Note::new(topic, format!("{what} ({}): {}", names.len(), name_some(names))))
}
