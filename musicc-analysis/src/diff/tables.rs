//! The tables of findings.

use std::io::{self, Write};

use itertools::Itertools;
use musicc_core::table::Columns;

use super::{Level, Outcome, Sets, Study, ranking};
use crate::{gene_sets::Names, pathways::Pathway};

impl Study {
    /// The name in words of a row of the `outcome`'s main level.
    pub fn name<'a>(&'a self, outcome: &Outcome, row: usize, names: &'a Names) -> Option<&'a str> {
        let id = &outcome.main().data.table.features()[row];
        let own = self.sets.as_ref().map(|sets| match sets {
            Sets::Pathways(pathways) => &*pathways.kept[row].name,
            Sets::Modules(modules) => names.given(id).unwrap_or(&modules.list()[row].name),
        });
        own.filter(|name| !name.is_empty()).or_else(|| names.get(id))
    }

    /// Writes one method's findings, term by term, the most significant first.
    pub fn write(&self, out: &mut dyn Write, outcome: &Outcome, names: &Names) -> io::Result<()> {
        let Level { data, tests } = outcome.main();
        let ranked = tests.iter().enumerate().flat_map(|(term, tested)| {
            ranking(&tested.findings).into_iter().map(move |row| (term, row, &tested.findings[row]))
        });
        let mut columns = Columns::of(ranked)
            .with("feature", |(_, row, _)| &data.table.features()[row])
            .with("log2_fold_change", |(.., found)| found.log2_fold_change)
            .with("p", |(.., found)| found.p)
            .with("q", |(.., found)| found.q)
            .with("higher_in", |(term, row, _)| tests[term].higher_in(row))
            .with("associated", |(.., found)| found.is_associated(self.settings.fdr))
            .with("mean_control", |(.., found)| found.means[0])
            .with("mean_case", |(.., found)| found.means[1])
            .with("median_control", |(.., found)| found.medians[0])
            .with("median_case", |(.., found)| found.medians[1])
            .with("prevalence", |(.., found)| found.prevalence);
        if self.sets.is_some() || names.has_any(data.table.features()) {
            columns =
                columns.with("name", |(_, row, _)| self.name(outcome, row, names).unwrap_or(""));
        }
        if let Some(sets) = self.pathways() {
            columns = columns
                .with("size", |(_, row, _)| sets.kept[row].size)
                .with("coverage", |(_, row, _)| sets.kept[row].coverage())
                .with("drivers", |(term, row, _)| outcome.drivers(term, &sets.kept[row], names));
        }
        columns = columns
            .with("low", |(.., found)| found.interval[0])
            .with("high", |(.., found)| found.interval[1])
            .with("prevalence_control", |(.., found)| found.prevalences[0])
            .with("prevalence_case", |(.., found)| found.prevalences[1])
            .with("presence_p", |(.., found)| found.presence_p)
            .with("presence_q", |(.., found)| found.presence_q);
        if let Some(carriers) = &outcome.carriers {
            columns = columns.with("taxa", |(term, row, _)| &carriers[term][row]);
        }
        if tests.len() > 1 {
            columns = columns.with("contrast", |(term, ..)| &tests[term].term.name);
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
            let finders =
                outcomes.iter().filter(|o| level(o).findings()[row].q < self.settings.fdr);
            finders.map(|outcome| outcome.method.name()).join(",")
        };
        let mut columns = Columns::of(ranking(first.findings()))
            .with("feature", |row| &first.data.table.features()[row])
            .with("found_by", found_by);
        for outcome in outcomes {
            let (name, findings) = (outcome.method.name(), level(outcome).findings());
            columns = columns
                .with(format!("log2_fold_change_{name}"), |row| findings[row].log2_fold_change)
                .with(format!("p_{name}"), |row| findings[row].p)
                .with(format!("q_{name}"), |row| findings[row].q);
        }
        columns.write(out)
    }
}

impl Outcome {
    /// The members that add most to the difference between a set's means on a term's two sides.
    pub fn drivers(&self, term: usize, set: &Pathway, names: &Names) -> String {
        let findings = &self.features.tests[term].findings;
        let change = |row: usize| findings[row].means[1] - findings[row].means[0];
        set.drivers(&self.features.data.table, names, change)
    }
}
