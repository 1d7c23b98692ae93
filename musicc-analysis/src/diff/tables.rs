//! The tables of findings.

use std::io::{self, Write};

use itertools::Itertools;
use musicc_core::table::Columns;

use super::{Level, Outcome, Study, ranking};
use crate::{gene_sets::Names, pathways::Pathway};

impl Study {
    /// Writes one method's findings, the most significant first.
    pub fn write(&self, out: &mut dyn Write, outcome: &Outcome, names: &Names) -> io::Result<()> {
        let Level { data, findings } = outcome.main();
        let higher_in = |row: usize| {
            let change = findings[row].log2_fold_change;
            let is_known = change.abs() > 0.0 && !findings[row].p.is_nan();
            is_known.then(|| &self.contrast.levels[usize::from(change > 0.0)])
        };
        let mut columns = Columns::of(ranking(findings))
            .with("feature", |row| &data.table.features()[row])
            .with("log2_fold_change", |row| findings[row].log2_fold_change)
            .with("p", |row| findings[row].p)
            .with("q", |row| findings[row].q)
            .with("higher_in", higher_in)
            .with("associated", |row| findings[row].is_associated(self.fdr))
            .with("mean_control", |row| findings[row].means[0])
            .with("mean_case", |row| findings[row].means[1])
            .with("median_control", |row| findings[row].medians[0])
            .with("median_case", |row| findings[row].medians[1])
            .with("prevalence", |row| findings[row].prevalence);
        if let Some(sets) = &self.pathways {
            columns = columns
                .with("name", |row| &sets.kept[row].name)
                .with("size", |row| sets.kept[row].size)
                .with("coverage", |row| sets.kept[row].coverage())
                .with("drivers", |row| outcome.drivers(&sets.kept[row], names));
        } else if !names.is_empty() {
            columns =
                columns.with("name", |row| names.get(&data.table.features()[row]).unwrap_or(""));
        }
        columns.write(out)
    }

    /// Writes all methods' findings at one `level` side by side, ranked by the first method.
    pub fn write_comparison(
        &self,
        out: &mut dyn Write,
        outcomes: &[Outcome],
        level: fn(&Outcome) -> &Level,
    ) -> io::Result<()> {
        let first = level(&outcomes[0]);
        let found_by = |row: usize| {
            let finders = outcomes.iter().filter(|o| level(o).findings[row].q < self.fdr);
            finders.map(|outcome| outcome.method.name()).join(",")
        };
        let mut columns = Columns::of(ranking(&first.findings))
            .with("feature", |row| &first.data.table.features()[row])
            .with("found_by", found_by);
        for outcome in outcomes {
            let (name, findings) = (outcome.method.name(), &level(outcome).findings);
            columns = columns
                .with(format!("log2_fold_change_{name}"), |row| findings[row].log2_fold_change)
                .with(format!("p_{name}"), |row| findings[row].p)
                .with(format!("q_{name}"), |row| findings[row].q);
        }
        columns.write(out)
    }
}

impl Outcome {
    /// The members that add most to the difference between a set's means in cases and controls.
    pub fn drivers(&self, set: &Pathway, names: &Names) -> String {
        let Level { data, findings } = &self.features;
        set.drivers(&data.table, names, |row| findings[row].means[1] - findings[row].means[0])
    }
}
