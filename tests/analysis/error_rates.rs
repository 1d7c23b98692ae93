//! The default test keeps its error rates in every design.

use itertools::Itertools;
use rayon::prelude::*;

use super::drawn::{Drawn, FEATURES, Sample, Score, groups, planted, score};

const NULL_RUNS: u64 = 30;
const PLANTED_RUNS: u64 = 30;

/// Checks the runs without a change, and the FDR, power and intervals of those with planted ones.
/// `design` gives the samples for a seed.
#[track_caller]
pub fn holds(
    design: impl Fn(u64) -> Vec<Sample> + Sync,
    options: &str,
    contrast: &str,
    least_power: f64,
) {
    let runs = |seeds: std::ops::Range<u64>, truth: fn(usize) -> f64| -> Vec<Score> {
        let run =
            |seed| score(&Drawn::new(&design(seed), seed, truth).diff(options), contrast, truth);
        seeds.into_par_iter().map(run).collect()
    };
    let with_findings = runs(0..NULL_RUNS, |_| 0.0).iter().filter(|score| score.wrong > 0).count();
    assert!(with_findings as f64 <= 0.1 * NULL_RUNS as f64, "{with_findings} null runs");

    let scores = runs(100..100 + PLANTED_RUNS, planted);
    let mean =
        |of: &dyn Fn(&Score) -> f64| scores.iter().map(of).sum::<f64>() / scores.len() as f64;
    let fdr = mean(&|score| score.wrong as f64 / (score.right + score.wrong).max(1) as f64);
    let power = mean(&|score| score.right as f64) / (FEATURES / 10) as f64;
    assert!(fdr <= 0.075 && power >= least_power, "FDR {fdr}, power {power}");
    if !contrast.starts_with("overall") {
        let covered = |kind: usize, part: usize| mean(&|score| score.covered[kind][part] as f64);
        let all = (covered(0, 0) + covered(1, 0)) / (covered(0, 1) + covered(1, 1));
        let changed = covered(1, 0) / covered(1, 1);
        assert!((0.92..=0.98).contains(&all) && changed > 0.9, "coverage {all}, {changed}");
    }
}

/// The samples of `groups`, each changed by its place.
pub fn each(samples: Vec<Sample>, change: impl Fn(usize, Sample) -> Sample) -> Vec<Sample> {
    samples.into_iter().enumerate().map(|(at, sample)| change(at, sample)).collect_vec()
}

#[test]
fn in_small_groups() {
    // No test could find threefold changes in three samples that vary as much as these.
    holds(|_| groups(3, 3), "", "", 0.0);
    holds(|_| groups(10, 10), "", "", 0.25);
}

#[test]
fn in_unequal_groups() {
    holds(|_| groups(60, 8), "", "", 0.35);
}

#[test]
fn in_pairs_and_batches() {
    holds(|_| each(groups(20, 20), |at, s| s.in_block(at % 20)), "--block block", "", 0.5);
    let batch = |at: usize| if at < 20 { at / 7 } else { (at - 16) / 10 };
    holds(|_| each(groups(20, 20), |at, s| s.in_block(batch(at))), "--block block", "", 0.5);
}

#[test]
fn with_a_confounder() {
    let aged = |at: usize, sample: Sample| {
        let age = (at * 7 % 20) as f64 + 8.0 * sample.dose;
        Sample { nuisance: age / 7.0 - 2.0, ..sample.with(2, age) }
    };
    holds(|_| each(groups(20, 20), aged), "--covariates age", "", 0.4);
}

#[test]
fn in_repeated_samples() {
    holds(|_| each(groups(36, 36), |at, s| s.in_block(at / 3)), "--block block", "", 0.2);
    // The cases have five samples each, and the controls one.
    let subject = |at: usize| if at < 15 { at } else { 12 + at / 5 };
    holds(|_| each(groups(15, 75), |at, s| s.in_block(subject(at))), "--block block", "", 0.15);
}

#[test]
fn where_depth_differs() {
    let shallow = |_, s: Sample| Sample { depth: if s.dose > 0.0 { 0.05 } else { 1.0 }, ..s };
    holds(|_| each(groups(20, 20), shallow), "", "", 0.2);
    let spread = |seed: u64| {
        let decades = |at: usize| ((at as f64 + 1.0) * (0.618 + seed as f64 / 7.3)).fract() * 4.0;
        each(groups(30, 30), |at, s| Sample { depth: 10_f64.powf(decades(at) - 2.0), ..s })
    };
    holds(spread, "", "", 0.4);
}
