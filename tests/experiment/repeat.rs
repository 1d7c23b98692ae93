//! The same spec gives the same bytes, however it is run, and never another run's results.

use std::{
    fs,
    ops::ControlFlow::{Break, Continue},
};

use musicc_core::{Cause, Progress, Watch};
use musicc_lab::{Runner, Spec, experiment};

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
    // The spec and the manifest say where the genomes are, as seen from their own folder.
    let mut repeated = expected.clone();
    for name in ["spec.toml", "manifest.json"] {
        repeated.insert(name.into(), elsewhere.read(&format!("again/{name}")).into());
    }
    assert_same(&repeated, &elsewhere.path("again"));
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
    assert!(!scratch.path("parts").exists());
    let printed = std::thread::scope(|scope| {
        let jobs =
            ["4", "1", "3"].map(|job| scope.spawn(move || run(&["-o", "parts", "--job", job])));
        jobs.map(|job| job.join().unwrap().stderr).concat()
    });
    assert_eq!(printed.matches("Indexing").count(), 1);
    scratch
        .fails(&["experiment", "parts/spec.toml", "-o", "parts", "--merge"], &["not finished: 2"]);
    scratch.fails(&["experiment", "parts/spec.toml", "-o", "parts", "--job", "5"], &["1 to 4"]);
    let stored =
        files(&scratch.path("parts/samples")).into_keys().find(|name| name.contains("tally"));
    scratch.write(&format!("parts/samples/{}", stored.unwrap()), "cut short");
    assert!(run(&["-o", "parts"]).stderr.contains("2 of 4 already done"));
    assert_same(&expected, &scratch.path("parts"));
    for stage in [&["--list-jobs"][..], &["--job", "2"], &["--merge"]] {
        run(&[&["-o", "parts"], stage].concat());
        assert_same(&expected, &scratch.path("parts"));
    }
}

#[test]
fn an_edited_spec_computes_only_what_is_new_and_leaves_nothing_stale() {
    let scratch = Scratch::new();
    tiny(&scratch, &["-o", "out", "--methods", "tmm,gaas"]);
    scratch.write("out/estimates/notes.txt", "mine");
    let edits: [(&[&str], &str); 4] = [
        (&["--methods", "inter"], "themselves: already done"),
        (&["--methods", "inter,gaas", "--samples", "5", "--no-comparison"], "4 of 5 already done"),
        (&["--methods", "inter", "--reads", "5000", "--no-comparison"], "themselves\n"),
        (&["--methods", "inter", "--reads", "5000", "--no-comparison", "--force"], "already done"),
    ];
    for (number, (edit, progress)) in edits.into_iter().enumerate() {
        let printed = tiny(&scratch, &[&["-o", "out"], edit].concat()).stderr;
        assert!(printed.contains(progress), "{printed}");
        assert_eq!(printed.contains("Indexing"), [1, 2].contains(&number));
        assert_eq!(scratch.read("out/genome_sizes.tsv").contains("gaas"), number == 1);
        let fresh = format!("fresh{number}");
        tiny(&scratch, &[&["-o", &fresh], edit].concat());
        scratch.write(&format!("{fresh}/estimates/notes.txt"), "mine");
        assert_same(&files(&scratch.path(&fresh)), &scratch.path("out"));
    }
    scratch.write("out/scores.tsv", "edited");
    scratch.fails(
        &["experiment", "out/spec.toml", "-o", "out", "--seed", "2"],
        &["scores.tsv was changed"],
    );
}

#[test]
fn a_run_that_cannot_end_or_would_replace_the_users_file_changes_nothing() {
    let (scratch, spec) = (Scratch::new(), fixture("experiment/tiny.toml"));
    tiny(&scratch, &["-o", "out", "--methods", "inter", "--no-comparison"]);
    scratch.write("out/estimates/rle.tsv", "mine");
    let before = files(&scratch.path("out"));
    for (options, word) in [
        (&[&spec, "--merge", "--seed", "2"][..], "not finished"),
        (&[&spec, "--merge", "--samples", "5"], "not finished: 5"),
        (&[&spec, "--methods", "rle"], "estimates/rle.tsv that is not from this run"),
        (&[], "another run"),
    ] {
        scratch.fails(&[&["experiment", "-o", "out"], options].concat(), &[word]);
        assert_same(&before, &scratch.path("out"));
    }
}

#[test]
fn what_an_unfinished_run_wrote_does_not_outlast_an_edit() {
    let (scratch, spec) = (Scratch::new(), fixture("experiment/tiny.toml"));
    let spec = Spec { methods: vec!["tmm".into()], ..Spec::read(spec.as_ref()).unwrap() };
    drop(experiment::run(&spec, &Runner::new(&scratch.path("out"))).unwrap());
    assert!(scratch.path("out/estimates/tmm.tsv").exists());
    for out in ["out", "fresh"] {
        tiny(&scratch, &["-o", out, "--methods", "inter", "--no-comparison"]);
    }
    assert_same(&files(&scratch.path("fresh")), &scratch.path("out"));
}

#[cfg(unix)]
#[test]
fn a_link_in_the_project_moves_with_it() {
    let scratch = Scratch::new();
    synthesize(&scratch, "panel");
    fs::create_dir_all(scratch.path("deep/er")).unwrap();
    fs::create_dir(scratch.path("project")).unwrap();
    std::os::unix::fs::symlink(scratch.path("panel"), scratch.path("project/genomes")).unwrap();
    tiny(&scratch, &[&QUICK[..], &["--genomes", "project/genomes", "-o", "project/out"]].concat());
    fs::rename(scratch.path("project"), scratch.path("deep/er/moved")).unwrap();
    let printed =
        scratch.ok(&["experiment", "deep/er/moved/out/spec.toml", "-o", "deep/er/moved/out"]);
    assert!(printed.stderr.contains("already done"));
}

#[test]
fn the_folders_own_spec_can_be_edited_in_place() {
    let scratch = Scratch::new();
    tiny(&scratch, &["-o", "out", "--methods", "inter", "--no-comparison"]);
    let run = ["experiment", "out/spec.toml", "-o", "out"];
    for (comment, methods) in [("", r#""tmm""#), ("# Mine.\n", r#""rle", "tmm""#)] {
        let spec = scratch.read("out/spec.toml");
        let (before, rest) = spec.split_once("methods = [").unwrap();
        let spec =
            format!("{comment}{before}methods = [{methods}{}", &rest[rest.find(']').unwrap()..]);
        scratch.write("out/spec.toml", &spec);
        assert!(scratch.ok(&run).stderr.contains("already done"));
        assert_eq!(scratch.tsv("out/scores.tsv").rows.len(), methods.split(',').count());
        assert_eq!(scratch.read("out/spec.toml"), spec);
    }
    scratch.fails(&[&run[..], &["--seed", "2"]].concat(), &["overwrite the input"]);
}

#[test]
fn a_cancelled_run_keeps_its_finished_samples() {
    let (scratch, spec) = (Scratch::new(), fixture("experiment/tiny.toml"));
    let watch = |step: Progress<'_>| if step.done == 2 { Break(()) } else { Continue(()) };
    let folder = scratch.path("out");
    let runner = Runner { watch: Watch(&watch), ..Runner::new(&folder) };
    let stopped = experiment::run(&Spec::read(spec.as_ref()).unwrap(), &runner).unwrap_err();
    assert_eq!(stopped.cause, Cause::Cancelled);
    assert!(
        tiny(&scratch, &[&QUICK[..], &["-o", "out"]].concat())
            .stderr
            .contains("2 of 4 already done")
    );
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
