//! The tables that `musicc diff` writes.

use std::io::{self, Write};

use itertools::Itertools;
use musicc_analysis::{
    diff::{Level, Outcome, Study, ranking},
    gene_sets::Names,
};
use musicc_core::table::Records;
use musicc_report::diff::drivers_of_change;

#[rustfmt::skip]
const COLUMNS: [&str; 11] = [
    "feature", "log2_fold_change", "p", "q", "higher_in", "associated", "mean_control", "mean_case",
    "median_control", "median_case", "prevalence",
];

/// One method's findings, the most significant first.
pub fn write(
    out: &mut dyn Write,
    study: &Study,
    outcome: &Outcome,
    names: &Names,
) -> io::Result<()> {
    let extra: &[&str] = match study.pathways {
        Some(_) => &["name", "size", "coverage", "drivers"],
        None if names.is_empty() => &[],
        None => &["name"],
    };
    let mut records = Records::new(out, COLUMNS.iter().chain(extra))?;
    let level = outcome.main();
    for row in ranking(&level.findings) {
        let (id, finding) = (&level.data.table.features()[row], &level.findings[row]);
        let change = finding.log2_fold_change;
        records.text(id).number(change).number(finding.p).number(finding.q);
        if change.abs() > 0.0 && !finding.p.is_nan() {
            records.text(&study.contrast.levels[usize::from(change > 0.0)]);
        } else {
            records.number(f64::NAN);
        }
        records.text(if finding.is_associated(study.fdr) { "yes" } else { "no" });
        for value in finding.means.into_iter().chain(finding.medians).chain([finding.prevalence]) {
            records.number(value);
        }
        if let Some(set) = study.pathways.as_ref().map(|pathways| &pathways.kept[row]) {
            records.text(&set.name).number(set.size as f64).number(set.coverage());
            records.text(&drivers_of_change(set, outcome, names));
        } else if !names.is_empty() {
            records.text(names.get(id).unwrap_or_default());
        }
        records.end()?;
    }
    Ok(())
}

/// All methods' findings side by side, ranked by the first method.
pub fn write_comparison(
    out: &mut dyn Write,
    study: &Study,
    outcomes: &[Outcome],
    level: fn(&Outcome) -> &Level,
) -> io::Result<()> {
    let columns = outcomes.iter().cartesian_product(&COLUMNS[1..4]);
    let columns = columns.map(|(outcome, column)| format!("{column}_{}", outcome.method.name()));
    let mut records =
        Records::new(out, ["feature", "found_by"].map(String::from).into_iter().chain(columns))?;
    let first = level(&outcomes[0]);
    for row in ranking(&first.findings) {
        let finders = outcomes.iter().filter(|outcome| level(outcome).findings[row].q < study.fdr);
        records
            .text(&first.data.table.features()[row])
            .text(&finders.map(|o| o.method.name()).join(","));
        for finding in outcomes.iter().map(|outcome| level(outcome).findings[row]) {
            records.number(finding.log2_fold_change).number(finding.p).number(finding.q);
        }
        records.end()?;
    }
    Ok(())
}
