//! Sweeps, replicates, case–control designs and the shipped specs.

mod controls;
mod designs;
mod plug_ins;
mod tests;
mod verdicts;

use std::fs;

use musicc_lab::{lab::Lab, spec::Spec};

use crate::support::{Scratch, Tsv, root};

const BASE: &str = "methods = ['relative', 'inter']\n\
    panel.synthetic = { genomes = 4, min_mb = 0.25, max_mb = 0.6 }\n";
const SWEEP: &str =
    "community.samples = 3\n[lab]\nseeds = 2\n[lab.sweep]\nsequencing.reads = [2000, 10000]\n";

fn lab(rest: &str) -> Scratch {
    let dir = Scratch::new();
    dir.write("lab.toml", format!("{BASE}{rest}"));
    dir
}

/// The numbers of a column in the rows of one method and measure.
fn values(table: &Tsv, method: &str, measure: &str, column: &str) -> Vec<f64> {
    let rows =
        itertools::izip!(table.texts("method"), table.texts("measure"), table.numbers(column));
    rows.filter(|row| (row.0, row.1) == (method, measure)).map(|row| row.2).collect()
}

#[test]
fn a_sweep_is_its_experiments_with_paired_intervals_however_it_is_run() {
    let dir = lab(SWEEP);
    dir.ok(&["experiment", "lab.toml", "-o", "whole"]);
    let (results, summary) = (dir.tsv("whole/results.tsv"), dir.tsv("whole/summary.tsv"));
    assert_eq!(values(&results, "inter", "slope_cov", "sequencing.reads"), [2e3, 2e3, 1e4, 1e4]);
    assert_eq!(values(&results, "inter", "slope_cov", "seed"), [1.0, 2.0, 1.0, 2.0]);

    dir.write("alone.toml", format!("{BASE}seed = 2\ncommunity.samples = 3\nsequencing.reads = 10000\nreference.compare = false"));
    dir.ok(&["experiment", "alone.toml", "-o", "alone"]);
    let [inter, relative] =
        ["inter", "relative"].map(|method| values(&results, method, "slope_cov", "value"));
    let figure = dir.tsv("whole/figures/accuracy-1.tsv");
    let drawn =
        figure.rows.iter().filter(|row| row[2..5] == ["inter", "interval", "Reads per sample"]);
    let drawn = drawn
        .filter(|row| row[6] == "Slope CoV")
        .map(|row| [5, 7].map(|at| row[at].parse::<f64>().unwrap()));
    let means = values(&summary, "inter", "slope_cov", "mean");
    assert_eq!(Vec::from_iter(drawn), [[2e3, means[0]], [1e4, means[1]]]);
    assert_eq!(inter[3], dir.tsv("alone/scores.tsv").number("inter", "slope_cov"));

    // With two seeds, the interval is the mean ± 12.7062 × half their distance.
    let (a, b) = (relative[2] - inter[2], relative[3] - inter[3]);
    let high = values(&summary, "relative", "slope_cov", "difference_high")[1];
    assert!((high - ((a + b) / 2.0 + 12.7062 * (a - b).abs() / 2.0)).abs() < 1e-5);

    let split = |options: &[&'static str]| {
        [&["experiment", "whole/spec.toml", "-o", "split", "--threads", "1"], options].concat()
    };
    assert_eq!(
        Tsv::parse(&dir.ok(&split(&["--list-jobs"])).stdout).texts("job"),
        ["1", "2", "3", "4"]
    );
    for job in ["4", "1", "3"] {
        dir.ok(&split(&["--job", job]));
    }
    dir.fails(&split(&["--merge"]), &["job 2", "not finished"]);
    dir.fails(&split(&["--job", "5"]), &["jobs 1 to 4"]);
    assert_eq!(dir.ok(&split(&[])).stderr.matches("already done").count(), 3);
    dir.ok(&split(&["--merge"]));
    assert_eq!(dir.read("split/manifest.json"), dir.read("whole/manifest.json"));

    let other = ["experiment", "lab.toml", "-o", "split", "--samples", "2", "--job", "1"];
    dir.ok(&other);
    assert!(!dir.path("split/results.tsv").exists());
    dir.fails(
        &["experiment", "split/spec.toml", "-o", "split", "--merge"],
        &["job 2", "not finished"],
    );
}

#[test]
fn a_table_is_scored_against_the_run_that_its_path_names_or_lies_in() {
    let dir = lab(SWEEP);
    dir.ok(&["experiment", "lab.toml", "-o", "out"]);
    let score = |tables: &[&str]| {
        Tsv::parse(&dir.ok(&[&["score", "--experiment", "out"], tables].concat()).stdout)
    };
    let results = dir.tsv("out/results.tsv");
    let scores = score(&["estimates/relative.tsv"]);
    assert_eq!(scores.numbers("point"), [1.0, 1.0, 2.0, 2.0]);
    for measure in ["seed", "change_r", "median_rel_error"] {
        let (row, column) =
            if measure == "seed" { ("change_r", measure) } else { (measure, "value") };
        assert_eq!(scores.numbers(measure), values(&results, "relative", row, column));
    }
    let copies = ["a/point-2-seed-1.tsv", "b_point-2-seed-1.tsv", "point-2-seed-1/c.tsv", "d.tsv"];
    let inter = dir.read("out/runs/point-2-seed-1/estimates/inter.tsv");
    copies.iter().for_each(|name| dir.write(name, &inter));
    let scores = score(&copies[..3]);
    assert_eq!(scores.texts("method"), ["a", "b", "c"]);
    assert_eq!(scores.numbers("change_r"), [values(&results, "inter", "change_r", "value")[2]; 3]);
    dir.write("point-2-seed-10.tsv", &inter);
    for unnamed in ["d.tsv", "point-2-seed-10.tsv"] {
        dir.fails(&["score", unnamed, "--experiment", "out"], &["4 runs", "point-1-seed-1"]);
    }
}

#[test]
fn an_edited_lab_maps_only_new_samples_with_one_index_and_leaves_nothing_stale() {
    let dir = lab(SWEEP);
    dir.ok(&[
        "synthesize",
        "--panel-size",
        "3",
        "--min-mb",
        "0.25",
        "--max-mb",
        "0.4",
        "-o",
        "genomes",
    ]);
    let run =
        |out: &str| dir.ok(&["experiment", "lab.toml", "--genomes", "genomes", "-o", out]).stderr;
    assert_eq!(run("out").matches("Indexing").count(), 1);
    dir.write("lab.toml", format!("{BASE}{}", SWEEP.replace("seeds = 2", "seeds = 3")));
    assert_eq!(run("out").matches("themselves\n").count(), 2);
    dir.write(
        "lab.toml",
        format!("{BASE}{}", SWEEP.replace("2000, ", "")).replace("'relative'", "'tmm'"),
    );
    let printed = run("out");
    assert!(!printed.contains("Indexing") && !printed.contains("themselves\n"), "{printed}");
    run("fresh");
    for name in ["runs/point-1-seed-1-notes.txt", "measures/point-1-seed-1.json.bak"] {
        ["out", "fresh"].iter().for_each(|out| dir.write(&format!("{out}/{name}"), "mine"));
    }
    fs::remove_file(dir.path("out/runs/point-1-seed-2/scores.tsv")).unwrap();
    run("out");
    dir.fails(
        &["experiment", "lab.toml", "--reference", "lab.toml", "-o", "out"],
        &["not a musicc index"],
    );
    crate::experiment::assert_same(&crate::experiment::files(&dir.path("fresh")), &dir.path("out"));
}

#[test]
fn planted_changes_mislead_relative_abundance_and_not_markers() {
    let dir = lab("sequencing.reads = 15000\n[community]\nsamples = 20\nfold = 2\n\
        cases = { gained = 50, lost = 0, fold = 4 }\n[lab]\nseeds = 1\n");
    dir.ok(&["experiment", "lab.toml", "-o", "out"]);
    let results = dir.tsv("out/results.tsv");
    let value = |method, measure| values(&results, method, measure, "value")[0];
    assert!(value("(truth)", "power") > 0.95 && value("inter", "power") > 0.9);
    assert!(value("inter", "true_fdr") < 0.2 && value("relative", "true_fdr") > 0.6);
    assert_eq!(dir.tsv("out/runs/point-1-seed-1/planted.tsv").numbers("fold"), [4.0; 50]);
}

#[test]
fn the_papers_analyses_find_the_bias_of_genome_size() {
    let dir = lab(
        "sequencing.reads = 20000\ncommunity = { samples = 24, min_richness = 2, richness = 3, fold = 4 }\n\
        [lab]\nseeds = 1\nanalyses = ['marker-bias', 'specific-genes', 'gene-correlation']\n",
    );
    dir.ok(&["experiment", "lab.toml", "-o", "out"]);
    let results = dir.tsv("out/results.tsv");
    let value = |method, measure| values(&results, method, measure, "value")[0];
    assert!(value("relative", "markers_size_r") < -0.8);
    assert!(value("inter", "specific_gene_r") > 0.6);
    assert!(value("inter", "correlation_error") < value("relative", "correlation_error"));
    assert_eq!(value("(truth)", "correlation_error"), 0.0);
    assert!(dir.path("out/figures/marker-bias.svg").exists());
}

#[test]
fn a_failing_external_method_loses_nothing_else() {
    let dir = lab("community.samples = 2\nsequencing.reads = 3000\n[lab]\nseeds = 2\n\
        [[external]]\nname = 'broken'\ncommand = ['false', '{counts}', '{factors}']\n");
    dir.fails(&["experiment", "lab.toml", "-o", "out"], &["broken", "2 of 2 runs"]);
    assert_eq!(values(&dir.tsv("out/results.tsv"), "inter", "slope_mean", "value").len(), 2);
    assert!(dir.read("out/report.html").contains("broken"));
}

#[test]
fn bad_sweeps_are_refused_before_any_run() {
    for (lab_table, word) in [
        ("replicates = 2", "unknown key `replicates`"),
        ("sweep.sequencing.depth = [1]", "unknown key `depth`"),
        ("sweep.reads = [1]", "`sequencing.reads`"),
        ("sweep.sequencing.reads = 5", "give a list"),
        ("sweep.'sequencing.error_rate' = [0.1, 2]", "error_rate = 2"),
        ("sweep.reference.divergence = [0.1, 0.2]", "held_out"),
        ("baseline = 'tmm'", "not run"),
        ("seeds = 0", "seeds"),
        ("seeds = 1000000000", "10000 runs"),
    ] {
        let dir = lab(&format!("[lab]\n{lab_table}\n"));
        dir.fails(&["experiment", "lab.toml", "-o", "out"], &[word]);
        assert!(!dir.path("out").exists());
    }
}

#[test]
fn the_shipped_specs_expand_into_their_runs() {
    let mut runs = Vec::new();
    for path in fs::read_dir(root().join("specs")).unwrap().map(|entry| entry.unwrap().path()) {
        let spec = Spec::read(&path).unwrap();
        runs.push(Lab::new(&spec).unwrap().jobs().len());
    }
    // The seven sweeps of three values share their middle point.
    assert_eq!(runs.iter().max(), Some(&(3 * (7 * 2 + 1))));
}
