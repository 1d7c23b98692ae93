//! Which files make a sample.

use itertools::Itertools;

use super::{indexed, map, read};
use crate::support::{Scratch, Tsv};

/// Writes three reads, whose headers are `header` with 1, 2 and 3 more than `start` for its `{}`.
fn write(scratch: &Scratch, file: &str, header: &str, start: usize) {
    let record = |i: usize| {
        let bases = read(1, (file.bytes().map(usize::from).sum::<usize>() + i) % 400);
        format!("@{}\n{bases}\n+\n{}\n", header.replace("{}", &i.to_string()), "I".repeat(100))
    };
    scratch.write(file, (start + 1..=start + 3).map(record).join(""));
}

const FIRST: &str = "M7:1:FC:1:1101:5:{} 1:N:0:ACGT";
const SECOND: &str = "M7:1:FC:1:1101:5:{} 2:N:0:ACGT";

/// Each sample as `name:files`, and the notes.
#[track_caller]
fn list(scratch: &Scratch, args: &[&str]) -> (String, String) {
    let printed = scratch.ok(&[&["map", "--list"], args].concat());
    let samples = Tsv::parse(&printed.stdout);
    let samples = samples.texts("sample").into_iter().dedup_with_count();
    (samples.map(|(files, name)| format!("{name}:{files}")).join(" "), printed.stderr)
}

/// The same for new files, each given with its header and start.
#[track_caller]
fn group(files: &[(&str, &str, usize)]) -> (String, String) {
    let scratch = Scratch::new();
    files.iter().for_each(|&(file, header, start)| write(&scratch, file, header, start));
    list(&scratch, &files.iter().map(|file| file.0).collect_vec())
}

#[test]
fn mates_are_found_whatever_tool_named_them() {
    let knead = "M7:1:FC:1:1101:5:{}.1:N:0:5#0/1";
    let headers = [
        [FIRST, SECOND],
        ["ERR9.{} {} length=100"; 2],
        ["ERR9.{}.1", "ERR9.{}.2"],
        ["x{}/1", "x{}/2"],
        [knead, &knead.replace(".1:", ".2:").replace("/1", "/2")],
    ];
    for (first, second, name) in [
        ("bog_R1_val_1.fq", "bog_R2_val_2.fq", "bog"),
        ("bog_2_1_val_1.fq", "bog_2_2_val_2.fq", "bog_2"),
        ("bog_S2_L001_R1_001_val_1.fq", "bog_S2_L001_R2_001_val_2.fq", "bog_S2"),
        ("bog_1P.fq", "bog_2P.fq", "bog"),
        ("bog_forward_paired.fq", "bog_reverse_paired.fq", "bog"),
        ("bog_1.fastp.fastq", "bog_2.fastp.fastq", "bog.fastp"),
        ("bog_R1_kneaddata_paired_1.fastq", "bog_R1_kneaddata_paired_2.fastq", "bog_R1_kneaddata"),
        ("bog.fq.1", "bog.fq.2", "bog"),
        ("bog_r1.fq", "bog_R2.fq", "bog"),
        ("bog-read1.fq", "bog-read2.fq", "bog"),
        ("bogR1.fq", "bogR2.fq", "bog"),
        ("bog/R1.fq", "bog/R2.fq", "bog"),
        ("one/bog_1.fq", "two/bog_2.fq", "bog"),
    ] {
        for [a, b] in headers {
            let (samples, notes) = group(&[(second, b, 0), (first, a, 0)]);
            assert_eq!(samples, format!("{name}:2"), "{first} {a}");
            assert_eq!(notes.lines().count(), 1, "{notes}");
            assert!(notes.contains(&format!("mates: {first} + {second}; --sheet")), "{notes}");
        }
    }
}

#[test]
fn replicates_are_not_mates() {
    let files = [
        ("bog_R1_1.fq", FIRST, 0),
        ("bog_R1_2.fq", SECOND, 0),
        ("bog_R2_1.fq", FIRST, 10),
        ("bog_R2_2.fq", SECOND, 10),
    ];
    assert_eq!(group(&files).0, "bog_R1:2 bog_R2:2");
    let three = ["bog_R1.fq", "bog_R2.fq", "bog_R3.fq"].map(|file| (file, "r{}", 0));
    assert_eq!(group(&three).0, "bog_R1:1 bog_R2:1 bog_R3:1");
    for (a, b, headers, start, words) in [
        ("bog_1.fq", "bog_2.fq", [FIRST; 2], 10, "first reads differ"),
        ("bog_R1.fq", "bog_R2.fq", [FIRST; 2], 10, "first reads differ"),
        ("bog_R1.fq", "bog_R2.fq", ["ERR8.{}", "ERR9.{}"], 0, "first reads differ"),
        ("bog_R1.fq", "bog_R2.fq", ["r{}/1"; 2], 0, "first reads differ"),
        ("bog_1.fq", "bog_2.fq", ["s1.{}"; 2], 0, "do not show it"),
    ] {
        let (samples, notes) = group(&[(a, headers[0], 0), (b, headers[1], start)]);
        assert_eq!(samples, format!("{a}:1 {b}:1").replace(".fq", ""));
        assert!(notes.contains(words) && !notes.contains("same reads"), "{notes}");
    }
    let scratch = Scratch::new();
    write(&scratch, "bog_R1.fq", FIRST, 0);
    write(&scratch, "bog_R2.fq", SECOND, 10);
    scratch.fails(&["map", "--list", "bog_R1.fq", "bog_R2.fq"], &["out of step", "--sheet"]);
}

#[test]
fn single_reads_join_their_pairs() {
    for (name, files) in [
        ("bog", ["bog_1P.fq", "bog_2P.fq", "bog_1U.fq", "bog_2U.fq"]),
        ("bog", ["bog_1_val_1.fq", "bog_2_val_2.fq", "bog_1_unpaired_1.fq", "bog_2_unpaired_2.fq"]),
        (
            "b_R1",
            ["b_R1_paired_1.fq", "b_R1_paired_2.fq", "b_R1_unmatched_1.fq", "b_R1_unmatched_2.fq"],
        ),
        ("bog", ["bog_R1.fq", "bog_R2.fq", "bog_R1_unpaired.fq", "bog_R2_unpaired.fq"]),
        ("bog_P", ["bog_R1_P.fq", "bog_R2_P.fq", "bog_R1_U.fq", "bog_R2_U.fq"]),
        ("bog.pe", ["bog_R1.pe.fq", "bog_R2.pe.fq", "bog_R1.se.fq", "bog_R2.se.fq"]),
        ("b.trim", ["b_1.trim.fq", "b_2.trim.fq", "b_1un.trim.fq", "b_2un.trim.fq"]),
        (
            "b.trimmed",
            ["b_R1.trimmed.fq", "b_R2.trimmed.fq", "b_R1.unpaired.fq", "b_R2.unpaired.fq"],
        ),
        ("bog_1", ["bog_1_R1.fq", "bog_1_R2.fq", "bog_1.singletons.fq", "bog_1.merged.fq"]),
    ] {
        let [a, b, c, d] = files;
        let (samples, notes) =
            group(&[(c, FIRST, 10), (a, FIRST, 0), (b, SECOND, 0), (d, SECOND, 20)]);
        assert_eq!(samples, format!("{name}:4"));
        assert!(notes.contains(&format!("single reads: {c}, {d}")), "{notes}");
    }

    let scratch = indexed();
    for (file, start) in [("ERR9_1.fq", 0), ("ERR9_2.fq", 0), ("ERR9.fq", 10)] {
        write(&scratch, file, "ERR9.{}", start);
    }
    scratch.write("ERR9_unpaired.fq", "");
    let args = map(&["ERR9.fq", "ERR9_1.fq", "ERR9_2.fq", "ERR9_unpaired.fq", "-o", "out"]);
    assert!(scratch.ok(&args).stderr.contains("empty: ERR9_unpaired.fq"));
    assert_eq!(scratch.tsv("out/counts.tsv").number("K00001", "ERR9"), 6.0);
    // The same fragments again, or those of another run, are not the pairs' leftovers.
    for (header, start) in [("ERR9.{}", 1), ("ERR8.{}", 10)] {
        write(&scratch, "ERR9.fq", header, start);
        scratch.fails(&args, &["would both be the sample"]);
    }
}

#[test]
fn merged_reads_join_their_pairs_and_rejected_ones_do_not() {
    let (samples, notes) = group(&[
        ("bog.assembled.fastq", FIRST, 10),
        ("bog.discarded.fastq", FIRST, 20),
        ("bog.unassembled.forward.fastq", FIRST, 0),
        ("bog.unassembled.reverse.fastq", SECOND, 0),
    ]);
    assert_eq!(samples, "bog:3");
    assert!(notes.contains("or as empty: bog.discarded.fastq"), "{notes}");
}

#[test]
fn reads_of_another_run_stay_a_sample_whatever_their_file_is_called() {
    for other in ["single_cell", "cell_failed", "cell_SE"] {
        let file = format!("{other}.fq");
        let files = [("cell_R1.fq", FIRST, 0), ("cell_R2.fq", SECOND, 0), (&file, "ERR9.{}", 10)];
        assert_eq!(group(&files).0, format!("cell:2 {other}:1"));
    }
    for site in ["site1", "site_1"] {
        let [a, b, c] = ["R1", "R2", "up"].map(|word| format!("{site}_{word}.fq"));
        let samples = group(&[(&a, FIRST, 0), (&b, SECOND, 0), (&c, FIRST, 10)]).0;
        assert_eq!(samples, format!("{site}:2 {site}_up:1"));
    }
    let merged = format!("M_{FIRST}");
    let files = [
        ("bog.pair1.truncated", FIRST, 0),
        ("bog.pair2.truncated", SECOND, 0),
        ("bog.collapsed", &merged, 10),
        ("bog.discarded", FIRST, 20),
    ];
    assert_eq!(group(&files).0, "bog.truncated:3");
}

#[test]
fn index_reads_are_no_sample() {
    let (samples, notes) = group(&[
        ("bog_S1_L001_I1_001.fq", FIRST, 0),
        ("bog_S1_L001_I2_001.fq", SECOND, 0),
        ("bog_S1_L001_R1_001.fq", FIRST, 0),
        ("bog_S1_L001_R2_001.fq", SECOND, 0),
        ("fen_I1.fq", FIRST, 10),
        ("fen_R1.fq", FIRST, 20),
    ]);
    assert_eq!(samples, "bog_S1:2 fen_I1:1 fen_R1:1");
    assert!(notes.contains("index reads: bog_S1_L001_I1_001.fq, bog_S1_L001_I2"), "{notes}");
}

#[test]
fn mates_with_illuminas_comment_in_their_names_keep_step() {
    let scratch = indexed();
    write(&scratch, "bog_1.fq", "M7:1:FC:1:1101:5:{}.1:N:0:5#0/1", 0);
    write(&scratch, "bog_2.fq", "M7:1:FC:1:1101:5:{}.2:N:0:5#0/2", 0);
    scratch.ok(&map(&["bog_1.fq", "bog_2.fq", "-o", "out"]));
    assert_eq!(scratch.tsv("out/summary.tsv").number("bog", "pairs"), 3.0);
    write(&scratch, "bog_2.fq", "M7:1:FC:1:1101:5:{}.2:N:0:5#0/2", 1);
    scratch.fails(&map(&["bog_1.fq", "bog_2.fq", "-o", "other"]), &["out of step"]);
}

#[test]
fn reads_that_would_count_twice_are_named() {
    for (other, header, start) in [("trimmed.fq", FIRST, 1), ("mates.fq", SECOND, 0)] {
        let notes = group(&[("raw.fq", FIRST, 0), (other, header, start)]).1;
        assert!(notes.contains("the same reads, or each other's mates: raw and"), "{notes}");
    }
    let scratch = Scratch::new();
    write(&scratch, "a.fq", "r{}", 0);
    write(&scratch, "b.fq", "r{}", 0);
    assert_eq!(list(&scratch, &["a.fq", "b.fq"]).1, "");
    scratch.write("copy.fq", scratch.read("a.fq"));
    scratch.write("sheet.tsv", "sample\treads\nx\ta.fq\ny\t./a.fq\n");
    scratch.fails(&["map", "--list", "--sheet", "sheet.tsv"], &["same file", "\"x\"", "\"y\""]);
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("a.fq", scratch.path("link.fq")).unwrap();
        scratch.fails(&["map", "--list", "a.fq", "link.fq"], &["same file as a.fq"]);
    }
    scratch.write("sheet.tsv", "sample\treads\tmates\nx\ta.fq\tcopy.fq\n");
    assert!(list(&scratch, &["--sheet", "sheet.tsv"]).1.contains("a copy: a.fq and copy.fq"));
    scratch.write("sheet.tsv", "sample\treads\nx\ta.fq\ny\tcopy.fq\nz\tb.fq\n");
    assert!(list(&scratch, &["--sheet", "sheet.tsv"]).1.contains("mates: x and y;"));
    scratch.write("sheet.tsv", "sample\treads\nx\ta.fq\nx\tcopy.fq\n");
    assert!(list(&scratch, &["--sheet", "sheet.tsv"]).1.contains("count twice: a.fq and copy.fq"));
    scratch.write("both.fa", ">x/1\nAC\n>x/2\nGT\n");
    assert!(list(&scratch, &["both.fa"]).1.contains("--interleaved"));
    assert_eq!(list(&scratch, &["both.fa", "--interleaved"]).1, "");
}

#[test]
fn other_tools_sample_sheets_are_read() {
    let scratch = indexed();
    write(&scratch, "a_1.fq", FIRST, 0);
    write(&scratch, "a_2.fq", SECOND, 0);
    write(&scratch, "b.fq", FIRST, 10);
    for (sheet, pairs, words) in [
        ("bog\ta_1.fq\ta_2.fq\tcontrol\n", 3.0, "column 1 for the samples and 2 and 3"),
        (
            "sample,group,short_reads_1,short_reads_2,long_reads\nbog,0,a_1.fq,a_2.fq,b.fq\n",
            3.0,
            "left out the files in column 5",
        ),
        ("run,reads,left,right\nbog,3,a_1.fq,a_2.fq\n", 3.0, "3 and 4"),
        ("bog\ta_2.fq\tpair2\nbog\ta_1.fq\tpair1\n", 3.0, "told mates"),
        ("sample,reads\nbog,a_1.fq\nbog,a_2.fq\n", 0.0, "count twice"),
    ] {
        scratch.write("sheet.txt", sheet);
        let notes = scratch.ok(&map(&["--sheet", "sheet.txt", "--force", "-o", "out"])).stderr;
        assert_eq!(scratch.tsv("out/summary.tsv").number("bog", "pairs"), pairs, "{sheet}");
        assert!(notes.contains(words), "{notes}");
    }
    for short_first in ["fen\tb.fq\nbog\ta_1.fq\ta_2.fq\n", "fen,b.fq\nbog,a_1.fq,a_2.fq,x,y\n"] {
        scratch.write("sheet.txt", short_first);
        assert_eq!(list(&scratch, &["--sheet", "sheet.txt"]).0, "fen:1 bog:2");
    }
    for (sheet, words) in [
        ("bog\ta_1.fq\tb.fq\n", "not one pair of mates"),
        ("bog\ta_1.fq\ta_2.fq\nfen\tb.fq\tlost.fq\n", "lost.fq does not exist"),
        ("bog\ta_1.fq\tlost.fq\n", "lost.fq does not exist"),
        ("study,run,file\nP1,bog,a_1.fq\nP1,fen,b.fq\n", "column 1 or column 2 may name"),
        ("bog\tlost.fq\n", "lost.fq does not exist"),
    ] {
        scratch.write("sheet.txt", sheet);
        scratch.fails(&["map", "--list", "--sheet", "sheet.txt"], &[words]);
    }
}
