//! References, methods and the report.

use std::fs;

use super::{synthesize, tiny};
use crate::support::Scratch;

#[test]
fn the_default_run_scores_every_method_in_both_settings() {
    let scratch = Scratch::new();
    let printed = tiny(&scratch, &["-o", "out", "--reads", "30000"]);
    assert!(printed.stdout.contains("In the reference") && printed.stdout.contains("Held out"));
    let scores = scratch.tsv("out/scores.tsv");
    let columns = ["method", "slope_mean", "slope_cov", "pathway_cov", "median_rel_error"];
    assert_eq!(scores.header[..5], columns);
    for method in musicc_core::method::registry::all().map(|method| method.name()) {
        assert!(scratch.path(&format!("out/estimates/{method}.tsv")).exists(), "{method}");
        assert!(method == "clr" || scores.number(method, "slope_cov") > 0.0, "{method}");
    }
    assert!((scores.number("inter", "slope_mean") - 1.0).abs() < 0.05);
    assert!(scratch.tsv("out/comparison/scores.tsv").number("inter", "slope_mean") < 0.95);

    let report = scratch.read("out/report.html");
    assert!(report.contains("synthetic") && report.contains("recovers the true copy numbers"));
    assert!(!["NaN", "src=", "<link", "<script"].iter().any(|text| report.contains(text)));
    assert!(report.contains(&scratch.read("out/figures/pathway-cov.svg")));
    assert!(report.contains("Average genome size (Mb): ") && !report.contains("t-test"));
    let drawn = scratch.tsv("out/figures/pathway-cov.tsv");
    let inter = drawn.rows.iter().find(|row| row[2] == "All samples" && row[7] == "inter");
    assert_eq!(inter.unwrap()[5].parse(), Ok(scores.number("inter", "pathway_cov")));

    let tables = scores.texts("method").into_iter().chain(["clr"]);
    let tables: Vec<_> = tables.map(|method| format!("out/estimates/{method}.tsv")).collect();
    let mut args = vec!["score", "--experiment", "out"];
    args.extend(tables.iter().map(String::as_str));
    assert_eq!(scratch.ok(&args).stdout, scratch.read("out/scores.tsv"));
}

#[test]
fn streamed_reads_count_like_files_and_an_index_only_loses_gaas() {
    let scratch = Scratch::new();
    synthesize(&scratch, "genomes");
    scratch.ok(&["index", "genomes", "-o", "index"]);
    for (name, pairing) in [("single", &[][..]), ("paired", &["--paired"])] {
        let design =
            [&["--genomes", "genomes", "--samples", "2", "--reads", "6000"], pairing].concat();
        let [simulated, mapped] = ["simulated", "mapped"].map(|step| format!("{name}-{step}"));
        scratch.ok(&[&["simulate", "--compress", "none", "-o", &simulated], &design[..]].concat());
        let reads = fs::read_dir(scratch.path(&simulated).join("reads")).unwrap();
        let mut reads: Vec<_> =
            reads.map(|file| file.unwrap().path().display().to_string()).collect();
        reads.sort();
        let reads: Vec<_> = reads.iter().map(String::as_str).collect();
        scratch.ok(&[&["map", "--index", "index", "-o", &mapped], &reads[..]].concat());
        let experiment = ["experiment", "--reference", "index", "--no-comparison", "-o", name];
        let printed = scratch.ok(&[&experiment, &design[..]].concat());
        for (folder, file) in [
            (&simulated, "truth.tsv"),
            (&simulated, "community.tsv"),
            (&mapped, "counts.tsv"),
            (&mapped, "abundance.tsv"),
        ] {
            let [theirs, ours] = [folder, name].map(|dir| scratch.read(&format!("{dir}/{file}")));
            assert!(theirs == ours, "{name}: {file} differs");
        }
        assert!(printed.stdout.contains("In the reference"));
        assert!(printed.stderr.contains("gaas: unavailable"));
        let scores = scratch.tsv(&format!("{name}/scores.tsv"));
        assert!(scores.number("gaas", "slope_cov").is_nan());
        assert!(scores.number("raes", "slope_cov") > 0.0);
    }
}

#[test]
fn a_held_out_half_of_real_genomes_shares_none_with_its_samples() {
    let scratch = Scratch::new();
    synthesize(&scratch, "<b>genomes");
    tiny(&scratch, &["--genomes", "<b>genomes", "--held-out", "--methods", "inter", "-o", "out"]);
    let community = scratch.tsv("out/community.tsv");
    assert!(community.texts("genome").iter().all(|name| name.ends_with(['1', '3', '5'])));
    assert!(scratch.tsv("out/scores.tsv").number("inter", "lacking_share") > 0.0);
    assert_eq!(scratch.tsv("out/comparison/scores.tsv").number("inter", "lacking_share"), 0.0);
    let report = scratch.read("out/report.html");
    assert!(report.contains("splits the panel") && !report.contains("<b>genomes"));
}

#[test]
fn a_sample_of_one_read_still_gives_a_report() {
    let scratch = Scratch::new();
    tiny(&scratch, &["--samples", "1", "--reads", "1", "-o", "out"]);
    let scores = scratch.tsv("out/scores.tsv");
    assert!(scores.number("inter", "slope_mean").is_nan());
    assert!(scores.texts("status").iter().any(|status| status.starts_with("undefined")));
    assert!(!scratch.read("out/report.html").contains("NaN"));
}
