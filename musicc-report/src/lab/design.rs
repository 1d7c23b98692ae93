//! What a lab simulated, and how it tested that.

use itertools::Itertools;
use musicc_lab::{
    lab::Results,
    spec::{Batches, Cases, Distribution, Engine, Shift, Spec},
};

use super::count;
use crate::{Page, percent, thousands};

pub(super) fn add(page: &mut Page, results: &Results<'_>) {
    let references =
        results.findings.iter().map(|findings| &findings.reference).unique().join("; ");
    let Spec { community, sequencing, engine, .. } = &results.lab.base;
    let drawn = count(community.samples, "sample");
    let most =
        community.richness.map_or("the default number of".to_owned(), |most| most.to_string());
    let genomes =
        community.min_richness.map_or(most.clone(), |least| format!("{least} up to {most}"));
    let samples = match community.distribution {
        _ if community.abundances.is_some() => "the given samples".to_owned(),
        _ if community.resemble.is_some() => {
            format!("{drawn} that resemble the given table of taxa")
        }
        Distribution::LogUniform => {
            format!(
                "{drawn} of {genomes} genomes, whose cells are log-uniform over a {}-fold range",
                community.fold
            )
        }
        Distribution::LogNormal => {
            format!(
                "{drawn} of {genomes} genomes, whose cells are log-normal (SD of ln {})",
                community.sigma
            )
        }
    };
    page.section("Design").text(format!(
        "Unless swept, each run has {samples}. A sample has {} {} of {} bases{}. {} {references}.",
        thousands(sequencing.reads),
        if sequencing.paired { "pairs" } else { "reads" },
        sequencing.read_length,
        sequencing.depth_sigma.map_or(String::new(), |sd| format!(" as a median (SD of ln {sd})")),
        match engine {
            Engine::Reads => "Reads are mapped to",
            Engine::Counts => "Counts are drawn by the count engine, from reads of each genome that are mapped to",
        },
    ));
    let biases = [
        (sequencing.gc_bias > 0.0).then(|| format!("The GC bias is {}.", sequencing.gc_bias)),
        sequencing.gene_bias.map(|own| {
            let (size, share) = (own.size, percent(own.explained, 0));
            format!("Genes have a bias with an SD of {size} in log₂, of which {share} follows their properties.")
        }),
        (sequencing.host_share > 0.0).then(|| format!("The host gives {} of the reads.", percent(sequencing.host_share, 0))),
    ];
    biases.into_iter().flatten().for_each(|text| _ = page.text(text));
    community.cases.iter().for_each(|own| _ = page.text(cases(own)));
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

/// What sets the cases apart.
fn cases(cases: &Cases) -> String {
    let Cases { gained, lost, fold, size_factor, .. } = *cases;
    let taxa = |what: &str, Shift { raised, lowered, fold }: Shift| {
        format!(
            "{} raised and {lowered} lowered {fold}-fold {what}.",
            count(raised, "genome") + if raised == 1 { " is" } else { " are" }
        )
    };
    let sentences = [
        Some(format!("Cases are {} of the samples.", percent(cases.share.unwrap_or(0.5), 0))),
        (gained + lost > 0).then(|| format!("In their genomes, {gained} KOs gain and {lost} lose copies {fold}-fold.")),
        (size_factor != 1.0).then(|| format!("Their genomes are {size_factor} times as long.")),
        cases.abundance.map(|shift| taxa("in abundance", shift)),
        cases.prevalence.map(|shift| taxa("in prevalence", shift)),
        cases.depth.filter(|&depth| depth != 1.0).map(|depth| format!("Cases have {depth} times the reads.")),
        cases.confounder.map(|own| {
            taxa(&format!("for each SD of a confounder, which is {} SD higher in cases", own.imbalance), own.shift())
        }),
        cases.batches.map(|Batches { count, sigma, imbalance }| {
            format!("{count} batches, with an imbalance of {imbalance}, bias each genome's cells (SD of ln {sigma}).")
        }),
        cases.pairs.map(|own| format!("Each subject gives a control and a case (SD of ln cells {}).", own.sigma)),
    ];
    sentences.into_iter().flatten().join(" ")
}
