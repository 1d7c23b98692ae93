//! The MUSiCC paper's experiment at full size, on real genomes and one seed.

use musicc_core::stats::summary::{median, pearson};

use crate::support::{Scratch, shared};

#[test]
#[ignore = "needs the real data"]
fn real_genomes_give_the_results_of_the_paper() {
    let scratch = Scratch::new();
    let genomes = shared("genomes/flagellated");
    let design = ["--genomes", &genomes, "--no-comparison", "--methods", "inter,relative,gaas"];
    scratch.ok(&[&["experiment", "-o", "out"], &design[..]].concat());
    assert!(scratch.read("out/report.html").contains("from 21 genomes"));

    let scores = scratch.tsv("out/scores.tsv");
    assert!((0.97..=1.03).contains(&scores.number("inter", "slope_mean")));
    assert!(scores.number("inter", "slope_cov") <= 0.022);
    assert!(scores.number("inter", "pathway_cov") <= 0.035);
    assert!(scores.number("relative", "slope_cov") > 0.10);
    assert!(scores.number("relative", "pathway_cov") > 0.10);

    let sizes = scratch.tsv("out/genome_sizes.tsv");
    let truth = sizes.numbers("true");
    let errors = sizes.numbers("gaas").into_iter().zip(&truth).map(|(e, t)| (e / t - 1.0).abs());
    assert!(median(&mut errors.collect::<Vec<_>>()) < 0.01);
    assert!(pearson(&sizes.numbers("raes"), &truth) >= 0.97);
}
