//! Reads a table from any of the files that users have.
//!
//! Each format yields a [`Grid`] of raw rows. [`entries`] says what each row stands for, and
//! [`features`] sums them into the table.

mod biom;
mod biom1;
mod biom2;
mod blanks;
mod census;
mod columns;
mod delimited;
mod entries;
mod features;
mod grid;
mod id;
mod join;
mod logs;
mod long;
mod measures;
mod repeats;
mod row;
mod unlike;
mod words;

use std::path::Path;

use grid::Grid;
pub use id::feature_id;

use super::{
    Loaded, MapFolder, Options, Reading, Table, Unit,
    text::{Content, Text},
};
use crate::{Error, Result};

/// Reads a table from a file, or from standard input for `-`.
///
/// The format is recognized by content: delimited text, xlsx, BIOM 1 or BIOM 2, each also
/// compressed. A [`MapFolder`] gives its counts, with their lengths.
///
/// Values are finite and not negative, or NaN where missing. KOs are spelled `K00001`.
pub fn read(path: &Path) -> Result<Loaded> {
    // A caller without options has no use for the remedies, which are options.
    let read = read_all(&[path], &Options::default());
    let mut loaded = read.map_err(|error| Error { remedy: None, ..error })?;
    loaded.notes.iter_mut().for_each(|note| note.remedy = None);
    Ok(loaded)
}

/// Reads a table that musicc wrote in this `unit`, just as it was.
pub fn read_written(path: &Path, unit: Unit) -> Result<Table> {
    Ok(read_all(&[path], &Options::as_written())?.table.with_unit(unit))
}

/// Reads tables as [`read`] does, and joins them by feature.
pub fn read_all(paths: &[impl AsRef<Path>], options: &Options) -> Result<Loaded> {
    options.check()?;
    let paths: Vec<&Path> = paths.iter().map(AsRef::as_ref).collect();
    let names = join::file_names(&paths);
    let tables = paths.iter().zip(&names).map(|(path, name)| {
        read_one(path, name, options).map_err(|e| if e.file.is_some() { e } else { e.about(path) })
    });
    let mut tables = tables.collect::<Result<Vec<_>>>()?;
    match tables.len() {
        0 => Err(Error::invalid("there is no table to read")),
        1 => Ok(tables.remove(0)),
        _ => join::join(tables, &paths, &names),
    }
}

/// Reads a file, whose sample is called `name` if it has no name of its own.
fn read_one(path: &Path, name: &str, options: &Options) -> Result<Loaded> {
    if let Some(folder) = MapFolder::open(path)? {
        return folder.read_counts();
    }
    let turned =
        |grid: Grid| if options.has(Reading::SamplesInRows) { grid.turn() } else { Ok(grid) };
    let mut grid = match Content::open(path)? {
        Content::Json(source) => turned(biom1::read(path, source, options)?)?,
        Content::Hdf5(source) => turned(biom2::read(path, source, options)?)?,
        text => {
            delimited::read(Text::new(path, text, options.worksheet.as_deref())?, name, options)?
        }
    };
    logs::settle(&mut grid, options)?;
    grid.notes.extend(unlike::note(&grid, options));
    features::assemble(grid, options)
}

impl Loaded {
    /// The table read again with its rows as the samples.
    pub(crate) fn turned(&self, options: &Options) -> Result<Self> {
        let grid = Grid {
            ids: self.table.features().to_vec(),
            samples: self.table.samples().to_vec(),
            values: self.table.values().iter().copied().collect(),
            notes: self.notes.clone(),
            ..Grid::default()
        };
        features::assemble(grid.turn()?, options)
    }
}

/// Why a number cannot be an abundance.
const NEGATIVE: &str = "is negative; give counts or abundances, not logarithms or differences";
