//! Finds the column of a metadata file that names the samples.

use itertools::Itertools;

use super::names::{self, Matches};
use crate::table::{Options, Reading, Sheet, plain};

/// The names in a column below the header, each once, and their matches among the samples.
pub(super) struct Column<'a> {
    pub at: usize,
    names: Vec<&'a str>,
    matches: Matches,
}

impl<'a> Column<'a> {
    /// The column that names the most `samples`.
    pub fn best(sheet: &'a Sheet, samples: &[String], options: &Options) -> Option<Self> {
        let samples = samples.iter().map(String::as_str).collect_vec();
        let is_exact = options.has(Reading::ExactNames);
        let column = |at: usize| {
            let cells = sheet.rows[1..].iter().map(|row| &*row.cells[at]);
            let names = cells.filter(|name| !name.is_empty()).unique().collect_vec();
            let matches = if is_exact {
                names::exact(&names, &samples)
            } else {
                names::respelled(&names, &samples)
            };
            Self { at, names, matches }
        };
        let mut columns = (0..sheet.rows[0].cells.len()).map(column).collect_vec();
        let most = columns.iter().map(Self::count).max()?;
        if !is_exact && most < samples.len().min(sheet.rows.len() - 1) {
            for column in columns.iter_mut().filter(|column| column.may_hold_parts(sheet)) {
                let agrees = |all: &Matches| {
                    all.iter().zip(&column.matches).all(|(new, old)| old.is_none() || new == old)
                };
                let matches = names::contained(&column.names, &samples).filter(agrees);
                if let Some(matches) = matches.filter(|matches| names::count(matches) > most) {
                    column.matches = matches;
                }
            }
        }
        let exact = |column: &Self| {
            column.pairs().filter(|&(name, sample)| name == samples[sample]).count()
        };
        columns
            .into_iter()
            .rev()
            .filter(|column| column.count() > 0)
            .max_by_key(|column| (column.count(), exact(column)))
    }

    /// Whether its names may be parts of the samples' names, or hold them. Numbers fit into any
    /// names, so they must stand where ids do, and not merely number the rows.
    fn may_hold_parts(&self, sheet: &Sheet) -> bool {
        let title = plain(&sheet.rows[0].cells[self.at]);
        let is_id = title == "id"
            || title.starts_with("sample")
            || (self.at == 0 && !["", "no", "n", "row", "index"].contains(&&*title));
        is_id || self.names.iter().any(|name| name.parse::<f64>().is_err())
    }

    pub fn count(&self) -> usize {
        names::count(&self.matches)
    }

    /// Each name that has a sample, with that sample.
    pub fn pairs(&self) -> impl Iterator<Item = (&'a str, usize)> {
        self.names.iter().zip(&self.matches).filter_map(|(&name, &sample)| Some((name, sample?)))
    }
}
