//! The gene lengths by which a table is to be divided.

use std::path::Path;

use ndarray::{ArrayView1, Axis, Zip};

use super::Settings;
use crate::{
    Error, Note, Result, Table, Topic,
    markers::{self, GeneLengths, LengthCheck, Located, Verdict},
    table::Loaded,
};

/// What the user said about gene length.
#[derive(Debug, Clone, Default)]
pub enum Lengths {
    /// Nothing: the markers must show that the table is already corrected.
    #[default]
    Unstated,
    /// The table is to be taken as it is.
    AsIs,
    /// Divide by the published mean lengths, or by those among the user's features.
    Builtin,
    /// Divide by these.
    Given(GeneLengths),
}

impl Lengths {
    /// Follows the value of `--lengths`: `builtin`, `none`, or a file of ids and lengths.
    pub fn from_option(value: Option<&Path>) -> Result<Self> {
        Ok(match value {
            None => Self::Unstated,
            Some(word) if word.as_os_str().eq_ignore_ascii_case("none") => Self::AsIs,
            Some(word) if word.as_os_str().eq_ignore_ascii_case("builtin") => Self::Builtin,
            Some(path) => Self::Given(markers::read_lengths(path)?),
        })
    }

    /// If nothing was stated, the lengths in the table's own `Length` column, unless the markers show
    /// that it is corrected already. Their use is added to the table's notes.
    pub fn or_column(&self, loaded: &mut Loaded, settings: &Settings) -> Self {
        let (Self::Unstated, Some(column)) = (self, &loaded.lengths) else { return self.clone() };
        let lengths = loaded.table.features().iter().cloned().zip(column.iter().copied());
        let own = Self::Given(lengths.filter(|&(_, bases)| bases > 0.0).collect());
        let check = settings
            .locate(&loaded.table)
            .map(|markers| own.check(&loaded.table, &markers, settings));
        if check.is_ok_and(|check| check.verdict == Verdict::Corrected) {
            return Self::Unstated;
        }
        loaded.notes.push(
            Note::new(
                Topic::Guessed,
                "values are divided by the table's Length column; --lengths none turns that off",
            )
            .to_owned(),
        );
        own
    }

    /// The gene-length check of a table, by these lengths if they were given.
    pub fn check(&self, table: &Table, markers: &Located, settings: &Settings) -> LengthCheck {
        LengthCheck::new(table, markers, |id| match self {
            Self::Given(given) => given.get(id).copied(),
            _ => settings.mean_length(id),
        })
    }

    /// Each row's length in kilobases, NaN where it is unknown; `None` if nothing is to be divided.
    pub fn kilobases(&self, table: &Table, settings: &Settings) -> Result<Option<Vec<f64>>> {
        let ids = table.features().iter();
        let bases: Vec<_> = match self {
            Self::Unstated | Self::AsIs => return Ok(None),
            Self::Builtin => ids.map(|id| settings.mean_length(id)).collect(),
            Self::Given(lengths) => ids.map(|id| lengths.get(id).copied()).collect(),
        };
        if bases.iter().all(Option::is_none) {
            let example = table.features().first().map_or("", String::as_str);
            return Err(Error::invalid(format!(
                "none of the table's ids, such as {example:?}, has a known length; give --lengths \
                 a file with the same ids as the table, and their lengths in bases"
            )));
        }
        Ok(Some(bases.into_iter().map(|bases| bases.map_or(f64::NAN, |b| b / 1000.0)).collect()))
    }
}

/// Divides each row by its own divisor.
pub(super) fn divide_rows(table: &mut Table, divisors: &[f64]) {
    Zip::from(table.values_mut().axis_iter_mut(Axis(0)))
        .and(ArrayView1::from(divisors))
        .par_for_each(|mut row, &divisor| row /= divisor);
}
