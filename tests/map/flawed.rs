//! References and reads with the flaws of real ones, against known truth.

use std::fs;

use itertools::Itertools;
use musicc_core::{io::read_bytes, markers, random};
use rand::RngExt;

use super::calibrated::{PANEL, accuracy, coverage, map, simulate};
use crate::support::{Scratch, Tsv, shared};

fn text(scratch: &Scratch, name: &str) -> String {
    String::from_utf8(read_bytes(&scratch.path(name), 1 << 28).unwrap()).unwrap()
}

fn with_panel() -> Scratch {
    let scratch = Scratch::new();
    scratch.ok(&[&["synthesize", "-o", "own"], &PANEL[..]].concat());
    scratch
}

/// Copies the panel to `out`, with `edit` given each genome's number and each line of its GFF3.
fn edit_panel(scratch: &Scratch, out: &str, mut edit: impl FnMut(usize, &str) -> String) {
    let names = fs::read_dir(scratch.path("own")).unwrap().map(|file| file.unwrap().file_name());
    let names = names.filter_map(|name| Some(name.to_str()?.strip_suffix(".gff.gz")?.to_owned()));
    for (number, name) in names.sorted().enumerate() {
        let gff = text(scratch, &format!("own/{name}.gff.gz"));
        let lines = gff.lines().map(|line| edit(number, line) + "\n");
        scratch.write(&format!("{out}/{name}.gff"), lines.collect::<String>());
        let [from, to] = ["own", out].map(|at| scratch.path(&format!("{at}/{name}.fna.gz")));
        fs::copy(from, to).unwrap();
    }
}

fn unlabelled(line: &str) -> String {
    line.replace("KEGG:K", "Other:")
}

/// The worst relative error of the samples' genome sizes.
fn size_error(scratch: &Scratch, out: &str) -> f64 {
    let [found, truth] = [&format!("{out}/summary.tsv"), "sim/samples.tsv"]
        .map(|table| scratch.tsv(table).numbers("average_genome_size"));
    assert!(found.iter().all(|size| size.is_finite()), "{found:?}");
    found.iter().zip(truth).map(|(found, truth)| (found / truth - 1.0).abs()).fold(0.0, f64::max)
}

#[test]
fn genomes_that_lack_half_of_the_markers_count_as_whole_genomes() {
    let scratch = with_panel();
    let lacked = markers::universal().iter().step_by(2).map(ToString::to_string).collect_vec();
    edit_panel(&scratch, "archaea", |genome, line| {
        let is_lacked = genome % 2 == 0 && lacked.iter().any(|marker| line.contains(marker));
        if is_lacked { unlabelled(line) } else { line.to_owned() }
    });
    simulate(&scratch, "archaea", "3", "150000");
    map(&scratch, &["archaea"], "out");
    assert!(accuracy(&scratch, "out/inter.tsv").0 > 1.1, "the markers alone should mislead");
    let (slope, _) = accuracy(&scratch, "out/copy_number.tsv");
    assert!((slope - 1.0).abs() < 0.03 && size_error(&scratch, "out") < 0.03, "{slope}");

    scratch.ok(&["index", "archaea", "--write-proteins", "all.faa", "-o", "all.idx"]);
    map(&scratch, &["all.faa", "--keep-pooled"], "pooled");
    let (slope, _) = accuracy(&scratch, "pooled/copy_number.tsv");
    assert!((slope - 1.0).abs() < 0.04, "{slope}");
}

#[test]
fn missing_labels_are_filled_in_and_pieces_of_genes_count_as_parts() {
    let (scratch, mut stream) = (with_panel(), random::stream(1, "flaws", &[]));
    simulate(&scratch, "own", "3", "150000");
    map(&scratch, &["own", "--write-proteins", "whole.faa"], "whole");
    let whole = accuracy(&scratch, "whole/copy_number.tsv").1;

    edit_panel(&scratch, "poor", |genome, line| {
        if genome % 2 == 0 && stream.random_bool(0.45) { unlabelled(line) } else { line.to_owned() }
    });
    map(&scratch, &["poor", "--keep-labels"], "kept");
    map(&scratch, &["poor", "--write-proteins", "filled.faa"], "filled");
    let labels = |name| scratch.read(name).matches("ko:K").count() as f64;
    assert!(labels("filled.faa") > 0.9 * labels("whole.faa"));
    let [kept, filled] =
        ["kept", "filled"].map(|out| accuracy(&scratch, &format!("{out}/copy_number.tsv")).1);
    assert!(kept > 1.5 * whole && filled < 1.3 * whole, "{whole} {kept} {filled}");
    assert!(coverage(&scratch, "filled") > 0.92);
    assert!(scratch.tsv("filled/summary.tsv").texts("reason")[0].contains("filled in"));

    let mut catalogue = String::new();
    for (number, record) in scratch.read("whole.faa").split('>').skip(1).enumerate() {
        let (header, residues) = record.split_once('\n').unwrap();
        let (kos, residues) = (header.split(' ').skip(1).join(" "), residues.replace('\n', ""));
        let (start, end) = residues.split_at(residues.len() / 2);
        let pieces = match stream.random_bool(0.6) {
            true => vec![("01", start), ("10", end)],
            false => vec![("00", &residues[..])],
        };
        for (flags, piece) in pieces {
            let place = format!("1 # {} # 1 # ID={number}_1;partial={flags}", 3 * piece.len());
            catalogue += &format!(">c{number}f{flags}_1 # {place} {kos}\n{piece}\n");
        }
    }
    scratch.write("catalogue.faa", catalogue);
    map(&scratch, &["catalogue.faa"], "pieces");
    let pieces = accuracy(&scratch, "pieces/copy_number.tsv").1;
    assert!(pieces < 1.3 * whole && size_error(&scratch, "pieces") < 0.05, "{whole} {pieces}");
    scratch.write("unmarked.faa", scratch.read("catalogue.faa").replace("partial=", "note="));
    assert!(map(&scratch, &["unmarked.faa"], "unmarked").contains("not marked"));

    for copy in ["first", "second"] {
        edit_panel(&scratch, copy, |_, line| {
            if line.contains("\tCDS\t") && stream.random_bool(0.3) { "#" } else { line }.to_owned()
        });
    }
    map(&scratch, &["first", "second", "--keep-copies"], "twice");
    assert!(size_error(&scratch, "twice") < 0.08, "two MAGs of a species are not two organisms");
}

#[test]
fn host_dna_is_left_out_and_faults_of_the_reads_are_named() {
    let scratch = with_panel();
    let design = ["--samples", "1", "--reads", "300000", "--compress", "none"];
    scratch.ok(&[
        &["simulate", "--genomes", "own", "--host-share", "0.8", "-o", "sim"],
        &design[..],
    ]
    .concat());
    map(&scratch, &["own"], "host");
    let fraction = scratch.tsv("host/summary.tsv").numbers("microbial_fraction")[0];
    assert!((fraction - 0.2).abs() < 0.02 && size_error(&scratch, "host") < 0.1, "{fraction}");

    let genome = fs::read_dir(scratch.path("own")).unwrap().map(|file| file.unwrap().path());
    let genome = genome.filter(|path| path.to_string_lossy().ends_with(".fna.gz")).min().unwrap();
    let genome = text(&scratch, &genome.to_string_lossy());
    let genome: String = genome.lines().filter(|line| !line.starts_with('>')).collect();
    let mut stream = random::stream(1, "faults", &[]);
    let mut judge =
        |name: &str, count: usize, length: usize, edit: &dyn Fn(usize, &str) -> String| {
            let read = |number| {
                let start = stream.random_range(0..genome.len() - length);
                format!(">r{number}\n{}\n", edit(number, &genome[start..start + length]))
            };
            let file = format!("{name}.fa");
            scratch.write(&file, (0..count).map(read).collect::<String>());
            scratch.ok(&["map", "--index", "ref.idx", &file, "-o", name]);
            scratch.tsv(&format!("{name}/summary.tsv"))
        };
    let says = |summary: Tsv, reliabilities: &[&str], cause: &str| {
        let (reliability, reason) = (summary.texts("reliability")[0], summary.texts("reason")[0]);
        assert!(reliabilities.contains(&reliability) && reason.contains(cause), "{reason}");
        assert_eq!(summary.numbers("average_genome_size")[0].is_nan(), reliability == "none");
    };
    says(judge("clean", 80_000, 100, &|_, read| read.to_owned()), &["high"], "close");
    let adapter = "AGATCGGAAGAGCACACGTCTGAACTCCAGTCACATCACG";
    let untrimmed = judge("short", 80_000, 60, &|_, read| format!("{read}{adapter}"));
    says(untrimmed, &["low", "none"], "adapter");
    let dimers = |number: usize, read: &str| match number % 3 {
        0 => format!("{adapter}{}", "ACGGT".repeat(12)),
        _ => read.to_owned(),
    };
    says(judge("dimers", 80_000, 100, &dimers), &["low"], "adapter");
    let dark = |number: usize, read: &str| {
        if number.is_multiple_of(3) { "G".repeat(100) } else { read.into() }
    };
    assert_eq!(judge("dark", 80_000, 100, &dark).numbers("microbial_fraction"), [1.0]);
    let ribosomal = |number: usize, read: &str| match number % 2 {
        0 => format!("GTGCCAGCAGCCGCGGTAAT{}", &read[20..]),
        _ => read.to_owned(),
    };
    says(judge("rna", 80_000, 100, &ribosomal), &["none"], "ribosomal RNA");
    let with_deletions = |_, read: &str| {
        read.char_indices().filter(|(at, _)| at % 70 != 69).map(|(_, base)| base).collect()
    };
    says(judge("noisy", 1500, 5000, &with_deletions), &["none"], "insertions and deletions");
}

#[test]
#[ignore = "needs the real data"]
fn real_archaea_and_mags_count_as_whole_genomes() {
    for folder in ["archaea", "mags"] {
        let (scratch, genomes) = (Scratch::new(), shared(&format!("genomes/{folder}")));
        let design = ["--samples", "2", "--reads", "200000", "--flagellar-share", "0"];
        scratch.ok(&[&["simulate", "--genomes", &genomes, "-o", "sim"], &design[..]].concat());
        map(&scratch, &[&genomes], "out");
        let (slope, _) = accuracy(&scratch, "out/copy_number.tsv");
        assert!((slope - 1.0).abs() < 0.03 && size_error(&scratch, "out") < 0.04, "{slope}");
    }
}

#[test]
#[ignore = "needs the real data"]
fn the_own_genes_of_a_close_relative_are_not_host_dna() {
    let (scratch, genomes) = (Scratch::new(), shared("genomes"));
    let all =
        ["flagellated", "others"].map(|name| fs::read_dir(format!("{genomes}/{name}")).unwrap());
    let all = all.into_iter().flatten().map(|file| file.unwrap().path()).collect_vec();
    for (folder, genus) in [("sample", "Salmonella"), ("reference", "Escherichia")] {
        for path in all.iter().filter(|path| path.to_string_lossy().contains(genus)) {
            let name = path.file_name().unwrap().display();
            scratch.write(&format!("{folder}/{name}"), fs::read(path).unwrap());
        }
    }
    let design = ["--samples", "1", "--reads", "200000", "--richness", "1"];
    scratch.ok(&[&["simulate", "--genomes", "sample", "-o", "sim"], &design[..]].concat());
    map(&scratch, &["reference", &shared("genomes/mags")], "out");
    assert_eq!(scratch.tsv("out/summary.tsv").numbers("microbial_fraction"), [1.0]);
    assert!(size_error(&scratch, "out") < 0.06);
}
