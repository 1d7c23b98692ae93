//! What holds each module back.

use std::io::{self, Write};

use itertools::Itertools;
use musicc_core::{
    Ko, Note, Table, Topic,
    stats::summary::{known, mean},
    table::{Columns, name_some},
};
use ndarray::ArrayView1;
use rustc_hash::FxHashSet;

use super::{Modules, Part, Rule, rows_of_kos};
use crate::{
    gene_sets::Names,
    pathways::{labelled, prevalence},
};

/// As many limiting KOs as fit a cell of a report.
const NAMED: usize = 3;
/// A module that has this share of its steps may well be there.
const NEARLY_WHOLE: f64 = 0.75;

impl Modules {
    /// For each module, the KOs of its scarcest step, by their means over the samples of `table`.
    ///
    /// Of alternatives, the one with most copies is followed, and then the most complete. So a
    /// module without copies gets the KOs that it lacks.
    pub fn limiting(&self, table: &Table) -> Vec<Vec<Ko>> {
        let (rows, means) = (rows_of_kos(table), of_rows(table, row_mean));
        // `max` turns the NaN of a row without values into 0.
        let gene = |ko| rows.get(&ko).map_or(0.0, |&row| means[row].max(0.0));
        let values =
            [Rule::Copies, Rule::Completeness].map(|rule| (rule, self.values(rule, &gene)));
        let rank = |part: &Part| values.each_ref().map(|(rule, all)| rule.apply(part, &gene, all));
        let limiting = |place: usize| {
            let (mut kos, mut seen) = (Vec::new(), FxHashSet::default());
            let mut pending = Vec::from_iter(&self.parts[place]);
            while let Some(part) = pending.pop() {
                match part {
                    Part::Gene(ko) => kos.push(*ko),
                    Part::Module(inner) if seen.insert(inner) => {
                        pending.extend(&self.parts[*inner])
                    }
                    Part::Module(_) => {}
                    Part::Sharing(alternatives, shared) => {
                        let least = rank(part)[0];
                        if least < rank(alternatives)[0] {
                            kos.extend(shared.iter().filter(|&&ko| gene(ko) == least));
                        } else {
                            pending.push(alternatives);
                        }
                    }
                    Part::All(parts) => {
                        let least = rank(part)[0];
                        pending.extend(parts.iter().rev().filter(|part| rank(part)[0] == least));
                    }
                    Part::Any(parts) => {
                        let ranked = parts.iter().map(|part| (rank(part), part));
                        let best = ranked.reduce(|a, b| if b.0 > a.0 { b } else { a });
                        pending.extend(best.map(|(_, part)| part));
                    }
                }
            }
            kos.into_iter().unique().collect()
        };
        (0..self.list.len()).map(limiting).collect()
    }

    /// What the user should know about the `copies` that `table` gave.
    pub fn notes(&self, table: &Table, copies: &Table) -> Vec<Note> {
        let found = of_rows(copies, |row| prevalence(row)).into_iter().filter(|&p| p > 0.0).count();
        let (all, rows) = (self.list.len(), rows_of_kos(table));
        let text = format!("{found} of {all} modules have copies in some sample");
        let mut notes = Vec::from_iter(self.unread.clone());
        notes.push(Note::new(Topic::Method, text));

        // KOs are numbered as they are defined, so an older annotation cannot have the highest.
        let newest = rows.keys().max();
        let shares = self.values(Rule::Completeness, &|ko| f64::from(rows.contains_key(&ko)));
        let is_too_new = |((_, kos), share): &((_, Vec<Ko>), f64)| {
            *share >= NEARLY_WHOLE && kos.iter().all(|ko| Some(ko) > newest)
        };
        let too_new = self.list.iter().zip(self.limiting(table)).zip(shares).filter(is_too_new);
        let too_new = too_new.sorted_by(|a, b| b.1.total_cmp(&a.1));
        let too_new = name_some(too_new.map(|((module, _), _)| &module.id));
        if !too_new.is_empty() {
            let text = format!(
                "modules that are 0 only for want of KOs that are newer than any in the table: {too_new}"
            );
            notes.push(Note::new(Topic::Doubt, text));
        }
        let missing = copies.values().iter().filter(|value| value.is_nan()).count();
        if missing > 0 {
            let text =
                format!("values that are NA, as their sample or a KO that matters is: {missing}");
            notes.push(Note::new(Topic::Missing, text));
        }
        notes
    }

    /// Writes each module's name, its means in the results `copies` and `completeness` of `table`,
    /// and the KOs that limit it.
    pub fn write_details(
        &self,
        out: &mut dyn Write,
        table: &Table,
        [copies, completeness]: [&Table; 2],
        names: &Names,
    ) -> io::Result<()> {
        let limiting = self.limiting(table);
        let [means, complete] = [copies, completeness].map(|table| of_rows(table, row_mean));
        let prevalences = of_rows(copies, |row| prevalence(row));
        Columns::of(self.list.iter().enumerate())
            .with("module", |(_, module)| &module.id)
            .with("name", |(_, module)| names.given(&module.id).unwrap_or(&module.name))
            .with("class", |(_, module)| &module.class)
            .with("copies", |(row, _)| means[row])
            .with("prevalence", |(row, _)| prevalences[row])
            .with("completeness", |(row, _)| complete[row])
            .with("limiting", |(row, _)| describe(&limiting[row], names))
            .with("definition", |(_, module)| &module.definition)
            .write(out)
    }
}

/// KOs for a cell of a table: the first few with their names, and the rest as ids.
pub fn describe(kos: &[Ko], names: &Names) -> String {
    let ids = kos.iter().map(Ko::to_string).enumerate();
    ids.map(|(at, id)| labelled(&id, names.get(&id).filter(|_| at < NAMED))).join("; ")
}

fn of_rows(table: &Table, summary: impl Fn(ArrayView1<'_, f64>) -> f64) -> Vec<f64> {
    table.values().rows().into_iter().map(summary).collect()
}

fn row_mean(row: ArrayView1<'_, f64>) -> f64 {
    mean(&known(row))
}
