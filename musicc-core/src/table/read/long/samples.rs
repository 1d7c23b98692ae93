//! Finds the column that holds the samples of a long table.

use std::hash::Hash;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::{
    Error, Note, Remedy, Result, Topic,
    table::{Options, Reading, name_some, read::Grid},
};

/// A long table has few columns of numbers: its values, and perhaps a day, an age or a replicate.
pub const MOST_NUMBER_COLUMNS: usize = 8;
/// Numbers label rows only if each has this many on average. Fewer could be counts by chance.
const LEAST_ROWS_PER_NUMBER: usize = 10;
/// A sample holds one feature in this many or more. A contig holds fewer.
const ONE_FEATURE_IN: usize = 20;

/// The group of each row, and the first row of each group.
type Groups = (Vec<usize>, Vec<usize>);

/// A column that may hold each row's sample. Each text is stored once.
#[derive(Default)]
pub struct Samples {
    pub(super) column: String,
    /// Whether the column's name says that it does.
    is_named: bool,
    pub(super) codes: Vec<u32>,
    pub(super) levels: FxHashMap<String, u32>,
}

impl Samples {
    pub fn new(column: &str, is_named: bool) -> Self {
        Self { column: column.to_owned(), is_named, ..Self::default() }
    }

    pub fn push(&mut self, text: &str) {
        let next = self.levels.len() as u32;
        let known = self.levels.get(text).copied();
        self.codes
            .push(known.unwrap_or_else(|| *self.levels.entry(text.to_owned()).or_insert(next)));
    }
}

/// The column of samples, each row's place in the wide table, and the first row of each place.
/// Columns of numbers that only label the rows are taken out of `grid`.
pub(super) fn find(
    grid: &mut Grid,
    mut candidates: Vec<Samples>,
    options: &Options,
) -> Result<Option<(Samples, Groups)>> {
    let may_have_labels = (2..=MOST_NUMBER_COLUMNS).contains(&grid.samples.len())
        && options.value_columns.is_empty()
        && !options.has(Reading::SamplesInColumns)
        && seems_to_repeat(grid.genes.as_ref().unwrap_or(&grid.ids));
    if !may_have_labels && (candidates.is_empty() || grid.samples.len() > 1) {
        return Ok(None);
    }
    let (rows, firsts) = groups(grid.ids.iter().enumerate().map(|(row, id)| {
        (id, [&grid.genes, &grid.taxa].map(|texts| texts.as_ref().map(|texts| &texts[row])))
    }));
    candidates.retain(|column| column.is_named || 2 * column.levels.len() <= rows.len());
    if may_have_labels {
        let labels = match has_many_repeats(&rows, &firsts) {
            true => take_labels(grid, &rows, &candidates),
            false => Vec::new(),
        };
        if labels.is_empty() {
            return Ok(None);
        }
        candidates.extend(labels);
    }

    // Where the rows of each feature are the same, the table is a listing.
    let is_same = |a: usize, b: usize| {
        grid.row(a).iter().zip(grid.row(b)).all(|(a, b)| a == b || a.is_nan() || b.is_nan())
    };
    let varies = rows.iter().enumerate().any(|(source, &row)| !is_same(source, firsts[row]));
    // A column of another name must tell apart the rows of each feature that differ.
    let tells_apart = |cells: &[usize], firsts: &[usize]| {
        varies && cells.iter().enumerate().all(|(source, &cell)| is_same(source, firsts[cell]))
    };
    let fits = |samples: &Samples| {
        let (cells, cell_firsts) = groups(rows.iter().zip(&samples.codes));
        let is_dense = ONE_FEATURE_IN * cell_firsts.len() >= firsts.len() * samples.levels.len();
        samples.is_named || (is_dense && tells_apart(&cells, &cell_firsts))
    };
    let names = name_some(candidates.iter().map(|samples| &samples.column));
    let (cells, cell_firsts) = refined(&rows, &candidates);
    let best =
        candidates.into_iter().rev().filter(fits).max_by_key(|s| (s.levels.len(), s.is_named));
    match best {
        Some(samples) if grid.samples.len() == 1 => Ok(Some((samples, (rows, firsts)))),
        Some(samples) => Err(unclear_values(&samples.column, &grid.samples)),
        None if tells_apart(&cells, &cell_firsts) && has_many_repeats(&rows, &firsts) => {
            Err(Error::unsuitable(format!(
                "this looks like a long table, but no one column names its samples; join those of {names} that do into a column named sample. If it is one sample, state that samples are in columns"
            ))
            .remedy(Remedy::Orientation))
        }
        None => Ok(None),
    }
}

/// The refusal of a long table that has several columns of numbers.
pub fn unclear_values(column: &str, values: &[impl std::fmt::Display]) -> Error {
    Error::unsuitable(format!(
        "this is a long table, with its samples in the column {column}, but several columns could hold its values: {}",
        name_some(values)
    ))
    .remedy(Remedy::ValueColumns)
}

/// Whether the first, middle or last id occurs again, which spares plain tables the search.
fn seems_to_repeat(ids: &[String]) -> bool {
    let some = [ids.first(), ids.get(ids.len() / 2), ids.last()];
    some.into_iter().flatten().any(|id| ids.iter().filter(|other| *other == id).nth(1).is_some())
}

/// Takes out the columns of numbers that label the rows: those that follow from a column of text, as
/// a subject's age does, and those that tell apart the rows of a feature where the `texts` do not.
fn take_labels(grid: &mut Grid, rows: &[usize], texts: &[Samples]) -> Vec<Samples> {
    let ((cells, firsts), mut labels) = (refined(rows, texts), Vec::new());
    for column in (0..grid.samples.len()).rev() {
        let numbers = || grid.values.iter().skip(column).step_by(grid.samples.len());
        let (codes, levels) = groups(numbers().map(|number| number.to_bits()));
        let is_of_features = groups(rows.iter().zip(&codes)).1.len() == groups(rows.iter()).1.len();
        let follows = |text: &Samples| {
            LEAST_ROWS_PER_NUMBER * text.levels.len() <= rows.len()
                && groups(text.codes.iter().zip(&codes)).1.len() == text.levels.len()
        };
        let is_key = || has_many_repeats(&cells, &firsts) && cells.iter().zip(&codes).all_unique();
        if grid.samples.len() > 1
            && !is_of_features
            && (2..=rows.len() / LEAST_ROWS_PER_NUMBER).contains(&levels.len())
            && (texts.iter().any(follows) || is_key())
        {
            let mut label = Samples::new(&grid.samples[column], false);
            numbers().for_each(|number| label.push(&number.to_string()));
            let text = format!(
                "took the numbers in the column {} as labels, not as a sample",
                grid.remove_sample(column)
            );
            grid.notes.push(Note::new(Topic::Guessed, text).remedy(Remedy::Orientation));
            labels.push(label);
        }
    }
    labels
}

/// Whether a third of the rows repeat an earlier one, which a few duplicates do not reach.
fn has_many_repeats(rows: &[usize], firsts: &[usize]) -> bool {
    3 * firsts.len() <= 2 * rows.len()
}

/// The [`groups`] of the `rows` that also agree in all `columns`.
fn refined(rows: &[usize], columns: &[Samples]) -> Groups {
    let start = groups(rows.iter());
    columns.iter().fold(start, |(cells, _), column| groups(cells.iter().zip(&column.codes)))
}

/// Numbers the keys in the order in which they first occur.
fn groups<K: Hash + Eq>(keys: impl Iterator<Item = K>) -> Groups {
    let (mut places, mut firsts) = (FxHashMap::default(), Vec::new());
    let places = keys.enumerate().map(|(row, key)| {
        *places.entry(key).or_insert_with(|| {
            firsts.push(row);
            firsts.len() - 1
        })
    });
    (places.collect(), firsts)
}
