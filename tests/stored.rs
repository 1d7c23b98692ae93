//! What release 0.1.0 stored still opens. `fixtures/stored/make.sh` wrote these files with it.

use std::path::Path;

use itertools::izip;
use musicc_core::io::{Manifest, read_bytes};
use musicc_map::{calibrate::Model, index::Index};

use crate::{
    experiment::files,
    support::{Scratch, fixture},
};

fn stored() -> Scratch {
    let scratch = Scratch::new();
    files(Path::new(&fixture("stored")))
        .iter()
        .for_each(|(name, bytes)| scratch.write(name, bytes));
    scratch.write("reference.idx", read_bytes(&scratch.path("reference.idx.xz"), 1 << 24).unwrap());
    scratch
}

/// Sums are those of `stored/mapped`. Copy numbers come from a better estimate, and lie near.
#[track_caller]
fn assert_as_stored(scratch: &Scratch, folder: &str) {
    let [old, new] = [fixture("stored/mapped"), folder.to_owned()]
        .map(|folder| move |name: &str| scratch.tsv(&format!("{folder}/{name}")));
    for name in ["counts.tsv", "abundance.tsv", "lengths.tsv"] {
        assert_eq!((old(name).header, old(name).rows), (new(name).header, new(name).rows));
    }
    for column in ["reads", "assigned", "unlabelled", "no_hit", "bases", "marker_reads"] {
        assert_eq!(old("summary.tsv").texts(column), new("summary.tsv").texts(column));
    }
    let [low, high] = ["low", "high"].map(|end| old(&format!("copy_number_{end}.tsv")));
    let values = new("copy_number.tsv").numbers("reads");
    for (value, low, high) in izip!(values, low.numbers("reads"), high.numbers("reads")) {
        assert!((low..=high).contains(&value), "{value} is not in {low}–{high}");
    }
}

/// The present search finds the same reads, but for a few distant ones.
#[track_caller]
fn assert_near_stored(scratch: &Scratch, folder: &str) {
    let [old, new] = [fixture("stored/mapped"), folder.to_owned()]
        .map(|folder| scratch.tsv(&format!("{folder}/counts.tsv")).numbers("reads"));
    let moved: f64 = old.iter().zip(&new).map(|(old, new)| (old - new).abs()).sum();
    assert!(old.len() == new.len() && moved < 0.02 * old.iter().sum::<f64>(), "{moved}");
}

#[test]
fn an_index_with_its_calibration_and_tallies_give_the_tables_that_they_gave() {
    let scratch = stored();
    let index = Index::open(&scratch.path("reference.idx")).unwrap();
    assert_eq!(Model::of_index(&index).unwrap().notes(&index), []);
    assert!(scratch.tsv("mapped/copy_number.tsv").numbers("reads").iter().all(|n| n.is_finite()));

    scratch.ok(&["merge", "--index", "reference.idx", "mapped", "-o", "merged"]);
    scratch.ok(&["map", "--index", "reference.idx", "reads.fasta.gz", "-o", "mapped"]);
    assert_as_stored(&scratch, "merged");
    assert_near_stored(&scratch, "mapped");
    assert_eq!(files(&scratch.path("mapped/tallies")).len(), 1);
}

#[test]
fn an_index_converts_and_its_tallies_merge_without_taxa_until_they_are_mapped_again() {
    let scratch = stored();
    let old = Index::open(&scratch.path("reference.idx")).unwrap();
    let rows = old.genome_names().iter().map(|genome| format!("{genome}\tg__G;s__{genome}\n"));
    scratch.write("lineages.tsv", rows.collect::<String>());
    scratch.ok(&["index", "reference.idx", "--taxonomy", "lineages.tsv", "-o", "new.idx"]);
    let version = |name| read_bytes(&scratch.path(name), 1 << 24).unwrap()[8];
    assert_eq!((version("reference.idx"), version("new.idx")), (1, 2));

    let printed = scratch.ok(&["merge", "--index", "new.idx", "mapped", "-o", "merged"]);
    assert!(printed.stderr.contains("no tables of taxa"), "{}", printed.stderr);
    assert!(!scratch.path("merged/taxa.tsv").exists());
    scratch.ok(&["map", "--index", "new.idx", "reads.fasta.gz", "-o", "mapped"]);
    assert_as_stored(&scratch, "merged");
    assert_near_stored(&scratch, "mapped");
    assert!(scratch.tsv("mapped/taxa.tsv").texts("taxon").iter().any(|t| t.starts_with("s__")));
}

#[test]
fn a_labs_spec_manifest_and_measures_merge_and_repeat() {
    let scratch = stored();
    assert_eq!(Manifest::read(&scratch.path("lab")).unwrap().version, "0.1.0");
    // The seed now gives other synthetic genomes, so those of that release are named.
    scratch.ok(&["experiment", "lab/spec.toml", "--genomes", "lab-genomes", "-o", "again"]);
    scratch.ok(&["experiment", "lab/spec.toml", "-o", "lab", "--merge"]);
    let old = scratch.read("lab-results.tsv");
    assert_eq!(scratch.read("lab/results.tsv"), old);
    assert!(scratch.read("lab/report.html").contains("lack the newer measures"));
    // The user's own spec left the divergence and its spread to defaults that have changed.
    let spec = scratch.read("lab/spec.toml");
    scratch.write(
        "own.toml",
        spec.lines().filter(|line| !line.starts_with("divergence")).collect::<Vec<_>>().join("\n"),
    );
    scratch.ok(&["experiment", "own.toml", "-o", "lab", "--merge"]);
    assert_eq!(scratch.read("lab/results.tsv"), old);
    scratch.ok(&["experiment", "own.toml", "-o", "lab", "--job", "1"]);
    scratch.fails(&["experiment", "own.toml", "-o", "lab", "--merge"], &["job 2", "not finished"]);
    // The search finds nearly the same reads, and a table without a unit now gets a better constant.
    let new = scratch.read("again/results.tsv");
    for (measure, was) in old.lines().skip(1).filter_map(|line| line.rsplit_once('\t')) {
        let now = new.lines().find_map(|line| line.strip_prefix(measure)).unwrap();
        let change = now.trim().parse::<f64>().unwrap() - was.parse::<f64>().unwrap();
        let may_fall = measure.ends_with("relative\tmedian_rel_error");
        assert!(change < 0.01 && (may_fall || change > -0.01), "{measure}: {change}");
    }
    scratch.ok(&["experiment", "lab/spec.toml", "-o", "lab"]);
    scratch.ok(&["experiment", "lab/spec.toml", "-o", "fresh"]);
    assert_eq!(scratch.read("lab/results.tsv"), scratch.read("fresh/results.tsv"));
}
