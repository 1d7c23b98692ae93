//! Power and false discoveries against the true effects.
//!
//! Every method's table gets the same test: Wilcoxon's rank sum for each KO that is above zero in
//! at least a fifth of the samples, then Benjamini and Hochberg's correction.

use std::collections::HashMap;

use itertools::izip;
use musicc_analysis::diff::{Contrast, Observations, TestKind, TestOptions};
use musicc_core::{Result, Table, stats::correction::Correction};

use musicc_sim::Effect;

use super::{Measure, Measurement, TRUTH, of_method};
use crate::experiment::Evaluation;

const TEST: TestOptions =
    TestOptions { test: TestKind::Wilcoxon, correction: Correction::Bh, min_prevalence: 0.2 };
const P_LEVEL: f64 = 0.05;

/// Each method's measures at the level `fdr`, and those of the truth; none if there are no cases.
pub(in crate::lab) fn measure(evaluation: &Evaluation, fdr: f64) -> Result<Vec<Measurement>> {
    let is_case: Vec<bool> =
        evaluation.samples.communities.iter().map(|community| community.is_case).collect();
    if !is_case.contains(&true) {
        return Ok(Vec::new());
    }
    let effects = &evaluation.samples.effects;
    let sought = effects.iter().filter(|effect| effect.is_sought()).count();
    let effects: HashMap<_, _> =
        effects.iter().map(|effect| (effect.ko.to_string(), effect)).collect();
    let truth = without_rounding_errors(evaluation.scorer.truth());
    let estimates = evaluation.estimates.iter().map(|(method, table)| (method.as_str(), table));
    let mut measurements = Vec::new();
    for (method, table) in estimates.chain([(TRUTH, &truth)]) {
        let contrast = Contrast::of_groups(["control", "case"], &is_case);
        let observations = Observations::new(table.clone(), None, &contrast);
        // A method that leaves too few samples finds nothing.
        let found = observations.map_or(Ok(Vec::new()), |data| data.directions_and_p(TEST))?;
        let (directions, p): (Vec<_>, Vec<_>) = found.into_iter().unzip();
        let tests = izip!(table.features(), directions, &p, TEST.correction.adjust(&p));
        let tests = tests.map(|(ko, direction, &p, q)| (effects.get(ko).copied(), direction, p, q));
        measurements.extend(of_method(method, rates(tests, sought, fdr)));
    }
    Ok(measurements)
}

/// A rank test would take the last bits of a constant copy number for differences.
fn without_rounding_errors(truth: &Table) -> Table {
    let mut truth = truth.clone();
    truth.values_mut().mapv_inplace(|copies| (copies * 1e10).round() / 1e10);
    truth
}

/// The measures from each KO's (true effect, log fold change, p, q).
///
/// A KO that no genome holds has no effect, and is null. A sought KO without a test is missed.
fn rates<'a>(
    tests: impl Iterator<Item = (Option<&'a Effect>, f64, f64, f64)>,
    sought: usize,
    fdr: f64,
) -> [(Measure, f64); 4] {
    let (mut found, mut discoveries, mut wrong, mut nulls, mut small_p) = (0.0, 0.0, 0.0, 0.0, 0.0);
    for (effect, change, p, q) in tests.filter(|(_, _, p, _)| !p.is_nan()) {
        let is_right = effect.is_some_and(|effect| effect.log2_fold_change() * change > 0.0);
        if q < fdr {
            discoveries += 1.0;
            wrong += f64::from(!is_right);
            found += f64::from(is_right && effect.is_some_and(Effect::is_sought));
        }
        if effect.is_none_or(Effect::is_null) {
            small_p += f64::from(p < P_LEVEL);
            nulls += 1.0;
        }
    }
    let (power, true_fdr) = (found / sought as f64, wrong / f64::max(discoveries, 1.0));
    [
        (Measure::Power, power),
        (Measure::TrueFdr, true_fdr),
        (Measure::FalsePositiveRate, small_p / nulls),
        (Measure::F1, 2.0 / (1.0 / power + 1.0 / (1.0 - true_fdr))),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rates_match_a_count_by_hand() {
        let effect =
            |case| Effect { ko: "K00001".parse().unwrap(), control: 1.0, case, is_planted: false };
        let (up, down, slight, null) = (&effect(2.0), &effect(0.0), &effect(1.1), &effect(1.0));
        let nan = f64::NAN;
        let tests = [
            (Some(up), 1.0, 0.001, 0.01),
            (Some(down), -1.0, 0.001, 0.01),
            (Some(up), -1.0, 0.001, 0.01),
            (Some(up), 0.0, nan, nan),
            (Some(slight), 0.1, 0.001, 0.01),
            (Some(slight), -0.1, 0.001, 0.01),
            (Some(null), 1.0, 0.001, 0.01),
            (None, 1.0, 0.04, 0.2),
            (Some(null), 1.0, 0.5, 0.6),
            (Some(null), 1.0, 0.9, 0.9),
            (Some(null), 1.0, nan, nan),
        ];
        let rates = |tests: &[_]| rates(tests.iter().copied(), 8, 0.05).map(|(_, rate)| rate);
        assert_eq!(rates(&tests), [0.25, 0.5, 0.5, 1.0 / 3.0]);
        assert_eq!(rates(&tests[8..]), [0.0; 4]);
    }
}
