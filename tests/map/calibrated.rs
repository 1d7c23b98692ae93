//! `copy_number.tsv` against known truth.

use std::{collections::HashMap, fs};

use itertools::Itertools;

use crate::support::{Scratch, shared};

pub(super) const PANEL: [&str; 6] = ["--panel-size", "16", "--min-mb", "1.2", "--max-mb", "1.6"];

/// Simulates samples into `sim`, from the genomes in a folder.
pub(super) fn simulate(scratch: &Scratch, genomes: &str, samples: &str, reads: &str) {
    let design = ["--samples", samples, "--reads", reads, "--compress", "none"];
    scratch.ok(&[&["simulate", "--genomes", genomes, "-o", "sim"], &design[..]].concat());
}

/// Indexes `reference`, maps the simulated samples into `out`, and adds `out/inter.tsv` if it can.
pub(super) fn map(scratch: &Scratch, reference: &[&str], out: &str) -> String {
    scratch.ok(&[&["index", "-o", "ref.idx"], reference].concat());
    let reads = fs::read_dir(scratch.path("sim/reads")).unwrap();
    let reads = reads.map(|file| file.unwrap().path().display().to_string()).sorted().collect_vec();
    let reads = reads.iter().map(String::as_str).collect_vec();
    let printed = scratch.ok(&[&["map", "--index", "ref.idx", "-o", out], &reads[..]].concat());
    let (abundance, inter) = (format!("{out}/abundance.tsv"), format!("{out}/inter.tsv"));
    scratch.ok(&["normalize", &abundance, "--method", "inter", "--lengths", "none", "-o", &inter]);
    printed.stderr
}

/// Each sample's values in `table`, beside their truth.
fn against_truth(scratch: &Scratch, table: &str) -> Vec<Vec<(f64, f64)>> {
    let (truth, table) = (scratch.tsv("sim/truth.tsv"), scratch.tsv(table));
    let sample = |name: &String| {
        let truth: HashMap<_, _> =
            truth.rows.iter().map(|row| &row[0]).zip(truth.numbers(name)).collect();
        let rows = table.rows.iter().map(|row| truth.get(&row[0]).copied().unwrap_or(0.0));
        table.numbers(name).into_iter().zip(rows).collect()
    };
    table.header[1..].iter().map(sample).collect()
}

/// The mean slope, and the median relative error of copy numbers from 0.25.
pub(super) fn accuracy(scratch: &Scratch, table: &str) -> (f64, f64) {
    let samples = against_truth(scratch, table);
    let slope = |cells: &Vec<(f64, f64)>| {
        cells.iter().map(|(e, t)| e * t).sum::<f64>()
            / cells.iter().map(|(_, t)| t * t).sum::<f64>()
    };
    let errors =
        samples.iter().flatten().filter(|(_, t)| *t >= 0.25).map(|(e, t)| (e / t - 1.0).abs());
    let errors = errors.sorted_by(f64::total_cmp).collect_vec();
    (samples.iter().map(slope).sum::<f64>() / samples.len() as f64, errors[errors.len() / 2])
}

/// The share of the KOs present whose truth lies in its interval.
pub(super) fn coverage(scratch: &Scratch, out: &str) -> f64 {
    let [low, high] = ["low", "high"]
        .map(|end| against_truth(scratch, &format!("{out}/copy_number_{end}.tsv")).concat());
    let present = low.iter().zip(high).filter(|(low, _)| low.1 > 0.0).collect_vec();
    let inside = present.iter().filter(|((low, truth), (high, _))| (low..=high).contains(&truth));
    inside.count() as f64 / present.len() as f64
}

#[track_caller]
fn assert_corrected(scratch: &Scratch, out: &str) {
    let inter = accuracy(scratch, &format!("{out}/inter.tsv"));
    let ours = accuracy(scratch, &format!("{out}/copy_number.tsv"));
    assert!(inter.0 < 0.9, "the reference should be distant: {inter:?}");
    assert!(
        (ours.0 - 1.0).abs() <= (1.0 - inter.0) / 2.0 && ours.1 < inter.1,
        "{inter:?} {ours:?}"
    );
    assert!(coverage(scratch, out) > 0.9);
    let summary = scratch.tsv(&format!("{out}/summary.tsv"));
    assert!(summary.texts("method").iter().all(|&method| method == "calibrated"));
}

#[test]
fn copy_numbers_are_right_corrected_or_refused_as_the_reference_allows() {
    let scratch = Scratch::new();
    scratch.ok(&[&["synthesize", "-o", "own"], &PANEL[..]].concat());
    scratch.ok(&[&["synthesize", "--divergence", "0.45", "-o", "kin"], &PANEL[..]].concat());
    simulate(&scratch, "own", "3", "150000");

    map(&scratch, &["own"], "near");
    let (slope, error) = accuracy(&scratch, "near/copy_number.tsv");
    assert!((slope - 1.0).abs() < 0.03 && error < 1.05 * accuracy(&scratch, "near/inter.tsv").1);
    assert!((0.92..=0.98).contains(&coverage(&scratch, "near")));
    let summary = scratch.tsv("near/summary.tsv");
    assert_eq!(summary.texts("reliability"), ["high"; 3]);
    let sizes = scratch.tsv("sim/samples.tsv").numbers("average_genome_size");
    for (found, size) in summary.numbers("genome_equivalents").iter().zip(sizes) {
        assert!((found * size / (150_000.0 * 101.0) - 1.0).abs() < 0.04);
    }

    map(&scratch, &["kin"], "far");
    assert_corrected(&scratch, "far");
    let index = fs::read(scratch.path("ref.idx")).unwrap();
    scratch.ok(&["index", "kin", "--threads", "3", "-o", "again.idx"]);
    assert!(index == fs::read(scratch.path("again.idx")).unwrap());

    let few = fs::read_dir(scratch.path("kin")).unwrap().map(|file| file.unwrap().path());
    let few = few.map(|path| path.display().to_string()).filter(|path| path.ends_with(".gz"));
    let few = few.sorted().take(6).collect_vec();
    let said = map(&scratch, &few.iter().map(String::as_str).collect_vec(), "few");
    assert!(said.contains("no copy numbers") && said.contains("broad set"), "{said}");
    assert_eq!(scratch.tsv("few/summary.tsv").texts("reliability"), ["none"; 3]);
    assert!(against_truth(&scratch, "few/copy_number.tsv").concat().iter().all(|c| c.0.is_nan()));
}

#[test]
#[ignore = "needs the real data"]
fn real_genomes_that_the_reference_lacks_are_corrected() {
    let scratch = Scratch::new();
    simulate(&scratch, &shared("genomes/flagellated"), "4", "300000");
    map(&scratch, &[&shared("genomes/others")], "far");
    assert_corrected(&scratch, "far");

    let stool = shared("reads/SRS011061-Stool.fasta.gz");
    scratch.ok(&["map", "--index", "ref.idx", &stool, "-o", "stool"]);
    let size = scratch.tsv("stool/summary.tsv").number("SRS011061-Stool", "average_genome_size");
    assert!((2e6..7e6).contains(&size), "{size}");
}
