//! What a lab's report concludes from given measures.

use musicc_lab::{
    Spec,
    lab::{Lab, Results},
};
use serde_json::json;

/// The report of a lab in which each (method, measure) has these values, seed by seed.
fn report<const SEEDS: usize>(rows: &[(&str, &str, [f64; SEEDS])]) -> String {
    let spec = Spec::parse(&format!("lab.seeds = {SEEDS}"), "lab.toml".as_ref()).unwrap();
    let lab = Lab::new(&spec).unwrap();
    let findings = (0..SEEDS).map(|seed| {
        let known = rows.iter().filter(|row| !row.2[seed].is_nan());
        let rows = known.map(|row| json!({"method": row.0, "measure": row.1, "value": row.2[seed]}));
        let run = json!({
            "format_version": 1, "fingerprint": "", "reference": "", "measurements": Vec::from_iter(rows),
            "unscored": [], "failed": [], "notes": [], "samples": [],
        });
        serde_json::from_value(run).unwrap()
    });
    musicc_report::lab::page(&Results { lab: &lab, findings: findings.collect() }).to_string()
}

#[track_caller]
fn assert_says(report: &str, words: &str) {
    assert!(report.contains(words), "{}", &report[report.find("<div").unwrap()..][..800]);
    assert_eq!(report.contains("does best"), words.contains("does best"));
}

#[test]
fn a_winner_beats_every_other_method_at_the_same_seeds() {
    let inter = ("inter", "change_r", [0.5, 0.7, 0.9]);
    let flat = [("flat", "change_r", [0.0; 3]), ("flat", "median_rel_error", [0.1; 3])];
    let steady = ("tmm", "change_r", [0.48, 0.681, 0.879]);
    assert_says(&report(&[inter, steady, flat[0], flat[1]]), "inter does best");
    let unsteady = ("tmm", "change_r", [0.51, 0.6, 0.8]);
    assert_says(&report(&[inter, unsteady, flat[0]]), "do not show that inter beats tmm in");
    assert_says(&report(&[inter, ("same", "change_r", inter.2.map(|r| r - 0.001))]), "no winner");
    assert_says(&report(&[("inter", "change_r", [0.9]), ("tmm", "change_r", [0.1])]), "one seed");

    let folds = [("inter", "fold_error", [0.9; 3]), ("tmm", "fold_error", [0.5, 0.51, 0.5])];
    assert_says(&report(&[inter, steady, folds[0], folds[1]]), "but tmm beats it in fold error");
    let scrambled =
        [("inter", "median_rel_error", [0.9; 3]), ("tmm", "median_rel_error", [0.1; 3])];
    assert_says(
        &report(&[inter, steady, scrambled[0], scrambled[1]]),
        "tmm beats it in median error",
    );
    let choosy = report(&[inter, steady, ("choosy", "change_r", [f64::NAN, 1.0, 1.0])]);
    assert_says(&choosy, "inter does best");
    assert!(choosy.contains("in some runs: choosy"));
}

#[test]
fn neither_finding_nothing_nor_finding_too_much_wins() {
    let timid = [("timid", "f1", [0.0; 3]), ("timid", "true_fdr", [0.0; 3])];
    let sound = [("inter", "f1", [0.7, 0.71, 0.7]), ("inter", "true_fdr", [0.0, 0.1, 0.05])];
    let rash = [("rash", "f1", [0.8, 0.82, 0.81]), ("rash", "true_fdr", [0.3, 0.31, 0.3])];
    assert_says(&report(&[timid, sound].concat()), "inter does best");
    assert_says(&report(&[timid, sound, rash].concat()), "inter does best");
    assert_says(&report(&[timid, rash].concat()), "fewer than two methods keep the FDR");
    let blind = [("blind", "f1", [0.9; 3]), ("blind", "true_fdr", [0.0; 3])];
    let with =
        |runs| report(&[&sound[..], &timid, &blind, &[("blind", "shuffled_fdr", runs)]].concat());
    assert_says(&with([1.0, 0.0, 0.0]), "blind does best");
    assert_says(&with([1.0, 0.0, 1.0]), "inter does best");
}
