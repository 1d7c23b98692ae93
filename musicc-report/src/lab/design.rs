//! What a lab simulated, and how it tested that.

use itertools::Itertools;
use musicc_lab::lab::Results;

use super::count;
use crate::{Page, thousands};

pub(super) fn add(page: &mut Page, results: &Results<'_>) {
    let references =
        results.findings.iter().map(|findings| &findings.reference).unique().join("; ");
    let (community, sequencing) = (&results.lab.base.community, &results.lab.base.sequencing);
    let samples = if community.abundances.is_some() {
        "the given samples".to_owned()
    } else {
        count(community.samples, "sample")
    };
    page.section("Design").text(format!(
        "Unless swept, each run has {samples} of {}{} {} of {} bases. Reads are mapped to {references}.",
        sequencing.depth_sigma.map_or("", |_| "about "),
        thousands(sequencing.reads),
        if sequencing.paired { "pairs" } else { "reads" },
        sequencing.read_length
    ));
    tests(results).into_iter().for_each(|text| _ = page.text(text));
    page.text("Every method sees the same reads at a seed, so differences between methods are paired. Intervals are 95% t intervals over seeds. results.tsv and summary.tsv hold all methods, and spec.toml repeats the lab.")
        .list(results.notes());
}

/// How cases are tested against controls, if any are.
fn tests(results: &Results<'_>) -> Option<String> {
    let lab = results.lab;
    let cases = lab.sweep.points.iter().find_map(|point| point.spec.community.cases.as_ref())?;
    let mut text = format!(
        "Under its own name, a method is tested as musicc diff would with the {} test, at an FDR of {}.",
        lab.design.tests[0], lab.design.fdr
    );
    let external = &lab.base.external_test;
    if lab.design.tests.len() > 1 || external.iter().any(|test| test.follows_methods()) {
        text += " Under another test it is named METHOD+TEST.";
    }
    let alone =
        external.iter().filter(|test| !test.follows_methods()).map(|test| &test.name).join(", ");
    if !alone.is_empty() {
        text += &format!(" These external tests normalize by themselves: {alone}.");
    }
    let known = [
        cases.confounder.map(|_| "the confounder"),
        cases.batches.map(|_| "the batches"),
        cases.pairs.map(|_| "the subjects"),
    ];
    let known = known.into_iter().flatten().join(" and ");
    if !known.is_empty() {
        let told = if cases.hidden == Some(true) { "are not" } else { "are" };
        text += &format!(" Unless that is swept, the tests {told} told of {known}.");
    }
    Some(text)
}
