//! Sums of features over sets.
//!
//! A feature that is missing in every sample counts as absent. Any other missing value makes its
//! sample's sum missing, because a sum over fewer features would not compare with the rest.

mod filter;

use std::io::{self, Write};

pub use filter::{Dropped, PRESENT_IN};
use filter::{Filter, Verdict};
use itertools::Itertools;
use musicc_core::{
    Cause, Error, Note, Remedy, Result, Table, Topic, Unit,
    stats::summary::known,
    table::{Columns, Loaded, name_some},
};
use ndarray::{Array2, Zip, parallel::prelude::*};
use serde::Serialize;

use crate::gene_sets::{GeneSets, Names};

/// As many drivers as fit a cell of a report.
const DRIVERS: usize = 3;

/// How sums are taken.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct SumOptions {
    /// Whether a feature is divided evenly between all its sets, rather than counted whole in each.
    pub split: bool,
    /// The least share of a set's microbial members that must be present. At 0, any set with a
    /// feature in the table is kept.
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
    /// How many of them microbes can have; all, in a set that is too small to tell.
    pub microbial: usize,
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
    /// The others, in the same order.
    pub dropped: Vec<(Pathway, Dropped)>,
    /// What was left out, for the user.
    pub notes: Vec<Note>,
}

impl Pathways {
    /// Finds the members of `sets` in `table`. Fails if no set is covered well enough.
    pub fn new(table: &Table, sets: &GeneSets, options: SumOptions) -> Result<Self> {
        let (index, filter) = (table.rows(), Filter::new(table, options.min_coverage));
        let row = |id: &String| {
            index.get(id.as_str()).copied().filter(|&row| !filter.prevalence[row].is_nan())
        };
        let memberships = sets.sets.iter().flat_map(|set| &set.members).filter_map(row).counts();
        let weight = |row| if options.split { 1.0 / memberships[&row] as f64 } else { 1.0 };
        let (mut kept, mut dropped) = (Vec::new(), Vec::new());
        for set in &sets.sets {
            let rows = set.members.iter().filter_map(row).map(|r| (r, weight(r))).collect_vec();
            let Verdict { present, microbial, dropped: reason } = filter.judge(set, row);
            let (id, name, size) = (set.id.clone(), set.name.clone(), set.members.len());
            let pathway = Pathway { id, name, size, present, microbial, rows };
            match reason {
                Some(reason) => dropped.push((pathway, reason)),
                None => kept.push(pathway),
            }
        }
        let left_out = [Dropped::NotMicrobial, Dropped::Sparse, Dropped::Absent].map(|reason| {
            let ids = dropped.iter().filter(|(_, why)| *why == reason).map(|(set, _)| &set.id);
            let ids = Some(name_some(ids)).filter(|ids| !ids.is_empty())?;
            let text = format!("sets left out because {}: {ids}", reason.reason());
            let remedy = (reason != Dropped::Absent).then_some(Remedy::MinCoverage);
            Some(Note { topic: Topic::LeftOut, text, remedy })
        });
        if kept.is_empty() {
            let reasons = left_out.iter().flatten().join("; ");
            let message = format!("no set is kept; use the whole, unfiltered table ({reasons})");
            return Err(Error::unsuitable(message).remedy(Remedy::MinCoverage));
        }
        let members = kept.iter().flat_map(|set| &set.rows).unique_by(|(row, _)| row).count();
        let (count, all, features) = (kept.len(), sets.sets.len(), table.features().len());
        let text = format!(
            "{count} of {all} sets are kept; {members} of {features} features belong to one of them"
        );
        let mut notes = sets.notes.clone();
        notes.push(Note::new(Topic::Method, text));
        notes.extend(left_out.into_iter().flatten());
        Ok(Self { kept, dropped, notes })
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

    /// The sums of a file's table, each with its strata if the features have any.
    pub fn sum_with_strata(&self, loaded: &Loaded) -> Result<Loaded> {
        let rows = self.kept.iter().map(|set| &set.rows[..]).collect_vec();
        Ok(Loaded {
            table: self.sum(&loaded.table)?,
            strata: loaded.strata.of_sums(&loaded.table, &rows),
            corner: "pathway".to_owned(),
            notes: Vec::new(),
            lengths: None,
            has_given_lengths: false,
        })
    }

    /// Writes each set's name, coverage and largest members in `table`: first those that are kept,
    /// and then the others with the reason.
    pub fn write_details(
        &self,
        out: &mut dyn Write,
        table: &Table,
        names: &Names,
    ) -> io::Result<()> {
        let totals =
            table.values().rows().into_iter().map(|row| known(row).iter().sum()).collect_vec();
        let dropped = self.dropped.iter().map(|(set, why)| (set, why.reason()));
        Columns::of(self.kept.iter().map(|set| (set, "")).chain(dropped))
            .with("pathway", |(set, _)| &set.id)
            .with("name", |(set, _)| &set.name)
            .with("size", |(set, _)| set.size)
            .with("present", |(set, _)| set.present)
            .with("coverage", |(set, _)| set.coverage())
            .with("drivers", |(set, _)| set.drivers(table, names, |row| totals[row]))
            .with("microbial", |(set, _)| set.microbial)
            .with("status", |(_, why)| if why.is_empty() { "kept" } else { "dropped" })
            .with("reason", |(_, why)| why)
            .write(out)
    }
}

/// An id, followed by its name if it has one.
pub fn labelled(id: &str, name: Option<&str>) -> String {
    format!("{id} {}", name.unwrap_or_default()).trim_end().to_owned()
}

/// The share of the values that are above zero, among those that are not missing.
pub fn prevalence<'a>(values: impl IntoIterator<Item = &'a f64>) -> f64 {
    let count = |(above, all): (u32, u32), &value: &f64| {
        (above + u32::from(value > 0.0), all + u32::from(!value.is_nan()))
    };
    let (above, all) = values.into_iter().fold((0, 0), count);
    f64::from(above) / f64::from(all)
}
