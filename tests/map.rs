//! `map` and `merge`.

mod calibrated;
mod flawed;
mod names;
mod report;
mod taxa;

use std::{fs, io::Write, process::Stdio};

use itertools::Itertools;
use musicc_core::{genome::GeneticCode, random};
use rand::RngExt;

use crate::support::Scratch;

const TABLES: [&str; 7] = [
    "counts.tsv",
    "abundance.tsv",
    "copy_number.tsv",
    "copy_number_low.tsv",
    "copy_number_high.tsv",
    "lengths.tsv",
    "summary.tsv",
];

/// A random gene of `codons` codons, none of them a stop.
fn gene(seed: u64, codons: usize) -> String {
    let mut stream = random::stream(seed, "gene", &[]);
    let mut codon = || (0..3).map(|_| char::from(b"ACGT"[stream.random_range(0..4)])).join("");
    let codons = std::iter::repeat_with(&mut codon).filter(|c| protein(c) != "*").take(codons);
    codons.collect()
}

fn protein(gene: &str) -> String {
    String::from_utf8(GeneticCode::Bacterial.translate(gene.as_bytes())).unwrap()
}

/// An index of genes 1 and 2 as K00001 and K00002, gene 3 twice as K00003 and K00004, gene 4
/// unlabelled, and gene 5 as K00005. With its stop, gene 2 has 1,500 bases and each other 600.
fn indexed() -> Scratch {
    let scratch = Scratch::new();
    let labels =
        [(1, "K00001"), (2, "K00002"), (3, "K00003"), (3, "K00004"), (4, ""), (5, "K00005")];
    let records = labels.iter().enumerate().map(|(number, &(seed, ko))| {
        format!(">p{number} {ko}\n{}\n", protein(&gene(seed, if seed == 2 { 499 } else { 199 })))
    });
    scratch.write("ref.faa", records.collect::<String>());
    scratch.ok(&["index", "ref.faa", "-o", "ref.idx"]);
    scratch
}

/// 100 bases of a gene.
fn read(seed: u64, start: usize) -> String {
    gene(seed, 199)[start..start + 100].to_owned()
}

fn fastq(reads: impl IntoIterator<Item = String>) -> String {
    let record =
        |(i, bases): (usize, String)| format!("@r{i} x\n{bases}\n+\n{}\n", "I".repeat(bases.len()));
    reads.into_iter().enumerate().map(record).collect()
}

/// Reads from the first six genes, enough for several batches.
fn many(shift: usize) -> String {
    let genes = (1..=6).map(|seed| gene(seed, 199)).collect_vec();
    fastq((shift..shift + 6000).map(|i| genes[i % 6][i % 491..][..100].to_owned()))
}

fn map<'a>(args: &[&'a str]) -> Vec<&'a str> {
    [&["map", "--index", "ref.idx"], args].concat()
}

#[track_caller]
fn assert_same_tables(scratch: &Scratch, a: &str, b: &str) {
    for table in TABLES {
        assert_eq!(scratch.read(&format!("{a}/{table}")), scratch.read(&format!("{b}/{table}")));
    }
}

#[test]
fn every_read_is_accounted_for() {
    let scratch = indexed();
    let reverse = read(1, 40).into_bytes().into_iter().rev().map(|b| match b {
        b'A' => 't',
        b'C' => 'g',
        b'G' => 'c',
        _ => 'a',
    });
    let reads = [
        read(1, 0),
        reverse.collect(),
        read(2, 31),
        read(3, 50),
        read(4, 8),
        read(9, 0),
        "ACGTAC".to_owned(),
        "CA".repeat(50),
    ];
    scratch.write("gut.fastq", fastq(reads));
    let printed = scratch.ok(&map(&["gut.fastq", "--per-read", "reads.tsv", "-o", "out"]));
    assert_eq!(scratch.tsv("out/counts.tsv").numbers("gut"), [2.0, 1.0, 0.5, 0.5, 0.0]);
    let abundance = scratch.tsv("out/abundance.tsv").numbers("gut");
    for (found, expected) in abundance.iter().zip([2.0 / 0.6, 1.0 / 1.5, 0.5 / 0.6, 0.5 / 0.6, 0.0])
    {
        assert!((found - expected).abs() < 1e-7, "{abundance:?}");
    }
    assert_eq!(
        scratch.tsv("out/lengths.tsv").numbers("length"),
        [600.0, 1500.0, 600.0, 600.0, 600.0]
    );
    let summary = scratch.tsv("out/summary.tsv");
    let fates = ["reads", "assigned", "unlabelled", "no_hit", "too_short", "low_complexity"];
    assert_eq!(fates.map(|fate| summary.number("gut", fate)), [8.0, 4.0, 1.0, 1.0, 1.0, 1.0]);
    let listed = scratch.tsv("reads.tsv");
    assert_eq!(listed.texts("read"), ["r0", "r1", "r2", "r3"]);
    assert_eq!(listed.texts("ko"), ["K00001", "K00001", "K00002", "K00003,K00004"]);
    assert!(scratch.tsv("out/copy_number.tsv").numbers("gut").iter().all(|v| v.is_nan()));
    assert!(printed.stderr.contains("too few of the marker genes"), "{}", printed.stderr);
}

#[test]
fn a_pair_is_one_fragment_however_it_is_given() {
    let scratch = indexed();
    let pairs = [[read(1, 0), read(1, 200)], [read(1, 9), read(2, 0)], [read(2, 7), read(9, 0)]];
    let mates = |mate: usize| fastq(pairs.iter().map(|pair| pair[mate].clone()));
    for lane in ["L001", "L002"] {
        scratch.write(&format!("in/a_{lane}_R1_001.fq"), mates(0));
        scratch.write(&format!("in/a_{lane}_R2_001.fq"), mates(1));
    }
    let files = [
        "in/a_L001_R1_001.fq",
        "in/a_L001_R2_001.fq",
        "in/a_L002_R1_001.fq",
        "in/a_L002_R2_001.fq",
    ];
    scratch.ok(&map(&[&files[..], &["-o", "named"]].concat()));
    assert_eq!(scratch.tsv("named/counts.tsv").numbers("a")[..2], [3.0, 2.0]);
    assert_eq!(scratch.tsv("named/summary.tsv").number("a", "reads"), 6.0);

    let rows = files.chunks(2).map(|pair| format!("a,{}\n", pair.join(","))).join("");
    scratch.write("sheet.csv", format!("Sample,fastq_1,fastq_2\n{rows}"));
    let list = scratch.ok(&["map", "--sheet", "sheet.csv", "--list"]).stdout;
    assert_eq!(
        list,
        format!("sample\tfile\n{}", files.map(|file| format!("a\t{file}\n")).concat())
    );
    scratch.ok(&map(&["--sheet", "sheet.csv", "-o", "listed"]));
    assert_same_tables(&scratch, "named", "listed");
    scratch.write("sheet.csv", format!("Sample,fastq_1,partner\n{rows}"));
    scratch.ok(&map(&["--sheet", "sheet.csv", "-o", "guessed"]));
    assert_same_tables(&scratch, "named", "guessed");

    let records = pairs.iter().map(|[a, b]| format!(">x/1\n{a}\n>x/2\n{b}\n")).join("");
    let args = map(&["-", "--sample", "a", "--interleaved", "-o", "piped"]);
    let mut child =
        scratch.command(&args).stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(records.repeat(2).as_bytes()).unwrap();
    assert!(child.wait().unwrap().success());
    assert_same_tables(&scratch, "named", "piped");
}

#[test]
fn a_long_read_is_shared_between_its_genes_by_length() {
    let scratch = indexed();
    scratch.write("long.fa", format!(">x\n{}TAA{}TAA\n", gene(1, 199), gene(2, 499)));
    scratch.ok(&map(&["long.fa", "--per-read", "reads.tsv", "-o", "out"]));
    let counts = scratch.tsv("out/counts.tsv").numbers("long");
    assert!((counts[0] - 600.0 / 2100.0).abs() < 0.04, "{counts:?}");
    assert!((counts[0] + counts[1] - 1.0).abs() < 1e-9, "{counts:?}");
    assert_eq!(scratch.tsv("reads.tsv").texts("ko"), ["K00001,K00002"]);
}

#[test]
fn threads_and_separate_jobs_give_the_same_bytes() {
    let scratch = indexed();
    scratch.write("b.fq", many(0));
    scratch.write("a_L001.fq", many(1));
    scratch.write("a_L002.fq", many(2));
    let files = ["b.fq", "a_L001.fq", "a_L002.fq"];
    for (threads, list) in [("1", "1.tsv"), ("3", "3.tsv")] {
        let options = ["--threads", threads, "--per-read", list, "-o", threads];
        scratch.ok(&map(&[&files[..], &options].concat()));
    }
    assert_eq!(scratch.read("1/manifest.json"), scratch.read("3/manifest.json"));
    assert!(scratch.read("1.tsv") == scratch.read("3.tsv"));
    let assigned: f64 = scratch.tsv("1/summary.tsv").numbers("assigned").iter().sum();
    assert!(assigned > 11_900.0, "four genes in six have a KO");
    assert_eq!(scratch.tsv("1.tsv").rows.len() as f64, assigned);

    for (file, folder) in files.iter().zip(["x", "y", "z"]) {
        scratch.ok(&map(&[file, "-o", folder]));
    }
    let merge =
        |args: &[&'static str]| [&["merge", "--index", "ref.idx", "-o", "merged"], args].concat();
    scratch.fails(&merge(&["x", "y", "z"]), &["\"a\" is also in y", "--sum"]);
    scratch.fails(&merge(&["x", "x", "--sum"]), &["the same reads"]);
    scratch.ok(&map(&["a_L001.fq", "--sensitive", "-o", "other"]));
    scratch.fails(&merge(&["x", "other"]), &["another sensitivity"]);
    scratch.ok(&merge(&["x", "y", "z", "--sum"]));
    assert_same_tables(&scratch, "1", "merged");
}

#[test]
fn finished_samples_are_kept_unless_their_reads_changed() {
    let scratch = indexed();
    let reads = many(0);
    scratch.write("a.fq", &reads);
    scratch.write("b.fq", many(1));
    let args = map(&["a.fq", "b.fq", "-o", "out"]);
    scratch.ok(&args);
    scratch.ok(&map(&["a.fq", "b.fq", "-o", "whole"]));
    let tally = fs::read_dir(scratch.path("out/tallies")).unwrap().next().unwrap().unwrap();
    fs::remove_file(tally.path()).unwrap();
    assert!(scratch.ok(&args).stderr.contains("1 of 2 already done"));
    assert_same_tables(&scratch, "out", "whole");

    // An edit that keeps the size, and lies between the blocks of the fingerprint.
    let at = reads.find("@r96 x\n").unwrap() + 7;
    scratch.write("a.fq", [&reads[..at], &"N".repeat(100), &reads[at + 100..]].concat());
    scratch.ok(&args);
    assert_eq!(scratch.tsv("out/counts.tsv").number("K00001", "a"), 999.0);
    scratch.write("a.fq", many(5));
    scratch.fails(&args, &["another run", "--force"]);
}

#[test]
fn a_run_goes_on_once_its_damaged_file_is_repaired() {
    let scratch = indexed();
    let reads = many(0);
    scratch.write("a.fq", &reads);
    scratch.write("b.fq", &reads[..1000]);
    let args = map(&["a.fq", "b.fq", "--threads", "1", "-o", "out"]);
    scratch.fails(&args, &["b.fq", "truncated"]);
    scratch.write("b.fq", many(1));
    assert!(scratch.ok(&args).stderr.contains("1 of 2 already done"));
}

#[test]
fn damaged_reads_give_an_error_and_no_tables() {
    let scratch = indexed();
    let reads = many(0);
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(reads.as_bytes()).unwrap();
    let gzip = gzip.finish().unwrap();
    scratch.write("cut.fq.gz", &gzip[..gzip.len() - 4]);
    scratch.write("cut.fq", &reads[..reads.len() - 30]);
    scratch.write("a_R1.fq", &reads);
    scratch.write("a_R2.fq", reads.replace("@r5000 ", "@other "));
    for (files, words) in [
        (&["cut.fq.gz"][..], ["cut.fq.gz", "truncated"]),
        (&["cut.fq"], ["cut.fq:23997", "truncated"]),
        (&["a_R1.fq", "a_R2.fq"], ["a_R2.fq:20001", "out of step"]),
        (&["absent.fq"], ["absent.fq", "cannot open"]),
    ] {
        scratch.fails(&map(&[files, &["--per-read", "reads.tsv", "-o", "out"]].concat()), &words);
        assert!(!scratch.path("out/counts.tsv").exists() && !scratch.path("reads.tsv").exists());
    }
    scratch.fails(&map(&["cut.fq", "--per-read", "cut.fq", "-o", "out"]), &["overwrite the input"]);
    scratch
        .fails(&map(&["cut.fq", "--per-read", "out/counts.tsv", "-o", "out"]), &["another result"]);
    scratch.exits(2, &map(&["cut.fq", "--evalue", "0", "-o", "out"]));
}
