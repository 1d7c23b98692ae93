//! `musicc score` on a user's own tables.

use crate::support::{Scratch, Tsv};

const TRUTH: &str = "ko\ta\tb\nK02386\t1\t1\nK00001\t2\t0\nK00002\t0\t3\n";

#[test]
fn a_table_in_another_order_and_format_gets_the_scores_worked_by_hand() {
    let scratch = Scratch::new();
    scratch.write("truth.tsv", TRUTH);
    scratch.write("mine.csv", "id,b,a,extra\nko:K00001,0,4,1\nk02386,10,2,1\n");
    let printed = scratch.ok(&["score", "mine.csv", "--truth", "truth.tsv"]);
    assert!(printed.stderr.contains("no truth: extra"));
    let scores = Tsv::parse(&printed.stdout);
    // The slopes are 10 ÷ 5 and 10 ÷ 10, and the errors 1, 1, 9 and 1.
    assert_eq!(scores.number("mine", "slope_mean"), 1.5);
    assert_eq!(scores.number("mine", "slope_cov"), 0.5_f64.sqrt() / 1.5);
    assert_eq!(scores.number("mine", "pathway_cov"), 32.0_f64.sqrt() / 6.0);
    assert_eq!(scores.number("mine", "median_rel_error"), 1.0);
    let scaled = Tsv::parse(
        &scratch.ok(&["score", "mine.csv", "--truth", "truth.tsv", "--unitless"]).stdout,
    );
    // Halved, the errors are 0, 0, 4 and 1.
    assert_eq!(scaled.number("mine", "median_rel_error"), 0.5);
    assert_eq!(scaled.number("mine", "change_r"), scores.number("mine", "change_r"));
    assert_eq!(scaled.texts("unitless"), ["yes"]);
}

#[test]
fn a_table_that_does_not_match_the_truth_is_refused() {
    let scratch = Scratch::new();
    scratch.write("truth.tsv", TRUTH);
    scratch.write("samples.tsv", "ko\tx\nK00001\t1\n");
    scratch.write("features.tsv", "cog\ta\nCOG0001\t1\n");
    scratch
        .fails(&["score", "samples.tsv", "--truth", "truth.tsv"], &["samples.tsv", "samples (x)"]);
    scratch.fails(&["score", "features.tsv", "--truth", "truth.tsv"], &["features (COG0001)"]);
    scratch.fails(&["score", "truth.tsv", "--experiment", "."], &["finished `musicc experiment`"]);
    scratch
        .fails(&["score", "truth.tsv", "--truth", "truth.tsv", "-o", "truth.tsv"], &["overwrite"]);
    scratch.exits(2, &["score", "truth.tsv"]);
}

#[test]
fn a_list_of_reads_is_graded() {
    let scratch = Scratch::new();
    scratch.write("truth.tsv", "read\towed\tallowed\na\tK00001\tK00001\nb\tK00002\tK00002\n");
    scratch.write("mine.tsv", "read\tko\na\tK00001\n");
    let grades =
        Tsv::parse(&scratch.ok(&["score", "mine.tsv", "--read-truth", "truth.tsv"]).stdout);
    assert_eq!(["precision", "recall"].map(|measure| grades.number("mine", measure)), [1.0, 0.5]);
}
