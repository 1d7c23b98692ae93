//! The lab's tests of cases against controls, held against `diff` itself.

use std::collections::HashMap;

use itertools::{Itertools, izip};
use musicc_core::stats::summary::median;

use super::{lab, values};
use crate::support::{Tsv, root};

/// Power, true FDR and effect error, from a table of `diff` and a run's true effects.
fn measures(found: &Tsv, effects: &Tsv) -> [f64; 3] {
    let answers = izip!(found.numbers("log2_fold_change"), found.numbers("q"));
    let answers: HashMap<_, _> = found.texts("feature").into_iter().zip(answers).collect();
    let all =
        izip!(effects.texts("ko"), effects.numbers("log2_fold_change"), effects.texts("change"));
    let is_right =
        |&(ko, truth, _): &(&str, f64, &str)| answers[ko].1 < 0.05 && answers[ko].0 * truth > 0.0;
    let sought = all.clone().filter(|row| row.2 == "sought").collect_vec();
    let discoveries = answers.values().filter(|(_, q)| *q < 0.05).count() as f64;
    let estimate = |ko| Some(answers[ko].0).filter(|change| !change.is_nan()).unwrap_or(0.0);
    let errors = sought.iter().map(|&(ko, truth, _)| (estimate(ko) - truth).abs());
    [
        sought.iter().copied().filter(is_right).count() as f64 / sought.len() as f64,
        1.0 - all.filter(is_right).count() as f64 / discoveries,
        median(&mut errors.filter(|error| error.is_finite()).collect_vec()),
    ]
}

#[test]
fn each_method_under_each_test_scores_what_diff_finds_in_the_runs_folder() {
    let dir = lab("engine = 'counts'\nprofile_coverage = 2\nsequencing.reads = 100_000\n\
        [community]\nsamples = 24\n[community.cases]\ngained = 20\nlost = 0\ndepth = 0.2\npairs = {}\n\
        batches = { count = 2 }\nconfounder = {}\nabundance = { raised = 1 }\n\
        [lab]\nseeds = 1\ntests = ['moderated', 'wilcoxon', 'oglm']\n");
    dir.ok(&["experiment", "lab.toml", "--methods", "inter,tmm,calibrated", "-o", "out"]);
    let run = "out/runs/point-1-seed-1";
    let (results, effects) = (dir.tsv("out/results.tsv"), dir.tsv(&format!("{run}/effects.tsv")));
    for name in ["inter", "tmm", "calibrated", "inter+wilcoxon", "tmm+oglm"] {
        let (method, test) = name.split_once('+').unwrap_or((name, "moderated"));
        let line = format!(
            "diff {run} --metadata {run}/samples.tsv --group group --covariates confounder,batch \
             --block subject --method {method} --test {test}"
        );
        let found = Tsv::parse(&dir.ok(&line.split(' ').collect_vec()).stdout);
        let scored =
            ["power", "true_fdr", "effect_error"].map(|m| values(&results, name, m, "value")[0]);
        assert!(scored[0] > 0.1, "{name} {scored:?}");
        for (lab, diff) in scored.into_iter().zip(measures(&found, &effects)) {
            assert!((lab - diff).abs() < 1e-3, "{name}: {lab} in the lab, {diff} by diff");
        }
    }
}

#[test]
#[ignore = "needs R with edgeR"]
fn the_shipped_peers_find_planted_genes() {
    let script = root().join("examples/peers.R");
    let test = |name| {
        format!(
            "[[external_test]]\nname = '{name}'\ncommand = ['Rscript', {script:?}, '{name}', '{{counts}}', '{{design}}', '{{results}}']\n"
        )
    };
    let dir = lab(&format!(
        "engine = 'counts'\nprofile_coverage = 2\n[community]\nsamples = 30\nfold = 2\n\
         cases = {{ gained = 10, lost = 10, fold = 4, batches = {{ sigma = 0.1 }} }}\n{}{}[lab]\nseeds = 1\n",
        test("edger"),
        test("voom")
    ));
    dir.ok(&["experiment", "lab.toml", "-o", "out"]);
    let results = dir.tsv("out/results.tsv");
    for name in ["edger", "voom"] {
        let [power, error] =
            ["power", "effect_error"].map(|m| values(&results, name, m, "value")[0]);
        assert!(power > 0.9 && error < 0.3, "{name} {power} {error}");
    }
}
