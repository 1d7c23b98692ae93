//! `synthesize` and `simulate`.

use std::{collections::HashSet, fs};

use itertools::Itertools;
use musicc_core::io::{checksum, read_text};

use crate::support::{Scratch, shared};

const SMALL_PANEL: &str = "--panel-size 3 --min-mb 0.3 --max-mb 0.5";

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

/// Genome `a`: 300 bases, with K00001 at 1–90 and 101–190, and K00002 with K00003 at 181–270.
/// Genome `b`: 600 and 300 bases, with K00001 at 1–90 and an unlabelled gene at 301–390.
fn tiny_panel() -> Scratch {
    let dir = Scratch::new();
    let bases = |length: usize| "GCC".repeat(length / 3);
    let gene = |contig, start: usize, id, more| {
        format!("{contig}\tx\tCDS\t{start}\t{}\t.\t+\t0\tID={id}{more}\n", start + 89)
    };
    let (one, two) = (";Dbxref=KEGG:K00001", ";Dbxref=KEGG:K00002,KEGG:K00003");
    dir.write("g/a.fna", format!(">a1\n{}\n", bases(300)));
    dir.write(
        "g/a.gff",
        [
            "##gff-version 3\n".into(),
            gene("a1", 1, "p", one),
            gene("a1", 101, "q", one),
            gene("a1", 181, "r", two),
        ]
        .concat(),
    );
    dir.write("g/b.fna", format!(">b1\n{}\n>b2\n{}\n", bases(600), bases(300)));
    dir.write(
        "g/b.gff",
        ["##gff-version 3\n".into(), gene("b1", 1, "s", one), gene("b1", 301, "t", "")].concat(),
    );
    dir.write("cells.tsv", "genome\tmix\tpure\na\t3\t0\nb\t1\t7\n");
    dir
}

#[test]
fn truth_matches_values_worked_by_hand() {
    let dir = tiny_panel();
    dir.ok(&words("simulate --genomes g --abundances cells.tsv --reads 4000 --read-length 20 --compress none --per-read -o out"));
    assert_eq!(
        dir.read("out/truth.tsv"),
        "ko\tmix\tpure\nK00001\t1.75\t1\nK00002\t0.75\t0\nK00003\t0.75\t0\n"
    );
    assert_eq!(dir.tsv("out/samples.tsv").numbers("average_genome_size"), [450.0, 900.0]);
    assert_eq!(
        dir.read("out/genome_kos.tsv"),
        "ko\ta\tb\nK00001\t2\t1\nK00002\t1\t0\nK00003\t1\t0\n"
    );
    let community = dir.tsv("out/community.tsv");
    assert_eq!(community.numbers("cell_share"), [0.75, 0.25, 1.0]);
    assert_eq!(community.numbers("read_share"), [0.5, 0.5, 1.0]);

    let reads = dir.tsv("out/per_read/mix.tsv");
    let fastq = dir.read("out/reads/mix.fastq");
    assert!(fastq.lines().step_by(4).map(|name| &name[1..]).eq(reads.texts("read")));
    let from_a = reads.rows.iter().filter(|row| row[1] == "a").collect_vec();
    assert_eq!(from_a.len() as f64, community.numbers("reads")[0]);
    let at = |position: &str| from_a.iter().find(|row| row[3] == position).unwrap()[5..].join(" ");
    assert_eq!(at("80"), "p K00001 K00001");
    assert_eq!(at("81"), "NA NA K00001");
    assert_eq!(at("161"), "q K00001 K00001");
    assert_eq!(at("162"), "q K00001 K00001,K00002,K00003");
    assert_eq!(at("180"), "r K00001,K00002,K00003 K00001,K00002,K00003");
    assert_eq!(at("271"), "NA NA NA");
}

#[test]
fn a_contig_that_no_fragment_fits_is_not_in_the_truth() {
    let dir = Scratch::new();
    let contigs = [("short", 300, "K00001"), ("long", 2700, "K00002")];
    let fasta = contigs.map(|(name, length, _)| format!(">{name}\n{}\n", "GCC".repeat(length / 3)));
    let genes = contigs.map(|(name, _, ko)| {
        format!("{name}\tx\tCDS\t1\t90\t.\t+\t0\tID={name};Dbxref=KEGG:{ko}\n")
    });
    dir.write("g/draft.fna", fasta.concat());
    dir.write("g/draft.gff", format!("##gff-version 3\n{}", genes.concat()));
    let run = |options: &str| {
        let common = "simulate --genomes g --samples 1 --reads 500 --per-read --compress none --force -o out";
        dir.ok(&words(&format!("{common} {options}"))).stderr
    };
    for options in ["--read-length 301", "--read-length 50 --insert-size 400 --insert-sd 10"] {
        let printed = run(options);
        assert!(
            printed.contains("the truth: 10% of draft") && printed.contains("fewer reads"),
            "{printed}"
        );
        assert_eq!(dir.read("out/truth.tsv"), "ko\tS01\nK00002\t1\n");
        assert_eq!(dir.tsv("out/samples.tsv").numbers("average_genome_size"), [2700.0]);
        assert!(dir.read("out/per_read/S01.tsv").contains("K00002"));
    }
    assert!(!run("--read-length 50").contains("contig"));
    assert_eq!(dir.tsv("out/truth.tsv").texts("ko"), ["K00001", "K00002"]);
}

#[test]
fn a_genome_without_reads_is_named_and_only_those_in_samples_are_counted() {
    let dir = tiny_panel();
    let run = |cells: &str| {
        dir.write("cells.tsv", format!("genome\tpond\tsea\n{cells}"));
        dir.ok(&words("simulate --genomes g --abundances cells.tsv --reads 300 --force -o out"))
            .stderr
    };
    let printed = run("a\t1000000\t20\nb\t1\t1\n");
    assert!(
        printed.contains("truth: b in pond\n") && printed.contains("from 2 genomes"),
        "{printed}"
    );
    let printed = run("a\t1\t2\nb\t0\t0\n");
    assert!(!printed.contains("too rare") && printed.contains("from 1 genome "), "{printed}");
}

#[test]
fn threads_compression_and_other_samples_change_no_read() {
    let dir = Scratch::new();
    let run = |options| {
        dir.ok(&words(&format!(
            "simulate {SMALL_PANEL} --reads 45000 --paired --indel-rate 0.001 {options}"
        )))
    };
    run("--samples 1 --threads 1 -o one");
    run("--samples 1 --threads 2 -o two");
    run("--samples 2 --compress none -o plain");
    assert_eq!(dir.read("one/manifest.json"), dir.read("two/manifest.json"));
    let second_reads = dir.read("plain/reads/S01_R2.fastq");
    assert!(read_text(&dir.path("one/reads/S01_R2.fastq.gz"), 1 << 30).unwrap() == second_reads);
    let all = second_reads
        + &dir.read("plain/reads/S02_R2.fastq")
        + &dir.read("plain/reads/S02_R1.fastq");
    assert_eq!(all.lines().step_by(4).collect::<HashSet<_>>().len(), 3 * 45_000);
}

/// Changing what a seed gives is a breaking change.
#[test]
fn a_seed_gives_pinned_reads() {
    let dir = Scratch::new();
    dir.ok(&words(&format!(
        "simulate {SMALL_PANEL} --samples 1 --reads 1000 --compress none -o out"
    )));
    assert_eq!(&checksum(dir.read("out/reads/S01.fastq").as_bytes())[..16], "22b7d882affeb24b");
}

#[test]
fn written_synthetic_genomes_are_the_panel_of_that_seed() {
    let dir = Scratch::new();
    dir.ok(&words(&format!("synthesize {SMALL_PANEL} --seed 4 -o panel")));
    let run = |options: &str| {
        dir.ok(&words(&format!(
            "simulate --seed 4 --samples 1 --reads 500 --per-read --compress none {options}"
        )))
    };
    run("--genomes panel -o read");
    assert!(run(&format!("{SMALL_PANEL} -o made")).stderr.contains("synthetic"));
    for file in ["truth.tsv", "community.tsv", "reads/S01.fastq", "per_read/S01.tsv"] {
        assert!(dir.read(&format!("read/{file}")) == dir.read(&format!("made/{file}")), "{file}");
    }
    dir.ok(&words(&format!("synthesize {SMALL_PANEL} --divergence 0.2 --sets 2 -o relatives")));
    let relative =
        |set| fs::read(dir.path(&format!("relatives/synthetic_03_relative_{set}.fna.gz"))).unwrap();
    assert!(relative(1) != relative(2));
}

#[test]
fn bad_designs_are_refused_before_anything_is_written() {
    let dir = tiny_panel();
    dir.write("unknown.tsv", "genome\tx\nc\t1\n");
    dir.write("empty.tsv", "genome\tx\ty\na\t1\t0\n");
    for (options, word) in [
        ("--richness 3", "has 2 genomes"),
        ("--read-length 301", "genome a"),
        ("--error-rate NaN", "error_rate"),
        ("--insert-size 50", "insert_size"),
        ("--reads 99999999999999", "reads"),
        ("--flagellar-share 0.5", "no genome holds"),
        ("--abundances unknown.tsv", "no genome \"c\""),
        ("--abundances empty.tsv", "sample y has no cells"),
    ] {
        dir.fails(&words(&format!("simulate --genomes g -o out {options}")), &[word]);
    }
    dir.fails(&words(&format!("synthesize {SMALL_PANEL} --divergence 2 -o out")), &["divergence"]);
    assert!(!dir.path("out").exists());
}

#[test]
fn abundances_need_no_header_and_reads_take_suffixes() {
    let dir = tiny_panel();
    let simulate = words("simulate --genomes g --abundances bare.csv --reads 1.2k --force -o out");
    for bare in ["a,0.75,\nb,0.25,\n", "a\t3\nb\t1\n"] {
        dir.write("bare.csv", bare);
        assert!(dir.ok(&simulate).stderr.contains("hold values are named S01;"));
        let community = dir.tsv("out/community.tsv");
        assert_eq!(community.texts("sample"), ["S01", "S01"]);
        assert_eq!(community.numbers("cell_share"), [0.75, 0.25]);
        assert_eq!(community.numbers("reads").iter().sum::<f64>(), 1200.0);
    }
    dir.write("bare.csv", "genome,0.5,1\na,3,0\nb,0,1\n");
    dir.ok(&simulate);
    assert_eq!(dir.tsv("out/community.tsv").texts("sample"), ["0.5", "1"]);
    dir.write("bare.csv", "a,\nb,0.25\n");
    dir.fails(&simulate, &["abundance of a"]);
    dir.write("bare.csv", "typo,0.75\nb,0.25\n");
    dir.fails(&simulate, &["no genome \"typo\""]);
}

#[test]
fn sample_names_stay_inside_the_folder() {
    let dir = tiny_panel();
    dir.write("odd.tsv", "genome\t../up\na\t1\n");
    dir.ok(&words("simulate --genomes g --abundances odd.tsv --reads 5 -o out"));
    assert!(dir.path("out/reads/.._up.fastq.gz").exists());
}

#[test]
#[ignore = "needs the real data"]
fn all_flagellated_genomes_are_kept_and_others_are_named() {
    let dir = Scratch::new();
    let run = |folder: &str| {
        dir.ok(&[
            "simulate",
            "--genomes",
            &shared(&format!("genomes/{folder}")),
            "--reads",
            "10",
            "-o",
            folder,
        ])
        .stderr
    };
    assert!(run("flagellated").contains("from 21 genomes"));
    assert!(run("others").contains("left out"));
}
