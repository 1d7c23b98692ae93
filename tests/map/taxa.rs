//! Who is in a sample, and who carries each KO.

use std::{collections::BTreeMap, fs};

use itertools::Itertools;
use musicc_core::{io::read_text, markers, random, table};
use rand::RngExt;

use super::{fastq, gene, map, protein};
use crate::support::{Scratch, Tsv};

const CODONS: usize = 200;
const TAXA_FILES: [&str; 3] = ["taxa.tsv", "lineages.tsv", "by_taxon.tsv.gz"];
/// Every genome has the first, `big` alone the second, and `sister` alone the third.
const KOS: [&str; 3] = ["K20001", "K20002", "K20003"];

/// Genes with their KOs. `sister` and `absent` differ from `small` in up to 14% of a gene's
/// residues, and `big` is unrelated and twice as large.
fn genome(name: &str) -> Vec<(String, String)> {
    let mut labels = markers::universal().iter().map(ToString::to_string).collect_vec();
    labels.push(KOS[0].into());
    match name {
        "big" => labels.extend([KOS[1].into()].into_iter().chain(vec![String::new(); 78])),
        "sister" => labels.push(KOS[2].into()),
        _ => {}
    }
    let mut stream = random::stream(1, name, &[]);
    let genes = (0..).zip(labels).map(|(at, label)| {
        let mut bases = gene(at + if name == "big" { 1000 } else { 0 }, CODONS);
        let (rate, other) = (0.02 * (at % 8) as f64, gene(stream.random(), CODONS));
        for codon in (0..CODONS).filter(|_| ["sister", "absent"].contains(&name)) {
            if stream.random_bool(rate) {
                bases.replace_range(3 * codon..3 * codon + 3, &other[3 * codon..][..3]);
            }
        }
        (bases, label)
    });
    genes.collect()
}

/// Reads that start at every `step`th base of a ring of each genome's genes: cells go as 1 ÷ step.
pub(super) fn reads(members: &[(&str, usize)]) -> String {
    fastq(members.iter().flat_map(|&(name, step)| {
        let bases = genome(name).into_iter().map(|(bases, _)| bases + "TAA").join("");
        let bases = format!("{bases}{}", &bases[..100]);
        (0..bases.len() - 100).step_by(step).map(move |at| bases[at..at + 100].to_owned())
    }))
}

/// `ref.idx` with lineages, and `plain.idx` without.
pub(super) fn indexed() -> Scratch {
    let scratch = Scratch::new();
    for name in ["small", "sister", "big"] {
        let record = |(at, (bases, ko)): (_, (String, _))| {
            format!(">{name}_{at} {ko}\n{}\n", protein(&bases))
        };
        let records = genome(name).into_iter().enumerate().map(record);
        scratch.write(&format!("g/{name}.faa"), records.collect::<String>());
    }
    let lineages = "small\td__B;f__F;g__G;s__G small\nsister\td__B;f__F;g__G;s__G sister\n\
                    big\td__B;f__E;g__H;s__\n";
    scratch.write("lineages.tsv", lineages);
    scratch.ok(&["index", "g", "-o", "plain.idx"]);
    scratch.ok(&["index", "g", "--taxonomy", "lineages.tsv", "-o", "ref.idx"]);
    scratch
}

fn strata(scratch: &Scratch, folder: &str) -> Tsv {
    Tsv::parse(&read_text(&scratch.path(&format!("{folder}/by_taxon.tsv.gz")), 1 << 24).unwrap())
}

#[track_caller]
fn assert_near(table: &Tsv, sample: &str, expected: &[(&str, f64)], tolerance: f64) {
    for &(row, value) in expected {
        let found = table.number(row, sample);
        assert!((found - value).abs() <= tolerance, "{row} in {sample} is {found}, not {value}");
    }
}

#[track_caller]
fn assert_same_taxa(scratch: &Scratch, a: &str, b: &str) {
    let files = |folder| TAXA_FILES.map(|name| fs::read(scratch.path(folder).join(name)).unwrap());
    assert!(files(a) == files(b), "{a} and {b} differ");
}

#[test]
fn cells_and_copies_go_to_their_species_or_else_to_a_higher_rank() {
    let scratch = indexed();
    scratch.write("mixed.fq", reads(&[("small", 10), ("sister", 70), ("big", 35)]));
    scratch.write("alone.fq", reads(&[("small", 20)]));
    scratch.write("novel.fq", reads(&[("absent", 40), ("big", 10)]));
    scratch.write("empty.fq", fastq([gene(5000, 40)]));
    scratch.ok(&map(&["mixed.fq", "alone.fq", "novel.fq", "empty.fq", "-o", "m"]));

    let taxa = scratch.tsv("m/taxa.tsv");
    assert_near(&taxa, "mixed", &[("s__G small", 0.7), ("s__G sister", 0.1), ("big", 0.2)], 0.01);
    assert_near(&taxa, "alone", &[("s__G small", 1.0), ("s__G sister", 0.0)], 0.002);
    assert_near(&taxa, "novel", &[("s__G small", 0.0), ("s__G sister", 0.0)], 0.0);
    assert_near(&taxa, "novel", &[("g__G", 0.2), ("big", 0.8)], 0.02);
    assert!(taxa.numbers("empty").iter().all(|share| share.is_nan()));
    assert!(scratch.read("m/lineages.tsv").contains("big\td__B;f__E;g__H;big\n"));

    let (strata, copies) = (strata(&scratch, "m"), scratch.tsv("m/copy_number.tsv"));
    let expected = [("K20001|s__G small", 0.7), ("K20001|big", 0.2), ("K20003|s__G sister", 0.1)];
    assert_near(&strata, "mixed", &expected, 0.03);
    let mut carriers = strata.texts("ko").into_iter().map(|id| id.split_once('|').unwrap().1);
    assert!(carriers.all(|taxon| taxa.texts("taxon").contains(&taxon)));
    assert!(strata.numbers("empty").iter().all(|copies| copies.is_nan()));
    let read_back = table::read(&scratch.path("m/by_taxon.tsv.gz")).unwrap().table;
    assert_eq!(read_back.features(), copies.texts("ko"));
    for sample in ["mixed", "alone", "novel"] {
        let mut sums = BTreeMap::new();
        for (id, value) in strata.texts("ko").into_iter().zip(strata.numbers(sample)) {
            *sums.entry(id.split_once('|').unwrap().0).or_insert(0.0) += value;
        }
        assert_near(&copies, sample, &Vec::from_iter(sums), 1e-12);
        let values = read_back.values().column(read_back.columns()[sample]).to_vec();
        assert_near(
            &copies,
            sample,
            &Vec::from_iter(copies.texts("ko").into_iter().zip(values)),
            1e-12,
        );
    }

    // Other lineages need no new search, and change no table of KOs.
    scratch.ok(&["merge", "--index", "plain.idx", "m", "-o", "plain"]);
    super::assert_same_tables(&scratch, "m", "plain");
    let taxa = scratch.tsv("plain/taxa.tsv");
    assert_eq!(taxa.texts("taxon"), ["big", "sister", "small", "unclassified"]);
    assert_near(&taxa, "novel", &[("unclassified", 0.2), ("small", 0.0)], 0.02);
}

#[test]
fn taxa_are_the_same_at_any_threads_and_from_lanes_or_stored_tallies() {
    let scratch = indexed();
    let lanes = [reads(&[("small", 9), ("absent", 50)]), reads(&[("big", 31), ("sister", 17)])];
    scratch.write("s.fq", lanes.concat());
    scratch.ok(&map(&["s.fq", "-o", "one", "--threads", "1"]));
    for _ in ["mapped", "resumed"] {
        scratch.ok(&map(&["s.fq", "-o", "three", "--threads", "3"]));
        assert_same_taxa(&scratch, "one", "three");
    }
    for (lane, reads) in ["a", "b"].into_iter().zip(lanes) {
        scratch.write("lane.fq", reads);
        scratch.ok(&map(&["lane.fq", "--sample", "s", "-o", lane]));
    }
    scratch.ok(&["merge", "--index", "ref.idx", "b", "a", "--sum", "-o", "merged"]);
    assert_same_taxa(&scratch, "one", "merged");
}

#[test]
fn count_gives_taxa_if_it_knows_genomes_and_identities() {
    let scratch = indexed();
    let subjects = (0..300).map(|read| (read, ["small", "small", "big"][read % 3], read % 76));
    let row = |(read, genome, gene), identity| {
        format!("r{read}\t{genome}_{gene}\t{identity}\t33\t0\t0\t1\t99\t5\t37\t1e-9\t70\n")
    };
    let rows = subjects.clone().map(|hit| row(hit, 100));
    scratch.write("near.m8", rows.collect::<String>());
    scratch.write("far.m8", subjects.clone().map(|hit| row(hit, 55)).collect::<String>());
    scratch.ok(&["count", "near.m8", "far.m8", "--index", "ref.idx", "-o", "c"]);
    assert_near(&scratch.tsv("c/taxa.tsv"), "near", &[("s__G small", 0.8), ("big", 0.2)], 0.01);
    assert_near(&scratch.tsv("c/taxa.tsv"), "far", &[("unclassified", 1.0)], 0.01);
    scratch.ok(&["count", "near.m8", "--proteins", "g", "-o", "p"]);
    assert_near(&scratch.tsv("p/taxa.tsv"), "near", &[("small", 0.8), ("big", 0.2)], 0.01);

    let rows = subjects.map(|(read, genome, gene)| format!("r{read}\t{genome}_{gene}\t70\n"));
    scratch.write("bare.m8", rows.collect::<String>());
    let columns = ["--columns", "qseqid sseqid bitscore"];
    let args = [&["count", "bare.m8", "--index", "ref.idx", "-o", "bare"][..], &columns].concat();
    assert!(scratch.ok(&args).stderr.contains("no tables of taxa"));
    assert!(!scratch.path("bare/taxa.tsv").exists());
}

#[test]
fn diff_names_the_taxa_behind_the_findings_in_a_folder() {
    let scratch = indexed();
    let mut metadata = "sample\tstatus\n".to_owned();
    for (at, status) in ["control", "case"].iter().cycle().take(6).enumerate() {
        let [sister, big] = if *status == "case" { [30, 200] } else { [200, 30] };
        let members = [("small", 30 + at), ("sister", sister + at), ("big", big + 2 * at)];
        scratch.write(&format!("s{at}.fq"), reads(&members));
        metadata += &format!("s{at}\t{status}\n");
    }
    scratch.write("samples.tsv", metadata);
    scratch.write("sets.tsv", "set\tko\nboth\tK20002\nboth\tK20001\n");
    scratch.write("module.tsv", "M1\tK20003 K20001\n");
    scratch.ok(&map(&["s0.fq", "s1.fq", "s2.fq", "s3.fq", "s4.fq", "s5.fq", "-o", "m"]));
    let taxa = |feature: &str, more: &[&str]| {
        let args =
            [&["diff", "m", "--metadata", "samples.tsv", "--group", "status"], more].concat();
        let found = Tsv::parse(&scratch.ok(&args).stdout);
        let row = found.texts("feature").iter().position(|id| *id == feature).unwrap();
        found.texts("taxa")[row].to_owned()
    };
    assert_eq!(taxa(KOS[1], &["--report", "r.html"]), "big (100%)");
    assert!(scratch.read("r.html").contains("s__G sister (100%)"));
    assert_eq!(taxa(KOS[2], &["--method", "tmm"]), "s__G sister (100%)");
    assert!(taxa("both", &["--sets", "sets.tsv"]).starts_with("big ("));
    assert!(taxa("M1", &["--definitions", "module.tsv"]).starts_with("s__G sister ("));
}

#[test]
fn diff_divides_each_contrast_of_a_stratified_table() {
    let scratch = Scratch::new();
    // Against group a, x adds 3 and y adds 1 in b, and z takes 2 away in c.
    let table = "ko\ta1\ta2\tb1\tb2\tc1\tc2\n\
                 K00001\t9\t11\t12\t15\t7\t9\n\
                 K00001|x\t1\t3\t4\t6\t1\t3\nK00001|y\t4\t4\t5\t5\t4\t4\nK00001|z\t4\t4\t3\t4\t2\t2\n\
                 K00002\t1\t2\t3\t2\t1\t3\n";
    scratch.write("t.tsv", table);
    scratch.write("m.tsv", "sample\tg\na1\ta\na2\ta\nb1\tb\nb2\tb\nc1\tc\nc2\tc\n");
    let args = ["diff", "t.tsv", "--metadata", "m.tsv", "--group", "g", "--method", "none"];
    let found = Tsv::parse(&scratch.ok(&[&args[..], &["--keep-depth"]].concat()).stdout);
    let named = found.texts("taxa").into_iter().filter(|taxa| !taxa.is_empty()).collect_vec();
    assert_eq!(named, ["x (75%); y (25%)", "z (100%)"]);
}
