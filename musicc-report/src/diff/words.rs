//! The sentences that the terminal, the tables and the report share.

use itertools::Itertools;
use musicc_analysis::{
    diff::{Outcome, Study},
    gene_sets::Names,
    pathways::Pathway,
};
use musicc_core::Table;

use crate::percent;

const DRIVERS_SHOWN: usize = 3;

/// What was done and what was found, in three lines.
pub fn describe(study: &Study, outcome: &Outcome) -> [String; 3] {
    let (level, fdr) = (outcome.main(), study.fdr);
    let untested = level.count(|finding| finding.p.is_nan());
    let untested_note = match (untested, study.options.min_prevalence > 0.0) {
        (0, _) => String::new(),
        (_, false) => format!("; {untested} more are NA, for lack of variance or values"),
        (_, true) => format!("; {untested} more are NA, for low prevalence or lack of variance"),
    };
    [
        format!(
            "method {}, test {}: {}",
            outcome.method.name(),
            study.options.test,
            test(study, outcome)
        ),
        format!("  {}", contrast(study, outcome)),
        format!(
            "  {} of {} {} have q < {fdr}, {} of them with a higher median in {}{untested_note}",
            level.count(|finding| finding.q < fdr),
            level.findings.len() - untested,
            units(study),
            level.count(|finding| finding.is_associated(fdr)),
            study.contrast.levels[1]
        ),
    ]
}

pub(super) fn contrast(study: &Study, outcome: &Outcome) -> String {
    let groups = outcome.features.data.design.is_case();
    let cases = groups.iter().filter(|&&is_case| is_case).count();
    let ([control, case], controls) = (&study.contrast.levels, groups.len() - cases);
    format!(
        "{case} ({cases} samples) against {control} ({controls}): a positive log2 fold change is higher in {case}"
    )
}

pub(super) fn test(study: &Study, outcome: &Outcome) -> String {
    let options = study.options;
    format!(
        "{}, with the {} correction",
        options.test.describe(&outcome.features.data.design),
        options.correction
    )
}

pub(super) fn units(study: &Study) -> &'static str {
    if study.pathways.is_some() { "pathways" } else { "features" }
}

pub(super) fn labelled(id: &str, name: Option<&str>) -> String {
    format!("{id} {}", name.unwrap_or_default()).trim_end().to_owned()
}

/// The members that add most to a set's sum of `amount(row)`, as `K00001 (45%); K00002 (20%)`.
pub fn drivers(
    set: &Pathway,
    table: &Table,
    names: &Names,
    amount: impl Fn(usize) -> f64,
) -> String {
    let driver = |(row, share): (usize, f64)| {
        let id = &table.features()[row];
        format!("{} ({})", labelled(id, names.get(id)), percent(share, 0))
    };
    set.drivers(DRIVERS_SHOWN, amount).into_iter().map(driver).join("; ")
}

/// The members that add most to the difference between a set's means in cases and controls.
pub fn drivers_of_change(set: &Pathway, outcome: &Outcome, names: &Names) -> String {
    let features = &outcome.features;
    drivers(set, &features.data.table, names, |row| {
        features.findings[row].means[1] - features.findings[row].means[0]
    })
}
