//! The sentences that the terminal and the reports share.

use itertools::Itertools;
use musicc_analysis::diff::{Finding, Kind, Outcome, Sets, Study, Term, Tested};
use musicc_core::{Unit, stats::summary::median};

use crate::{significant, thousands};

/// What was found, a line for each term, and then how.
pub fn describe(study: &Study, outcome: &Outcome) -> Vec<String> {
    let tests = &outcome.main().tests;
    let mut lines = tests.iter().map(|tested| result(study, tested)).collect_vec();
    lines.extend(tests.iter().filter_map(|tested| presence(study, tested)));
    lines.extend(genome_size(study));
    let (method, options) = (outcome.method.name(), study.settings.options);
    let per_genome =
        if outcome.method.unit == Unit::CopyNumber { " (copies per genome)" } else { "" };
    lines.push(format!(
        "  method {method}{per_genome}, test {}: {}",
        options.test,
        test(study, outcome)
    ));
    lines.extend(thinning(study).iter().map(|text| format!("  {text}")));
    lines
}

/// How many rows differ in one term, and which way.
pub(super) fn result(study: &Study, tested: &Tested) -> String {
    let (fdr, term) = (study.settings.fdr, &tested.term);
    let count = |holds: &dyn Fn(&Finding) -> bool| tested.count(holds);
    let head = format!(
        "{} of {} {} have q < {fdr}, {}",
        count(&|found| found.q < fdr),
        count(&|found| !found.p.is_nan()),
        units(study),
        question(term)
    );
    let [down, up] =
        [-1.0, 1.0].map(|sign| count(&|f| f.q < fdr && sign * f.log2_fold_change > 0.0));
    let verb = if term.change.is_some() { "rise more" } else { "higher" };
    let [low, high] = &term.labels;
    if up + down == 0 { head } else { format!("{head}: {up} {verb} in {high}, {down} in {low}") }
}

/// A term in words.
pub(super) fn question(term: &Term) -> String {
    let ([control, case], [controls, cases]) = (&term.labels, term.sides.each_ref().map(Vec::len));
    let subject = match term.kind {
        Kind::Groups | Kind::Overall if term.change.is_some() && !case.is_empty() => {
            format!("for {case} against {control}")
        }
        Kind::Groups => format!("for {case} ({cases} samples) against {control} ({controls})"),
        Kind::Slope => format!("for a trend with {}", case.trim_start_matches("high ")),
        Kind::Overall => "for any difference between the groups".to_owned(),
    };
    term.change
        .as_ref()
        .map_or(subject.clone(), |change| format!("{subject} in the change {change}"))
}

/// What a term's effect is, as an axis or a column would be named.
pub(super) fn effect(term: &Term) -> String {
    let [control, case] = &term.labels;
    match (term.kind, &term.change) {
        (Kind::Slope, None) => format!("log₂ fold change per unit of {}", term.name),
        (_, None) => format!("log₂ fold change, {case} ÷ {control}"),
        (_, Some(_)) => format!("log₂ fold change, {}", term.name.replace(" x ", " × ")),
    }
}

/// The rows that differ in presence, if there are any.
pub(super) fn presence(study: &Study, tested: &Tested) -> Option<String> {
    let fdr = study.settings.fdr;
    let all = tested.count(|found| found.presence_q < fdr);
    let only = tested.count(|found| found.presence_q < fdr && !found.q.lt(&fdr));
    (all > 0).then(|| {
        format!(
            "presence differs in {all} {} ({}), {only} of them in presence alone",
            units(study),
            tested.term.name
        )
    })
}

/// The test of average genome size, a line for each term.
pub(super) fn genome_size(study: &Study) -> Vec<String> {
    let tests = study.genome_size();
    let line = |Tested { term, findings, .. }: &Tested| {
        let Finding { log2_fold_change, interval: [low, high], p, .. } = findings[0];
        let change = |log: f64| format!("{}%", significant(100.0 * (libm::exp2(log) - 1.0), 2));
        let [change, low, high] = [log2_fold_change, low, high].map(change);
        let per = if term.kind == Kind::Slope { " per unit" } else { "" };
        let size = format!("changes by {change}{per} (95% interval {low} to {high}), ");
        let size = if term.kind == Kind::Overall { "" } else { &size };
        format!("average genome size, {}: {size}p = {}", term.name, significant(p, 2))
    };
    tests.iter().filter(|tested| !tested.findings[0].p.is_nan()).map(line).collect()
}

/// What was done about depth, if anything was: in the whole study, and in each pair of its groups.
pub(super) fn thinning(study: &Study) -> Vec<String> {
    let of_pair = |pair: &Study| {
        let name = &pair.contrast.group.terms("")[0].name;
        thinned(pair).map(|text| format!("{name}: {text}"))
    };
    let whole = if study.pairs.is_empty() { "" } else { "overall: " };
    let whole = thinned(study).map(|text| format!("{whole}{text}"));
    whole.into_iter().chain(study.pairs.iter().filter_map(of_pair)).collect()
}

pub(super) fn thinned(study: &Study) -> Option<String> {
    let depths = study.depths.as_ref()?;
    let mut thinned =
        depths.kept.as_ref()?.iter().copied().filter(|&kept| kept < 1.0).collect_vec();
    let known = if depths.is_inferred { ", as the smallest values show" } else { "" };
    Some(format!(
        "depth differs with {}{known}, so {} samples were thinned to match, to a median {}% of their reads",
        study.contrast.request.group,
        thousands(thinned.len() as u64),
        significant(100.0 * median(&mut thinned), 2)
    ))
}

/// The test, with what it adjusts for.
pub(super) fn test(study: &Study, outcome: &Outcome) -> String {
    let (options, request) = (study.settings.options, &study.contrast.request);
    let mut parts = vec![outcome.features.data.describe(options.test).to_owned()];
    if let Some(block) = &request.block {
        parts.push(match study.contrast.subjects() {
            Some(subjects) => {
                format!("with one value per {block} ({})", subjects.iter().unique().count())
            }
            None => format!("within each {block}"),
        });
    }
    if !request.covariates.is_empty() {
        parts.push(format!("adjusted for {}", request.covariates.join(", ")));
    }
    format!("{}, with the {} correction", parts.join(", "), options.correction)
}

pub(super) fn units(study: &Study) -> &'static str {
    match study.sets {
        Some(Sets::Pathways(_)) => "pathways",
        Some(Sets::Modules(_)) => "modules",
        None => "features",
    }
}
