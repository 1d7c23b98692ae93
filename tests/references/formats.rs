//! One invented genome in every format, and the faults of each.

use std::{fs, path::PathBuf};

use musicc_core::{
    Ko,
    genome::{Collection, Gene, Proteome, Reading, read_genomes, read_proteomes},
    random::stream,
};

use rand::RngExt;

use crate::support::{Scratch, fixture};

fn toy(name: &str) -> PathBuf {
    fixture(&format!("references/{name}")).into()
}

fn text(name: &str) -> String {
    fs::read_to_string(toy(name)).unwrap()
}

/// Residues and KOs, without ids.
fn content(proteome: &Proteome) -> Vec<(String, Vec<Ko>)> {
    let proteins = proteome.proteins.iter();
    proteins.map(|p| (String::from_utf8(p.residues.clone()).unwrap(), p.kos.clone())).collect()
}

fn expected() -> Vec<(String, Vec<Ko>)> {
    let record = |record: &str| {
        let (header, residues) = record.split_once('\n').unwrap();
        (
            residues.replace('\n', ""),
            header.split(' ').skip(1).map(|ko| ko.parse().unwrap()).collect(),
        )
    };
    text("expected.faa").split('>').skip(1).map(record).collect()
}

fn names(collection: &Collection<Proteome>) -> Vec<&str> {
    collection.members.iter().map(|proteome| proteome.name.as_str()).collect()
}

#[track_caller]
fn assert_fault(inputs: &[PathBuf], ko_maps: &[PathBuf], words: &[&str]) {
    let message = read_proteomes(inputs, ko_maps).map(drop).unwrap_err().to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{words:?} are not all in: {message}");
}

#[test]
fn every_genome_format_gives_the_proteins_it_was_made_from() {
    for folder in ["ncbi", "bakta", "unstated-code", "prodigal", "genbank"] {
        let read = read_genomes(&toy(folder)).unwrap();
        let [genome] = &read.members[..] else { panic!("{folder}: not one genome") };
        assert_eq!((genome.name.as_str(), genome.length()), ("toy", 2400), "{folder}");
        assert_eq!(content(&genome.proteome()), expected(), "{folder}");
        let notes = itertools::join(&read.notes, "\n");
        assert_eq!(notes.contains("pseudogenes left out: 1"), folder != "prodigal", "{notes}");
        assert_eq!(notes.contains("genetic code 4"), folder == "unstated-code", "{notes}");
    }
}

#[test]
fn files_may_be_named_one_by_one() {
    for (inputs, ko_maps) in [
        (&["expected.faa"][..], &[][..]),
        (&["proteins"], &["labels/koala.txt"]),
        (&["proteins/toy.faa"], &["labels/kofamscan.txt"]),
        (&["prodigal/toy.gff"], &[]),
        (&["prodigal/toy.fa"], &[]),
        (&["ncbi/genomic.gff"], &[]),
        (&["ncbi/genomic.gff", "ncbi/toy_genomic.fna"], &["ncbi/toy.kegg.tsv"]),
        (&["genbank/toy.gbk", "genbank"], &[]),
    ] {
        let paths = |names: &[&str]| names.iter().map(|name| toy(name)).collect::<Vec<_>>();
        let read = read_proteomes(&paths(inputs), &paths(ko_maps)).unwrap();
        assert_eq!(
            read.members.iter().map(content).collect::<Vec<_>>(),
            [expected()],
            "{inputs:?}"
        );
    }
}

#[test]
fn a_written_genome_reads_back_the_same() {
    let (dir, original) = (Scratch::new(), read_genomes(&toy("genbank")).unwrap().members);
    original[0].write_fna_gz(&mut fs::File::create(dir.path("toy.fna.gz")).unwrap()).unwrap();
    original[0].write_gff_gz(&mut fs::File::create(dir.path("toy.gff.gz")).unwrap()).unwrap();
    assert_eq!(read_genomes(&dir.path("")).unwrap().members, original);
}

#[test]
fn labels_go_to_the_genome_that_they_are_named_after() {
    let dir = Scratch::new();
    for name in ["bin.1", "bin.1.2", "bin.10"] {
        dir.write(&format!("all/mags/{name}.faa"), text("proteins/toy.faa"));
    }
    dir.write("all/mags/bin.1.ko.tsv", "TOY_1\tK00011\n");
    dir.write("all/mags/bin.1.2_kofam.txt", "TOY_1\tK00012\n");
    dir.write("all/mags/bin.1.3.ko.tsv", "TOY_1\tK00013\n");
    dir.write("all/more/bin.10.faa", text("expected.faa"));
    let reading = Reading { keep_copies: true, ..Reading::default() };
    let read = reading.proteomes(&[dir.path("all")], &[], None, Ok).unwrap();
    assert_eq!(names(&read), ["bin.1", "bin.1.2", "mags_bin.10", "more_bin.10"]);
    let first = read.members.iter().map(|proteome| format!("{:?}", proteome.proteins[0].kos));
    assert_eq!(first.collect::<Vec<_>>(), ["[K00011]", "[K00012]", "[]", "[K00001]"]);
    assert!(read.notes[0].text.ends_with("mags_bin.10"), "{:?}", read.notes);
}

#[test]
fn an_id_reused_for_whole_genes_makes_two_genes() {
    let dir = Scratch::new();
    dir.write("toy.gff", text("bakta/toy.gff3").replace("ID=TOY_3", "ID=TOY_1"));
    assert_eq!(content(&read_genomes(&dir.path("")).unwrap().members[0].proteome()), {
        let mut reordered = expected();
        reordered.swap(1, 2);
        reordered
    });
}

#[test]
fn prodigals_numbers_do_not_join_a_contig_named_by_a_number() {
    let dir = Scratch::new();
    for name in ["toy.gff", "toy.fa"] {
        dir.write(name, text(&format!("prodigal/{name}")).replace("chr", "2"));
    }
    dir.write("toy.ko.tsv", "2_1\tK00001\n1_3\tK09999\n");
    assert_eq!(
        format!("{:?}", read_genomes(&dir.path("")).unwrap().members[0].copy_numbers()),
        "{K00001: 1}"
    );
}

#[test]
fn labels_that_do_not_join_are_shown_with_an_id_from_each_side() {
    let dir = Scratch::new();
    assert_fault(&[toy("proteins")], &[toy("ncbi/toy.kegg.tsv")], &["\"toy:t1\"", "\"TOY_1\""]);
    assert_fault(&[toy("proteins")], &[], &["no gene has a KO", "NAME.ko.tsv"]);
    assert_fault(&[toy("proteins")], &[toy("bakta/toy.gff3")], &["gives no gene a KO"]);
    dir.write("a.faa", ">k141_1\nMKVLEEW\n");
    dir.write("b.faa", ">k141_1\nMPPQRST\n");
    dir.write("labels/all.tsv", "k141_1\tK00001\n");
    assert_fault(
        &[dir.path("")],
        &[dir.path("labels/all.tsv")],
        &["different proteins in a and b"],
    );
    dir.write("a.ko.tsv", "other_1\tK00001\n");
    assert_fault(&[dir.path("")], &[], &["a.ko.tsv", "\"other_1\"", "\"k141_1\""]);
}

#[test]
fn a_damaged_genome_is_refused_with_its_place() {
    let (gff, genbank) = (text("bakta/toy.gff3"), text("genbank/toy.gbk"));
    for (name, content, words) in [
        ("g.gff", gff.replace("CDS\t", "CDS\tx"), &["g.gff:4", "not a span"][..]),
        ("g.gff", gff.replace("\t.\t+\t", "00\t.\t+\t"), &["g.gff:4", "past the 2400 bases"]),
        ("g.gff", gff.replace('\t', " "), &["g.gff:3", "nine columns"]),
        ("g.gff", gff.replace(">chr", ">other"), &["\"chr\"", "\"other\""]),
        ("g.gff", gff.replace("ID=TOY", "transl_table=2;ID=TOY"), &["g.gff:4", "genetic code"]),
        ("g.gff", gff[..gff.len() - 100].to_owned(), &["g.gff:2", "cut short"]),
        ("g.gff", text("prodigal/toy.gff"), &["without the genome's DNA"]),
        ("g.fna", text("prodigal/toy.fa"), &["no annotation"]),
        ("g.faa", text("prodigal/toy.fa"), &["DNA, not proteins"]),
        ("g.gbk", genbank[..genbank.len() - 100].to_owned(), &["g.gbk", "cut short"]),
        ("g.gbk", genbank.replace("..", "..9"), &["151..9450", "2400 bases"]),
        ("g.gbk", genbank.replace("151..450", &"join(".repeat(50_000)), &["g.gbk:3", "nest"]),
        ("g.gbk", "other text\n".repeat(1000), &["g.gbk:101", "LOCUS"]),
        ("g.faa", text("expected.faa").replace('\n', "\r") + "\n", &["carriage return"]),
        ("g.png", String::new(), &["holds no genomes"]),
    ] {
        let dir = Scratch::new();
        dir.write(name, content);
        assert_fault(&[dir.path("")], &[], words);
    }
}

#[test]
fn keggs_proteins_are_split_by_organism() {
    let dir = Scratch::new();
    dir.write("kegg.faa", ">eco:b1|x|ko:K00001\nMKVLEEW\n>bsu:B1\nMPPQRST\n>eco:b2\nMFFHILW\n");
    let read = read_proteomes(&[dir.path("kegg.faa")], &[]).unwrap();
    assert_eq!(names(&read), ["kegg:bsu", "kegg:eco"]);
    assert_eq!(read.members[1].proteins.len(), 2);
}

#[test]
fn a_ko_map_stands_in_for_the_labels_beside_a_named_file() {
    let dir = Scratch::new();
    dir.write("proteins.faa", text("proteins/toy.faa"));
    dir.write("proteins.old.tsv", "TOY_3\tK09999\n");
    let read = |ko_maps: &[PathBuf]| {
        content(&read_proteomes(&[dir.path("proteins.faa")], ko_maps).unwrap().members[0])
    };
    assert_eq!(format!("{:?}", read(&[])[2].1), "[K09999]");
    assert_eq!(read(&[toy("labels/koala.txt")]), expected());
}

#[test]
fn a_randomly_damaged_genome_is_refused_or_keeps_its_genes_within_its_contigs() {
    let mut random = stream(1, "test", &[]);
    for (source, name) in [("bakta/toy.gff3", "g.gff"), ("genbank/toy.gbk", "g.gbk")] {
        let (dir, original, mut accepted) = (Scratch::new(), text(source), 0);
        for _ in 0..300 {
            let mut damaged = original.clone();
            let start = random.random_range(0..original.len() - 2500);
            let junk = ["", "0", "9", "99999999999999999999", "\t", "\n", "-", ",", "(", "\"", "é"];
            let end = start + random.random_range(0..4);
            damaged.replace_range(start..end, junk[random.random_range(0..junk.len())]);
            dir.write(name, damaged);
            for genome in read_genomes(&dir.path("")).into_iter().flat_map(|read| read.members) {
                let inside = |gene: &Gene| {
                    gene.parts
                        .iter()
                        .all(|part| part.end <= genome.contigs[gene.contig].bases.len())
                };
                assert!(genome.genes.iter().all(inside));
                accepted += 1;
            }
        }
        assert!((1..300).contains(&accepted), "{name}: {accepted}");
    }
}

#[test]
fn genbank_records_are_contigs_whatever_their_white_space() {
    let (dir, record) = (Scratch::new(), text("genbank/toy.gbk"));
    // NCBI wraps a closing quote onto a line of its own when the text fills the line before.
    let wrapped = record.replace("TOY_3\"", &format!("TOY_3\"\n{0:21}/note=\"a\n{0:21}\"", ""));
    dir.write(
        "g.gbk",
        format!("{wrapped}\n  \n{}", record.replace("chr", "pls").replace('\n', "  \r\n")),
    );
    let proteome = read_genomes(&dir.path("")).unwrap().members[0].proteome();
    assert_eq!(content(&proteome), [expected(), expected()].concat());
}
