//! Sums of features over sets.
//!
//! A feature that is missing in every sample counts as absent. Any other missing value makes its
//! sample's sum missing, because a sum over fewer features would not compare with the rest.

use std::io::{self, Write};

use itertools::Itertools;
use musicc_core::{
    Cause, Error, Note, Remedy, Result, Table, Topic, Unit, stats::summary::known, table::Columns,
};
use ndarray::{Array2, Zip, parallel::prelude::*};
use serde::Serialize;

use crate::gene_sets::{GeneSets, Names};

/// As many drivers as fit a cell of a report.
const DRIVERS: usize = 3;
/// A feature is present if it is above zero in this share of the samples.
pub const PRESENT_IN: f64 = 0.1;

/// How sums are taken.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct SumOptions {
    /// Whether a feature is divided evenly between all its sets, rather than counted whole in each.
    pub split: bool,
    /// The least coverage of a set that is kept. At 0, one feature in the table is enough.
    pub min_coverage: f64,
}

impl Default for SumOptions {
    fn default() -> Self {
        Self { split: false, min_coverage: 0.25 }
    }
}

/// A set, as a table holds it.
#[derive(Debug, Clone, PartialEq)]
pub struct Pathway {
    /// The set's id.
    pub id: String,
    /// Its name; empty if it is not known.
    pub name: String,
    /// The number of its members, in the table or not.
    pub size: usize,
    /// How many of them are present; see [`PRESENT_IN`].
    pub present: usize,
    /// The table's rows that are summed, each with its weight.
    pub rows: Vec<(usize, f64)>,
}

impl Pathway {
    /// The share of the members that are present.
    pub fn coverage(&self) -> f64 {
        self.present as f64 / self.size as f64
    }

    /// The members that add most to the weighted sum of `amount(row)`, in that sum's direction,
    /// with their shares of all that is added in that direction: `K00001 (45%); K00002 (20%)`.
    pub fn drivers(&self, table: &Table, names: &Names, amount: impl Fn(usize) -> f64) -> String {
        let parts = self.rows.iter().map(|&(row, weight)| (row, weight * amount(row)));
        let mut parts = parts.filter(|(_, part)| part.is_finite()).collect_vec();
        let direction = parts.iter().map(|(_, part)| part).sum::<f64>().signum();
        parts.retain(|(_, part)| part * direction > 0.0);
        let total: f64 = parts.iter().map(|(_, part)| part).sum();
        parts.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        let driver = |(row, part): (usize, f64)| {
            let id = &table.features()[row];
            format!("{} ({:.0}%)", labelled(id, names.get(id)), 100.0 * (part / total))
        };
        parts.into_iter().take(DRIVERS).map(driver).join("; ")
    }
}

/// The sets that a table covers well enough.
#[derive(Debug, Clone)]
pub struct Pathways {
    /// The sets that are kept, ordered by id.
    pub kept: Vec<Pathway>,
    /// What was left out, for the user.
    pub notes: Vec<Note>,
}

impl Pathways {
    /// Finds the members of `sets` in `table`. Fails if no set is covered well enough.
    pub fn new(table: &Table, sets: &GeneSets, options: SumOptions) -> Result<Self> {
        let (index, values) = (table.rows(), table.values());
        let prevalence = values.rows().into_iter().map(prevalence).collect_vec();
        let row =
            |id: &String| index.get(id.as_str()).copied().filter(|&r| !prevalence[r].is_nan());
        let memberships = sets.sets.iter().flat_map(|set| &set.members).filter_map(row).counts();
        let weight = |row| if options.split { 1.0 / memberships[&row] as f64 } else { 1.0 };
        let found = sets.sets.iter().map(|set| {
            let rows = set.members.iter().filter_map(row).map(|r| (r, weight(r))).collect_vec();
            let present = rows.iter().filter(|(row, _)| prevalence[*row] >= PRESENT_IN).count();
            let (id, name) = (set.id.clone(), set.name.clone());
            Pathway { id, name, size: set.members.len(), present, rows }
        });
        let (kept, sparse): (Vec<_>, Vec<_>) = found
            .filter(|set| !set.rows.is_empty())
            .partition(|set| set.coverage() >= options.min_coverage);
        let least = format!("{}%", (options.min_coverage * 1e4).round() / 100.0);
        if kept.is_empty() {
            return Err(Error::unsuitable(format!(
                "no set has {least} of its members present in the table; ask for less, or \
                 use the whole, unfiltered table"
            ))
            .remedy(Remedy::MinCoverage));
        }
        let members = kept.iter().flat_map(|set| &set.rows).unique_by(|(row, _)| row).count();
        let (count, all, features) = (kept.len(), sets.sets.len(), values.nrows());
        let text = format!(
            "{count} of {all} sets are kept; {members} of {features} features belong to one of them"
        );
        let mut notes = vec![Note::new(Topic::Method, text)];
        if !sparse.is_empty() {
            let text = format!(
                "sets left out because less than {least} of their members are present: {}",
                sparse.len()
            );
            notes.push(Note::new(Topic::LeftOut, text).remedy(Remedy::MinCoverage));
        }
        Ok(Self { kept, notes })
    }

    /// The sums of a table that has the same rows as the one in which the sets were found.
    pub fn sum(&self, table: &Table) -> Result<Table> {
        if table.unit() == Unit::LogRatio {
            let message = "log ratios cannot be summed over sets; choose another method";
            return Err(Error::new(Cause::Unit(Unit::LogRatio), message));
        }
        let values = table.values();
        let mut sums = Array2::zeros((self.kept.len(), values.ncols()));
        sums.outer_iter_mut().into_par_iter().zip(&self.kept).for_each(|(mut sum, set)| {
            for &(row, weight) in &set.rows {
                if values.row(row).iter().any(|value| !value.is_nan()) {
                    Zip::from(&mut sum).and(values.row(row)).for_each(|s, v| *s += weight * v);
                }
            }
        });
        let ids = self.kept.iter().map(|set| set.id.clone()).collect();
        Table::new(ids, table.samples().to_vec(), sums, table.unit())
    }

    /// Writes each set's name, coverage and largest members in `table`.
    pub fn write_details(
        &self,
        out: &mut dyn Write,
        table: &Table,
        names: &Names,
    ) -> io::Result<()> {
        let totals =
            table.values().rows().into_iter().map(|row| known(row).iter().sum()).collect_vec();
        Columns::of(&self.kept)
            .with("pathway", |set| &set.id)
            .with("name", |set| &set.name)
            .with("size", |set| set.size)
            .with("present", |set| set.present)
            .with("coverage", Pathway::coverage)
            .with("drivers", |set| set.drivers(table, names, |row| totals[row]))
            .write(out)
    }
}

/// An id, followed by its name if it has one.
pub fn labelled(id: &str, name: Option<&str>) -> String {
    format!("{id} {}", name.unwrap_or_default()).trim_end().to_owned()
}

/// The share of the values that are above zero, among those that are not missing.
pub fn prevalence<'a>(values: impl IntoIterator<Item = &'a f64>) -> f64 {
    let known = values.into_iter().filter(|value| !value.is_nan());
    let (above, all) =
        known.fold((0.0, 0.0), |(above, all), &v| (above + f64::from(v > 0.0), all + 1.0));
    above / all
}
