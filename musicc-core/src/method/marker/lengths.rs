//! The gene lengths by which a table is to be divided.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::Settings;
use crate::{Error, Result, Table};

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

/// Lengths in bases, by gene id.
pub type GeneLengths = FxHashMap<String, f64>;

impl Lengths {
    /// Follows the value of `--lengths`: `builtin`, `none`, or a file of ids and lengths.
    pub fn from_option(value: Option<&Path>) -> Result<Self> {
        Ok(match value {
            None => Self::Unstated,
            Some(word) if word.as_os_str().eq_ignore_ascii_case("none") => Self::AsIs,
            Some(word) if word.as_os_str().eq_ignore_ascii_case("builtin") => Self::Builtin,
            Some(path) => {
                let table = crate::table::read(path)?.table;
                let lengths = table.values().column(0).to_vec();
                Self::Given(table.features().iter().cloned().zip(lengths).collect())
            }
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
