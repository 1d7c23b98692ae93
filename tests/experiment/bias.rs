//! Gene-specific bias: the reads have it, the truth does not, and `musicc` learns what can be learned.

use musicc_core::stats::summary::{mean, pearson, variance};

use super::synthesize;
use crate::support::Scratch;

/// Runs two samples from the `panel` into `out`.
fn run(scratch: &Scratch, bias: &str, options: &[&str]) {
    let design = "methods = ['inter', 'musicc']\npanel.genomes = 'panel'
        community.samples = 2\nreference.compare = false\n[sequencing]\nreads = 100_000";
    scratch.write("a.toml", format!("{design}\n{bias}"));
    scratch.ok(&[&["experiment", "a.toml", "-o", "out"], options].concat());
}

const COUNTS: [&str; 4] = ["--engine", "counts", "--profile-coverage", "4"];

#[test]
fn both_engines_and_each_seed_give_the_bias_that_is_written() {
    let scratch = Scratch::new();
    synthesize(&scratch, "panel");
    run(&scratch, "", &COUNTS);
    let unbiased = scratch.read("out/truth.tsv");
    assert!(!scratch.path("out/gene_bias.tsv").exists());
    for options in [&[][..], &COUNTS, &[&COUNTS[..], &["--seed", "2"]].concat()] {
        run(&scratch, "gene_bias.size = 0.8", options);
        assert_eq!(scratch.read("out/truth.tsv") == unbiased, !options.contains(&"--seed"));
        let [bias, truth, found] = ["gene_bias", "truth", "estimates/inter"]
            .map(|name| scratch.tsv(&format!("out/{name}.tsv")));
        let common = truth.texts("ko").into_iter().filter(|ko| truth.number(ko, "S01") > 0.9);
        let of_ko = |ko: &str| {
            let ratio = found.number(ko, "S01") / truth.number(ko, "S01");
            (bias.number(ko, "log2_bias"), ratio.log2())
        };
        let (written, seen): (Vec<_>, Vec<_>) = common.map(of_ko).unzip();
        let r = pearson(&written, &seen);
        let slope = r * (variance(&seen) / variance(&written)).sqrt();
        assert!(r > 0.9 && (slope - 1.0).abs() < 0.1, "{options:?}: {r}, {slope}");
        assert!((mean(&seen) - mean(&written)).abs() < 0.3);
    }
}

#[test]
fn musicc_beats_inter_only_where_the_bias_follows_the_properties() {
    let scratch = Scratch::new();
    synthesize(&scratch, "panel");
    let gain = |explained: f64| {
        run(
            &scratch,
            &format!("gene_bias = {{ size = 0.8, explained = {explained:.1} }}"),
            &COUNTS,
        );
        let scores = scratch.tsv("out/scores.tsv");
        scores.number("musicc", "median_rel_error") / scores.number("inter", "median_rel_error")
    };
    let (followed, noise) = (gain(1.0), gain(0.0));
    assert!(followed < 0.7 && noise > 0.98, "{followed}, {noise}");
    scratch.write("b.toml", "sequencing.gene_bias.explained = 2");
    scratch.fails(&["experiment", "b.toml", "-o", "no"], &["gene_bias.explained"]);
}
