//! Designs in which the communities differ, and their true effects.

use itertools::Itertools;
use musicc_core::stats::summary::{mean, median, variance};

use super::{lab, values};

#[test]
fn effects_follow_from_the_shifts_and_the_genomes_and_the_truth_keeps_its_fdr() {
    let dir = lab("sequencing.reads = 4000\n[community]\nsamples = 30\nfold = 3\n\
        cases = { gained = 3, lost = 3, abundance = { raised = 1, fold = 6 } }\n[lab]\nseeds = 1\n");
    dir.ok(&["experiment", "lab.toml", "-o", "out"]);
    let [effects, shifts, genomes] = ["effects", "shifts", "genome_kos"]
        .map(|name| dir.tsv(&format!("out/runs/point-1-seed-1/{name}.tsv")));
    assert_eq!(effects.texts("ko"), genomes.texts("ko"));
    assert_eq!(shifts.numbers("abundance_fold").iter().product::<f64>(), 6.0);
    for (group, tag) in [("control", ""), ("case", " (case)")] {
        let copies = shifts
            .texts("genome")
            .iter()
            .map(|name| genomes.numbers(&format!("{name}{tag}")))
            .collect_vec();
        let shares = shifts.numbers(group);
        for (row, expected) in effects.numbers(group).into_iter().enumerate() {
            let sum: f64 =
                copies.iter().zip(&shares).map(|(copies, share)| copies[row] * share).sum();
            assert!((sum - expected).abs() < 1e-9);
        }
    }
    // Every genome has flagellin once, so no shift moves it.
    assert_eq!(effects.number("K02406", "log2_fold_change"), 0.0);
    assert!(effects.texts("change").into_iter().counts()["sought"] > 20);
    let results = dir.tsv("out/results.tsv");
    let truth = |measure| values(&results, "(truth)", measure, "value")[0];
    assert!(
        truth("power") > 0.9 && truth("true_fdr") < 0.05,
        "{} {}",
        truth("power"),
        truth("true_fdr")
    );
}

#[test]
fn given_abundances_that_alternate_do_not_pass_for_a_difference() {
    let dir = lab(
        "sequencing.reads = 500\ncommunity = { abundances = 'cells.tsv', cases = { gained = 10, lost = 0, fold = 4 } }\n\
        [lab]\nseeds = 12\n",
    );
    let row = |genome: u32| {
        let cells = (0..24).map(|at| if at % 2 == genome % 2 { 50 + at } else { 5 + genome });
        format!("synthetic_0{genome}\t{}\n", cells.format("\t"))
    };
    let header = format!("genome\t{}\n", (0..24).map(|at| format!("s{at}")).format("\t"));
    dir.write("cells.tsv", header + &(1..=3).map(row).join(""));
    assert!(dir.ok(&["experiment", "lab.toml", "-o", "out"]).stderr.contains("drawn at random"));
    let results = dir.tsv("out/results.tsv");
    // With so few genomes all KOs move together, so about one seed in twenty gets them all wrong.
    let rates = values(&results, "(truth)", "true_fdr", "value");
    assert!(rates.len() == 12 && rates.iter().filter(|&&rate| rate > 0.0).count() <= 2);
    assert!(mean(&values(&results, "(truth)", "power", "value")) > 0.5);
}

#[test]
fn a_table_to_resemble_is_an_input_like_any_other() {
    let dir = lab("sequencing.reads = 500\ncommunity = { samples = 4, resemble = 'taxa.tsv' }\n");
    let members = |taxa: &str| {
        dir.write("taxa.tsv", format!("taxon\tx\ty\tz\n{taxa}"));
        dir.ok(&["experiment", "lab.toml", "--no-comparison", "-o", "out"]);
        dir.tsv("out/samples.tsv").numbers("richness")
    };
    assert_eq!(members("a\t1\t2\t3\nb\t4\t4\t1\n"), [2.0; 4]);
    assert_eq!(members("a\t1\t2\t3\nb\t4\t4\t1\nc\t7\t1\t2\n"), [3.0; 4]);
    assert!(dir.read("out/report.html").contains("from 3 synthetic genomes"));
    assert!(dir.read("out/spec.toml").contains("resemble = \"../taxa.tsv\""));
}

#[test]
fn depth_varies_as_asked_on_both_engines() {
    let dir = lab("sequencing = { reads = 400, depth_sigma = 0.5 }\nprofile_coverage = 1\n\
        community = { samples = 200, cases = { gained = 0, lost = 0, depth = 0.25, share = 0.25 } }\n");
    for engine in ["reads", "counts"] {
        dir.ok(&["experiment", "lab.toml", "--no-comparison", "--engine", engine, "-o", engine]);
        let [samples, summary] =
            ["samples", "summary"].map(|name| dir.tsv(&format!("{engine}/{name}.tsv")));
        assert_eq!(samples.numbers("reads"), summary.numbers("reads"));
        let logs = samples.numbers("reads").into_iter().map(f64::ln);
        let logs = samples.texts("group").into_iter().zip(logs).into_group_map();
        assert_eq!((logs["control"].len(), logs["case"].len()), (150, 50));
        assert!((mean(&logs["control"]).exp() / 400.0 - 1.0).abs() < 0.15);
        assert!((mean(&logs["case"]).exp() / 100.0 - 1.0).abs() < 0.25);
        assert!((variance(&logs["control"]).sqrt() - 0.5).abs() < 0.1);
    }
}

#[test]
fn a_confounder_makes_false_findings_only_if_it_is_hidden() {
    let dir = lab("engine = 'counts'\nprofile_coverage = 1\n[community]\nsamples = 80\nfold = 3\n\
        cases = { gained = 10, lost = 0, fold = 3, confounder = { imbalance = 2 } }\n\
        [lab]\nseeds = 5\nsweep.community.cases.hidden = [false, true]\n");
    dir.ok(&["experiment", "lab.toml", "-o", "out"]);
    let results = dir.tsv("out/results.tsv");
    // With so few genomes all KOs move together, so a seed gets either none of them wrong or all.
    for method in ["inter", "(truth)"] {
        let mut rates = values(&results, method, "true_fdr", "value");
        let (told, hidden) = rates.split_at_mut(5);
        assert!(median(told) < 0.05 && median(hidden) > 0.8, "{method} {told:?} {hidden:?}");
        assert!(mean(&values(&results, method, "power", "value")[..5]) > 0.9);
    }
}

#[test]
fn profiles_grow_finer_until_their_errors_cannot_pass_for_effects_of_shifted_taxa() {
    let dir =
        lab("engine = 'counts'\nsequencing.reads = '200k'\n[community]\nsamples = 160\nfold = 2\n\
        cases = { gained = 0, lost = 0, abundance = { raised = 1, fold = 4 } }\n");
    let run = |more: &[&str]| {
        dir.ok(&[&["experiment", "lab.toml", "--no-comparison", "-o", "out"], more].concat())
    };
    let advice = run(&["--profile-coverage", "2"]).stderr;
    let needed = advice
        .split("taxa shift; a `profile_coverage` of ")
        .nth(1)
        .unwrap()
        .split(' ')
        .next()
        .unwrap();
    assert!(needed.parse::<u32>().unwrap() > 16);
    assert!(!run(&[]).stderr.contains("taxa shift"));
    assert!(dir.read("out/report.html").contains(&format!("at a coverage of {needed}")));
}

#[test]
fn a_point_that_cannot_run_stops_the_lab_before_any_other() {
    let dir = lab("[lab.sweep]\ncommunity.cases.abundance.raised = [1, 9]\n");
    dir.fails(&["experiment", "lab.toml", "-o", "out"], &["raised = 9", "9 genomes are to shift"]);
    assert!(!dir.path("out/runs").exists());
}
