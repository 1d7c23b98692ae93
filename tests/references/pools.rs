//! Files that pool genomes: divided by their ids, or by `musicc index --genome-map`.

use itertools::Itertools;
use musicc_core::{genome::Reading, markers};
use musicc_map::index::Index;

use super::invented::{Invented, notes};
use crate::support::Scratch;

/// Each member's name and number of proteins, and the notes.
fn divided(dir: &Scratch, inputs: &[&str], map: &str) -> (String, String) {
    dir.write("map.txt", map);
    let inputs = inputs.iter().map(|input| dir.path(input)).collect_vec();
    let read = Reading::default().proteomes(&inputs, &[], Some(&dir.path("map.txt")), Ok).unwrap();
    let mut sizes = read.members.iter().map(|one| format!("{}={}", one.name, one.proteins.len()));
    (sizes.join(" "), notes(&read))
}

/// Two labelled proteins on each contig, named as Prodigal does.
fn proteins(contigs: &[&str], tail: &str) -> String {
    let proteins = contigs.iter().cartesian_product(1..=2);
    proteins.map(|(contig, n)| format!(">{contig}_{n} K0000{n}\nMKLEPQRSTVWY{tail}\n")).collect()
}

#[test]
fn web_of_life_keeps_its_genomes_and_their_lineages() {
    let (dir, genomes) = (Scratch::new(), ["G000005825", "G000006175"]);
    let (mut fasta, mut labels) = (String::new(), String::new());
    for (genome, (at, ko)) in
        genomes.iter().cartesian_product((1_usize..).zip(markers::universal()))
    {
        fasta += &format!(">{genome}_{at}\nMKLE{}\n", "PQ".repeat(at));
        labels += &format!("{genome}_{at}\t{ko}\n");
    }
    dir.write("all.faa", fasta);
    dir.write("orf-to-ko.map", labels);
    dir.write("lineages.txt", "G000005825\td__Bacteria; p__P\nG000006175\td__Archaea; p__Q\n");
    let index = ["index", "all.faa", "--ko-map", "orf-to-ko.map", "-o", "x.idx"];
    let said = dir.ok(&[&index[..], &["--taxonomy", "lineages.txt"]].concat()).stderr;
    assert!(said.contains("read all as 2 genomes (such as G000005825)"), "{said}");
    {
        let index = Index::open(&dir.path("x.idx")).unwrap();
        assert!(index.genome_names().iter().eq(genomes));
        assert!(genomes.iter().all(|&genome| index.lineages().contains_key(genome)));
    }
    assert!(dir.ok(&[&index[..], &["--keep-pooled"]].concat()).stderr.contains("of 1 genome "));
}

#[test]
fn a_map_places_proteins_and_contigs_however_it_is_saved() {
    let dir = Scratch::new();
    dir.write("p.faa", proteins(&["c1", "c2", "c3", "c4"], ""));
    for map in [
        "c1\ta\nc2\ta\nc3\tb\nc2_2\tb\nc4\tNA\n",
        ",genome,length\n>c1,a,9\n>c2,a,9\n>c3,b,9\n>c2_2,b,9\n>c4,unbinned,9\n",
        "scaffold,cluster\r\nc1 len=9,a\r\nc2,a\r\nc3,b\r\nc2_2,b\r\nc4,\r\n",
        "Bins\n\nGenome;contig;length\na;c1;9\na;c2;9\nb;c3;9\nb;c2_2;9\n",
    ] {
        let (sizes, said) = divided(&dir, &["p.faa"], map);
        assert_eq!(sizes, "a=3 b=3 p=2", "{map}");
        assert!(said.contains("read p as 2 genomes") && said.contains("2 of p, such as \"c4_1\""));
    }
}

#[test]
fn a_genome_that_is_named_like_a_heading_keeps_its_first_row() {
    let dir = Scratch::new();
    dir.write("p.faa", proteins(&["c1", "c2", "c3"], ""));
    for map in ["c1\tbin\nc2\tbin\nc3\tb\n", "contig\tbin\nc1\tbin\nc2\tbin\nc3\tb\n"] {
        assert_eq!(divided(&dir, &["p.faa"], map).0, "b=2 bin=4", "{map}");
    }
}

#[test]
fn a_map_joins_files_and_leaves_the_others_alone() {
    let (dir, genome) = (Scratch::new(), Invented::new(1));
    dir.write(
        "x.gff",
        genome.gff("chr", |call| format!("ID=T{};KO={}", call.number, call.ko))
            + &genome.fna("chr"),
    );
    dir.write("plasmids.faa", proteins(&["p1", "p2"], "A"));
    dir.write("b.faa", proteins(&["c1"], "C"));
    let (sizes, _) = divided(&dir, &["x.gff", "plasmids.faa", "b.faa"], "chr\ta\np1\ta\np2\tb\n");
    assert_eq!(sizes, "a=6 b=2 plasmids:b=2");
}

#[test]
fn a_map_that_cannot_be_followed_is_refused() {
    let dir = Scratch::new();
    dir.write("p.faa", proteins(&["c1", "c2"], "A"));
    dir.write("q.faa", proteins(&["c2"], "C"));
    for (map, words) in [
        ("", "gives no id a genome"),
        ("c1\ta\nc1\tb\n", "map.txt:2: \"c1\" is in b here, but in a above"),
        ("c1\tx\ta\nc2\tx\ta\n", "map.txt:1: this row has more than an id and a genome"),
        ("a\tc1\nb\tc2\n", "ids such as \"b\", and the proteins such as \"c1_1\""),
        ("c2\ta\n", "\"c2\" is an id in both p.faa and q.faa"),
    ] {
        dir.write("map.txt", map);
        dir.fails(&["index", "p.faa", "q.faa", "--genome-map", "map.txt", "-o", "x.idx"], &[words]);
    }
}
