//! `musicc count`.

use std::{fmt::Write, fs};

use crate::support::{Scratch, fixture};

/// A folder with `toy.idx`, whose genes have 300 bases, but for TOY_3 and TOY_7 (240) and TOY_8.
fn indexed() -> Scratch {
    let dir = Scratch::new();
    dir.ok(&["index", &fixture("references/expected.faa"), "-o", "toy.idx"]);
    dir
}

fn hit(read: &str, protein: &str, score: f64) -> String {
    format!("{read}\t{protein}\t100\t33\t0\t0\t1\t99\t4\t36\t1e-20\t{score}\n")
}

#[test]
fn every_aligners_output_gives_the_same_tables_with_any_kind_of_reference() {
    let dir = indexed();
    let (proteins, labels) =
        (fixture("references/proteins/toy.faa"), fixture("references/labels/koala.txt"));
    let with_lengths = ["diamond-header.tsv", "blast.txt"];
    let all = [&with_lengths[..], &["diamond.m8", "mmseqs.m8"]].concat();
    for (reference, files) in [
        (&["--index", "toy.idx"][..], &all[..]),
        (&["--proteins", &proteins, "--ko-map", &labels], &all),
        (&["--ko-map", &labels], &with_lengths),
    ] {
        let files: Vec<_> = files.iter().map(|name| fixture(&format!("count/{name}"))).collect();
        let files: Vec<_> = files.iter().map(String::as_str).collect();
        dir.ok(&[&["count", "--force", "-o", "out"], reference, &files].concat());
        let (counts, abundance) = (dir.tsv("out/counts.tsv"), dir.tsv("out/abundance.tsv"));
        assert_eq!(counts.header.len(), files.len() + 1);
        for sample in &counts.header[1..] {
            assert_eq!(counts.numbers(sample), [2.0, 1.0, 1.0, 0.0, 1.0, 0.0], "{sample}");
            assert!((abundance.number("K00001", sample) - 2.0 / 0.3).abs() < 1e-5, "{sample}");
        }
    }
}

#[test]
fn best_hits_are_split_and_mates_count_half() {
    let dir = indexed();
    let hits = [
        hit("a", "TOY_4", 50.0),
        hit("a", "TOY_1", 60.0),
        hit("a", "TOY_1", 60.0),
        hit("a", "TOY_2", 60.0),
        hit("b", "TOY_3", 60.0),
        hit("b", "TOY_7", 60.0),
        hit("c", "TOY_5", 20.0).replace("1e-20", "0.5"),
    ];
    for name in ["single.m8", "pair_R1.m8"] {
        dir.write(name, hits.concat());
    }
    dir.write("pair_R2.m8", "");
    let files = ["single.m8", "pair_R1.m8", "pair_R2.m8"];
    let printed = dir.ok(&[
        &["count", "--index", "toy.idx", "--per-read", "reads.tsv", "-o", "out"][..],
        &files,
    ]
    .concat());
    assert!(printed.stderr.contains("e-value above 0.001"), "{}", printed.stderr);
    let counts = dir.tsv("out/counts.tsv");
    assert_eq!(counts.numbers("single"), [1.0, 0.5, 0.5, 0.0, 0.0, 0.0]);
    assert_eq!(counts.numbers("pair"), [0.5, 0.25, 0.25, 0.0, 0.0, 0.0]);
    assert!(
        (dir.tsv("out/abundance.tsv").number("K00001", "single") - (0.5 / 0.3 + 0.5 / 0.24)).abs()
            < 1e-5
    );
    assert_eq!(dir.tsv("reads.tsv").texts("ko")[..2], ["K00001,K00002,K00003", "K00001"]);
}

#[test]
fn reads_that_only_reach_into_a_gene_do_not_favour_short_genes() {
    let dir = Scratch::new();
    dir.write("labels.tsv", "short\tK00001\nlong\tK00002\n");
    // Reads of 240 bases start at every third base, on both strands, and hit with 60 or more.
    let mut hits = String::new();
    for (protein, residues) in [("short", 150), ("long", 600)] {
        for start in -60..=residues - 20 {
            let (first, last) = (i32::max(start, 0) + 1, i32::min(start + 80, residues));
            let (from, to) = (3 * (first - 1 - start) + 1, 3 * (last - start));
            for (from, to) in [(from, to), (241 - from, 241 - to)] {
                writeln!(hits, "{protein}{start}_{from}\t{protein}\t100\t0\t0\t0\t{from}\t{to}\t{first}\t{last}\t0\t50\t{residues}").unwrap();
            }
        }
    }
    dir.write("s.m8", hits);
    dir.ok(&["count", "s.m8", "--ko-map", "labels.tsv", "-o", "out"]);
    // Both have 2 reads in 3 bases. Dividing by length alone would give 843 and 711.
    for abundance in dir.tsv("out/abundance.tsv").numbers("s") {
        assert!((abundance / (2000.0 / 3.0) - 1.0).abs() < 0.01, "{abundance}");
    }
}

#[test]
fn an_id_that_two_genomes_use_needs_its_genome() {
    let dir = Scratch::new();
    dir.write("in/a.faa", ">p K00001\nMKVLEEW\n");
    dir.write("in/b.faa", ">p K00002\nMPPQRST\n");
    dir.ok(&["index", "in", "-o", "in.idx"]);
    dir.write("bare.m8", hit("r", "p", 50.0));
    dir.fails(
        &["count", "bare.m8", "--index", "in.idx", "-o", "out"],
        &["different proteins", "--write-proteins"],
    );
    dir.write("named.m8", hit("r", "b|p", 50.0));
    dir.ok(&["count", "named.m8", "--index", "in.idx", "-o", "out"]);
    assert_eq!(dir.tsv("out/counts.tsv").numbers("named"), [0.0, 1.0]);
}

#[test]
fn hits_that_cannot_be_counted_rightly_are_refused() {
    let dir = indexed();
    fs::copy(fixture("references/labels/koala.txt"), dir.path("labels.txt")).unwrap();
    let (index, labels) = (["--index", "toy.idx"], ["--ko-map", "labels.txt"]);
    let (a, b) = (hit("a", "TOY_1", 50.0), hit("b", "TOY_1", 50.0));
    for (hits, reference, words) in [
        (hit("a", "other", 50.0), index, &["s.m8:1", "\"other\"", "\"TOY_"][..]),
        (hit("a", "other", 50.0).replace('\n', "\t99\n"), labels, &["\"other\"", "\"TOY_1\""]),
        (format!("{a}{b}{a}"), index, &["s.m8:3", "adjacent"]),
        (format!("{a}{}", &b[..20]), index, &["s.m8:2", "cut short"]),
        (a.replace("\t50", "\tn.d."), index, &["\"n.d.\"", "bitscore"]),
        (a.replace("\t1\t99", "\t5001\t5099"), index, &["1000 bases"]),
        (a.clone(), labels, &["slen"]),
        (a.replace('\n', "\t20\n"), labels, &["--columns"]),
    ] {
        dir.write("s.m8", hits);
        dir.fails(&[&["count", "s.m8", "-o", "out"][..], &reference].concat(), words);
        assert!(!dir.path("out/counts.tsv").exists());
    }
    dir.exits(2, &["count", "s.m8", "-o", "out"]);
    dir.exits(
        2,
        &["count", "s.m8", "--index", "toy.idx", "--columns", "qseqid sseqid", "-o", "out"],
    );
    dir.write("s.m8", "50\tTOY_1\ta\n");
    dir.ok(&["count", "s.m8", "--index", "toy.idx", "--columns", "bits,target,query", "-o", "out"]);
    assert_eq!(dir.tsv("out/counts.tsv").number("K00001", "s"), 1.0);
}

#[test]
fn mates_of_hits_are_found_by_their_reads() {
    let dir = indexed();
    let many = |name: &str, reads: std::ops::Range<u32>| -> String {
        reads.map(|i| hit(&name.replace("{}", &i.to_string()), "TOY_3", 50.0)).collect()
    };
    let files = [
        ("ERR7_1.m8", many("ERR7.{}", 1..4)),
        ("ERR7_2.m8", many("ERR7.{}", 3..6)),
        ("bog_R1_1.m8", many("a{}/1", 0..2)),
        ("bog_R1_2.m8", many("a{}/2", 0..2)),
        ("bog_R2_1.m8", many("b{}/1", 0..4)),
        ("bog_R2_2.m8", many("b{}/2", 0..4)),
        ("fen_R1.m8", many("M:1:F:1:{}", 0..60)),
        ("fen_R2.m8", many("M:1:F:2:{}", 0..70)),
        ("mixed_R1.m8", many("M:1:F:3:{}", 0..600)),
        ("mixed_R2.m8", many("M:1:F:3:{}", 300..600) + &many("M:1:F:3:{}", 0..300)),
    ];
    files.iter().for_each(|(name, hits)| dir.write(name, hits));
    let count = ["count", "--index", "toy.idx", "--force", "-o", "out"];
    dir.ok(&[&count[..], &files.each_ref().map(|file| file.0)].concat());
    let summary = dir.tsv("out/summary.tsv");
    assert_eq!(summary.texts("sample"), ["ERR7", "bog_R1", "bog_R2", "fen_R1", "fen_R2", "mixed"]);
    assert_eq!(summary.numbers("reads"), [3.0, 2.0, 4.0, 60.0, 70.0, 600.0]);
    dir.write("sheet.csv", "sample,hits,mates\nfen,fen_R1.m8,fen_R2.m8\n");
    dir.ok(&[&count[..], &["--sheet", "sheet.csv"]].concat());
    assert_eq!(dir.tsv("out/summary.tsv").number("fen", "reads"), 65.0);
}

#[test]
fn interleaved_mates_need_their_own_names() {
    let dir = indexed();
    let count = ["count", "s.m8", "--index", "toy.idx", "--interleaved", "-o", "out"];
    dir.write("s.m8", hit("M:1:2", "TOY_1", 60.0) + &hit("M:1:2", "TOY_3", 50.0));
    dir.fails(&count, &["s.m8:2", "no mate number"]);
    let hits = [("x/1", "TOY_1", 60.0), ("x/1", "TOY_3", 50.0), ("x/2", "TOY_1", 50.0)];
    dir.write("s.m8", hits.map(|(read, protein, score)| hit(read, protein, score)).concat());
    dir.ok(&count);
    assert_eq!(dir.tsv("out/summary.tsv").number("s", "assigned"), 1.0);
}

#[test]
fn each_header_names_the_rows_below_it() {
    let dir = Scratch::new();
    dir.write("labels.tsv", "p\tK00001\n");
    let new = "# Fields: Query Seq - id, Subject Seq - id, Expect value, Bit score, \
               Subject sequence length, Query sequence length\n\
               a\tp\t1e-9\t60\t99\t150\nweak\tp\t0.5\t20\t99\t150\n";
    dir.write("s.m8", format!("{new}qseqid\tsseqid\tslen\tbitscore\nb\tp\t99\t299\n"));
    let count = ["count", "s.m8", "--ko-map", "labels.tsv", "--force", "-o", "out"];
    dir.ok(&count);
    assert!((dir.tsv("out/abundance.tsv").number("K00001", "s") - 2.0 / 0.3).abs() < 1e-5);
    let logs = "# Fields: Query\tSubject\tlog(e-value)\tbit-score\tslen\n";
    dir.write("s.m8", format!("{logs}a\tp\t-3.5\t60\t99\nweak\tp\t-2.5\t20\t99\n"));
    dir.ok(&count);
    assert_eq!(dir.tsv("out/counts.tsv").number("K00001", "s"), 1.0);
    dir.write("s.m8", format!("# Fields: one, two\n{}", hit("a", "p", 50.0)));
    dir.fails(&count, &["s.m8:1", "--columns"]);
}

#[test]
fn without_identities_no_closeness_is_claimed() {
    let dir = Scratch::new();
    let markers = musicc_core::markers::universal();
    dir.write("labels.tsv", markers.iter().map(|ko| format!("p{ko}\t{ko}\n")).collect::<String>());
    let mut hits = String::new();
    for (read, ko) in markers.iter().cycle().take(40 * markers.len()).enumerate() {
        writeln!(hits, "r{read}\tp{ko}\t60\t300\t100").unwrap();
    }
    dir.write("s.m8", hits);
    let summary = |columns| {
        dir.ok(&[
            "count",
            "s.m8",
            "--ko-map",
            "labels.tsv",
            "--columns",
            columns,
            "--force",
            "-o",
            "out",
        ]);
        let summary = dir.tsv("out/summary.tsv");
        ["distance", "reliability"].map(|column| summary.texts(column)[0].to_owned())
    };
    assert_eq!(summary("qseqid sseqid bitscore slen pident"), ["0", "high"]);
    assert_eq!(summary("qseqid sseqid bitscore slen"), ["NA", "low"]);
}
