//! The taxa behind each finding.
//!
//! A term's effect is a weighted sum of the samples' values. A value is the sum of its strata, so the
//! same weights divide the effect among the taxa.

mod source;

use std::collections::BTreeMap;

use itertools::Itertools;
use musicc_core::{Ko, Note, Result, Table, Topic, Unit, table::name_some};

pub use source::Stratified;

use super::{Outcome, Sets, Study};

/// As many taxa as fit a cell of a report.
const MOST_TAXA: usize = 3;
/// No more are named once this share of the change is accounted for.
const ENOUGH: f64 = 0.8;

/// What each taxon, by its number, adds to one effect on one feature.
type Changes = Vec<(usize, f64)>;

impl Study {
    /// Names the taxa behind the `outcome`'s findings, if the table has strata.
    pub(super) fn add_carriers(&self, outcome: &mut Outcome) -> Result<()> {
        let (table, tests) = (&outcome.features.data.table, &outcome.features.tests);
        let Some(strata) = self.strata.as_ref().filter(|_| table.unit() != Unit::LogRatio) else {
            return Ok(());
        };
        let (samples, columns) = (strata.samples()?, table.columns());
        let places: BTreeMap<&str, usize> = samples.iter().map(String::as_str).zip(0..).collect();
        let lacking = name_some(table.samples().iter().filter(|s| !places.contains_key(&***s)));
        if !lacking.is_empty() {
            let text = format!("no taxa are named, as the table by taxon lacks {lacking}");
            outcome.notes.push(Note::new(Topic::Missing, text));
            return Ok(());
        }
        let located = |(sample, weight): &(String, f64)| {
            Some((*columns.get(&**sample)?, *places.get(&**sample)?, *weight))
        };
        let weights = tests.iter().map(|t| t.weights.iter().filter_map(located).collect_vec());
        let weights = weights.collect_vec();

        // By term and feature.
        let mut changes = vec![vec![Changes::new(); table.features().len()]; tests.len()];
        let (mut numbers, values) = (BTreeMap::<String, usize>::new(), table.values());
        strata.each(table, |row, taxon, shares| {
            let known = numbers.get(taxon).copied();
            let (taxon, next) = (known.ok_or(taxon), numbers.len());
            let taxon = taxon.unwrap_or_else(|new| *numbers.entry(new.into()).or_insert(next));
            for (changes, weights) in changes.iter_mut().zip(&weights) {
                let parts = weights.iter().map(|&(column, place, weight)| {
                    let value = values[[row, column]];
                    (weight, if value == 0.0 { 0.0 } else { value * shares[place] })
                });
                changes[row].push((taxon, effect(parts)));
            }
        })?;
        let names = numbers.iter().sorted_by_key(|(_, number)| **number).map(|(name, _)| &**name);
        let (names, members) = (names.collect_vec(), self.members(table));
        let carriers = outcome.main().tests.iter().zip(&changes).map(|(tested, changes)| {
            let rows = tested.findings.iter().zip(&members).map(|(found, members)| {
                let mut sums = BTreeMap::new();
                for &(row, weight) in members.iter().filter(|_| !found.p.is_nan()) {
                    for &(taxon, change) in &changes[row] {
                        *sums.entry(names[taxon]).or_insert(0.0) += weight * change;
                    }
                }
                leaders(sums, found.log2_fold_change)
            });
            rows.collect()
        });
        outcome.carriers = Some(carriers.collect());
        Ok(())
    }

    /// For each row that is reported, its features in `table` and their weights.
    fn members(&self, table: &Table) -> Vec<Vec<(usize, f64)>> {
        let rows = table.rows();
        let of_module = |definition: &str| {
            let kos = Ko::find_all(definition).unique();
            kos.filter_map(|ko| Some((*rows.get(&*ko.to_string())?, 1.0))).collect()
        };
        match &self.sets {
            None => (0..table.features().len()).map(|row| vec![(row, 1.0)]).collect(),
            Some(Sets::Pathways(sets)) => sets.kept.iter().map(|set| set.rows.clone()).collect(),
            Some(Sets::Modules(all)) => {
                all.list().iter().map(|m| of_module(&m.definition)).collect()
            }
        }
    }
}

/// The sum of weighted values. A missing value counts as the mean of the others, which is no change.
fn effect(parts: impl Iterator<Item = (f64, f64)>) -> f64 {
    let (mut count, mut total, mut weights, mut sum) = (0.0f64, 0.0, 0.0, 0.0);
    for (weight, value) in parts.filter(|(_, value)| value.is_finite()) {
        (count, total) = (count + 1.0, total + value);
        (weights, sum) = (weights + weight, sum + weight * value);
    }
    sum - weights * total / count.max(1.0)
}

/// The taxa that change most in the `direction` of the finding, with their shares of all that do.
fn leaders(changes: BTreeMap<&str, f64>, direction: f64) -> String {
    let along = changes.into_iter().filter(|(_, change)| change * direction > 0.0);
    let along = along.sorted_by(|a, b| b.1.abs().total_cmp(&a.1.abs())).collect_vec();
    let total: f64 = along.iter().map(|(_, change)| change).sum();
    let named = along.into_iter().take(MOST_TAXA).scan(0.0, |covered, (taxon, change)| {
        let is_needed = *covered < ENOUGH;
        *covered += change / total;
        is_needed.then(|| format!("{taxon} ({:.0}%)", 100.0 * change / total))
    });
    named.format("; ").to_string()
}
