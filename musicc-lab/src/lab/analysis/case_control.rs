//! Power and false discoveries against planted changes.
//!
//! Every method's table gets the same test: Wilcoxon's rank sum for each KO that is above zero in
//! at least a fifth of the samples, then Benjamini and Hochberg's correction.

use std::collections::HashSet;

use musicc_analysis::diff::{Observations, TestKind, TestOptions};
use musicc_core::{
    Result, Table,
    stats::{correction::Correction, design::Design},
};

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
    let planted: HashSet<String> =
        evaluation.samples.changes.iter().map(|change| change.ko.to_string()).collect();
    let truth = without_rounding_errors(evaluation.scorer.truth());
    let estimates = evaluation.estimates.iter().map(|(method, table)| (method.as_str(), table));
    let mut measurements = Vec::new();
    for (method, table) in estimates.chain([(TRUTH, &truth)]) {
        let design = Design::new(is_case.clone(), None, &[]);
        let findings = Observations { table: table.clone(), factors: None, design }.test(TEST)?;
        let tests = table.features().iter().zip(findings);
        let tests = tests.map(|(ko, finding)| (planted.contains(ko), finding.p, finding.q));
        measurements.extend(of_method(method, rates(tests, planted.len(), fdr)));
    }
    Ok(measurements)
}

/// A rank test would take the last bits of a constant copy number for differences.
fn without_rounding_errors(truth: &Table) -> Table {
    let mut truth = truth.clone();
    truth.values_mut().mapv_inplace(|copies| (copies * 1e10).round() / 1e10);
    truth
}

/// The measures from each KO's (is planted, p, q). A planted KO without a test is missed.
fn rates(
    tests: impl Iterator<Item = (bool, f64, f64)>,
    planted: usize,
    fdr: f64,
) -> [(Measure, f64); 4] {
    let (mut found, mut false_found, mut nulls, mut small_p) = (0.0, 0.0, 0.0, 0.0);
    for (is_planted, p, q) in tests.filter(|(_, p, _)| !p.is_nan()) {
        if is_planted {
            found += f64::from(q < fdr);
        } else {
            false_found += f64::from(q < fdr);
            small_p += f64::from(p < P_LEVEL);
            nulls += 1.0;
        }
    }
    [
        (Measure::Power, found / planted as f64),
        (Measure::TrueFdr, false_found / f64::max(found + false_found, 1.0)),
        (Measure::FalsePositiveRate, small_p / nulls),
        (
            Measure::F1,
            if planted > 0 {
                2.0 * found / (found + false_found + planted as f64)
            } else {
                f64::NAN
            },
        ),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rates_match_a_count_by_hand() {
        let nan = f64::NAN;
        let tests = [
            (true, 0.001, 0.01),
            (true, 0.001, 0.01),
            (true, nan, nan),
            (false, 0.001, 0.01),
            (false, 0.04, 0.2),
            (false, 0.5, 0.6),
            (false, 0.9, 0.9),
            (false, nan, nan),
        ];
        assert_eq!(
            rates(tests.into_iter(), 4, 0.05).map(|(_, rate)| rate),
            [0.5, 1.0 / 3.0, 0.5, 4.0 / 7.0]
        );
    }
}
