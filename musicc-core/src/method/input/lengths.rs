//! The gene lengths by which a table is to be divided.

use std::path::Path;

use itertools::Itertools;
use ndarray::{Array2, Axis};

use super::Input;
use crate::{
    Error, Note, Remedy, Result, Table, Topic, Unit,
    markers::{self, GeneLengths, LengthCheck, Located, Verdict},
    method::marker::Settings,
    stats::summary::{mean, median},
    table::Loaded,
};

/// What is known about gene length.
#[derive(Debug, Clone, Default)]
pub enum Lengths {
    /// Nothing: the markers must show whether the table is corrected.
    #[default]
    Unstated,
    /// The table is to be taken as it is.
    AsIs,
    /// Divide by the built-in lengths, or by those among the user's features.
    Builtin,
    /// Divide by these, in bases.
    Given(GeneLengths),
    /// Divide each cell by its own, in bases, as for sums of genes. Rows and samples are found by
    /// name, and another sample gets its row's mean.
    Cells(Table),
}

impl Lengths {
    /// Follows a choice of `builtin`, `none`, or a file of ids and lengths.
    pub fn from_option(value: Option<&Path>) -> Result<Self> {
        Ok(match value {
            None => Self::Unstated,
            Some(word) if word.as_os_str().eq_ignore_ascii_case("none") => Self::AsIs,
            Some(word) if word.as_os_str().eq_ignore_ascii_case("builtin") => Self::Builtin,
            Some(path) => Self::Given(markers::read_lengths(path)?),
        })
    }

    pub(super) fn of_file(loaded: &Loaded) -> Option<Self> {
        let (table, bases) = (&loaded.table, loaded.lengths.as_ref()?);
        if bases.ncols() > 1 {
            let (features, samples) = (table.features().to_vec(), table.samples().to_vec());
            return Table::new(features, samples, bases.clone(), Unit::Unknown)
                .ok()
                .map(Self::Cells);
        }
        let lengths = table.features().iter().cloned().zip(bases.iter().copied());
        Some(Self::Given(lengths.filter(|&(_, bases)| bases > 0.0).collect()))
    }

    /// Whether there is something to divide by.
    pub fn divides(&self) -> bool {
        !matches!(self, Self::Unstated | Self::AsIs)
    }

    /// The gene-length check of a table, by these lengths if they were given.
    pub fn check(&self, table: &Table, markers: &Located, settings: &Settings) -> LengthCheck {
        LengthCheck::new(table, markers, |id| match self {
            Self::Given(given) => given.get(id).copied(),
            Self::Cells(cells) => {
                Some(row_mean(cells, cells.features().iter().position(|f| f == id)?))
            }
            _ => settings.mean_length(id),
        })
    }

    /// The divisors, NaN where a length is unknown; `None` if nothing is to be divided.
    pub(super) fn kilobases(
        &self,
        table: &Table,
        input: &Input,
        check: Option<&LengthCheck>,
        notes: &mut Vec<Note>,
    ) -> Result<Option<Array2<f64>>> {
        let ids = table.features();
        let column = |length: &dyn Fn(&str) -> Option<f64>| {
            Array2::from_shape_fn((ids.len(), 1), |(row, _)| length(&ids[row]).unwrap_or(f64::NAN))
        };
        let mut bases = match self {
            Self::Unstated | Self::AsIs => return Ok(None),
            Self::Builtin => column(&|id| Some(input.settings.builtin_length(id)?.bases)),
            Self::Given(lengths) => column(&|id| lengths.get(id).copied()),
            Self::Cells(cells) => by_name(cells, table),
        };
        let unknown = bases.rows().into_iter().positions(|row| row.iter().all(|b| b.is_nan()));
        let unknown = unknown.collect_vec();
        if unknown.len() == ids.len() {
            let example = ids.first().map_or("", String::as_str);
            let message =
                format!("none of the table's ids, such as {example:?}, has a known length");
            return Err(Error::unsuitable(message).remedy(Remedy::OwnLengths));
        }
        notes.extend(matches!(self, Self::Builtin).then(|| estimated(table, input)).flatten());
        notes.extend(fill(&mut bases, unknown, table, input));
        bases /= 1000.0;
        if let Some(check) = check.filter(|check| check.verdict == Verdict::Partly) {
            let power = check.pooled.estimate;
            bases.mapv_inplace(|kilobases| libm::pow(kilobases, power));
            let text = format!(
                "values grow as gene length to the power {power:.2}, and are divided by that"
            );
            notes.push(Note::new(Topic::Guessed, text));
        }
        Ok(Some(bases))
    }
}

/// Whether most of the table's features, besides the markers, have a built-in length.
pub(super) fn builtin_cover(table: &Table, input: &Input) -> bool {
    let markers = Located::survey(table, input.settings.markers.as_deref()).rows.len();
    let known = table.features().iter().filter_map(|id| input.settings.builtin_length(id)).count();
    2 * known >= table.features().len() + markers
}

/// Says how much of the table rests on built-in lengths that were not measured.
fn estimated(table: &Table, input: &Input) -> Option<Note> {
    let is_estimated =
        |id: &String| input.settings.builtin_length(id).is_some_and(|l| l.is_estimated);
    let rows = table.features().iter().positions(is_estimated).collect_vec();
    let sums =
        table.values().map_axis(Axis(1), |row| row.iter().filter(|v| !v.is_nan()).sum::<f64>());
    let share = rows.iter().map(|&row| sums[row]).sum::<f64>() / sums.sum();
    let text = format!(
        "{} of {} features, with {:.1}% of the values, have a length that is estimated from their \
         profile, and errs by a median 19%",
        rows.len(),
        sums.len(),
        100.0 * share
    );
    (!rows.is_empty()).then(|| Note::new(Topic::Doubt, text))
}

/// Gives the `unknown` rows the median length if that is wanted, and says what became of them.
/// Markers get no stand-in, since they set the scale.
fn fill(
    bases: &mut Array2<f64>,
    unknown: Vec<usize>,
    table: &Table,
    input: &Input,
) -> Option<Note> {
    let (count, all) = (unknown.len(), bases.nrows());
    if count == 0 {
        return None;
    } else if !input.fills_lengths {
        let text = format!("{count} of {all} features have no known length and are NA");
        return Some(Note::new(Topic::Missing, text));
    }
    let typical = median(&mut bases.iter().copied().filter(|b| !b.is_nan()).collect_vec());
    let markers = Located::survey(table, input.settings.markers.as_deref()).rows;
    let rows = unknown.into_iter().filter(|row| !markers.contains(row));
    let text = format!(
        "{} features have no known length and are given the median, {typical:.0} bases; that cancels in \
         their own tests, but not in their means or in sums",
        rows.map(|row| bases.row_mut(row).fill(typical)).count()
    );
    Some(Note::new(Topic::Guessed, text))
}

fn by_name(cells: &Table, table: &Table) -> Array2<f64> {
    let (rows, columns) = (cells.rows(), cells.columns());
    let columns = table.samples().iter().map(|sample| columns.get(sample.as_str())).collect_vec();
    let mut bases = Array2::from_elem(table.values().dim(), f64::NAN);
    for (id, mut bases) in table.features().iter().zip(bases.rows_mut()) {
        let Some(&row) = rows.get(id.as_str()) else { continue };
        let usual = row_mean(cells, row);
        for (bases, column) in bases.iter_mut().zip(&columns) {
            *bases = column.map_or(usual, |&column| cells.values()[[row, column]]);
        }
    }
    bases
}

fn row_mean(cells: &Table, row: usize) -> f64 {
    mean(&cells.values().row(row).iter().copied().filter(|b| !b.is_nan()).collect_vec())
}
