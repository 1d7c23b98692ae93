//! A genome that is given twice counts once.

use std::fs;

use itertools::Itertools;

use super::invented::{Invented, assert_reads, notes};
use crate::support::Scratch;

fn write(dir: &Scratch, name: &str, genome: &Invented) {
    let gff = genome.gff("c1", |call| format!("ID=T_{};KO={}", call.number, call.ko));
    dir.write(&format!("{name}.gff"), gff + &genome.fna("c1"));
}

#[test]
fn copies_in_any_format_count_once_and_pool_their_labels() {
    let (dir, genome) = (Scratch::new(), Invented::new(1));
    dir.write(
        "g/a.gff",
        genome.gff("x", |call| format!("ID=A_{}", call.number)) + &genome.fna("x"),
    );
    dir.write("g/a.ko.tsv", "A_1\tK00011\n");
    dir.write("g/b.gbk", genome.genbank(|call| format!("/locus_tag=\"B_{}\"", call.number)));
    dir.write("g/b.ko.tsv", "B_2\tK00012\n");
    dir.write("g/c.faa", genome.faa("C_"));
    dir.write("g/c.ko.tsv", "C_3\tK00013\n");
    dir.write("g/c.pep", genome.faa("C_"));
    let said = notes(&assert_reads(&dir.path("g"), &[&genome]));
    assert!(said.contains("b.gbk (as a)") && said.contains("c.faa (as a)"), "{said}");

    fs::remove_file(dir.path("g/c.pep")).unwrap();
    assert!(dir.ok(&["index", "g", "--keep-copies", "-o", "x"]).stderr.contains("of 3 genomes"));
    dir.write("g/d.faa", Invented::new(2).faa("D_"));
    dir.write("g/d.pep", Invented::new(3).faa("D_"));
    dir.fails(&["index", "g", "-o", "x"], &["d.pep", "same name"]);
}

#[test]
fn strains_that_differ_in_one_base_stay_apart() {
    let (dir, a, mut b) = (Scratch::new(), Invented::new(1), Invented::new(1));
    let other = if &a.dna[60..61] == "A" { "G" } else { "A" };
    b.dna.replace_range(60..61, other);
    for (name, genome) in [("a", &a), ("b", &b)] {
        write(&dir, &format!("dna/{name}"), genome);
        dir.write(&format!("proteins/{name}.faa"), genome.faa("T_"));
        dir.write(&format!("proteins/{name}.ko.tsv"), genome.labels("T_"));
    }
    for folder in ["dna", "proteins"] {
        assert!(assert_reads(&dir.path(folder), &[&a, &b]).notes.is_empty());
    }
}

#[test]
fn the_written_proteins_add_nothing_to_their_genomes() {
    let (dir, genomes) = (Scratch::new(), (1..=3).map(Invented::new).collect_vec());
    genomes.iter().for_each(|genome| write(&dir, &format!("g/{}", genome.name), genome));
    dir.ok(&["index", "g", "-o", "first", "--write-proteins", "g/all.faa"]);
    assert!(
        dir.ok(&["index", "g", "-o", "second"]).stderr.contains("all.faa (as bin_1, bin_2, bin_3)")
    );
    assert!(fs::read(dir.path("first")).unwrap() == fs::read(dir.path("second")).unwrap());
    // A pool that holds more than the genomes beside it takes their place.
    fs::remove_file(dir.path("g/bin_2.gff")).unwrap();
    assert!(dir.ok(&["index", "g", "-o", "third"]).stderr.contains("indexed 12 proteins"));
}

#[test]
fn a_copy_may_lack_contigs() {
    let (dir, a, b) = (Scratch::new(), Invented::new(1), Invented::new(2));
    write(&dir, "g/filtered", &a);
    let unlabelled = a.gff("c1", |call| format!("ID=U_{}", call.number));
    dir.write("g/whole.gff", unlabelled + &a.fna("c1") + ">short\nACGTTGCA\n");
    assert!(notes(&assert_reads(&dir.path("g"), &[&a])).contains("filtered.gff (as whole)"));
    // A file that pools genomes gives them its labels.
    let genes =
        |g: &Invented| g.gff(&g.name, |c| format!("ID={}_{};KO={}", g.name, c.number, c.ko));
    dir.write("h/pool.gff", genes(&a) + &genes(&b) + &a.fna(&a.name) + &b.fna(&b.name));
    for genome in [&a, &b] {
        let gff = genome.gff("c1", |call| format!("ID=T_{}", call.number));
        dir.write(&format!("h/{}.gff", genome.name), gff + &genome.fna("c1"));
    }
    assert_reads(&dir.path("h"), &[&a, &b]);
}

#[test]
fn a_panel_keeps_copies_under_other_names_and_says_so() {
    let (dir, genome) = (Scratch::new(), Invented::new(1));
    write(&dir, "a", &genome);
    write(&dir, "b", &genome);
    let read = musicc_core::genome::read_genomes(&dir.path("")).unwrap();
    assert_eq!(read.members.len(), 2);
    assert!(notes(&read).contains("DNA is the same: a and b"), "{}", notes(&read));
}
