//! Finds the column of a metadata file that names the samples.

use std::cmp::Reverse;

use itertools::Itertools;

use super::names::{self, Matches};
use crate::table::{Options, Reading, Sheet, plain};

/// The names in a column below the header, each once, and their matches among the samples.
pub(super) struct Column<'a> {
    pub at: usize,
    /// Another column that matches as many samples otherwise, if this one may only number the rows.
    pub rival: Option<usize>,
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
            Self { at, rival: None, names, matches }
        };
        let mut columns = (0..sheet.rows[0].cells.len()).map(column).collect_vec();
        let most = columns.iter().map(Self::count).max()?;
        // Numbered samples fit row numbers and replicates by chance, so all columns are tried.
        let are_numbers = samples.iter().all(|name| names::is_number(name));
        if !is_exact && (are_numbers || most < samples.len().min(sheet.rows.len() - 1)) {
            for column in columns.iter_mut().filter(|column| column.may_hold_parts(sheet)) {
                let agrees = |all: &Matches| {
                    all.iter().zip(&column.matches).all(|(new, old)| old.is_none() || new == old)
                };
                let matches = names::contained(&column.names, &samples).filter(agrees);
                let least = most + usize::from(!are_numbers);
                if let Some(matches) = matches.filter(|matches| names::count(matches) >= least) {
                    column.matches = matches;
                }
            }
        }
        let rank = |column: &Self| {
            let exact = column.pairs().filter(|&(name, sample)| name == samples[sample]).count();
            (column.count(), are_numbers && column.is_titled_id(sheet), exact)
        };
        let mut best =
            columns.remove(columns.iter().position_min_by_key(|column| Reverse(rank(column)))?);
        if are_numbers && best.is_titled_number(sheet) {
            let differs =
                |other: &&Self| other.count() == best.count() && other.matches != best.matches;
            best.rival = columns.iter().find(differs).map(|other| other.at);
        }
        (best.count() > 0).then_some(best)
    }

    /// Whether its names may be parts of the samples' names, or hold them. Numbers fit into any
    /// names, so they must stand where ids do, and not merely number the rows.
    fn may_hold_parts(&self, sheet: &Sheet) -> bool {
        let is_id = self.is_titled_id(sheet) || (self.at == 0 && !self.is_titled_number(sheet));
        is_id || self.names.iter().any(|name| name.parse::<f64>().is_err())
    }

    fn is_titled_id(&self, sheet: &Sheet) -> bool {
        let title = plain(&sheet.rows[0].cells[self.at]);
        title == "id" || title.starts_with("sample")
    }

    fn is_titled_number(&self, sheet: &Sheet) -> bool {
        ["", "no", "n", "x", "row", "index", "order"]
            .contains(&&*plain(&sheet.rows[0].cells[self.at]))
    }

    pub fn count(&self) -> usize {
        names::count(&self.matches)
    }

    /// Each name that has a sample, with that sample.
    pub fn pairs(&self) -> impl Iterator<Item = (&'a str, usize)> {
        self.names.iter().zip(&self.matches).filter_map(|(&name, &sample)| Some((name, sample?)))
    }
}
