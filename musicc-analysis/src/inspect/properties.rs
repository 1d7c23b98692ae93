//! Sorts the columns of the metadata into groupings and numeric measures.

use std::{collections::HashMap, path::PathBuf};

use itertools::Itertools;
use musicc_core::{Error, Note, Result, Topic, metadata::Metadata, table::Options};

use super::{Grouping, Measure, Study};

/// A text column with more values than this names subjects or runs rather than groups.
const MOST_LEVELS: usize = 12;
/// The limit for a column that the user chose.
const MOST_CHOSEN_LEVELS: usize = 100;

/// What is known about the pooled samples.
#[derive(Default)]
pub struct Properties {
    /// The first one colours the report.
    pub groupings: Vec<Grouping>,
    /// The numeric columns.
    pub measures: Vec<Measure>,
    /// The columns with one value, too many labels, or a place past the limit for their kind.
    pub unused: Vec<String>,
    /// What the user should know.
    pub notes: Vec<Note>,
}

/// A metadata file, with the place in it of each of a run of the pooled samples.
struct Part {
    metadata: Metadata,
    places: Vec<usize>,
}

impl Properties {
    /// The most columns of each kind. More would leave partial correlations few samples.
    pub const MOST_COLUMNS: usize = 12;

    /// Reads one file for all `studies`, or one for each. No `chosen` columns means all.
    pub fn read(
        paths: &[PathBuf],
        studies: &[Study],
        group: Option<&str>,
        chosen: &[String],
        reading: &Options,
    ) -> Result<Self> {
        let per_file = if paths.len() == 1 { studies.len() } else { 1 };
        let parts = paths.iter().zip(studies.chunks(per_file)).map(|(path, studies)| {
            let all = studies.iter().flat_map(|study| study.relative.samples());
            let names = all.clone().unique().cloned().collect_vec();
            let index: HashMap<_, _> = names.iter().zip(0..).collect();
            let places = all.map(|name| index[name]).collect();
            Ok(Part { metadata: Metadata::read_with(path, &names, reading)?, places })
        });
        let parts = parts.collect::<Result<Vec<_>>>()?;
        let available =
            parts.iter().flat_map(|part| part.metadata.columns()).unique().collect_vec();
        let find = |name: &str| {
            let exact = available.iter().find(|column| **column == name);
            let loosely = || available.iter().find(|column| column.eq_ignore_ascii_case(name));
            exact.or_else(loosely).copied().ok_or_else(|| {
                let names = available.iter().take(50).join(", ");
                Error::invalid(format!("the metadata have no column {name:?}; choose from {names}"))
            })
        };
        let group = group.map(find).transpose()?;
        let chosen = chosen.iter().map(|name| find(name)).collect::<Result<Vec<_>>>()?;

        let mut found = Self::default();
        found.notes.extend(parts.iter().flat_map(|part| part.metadata.notes.clone()));
        if let Some(column) = group {
            found.groupings.push(chosen_grouping(&parts, column)?);
        }
        if studies.len() > 1 {
            let tables =
                studies.iter().flat_map(|study| study.samples.iter().map(|_| Some(&*study.name)));
            found.groupings.push(Grouping::new("table", &tables.collect_vec()));
        }
        let (columns, most_levels) = if chosen.is_empty() {
            (&available, MOST_LEVELS)
        } else {
            (&chosen, MOST_CHOSEN_LEVELS)
        };
        for &column in columns.iter().unique().filter(|&&column| Some(column) != group) {
            match found.add(&parts, column, most_levels) {
                Ok(true) => {}
                Ok(false) => found.unused.push(column.to_owned()),
                Err(fault) if chosen.is_empty() => found
                    .notes
                    .push(Note::new(Topic::LeftOut, format!("{fault}; {column} was not used"))),
                Err(fault) => return Err(fault),
            }
        }
        Ok(found)
    }

    /// Adds a column as a measure or a grouping, and says whether it is either.
    fn add(&mut self, parts: &[Part], column: &str, most_levels: usize) -> Result<bool> {
        let grouping = grouping(parts, column)?;
        let (levels, labelled) =
            (grouping.levels.len(), grouping.of_sample.iter().flatten().count());
        let values = pooled(parts, column, f64::NAN, |metadata| {
            Ok(metadata.numbers(column)?.unwrap_or_default())
        })?;
        // Two numbers, such as 0 and 1, code for groups.
        let is_numeric = levels > 2 && values.iter().any(|value| !value.is_nan());
        let is_grouping = !is_numeric && (2..=most_levels).contains(&levels) && levels < labelled;
        if is_numeric && self.measures.len() < Self::MOST_COLUMNS {
            self.measures.push(Measure { name: column.to_owned(), values });
        } else if is_grouping && self.groupings.len() < Self::MOST_COLUMNS {
            self.groupings.push(grouping);
        } else {
            return Ok(false);
        }
        Ok(true)
    }
}

fn chosen_grouping(parts: &[Part], column: &str) -> Result<Grouping> {
    let grouping = grouping(parts, column)?;
    match grouping.levels.len() {
        2..=MOST_CHOSEN_LEVELS => Ok(grouping),
        levels => Err(Error::unsuitable(format!(
            "the groups need a column with 2 to {MOST_CHOSEN_LEVELS} different values, and {column} has {levels}"
        ))),
    }
}

fn grouping(parts: &[Part], column: &str) -> Result<Grouping> {
    Ok(Grouping::new(column, &pooled(parts, column, None, |metadata| metadata.labels(column))?))
}

/// Each pooled sample's cell, or `missing` if its file lacks the column.
fn pooled<'a, T: Copy>(
    parts: &'a [Part],
    column: &str,
    missing: T,
    cells: impl Fn(&'a Metadata) -> Result<Vec<T>>,
) -> Result<Vec<T>> {
    let mut pooled = Vec::new();
    for Part { metadata, places } in parts {
        let has_column = metadata.columns().any(|name| name == column);
        let cells = if has_column { cells(metadata)? } else { Vec::new() };
        pooled.extend(places.iter().map(|&place| cells.get(place).copied().unwrap_or(missing)));
    }
    Ok(pooled)
}
