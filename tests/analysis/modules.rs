use std::collections::HashMap;

use super::{printed, study, words};
use crate::support::Scratch;

const OWN: &str = "modules t.tsv --definitions d";

fn table() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("t.tsv", "ko\ta\nK00001\t1\nK00002\t2\nK00003\t4\nK00004\t8\n");
    scratch
}

#[test]
fn nifh_alone_is_no_nitrogen_fixation() {
    let scratch = Scratch::new();
    scratch.write("t.tsv", "ko\talone\twhole\nK02588\t0.9\t0.9\nK02586\t0\t0.25\nK02591\t0\t0.5\n");
    let copies = printed(&scratch, "modules t.tsv --completeness c.tsv --details d.tsv");
    assert_eq!((copies.header[0].as_str(), copies.rows.len()), ("module", 573));
    assert_eq!(["alone", "whole"].map(|s| copies.number("M00175", s)), [0.0, 0.25]);
    let completeness = scratch.tsv("c.tsv");
    assert_eq!(["alone", "whole"].map(|s| completeness.number("M00175", s)), [1.0 / 3.0, 1.0]);
    let details = scratch.tsv("d.tsv");
    let row = details.texts("module").iter().position(|&id| id == "M00175").unwrap();
    assert!(details.texts("name")[row].starts_with("Nitrogen fixation"));
    let limiting = "K02586 nitrogenase molybdenum-iron protein alpha chain";
    assert_eq!(details.texts("limiting")[row], limiting);
}

#[test]
fn each_construct_gives_its_copies_and_completeness() {
    let scratch = table();
    let modules = [
        ("steps", "K00002 K00003", 2.0, 1.0),
        ("either", "K00002,K00003,K09999", 6.0, 1.0),
        ("complex", "K00003+K00004-K09999 -- -K00001", 4.0, 1.0),
        ("broken", "K00004 K00001+K09999", 0.0, 0.75),
        ("nested", "(steps,K00001) either", 3.0, 1.0),
        ("builtin", "K00001 M00175", 0.0, 0.5),
    ];
    scratch.write("d", modules.map(|(id, text, ..)| format!("{id}\t{text}\n")).concat());
    let copies = printed(&scratch, &format!("{OWN} --completeness c.tsv"));
    assert_eq!(copies.numbers("a"), modules.map(|module| module.2));
    assert_eq!(scratch.tsv("c.tsv").numbers("a"), modules.map(|module| module.3));
}

#[test]
fn every_kind_of_file_gives_the_same_modules() {
    let scratch = table();
    for (text, name) in [
        ("A\t(K00001,K00002) K00003\nB\tK00004\n", ""),
        ("A\tFirst\t(K00001,K00002) K00003\nB\t\tK00004\n", "First"),
        ("A\t(K00001,K00002) K00003\tFirst\nB\tK00004\n", "First"),
        (
            "My modules\nname,Module ID,definition\nFirst,A,\"(K00001,K00002) K00003\"\n,B,K00004\n",
            "First",
        ),
        (
            "module\tdefinition\tname\tclass\nA\tK00001,K00002 K00003\tFirst\tx; y\nB\tK00004\t\tz\n",
            "First",
        ),
        ("A:(K00001,K00002) K00003\r\n# A comment\r\nmd:B:K00004\r\n", ""),
        ("A:(K00001,K00002) K00003\rB:K00004\r", ""),
        ("A (ko:K00001, ko:K00002) K00003\nB K00004\n", ""),
        (
            "ENTRY       A   Pathway   Module\nNAME        First\nDEFINITION  K00001,K00002\n            K00003\n\
             ORTHOLOGY   K09998  x\n            K09999  y\n///\nENTRY       B\nDEFINITION  K00004\n///\n",
            "First",
        ),
    ] {
        scratch.write("d", text);
        let out = scratch.ok(&words(&format!("{OWN} --details x.tsv"))).stdout;
        assert_eq!(out, "module\ta\nA\t3\nB\t8\n", "{text}");
        assert_eq!(scratch.tsv("x.tsv").texts("name"), [name, ""], "{text}");
    }
}

#[test]
fn faulty_definitions_are_refused_with_their_place() {
    let scratch = table();
    let chain = |up: bool| {
        let line = |n: usize| format!("m{n}\tK00001 m{}\n", n + 1);
        let lines = (0..40).map(|n| line(if up { n } else { 39 - n }));
        lines.collect::<String>() + "m40\tK00001\n"
    };
    for (text, said) in [
        ("A\tK00001\nB\tK00001 (K00002,K00003\n", ["d:2:", "B, at character 8", "not closed"]),
        ("A\tK0001\nB\tK00002\n", ["d:1:", "character 1", "K0001 is neither"]),
        (
            "ENTRY       A\nDEFINITION  K00001\n            K00002 M99999\n",
            ["d:3:", "character 8", "M99999"],
        ),
        ("A\tK00001 B\nB\tK00002,A\n", ["d:1:", "by itself", "A → B → A"]),
        (&chain(true), ["d:1:", "deeper", "32"]),
        (&chain(false), ["d:32:", "deeper", "32"]),
        ("A\tK00001\nA\tK00002\n", ["d:2:", "line 1", "one definition"]),
        ("A\tK00001\nB\n", ["d:2:", "id", "definition"]),
        ("A,K00001,K00002\nB,K00003,K00004\n", ["d:1:", "several cells", "quotes"]),
        ("ENTRY A\nDEFINITION K00001\n///\nDEFINITION K00002\n", ["d:4:", "id", "definition"]),
        ("nothing\there\n", ["d:", "no module", "flat-file"]),
    ] {
        scratch.write("d", text);
        scratch.fails(&words(OWN), &said);
    }
}

#[test]
fn modules_that_outdate_the_annotation_are_named() {
    let scratch = table();
    scratch.write("d", "new\tK00001 K00002 K00003 K30000\nwhole\tK00001\nbare\tK30000\n");
    assert!(scratch.ok(&words(OWN)).stderr.contains("newer than any in the table: new\n"));
}

#[test]
fn a_missing_value_counts_only_where_it_matters() {
    let scratch = Scratch::new();
    scratch.write("t.tsv", "ko\ta\tb\tc\nK00001\t1\t0\tNA\nK00002\tNA\tNA\tNA\nK00003\t2\t2\tNA\n");
    scratch.write("d", "step\tK00001 K00002\nspare\tK00001 (K00002,K00003)\nlacking\tK09999\n");
    let out = scratch.ok(&words(&format!("{OWN} --read-as empty-missing"))).stdout;
    assert_eq!(out, "module\ta\tb\tc\nstep\tNA\t0\tNA\nspare\t1\t0\tNA\nlacking\t0\t0\tNA\n");
}

#[test]
fn the_result_is_in_copies_per_genome_whatever_the_table_holds() {
    let scratch = study();
    let kos = scratch.tsv("counts.tsv").rows.into_iter().map(|row| format!("m{0}\t{0}\n", row[0]));
    scratch.write("d", kos.collect::<String>());
    let check = |modules: &str, normalize: &str| {
        let expected = scratch.ok(&words(&format!("normalize counts.tsv {normalize}"))).stdout;
        let found = scratch.ok(&words(&format!("modules {modules} --definitions d"))).stdout;
        let body = |text: &str| text.split_once('\t').unwrap().1.replace("\nmK", "\nK");
        assert_eq!(body(&found), body(&expected), "{modules}");
        scratch.write("copies.tsv", expected);
    };
    check("counts.tsv --lengths lengths.tsv", "--lengths lengths.tsv");
    check("copies.tsv", "--lengths lengths.tsv");
    check(
        "counts.tsv --lengths lengths.tsv --method inter",
        "--lengths lengths.tsv --method inter",
    );
    check("counts.tsv --method none", "--method none");
    scratch.fails(&words("modules counts.tsv --method none --lengths builtin"), &["not divided"]);
    scratch.fails(&words("modules counts.tsv --method tmm"), &["tmm", "copies per genome"]);

    scratch.write("t.tsv", "ko\ta\nK02588\t5300\nK02586\t4100\n");
    scratch.fails(&words("modules t.tsv"), &["t.tsv", "too few marker", "method none"]);
    scratch.write("t.tsv", "gene\ta\nnifH\t1\n");
    scratch.fails(&words("modules t.tsv"), &["nifH", "--ko-map"]);
}

/// The modules are made up from the KOs of the panel, and their truth is worked out genome by genome.
#[test]
fn mapped_reads_give_the_cell_weighted_copies() {
    let scratch = Scratch::new();
    for line in [
        "synthesize --panel-size 5 --min-mb 0.5 --max-mb 0.8 -o panel",
        "simulate --genomes panel --flagellar-share 0 --samples 2 --richness 4 --fold 4 --reads 40000 --seed 7 -o sim",
        "index panel -o index",
        "map --index index sim/reads/S01.fastq.gz sim/reads/S02.fastq.gz -o mapped",
    ] {
        scratch.ok(&words(line));
    }
    let community = scratch.tsv("sim/community.tsv");
    let mut genomes = community.texts("genome");
    genomes.sort_unstable();
    genomes.dedup();
    let mut copies = HashMap::<String, Vec<f64>>::new();
    for (at, genome) in genomes.iter().enumerate() {
        let genes =
            musicc_core::io::read_text(&scratch.path(&format!("panel/{genome}.gff.gz")), 1 << 24);
        for ko in musicc_core::Ko::find_all(&genes.unwrap()) {
            copies.entry(ko.to_string()).or_insert(vec![0.0; genomes.len()])[at] += 1.0;
        }
    }
    let mut kos: Vec<_> = copies.keys().collect();
    kos.sort_unstable();
    let modules: Vec<_> = kos.chunks_exact(3).collect();
    let define = |kos: &&[&String]| format!("m{0}\t{0} ({1},{2})\n", kos[0], kos[1], kos[2]);
    scratch.write("d", modules.iter().map(define).collect::<String>());

    let found = printed(&scratch, "modules mapped --definitions d");
    let (mut error, mut error_of_mean, mut total) = (0.0, 0.0, 0.0);
    for sample in ["S01", "S02"] {
        let mut shares = vec![0.0; genomes.len()];
        for row in community.rows.iter().filter(|row| row[0] == sample) {
            shares[genomes.binary_search(&row[1].as_str()).unwrap()] = row[2].parse().unwrap();
        }
        for (kos, estimate) in modules.iter().zip(found.numbers(sample)) {
            let weighted = |rule: fn(f64, f64) -> f64| -> f64 {
                let [a, b, c] = [0, 1, 2].map(|step| &copies[kos[step]]);
                (0..shares.len()).map(|g| shares[g] * rule(a[g], b[g] + c[g])).sum()
            };
            let truth = weighted(f64::min);
            error += (estimate - truth).abs();
            error_of_mean += (weighted(f64::midpoint) - truth).abs();
            total += truth;
        }
    }
    assert!(error / total < 0.25 && error < error_of_mean / 2.0, "{error} {error_of_mean} {total}");
}

#[test]
fn a_definition_that_is_cut_or_lacks_kos_is_not_passed_over() {
    let scratch = table();
    for (text, said) in [
        ("module,definition,name\nA,K00001,K00003,foo\n", ["d:2:", "several cells"]),
        ("module\tstep1\tstep2\nA\tK00001\tK00003\n", ["d:2:", "several cells"]),
        ("module\tdefinition\nA\tnifH nifD\nB\tK00001\n", ["d:2:", "nifH is neither"]),
        ("module\tdefinition\nA\t\nB\tK00001\n", ["d:2:", "id and a definition"]),
    ] {
        scratch.write("d", text);
        scratch.fails(&words(OWN), &said);
    }
    for text in ["A\tnifH nifD\nB\tK00001\n", "A\t\nB\tK00001\n", "A:nifH\nB:K00001\n"] {
        scratch.write("d", text);
        assert!(scratch.ok(&words(OWN)).stderr.contains("taken for titles: 1\n"), "{text}");
    }
    scratch
        .write("d", "pathway\tmodule\tdefinition\tKOs\nmap00010\tM90001\tK00002\tK00002,K00003\n");
    assert_eq!(scratch.ok(&words(OWN)).stdout, "module\ta\nM90001\t2\n");
}

#[test]
fn a_few_rows_are_copies_only_if_they_are_of_that_size() {
    let scratch = Scratch::new();
    let write = |[h, d, k]: [f64; 3]| {
        scratch.write("t.tsv", format!("ko\ta\nK02588\t{h}\nK02586\t{d}\nK02591\t{k}\n"));
    };
    for values in [[60.0, 50.0, 40.0], [4.0, 5.0, 4.0], [6.5, 7.5, 1.5], [0.0002, 0.0001, 0.0003]] {
        write(values);
        scratch.fails(&words("modules t.tsv"), &["too few marker", "method none"]);
    }
    for values in [[0.06, 0.07, 0.05], [2.0, 1.0, 1.0]] {
        write(values);
        assert_eq!(printed(&scratch, "modules t.tsv").number("M00175", "a"), values[2]);
    }
}

#[test]
fn a_ko_that_alternatives_share_counts_once() {
    let scratch = table();
    scratch.write("d", "A\tK00001 K00003\nB\tK00001 K00004\nC\t(A,B) K00002\nD\tA,B,K00002\n");
    assert_eq!(
        printed(&scratch, &format!("{OWN} --details x.tsv")).numbers("a"),
        [1.0, 1.0, 1.0, 4.0]
    );
    assert_eq!(scratch.tsv("x.tsv").texts("limiting")[2], "K00001 alcohol dehydrogenase");
}

#[test]
fn the_most_complete_of_the_outdated_modules_comes_first() {
    let scratch = table();
    scratch.write("d", "A\tK00001 K00002 K00003 K30000\nB\tK00001 K00002 K00003 K00004 K30000\n");
    assert!(scratch.ok(&words(OWN)).stderr.contains("newer than any in the table: B, A\n"));
}

#[test]
fn a_copied_folder_keeps_its_tables_and_takes_no_table_options() {
    let scratch = table();
    std::fs::create_dir_all(scratch.path("copy")).unwrap();
    for name in ["counts", "abundance", "copy_number", "lengths", "summary"] {
        scratch.write(&format!("copy/{name}.tsv"), scratch.read("t.tsv"));
    }
    for command in ["modules copy", "normalize copy", "pathways copy --sets t.tsv"] {
        scratch.fails(&words(&format!("{command} -o copy/copy_number.tsv")), &["overwrite"]);
        let said = scratch.exits(2, &words(&format!("{command} --value-columns a"))).stderr;
        assert!(said.contains("--value-columns does not apply to a folder"), "{said}");
    }
}
