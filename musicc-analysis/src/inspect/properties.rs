//! Sorts the columns of the metadata into groupings and numeric measures.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use itertools::Itertools;
use musicc_core::{
    Error, Note, Result, Topic,
    metadata::Metadata,
    stats::summary::{known, median},
    table::Options,
};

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
            found.groupings.push(with_levels(grouping(&parts, column)?, 2)?);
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

    /// Reads the groups of `samples` that have no table yet: by the column `group`, or else by each
    /// column that is a grouping. One group is enough, since more samples may follow.
    pub fn read_groups(
        path: &Path,
        samples: &[String],
        group: Option<&str>,
        reading: &Options,
    ) -> Result<Self> {
        let metadata = Metadata::read_with(path, samples, reading)?;
        let mut found = Self { notes: metadata.notes.clone(), ..Self::default() };
        if let Some(column) = group {
            found.groupings.push(groups_or_halves(&metadata, column)?);
            return Ok(found);
        }
        let parts = [Part { metadata, places: (0..samples.len()).collect() }];
        for column in parts[0].metadata.columns() {
            // A fault in a column that nobody asked for only rules that column out.
            _ = found.add(&parts, column, MOST_LEVELS);
        }
        found.notes.push(match found.groupings.first() {
            Some(first) => Note::new(Topic::Guessed, format!("grouped by {}", first.name)),
            None => Note::new(
                Topic::LeftOut,
                "no column of the metadata divides the samples into groups",
            ),
        });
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

/// A grouping that the user chose, if it has `least` groups and not too many.
fn with_levels(grouping: Grouping, least: usize) -> Result<Grouping> {
    let (column, levels) = (&grouping.name, grouping.levels.len());
    if (least..=MOST_CHOSEN_LEVELS).contains(&levels) {
        return Ok(grouping);
    }
    Err(Error::unsuitable(format!(
        "the groups need a column with {least} to {MOST_CHOSEN_LEVELS} different values, and {column} has {levels}"
    )))
}

/// The groups in a column. Numbers that seldom repeat, such as ages, are cut at their median.
fn groups_or_halves(metadata: &Metadata, column: &str) -> Result<Grouping> {
    let grouping = Grouping::new(column, &metadata.labels(column)?);
    let (levels, labelled) = (grouping.levels.len(), grouping.of_sample.iter().flatten().count());
    let are_many = levels > MOST_LEVELS.min(labelled / 2).max(2);
    if are_many && let Some(numbers) = metadata.numbers(column)? {
        let middle = median(&mut known(&numbers));
        let is_top = !numbers.iter().any(|&number| number > middle);
        let names = ["low", "high"].map(|end| format!("{end} {column}"));
        let half = |&number: &f64| {
            let is_high = number > middle || (is_top && number == middle);
            (!number.is_nan()).then_some(&*names[usize::from(is_high)])
        };
        return Ok(Grouping::new(column, &numbers.iter().map(half).collect_vec()));
    }
    with_levels(grouping, 1)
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
