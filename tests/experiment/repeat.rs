//! The same spec gives the same bytes, however it is run, and never another run's results.

use std::fs;

use super::{assert_same, files, synthesize, tiny};
use crate::support::{Scratch, Tsv, fixture};

const QUICK: [&str; 3] = ["--no-comparison", "--methods", "inter,gaas,rarefy"];

#[test]
fn the_written_spec_repeats_the_run_from_anywhere() {
    let scratch = Scratch::new();
    synthesize(&scratch, "genomes");
    let design = ["--genomes", "genomes", "--samples", "3", "--reads", "6000"];
    scratch.ok(&[&["experiment", "-o", "out", "--threads", "2"], &design[..]].concat());
    let expected = files(&scratch.path("out"));
    let manifest = scratch.read("out/manifest.json");
    let genome = musicc_core::io::checksum_file(&scratch.path("genomes/synthetic_01.fna.gz"));
    assert!(manifest.contains(&genome.unwrap()));

    let elsewhere = Scratch::new();
    let spec = scratch.path("out/spec.toml").display().to_string();
    elsewhere.ok(&["experiment", &spec, "-o", "again", "--threads", "1"]);
    assert_same(&expected, &elsewhere.path("again"));
    scratch.ok(&["experiment", "out/spec.toml", "-o", "out"]);
    assert_same(&expected, &scratch.path("out"));
}

#[test]
fn jobs_and_resumed_runs_give_the_bytes_of_one_process() {
    let scratch = Scratch::new();
    let run = |args: &[&str]| tiny(&scratch, &[&QUICK[..], args].concat());
    run(&["-o", "whole"]);
    let expected = files(&scratch.path("whole"));

    let jobs = Tsv::parse(&run(&["-o", "parts", "--list-jobs"]).stdout);
    assert_eq!(jobs.texts("job"), ["1", "2", "3", "4"]);
    for job in ["4", "1", "3"] {
        run(&["-o", "parts", "--job", job]);
    }
    scratch
        .fails(&["experiment", "parts/spec.toml", "-o", "parts", "--merge"], &["not finished: 2"]);
    scratch.fails(&["experiment", "parts/spec.toml", "-o", "parts", "--job", "5"], &["1 to 4"]);
    scratch.write("parts/samples/3.own.tally.gz", "cut short");
    assert!(run(&["-o", "parts"]).stderr.contains("2 of 4 samples are already mapped"));
    assert_same(&expected, &scratch.path("parts"));
    run(&["-o", "parts", "--merge"]);
    assert_same(&expected, &scratch.path("parts"));
}

#[test]
fn samples_of_other_parameters_are_never_reused() {
    let scratch = Scratch::new();
    let run = |args: &[&str]| tiny(&scratch, &[&QUICK[..], args].concat());
    run(&["-o", "out", "--reads", "5000", "--job", "1"]);
    scratch.fails(&["experiment", &fixture("experiment/tiny.toml"), "-o", "out"], &["another run"]);
    assert!(!run(&["-o", "out", "--force"]).stderr.contains("already"));
    assert_eq!(scratch.tsv("out/summary.tsv").numbers("reads"), [6000.0; 4]);
}

#[test]
fn a_spec_in_the_output_folder_is_never_overwritten() {
    let scratch = Scratch::new();
    let spec = fs::read_to_string(fixture("experiment/tiny.toml")).unwrap();
    scratch.write("out/spec.toml", &spec);
    scratch
        .fails(&["experiment", "out/spec.toml", "-o", "out", "--force"], &["overwrite the input"]);
    assert_eq!(scratch.read("out/spec.toml"), spec);
}

#[test]
fn a_bad_spec_is_refused_before_anything_is_written() {
    let scratch = Scratch::new();
    for (spec, word) in [
        ("[community]\nsample = 3", "a.toml:2: unknown key `sample`"),
        ("methods = ['magic']", "no method \"magic\""),
        ("[sequencing]\nreads = 0", "reads"),
        ("[community]\nsamples = 5000", "5000 samples"),
        ("[reference]\ndivergence = 7", "divergence"),
        ("[reference]\npath = 'nowhere'", "nowhere"),
        ("[reference]\npath = 'a.toml'", "index"),
    ] {
        scratch.write("a.toml", spec);
        scratch.fails(&["experiment", "a.toml", "-o", "out"], &[word]);
        assert!(!scratch.path("out").exists(), "{spec}");
    }
}
