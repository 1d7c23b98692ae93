//! The count engine's stored profiles, and what it tells the user.

use std::{collections::BTreeMap, fs};

use super::{assert_same, files, synthesize, tiny};
use crate::support::{Scratch, fixture};

const QUICK: [&str; 5] = ["--engine", "counts", "--profile-coverage", "2", "--no-comparison"];

/// The stored profiles, and when each was written.
fn profiles(scratch: &Scratch, out: &str) -> BTreeMap<String, std::time::SystemTime> {
    let store = scratch.path(out).join("samples");
    let names = files(&store).into_keys().filter(|name| name.ends_with(".profile.gz"));
    names
        .map(|name| (name.clone(), store.join(name).metadata().unwrap().modified().unwrap()))
        .collect()
}

#[test]
fn threads_jobs_and_damaged_profiles_change_no_byte() {
    let scratch = Scratch::new();
    let design = fs::read_to_string(fixture("experiment/tiny.toml")).unwrap();
    let cases = "[community.cases]\ngained = 5\nlost = 5";
    scratch.write("a.toml", format!("engine = 'counts'\nprofile_coverage = 2\n{design}\n{cases}"));
    let run = |args: &[&str]| scratch.ok(&[&["experiment", "a.toml"], args].concat());
    run(&["-o", "out", "--threads", "3"]);
    let expected = files(&scratch.path("out"));
    scratch.ok(&["experiment", "out/spec.toml", "-o", "again", "--threads", "1"]);
    assert_same(&expected, &scratch.path("again"));

    run(&["-o", "jobs", "--job", "2"]);
    scratch.fails(&["experiment", "a.toml", "-o", "jobs", "--merge"], &["not finished: 1"]);
    ["4", "1", "3"].into_iter().for_each(|job| _ = run(&["-o", "jobs", "--job", job]));
    run(&["-o", "jobs", "--merge"]);
    assert_same(&expected, &scratch.path("jobs"));

    for name in profiles(&scratch, "out").into_keys().map(|name| format!("samples/{name}")) {
        scratch.write(&format!("out/{name}"), &expected[&name][..500]);
    }
    run(&["-o", "out"]);
    assert_same(&expected, &scratch.path("out"));
}

#[test]
fn other_seeds_and_depths_use_the_same_profiles_and_other_reads_do_not() {
    let scratch = Scratch::new();
    synthesize(&scratch, "panel");
    let run = |args: &[&str]| {
        let design = ["experiment", "--genomes", "panel", "--methods", "inter", "-o", "out"];
        scratch.ok(&[&design[..], &QUICK, args].concat())
    };
    assert!(!run(&["--reads", "2000"]).stderr.contains("counting noise"));
    assert!(scratch.read("out/report.html").contains("counting noise"));
    let (first, counts) = (profiles(&scratch, "out"), scratch.read("out/counts.tsv"));
    assert_eq!(first.len(), 6);
    run(&["--reads", "2000", "--seed", "2"]);
    assert_ne!(scratch.read("out/counts.tsv"), counts);
    run(&["--samples", "2", "--richness", "1"]);

    let deep = run(&["--reads", "10G"]);
    assert!(deep.stderr.contains("counting noise") && deep.stderr.contains("profile_coverage"));
    assert_eq!(scratch.tsv("out/summary.tsv").numbers("reads"), [1e10; 20]);
    assert_eq!(scratch.tsv("out/community.tsv").numbers("reads").iter().sum::<f64>(), 20e10);
    assert_eq!(profiles(&scratch, "out"), first);

    run(&["--read-length", "150"]);
    assert!(profiles(&scratch, "out").keys().all(|name| !first.contains_key(name)));
}

#[test]
fn what_needs_reads_is_left_out_or_refused() {
    let scratch = Scratch::new();
    tiny(&scratch, &[&QUICK[..], &["-o", "out"]].concat());
    let scores = scratch.tsv("out/scores.tsv");
    assert!(scores.texts("method").iter().all(|method| !method.starts_with("gaas")));
    assert!(scores.texts("status").iter().all(|&status| status == "ok"));
    assert!(scores.number("calibrated", "slope_mean") > 0.8);

    let named = tiny(&scratch, &[&QUICK[..], &["--methods", "inter,gaas", "-o", "out"]].concat());
    assert!(named.stderr.contains("gaas: unavailable: needs each sample's reads"));

    scratch
        .write("a.toml", "[[external_mapper]]\nname = 'm'\ncommand = ['m', '{reads}', '{hits}']");
    let fails = |args: &[&str], words| {
        scratch.fails(&[&["experiment", "--engine", "counts", "-o", "no"], args].concat(), words);
    };
    fails(&["a.toml"], &["\"m\" needs each sample's reads"]);
    fails(&["--profile-coverage", "0"], &["`profile_coverage` is 0"]);
    let unknown = scratch.exits(2, &["experiment", "--engine", "count", "-o", "no"]);
    assert!(unknown.stderr.contains("choose reads or counts") && !scratch.path("no").exists());
}

#[test]
fn a_lab_sweeps_the_engine_and_maps_each_genome_once() {
    let scratch = Scratch::new();
    synthesize(&scratch, "panel");
    let design =
        "methods = ['inter']\npanel.genomes = 'panel'\ncommunity.samples = 3\n[lab]\nseeds = 2";
    let sweep = "sweep = { engine = ['reads', 'counts'], 'sequencing.reads' = [3000, 9000] }";
    scratch.write("a.toml", format!("profile_coverage = 2\n{design}\n{sweep}"));
    scratch.ok(&["experiment", "a.toml", "-o", "out"]);
    let engines = scratch.tsv("out/results.tsv");
    let (counts, all) =
        (engines.texts("engine").into_iter().filter(|&e| e == "counts"), &engines.rows);
    assert!(!all.is_empty() && 2 * counts.count() == all.len());
    assert_eq!(profiles(&scratch, "out").len(), 6);

    scratch.write("b.toml", format!("{design}\nsweep.profile_coverage = [2, 4]"));
    scratch.fails(&["experiment", "b.toml", "-o", "no"], &["would change nothing"]);
}
