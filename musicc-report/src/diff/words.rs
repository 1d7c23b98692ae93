//! The sentences that the terminal, the tables and the report share.

use musicc_analysis::diff::{Outcome, Study};

/// What was done and what was found, in three lines.
pub fn describe(study: &Study, outcome: &Outcome) -> [String; 3] {
    let (level, fdr, method) = (outcome.main(), study.fdr, outcome.method.name());
    let untested = level.count(|finding| finding.p.is_nan());
    let untested_note = match (untested, study.options.min_prevalence > 0.0) {
        (0, _) => String::new(),
        (_, false) => format!("; {untested} more are NA, for lack of variance or values"),
        (_, true) => format!("; {untested} more are NA, for low prevalence or lack of variance"),
    };
    [
        format!("method {method}, test {}: {}", study.options.test, test(study, outcome)),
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
    let test = study.options.test.describe(&outcome.features.data.design);
    format!("{test}, with the {} correction", study.options.correction)
}

pub(super) fn units(study: &Study) -> &'static str {
    if study.pathways.is_some() { "pathways" } else { "features" }
}
