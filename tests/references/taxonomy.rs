//! `musicc index --taxonomy`.

use std::fs;

use musicc_map::{index::Index, taxonomy::Lineage};

use crate::support::Scratch;

const GENOMES: [&str; 4] = ["GCF_000005845.2_ASM584v2", "MGYG000000001", "bin.1", "bin.11"];
const FULL: &str = "d__Bacteria;p__P;c__C;o__O;f__F;g__G;s__G one";
const TO_GENUS: &str = "d__Archaea;p__Q;c__D;o__R;f__E;g__H;s__";

fn indexed() -> Scratch {
    let dir = Scratch::new();
    for (at, genome) in GENOMES.iter().enumerate() {
        dir.write(&format!("g/{genome}.faa"), format!(">p K00001\nMKLE{}\n", "PQ".repeat(9 + at)));
    }
    dir.ok(&["index", "g", "-o", "plain.idx"]);
    dir
}

/// Checks the lineages that these files give the genomes, and returns the messages.
#[track_caller]
fn assert_lineages(dir: &Scratch, files: &[&str], expected: [&str; 4]) -> String {
    let mut args = vec!["index", "plain.idx", "-o", "new.idx"];
    for (name, text) in ["a.txt", "b.txt"].into_iter().zip(files) {
        dir.write(name, text);
        args.extend(["--taxonomy", name]);
    }
    let (printed, index) = (dir.ok(&args), Index::open(&dir.path("new.idx")).unwrap());
    let found = GENOMES.map(|genome| index.lineages().get(genome).cloned().unwrap_or_default());
    assert_eq!(found, expected.map(|text| Lineage::parse(text).unwrap()), "{files:?}");
    printed.stderr
}

#[test]
fn each_format_gives_its_genomes_their_lineages() {
    let dir = indexed();
    let header = "user_genome\tclassification\tclosest_genome_reference\tclosest_genome_taxonomy\n";
    let bacteria = format!(
        "{header}GCF_000005845.2_ASM584v2_genomic.fna\t{FULL}\tGCF_1.1\t{TO_GENUS}\n\
         bin.11\tUnclassified Bacteria\tN/A\tN/A\nMGYG000000001\tUnclassified\tN/A\tN/A\n"
    );
    let archaea = format!("{header}bins/bin.1.fa.gz\t{TO_GENUS}\tN/A\tN/A\n");
    let said = assert_lineages(&dir, &[&bacteria, &archaea], [FULL, "", TO_GENUS, "d__Bacteria"]);
    assert!(said.contains("without a lineage, each a taxon of its own: MGYG000000001\n"), "{said}");

    let mgnify = format!(
        "Genome\tLength\tGenome_accession\tSpecies_rep\tLineage\tCountry\n\
         MGYG000000001\t9\tERZ1\tMGYG000000007\t{TO_GENUS}\tPeru\n\
         MGYG000000002\t9\tERZ2\tMGYG000000002\t{FULL}\tFiji\n"
    );
    assert_lineages(&dir, &[&mgnify], ["", &format!("{TO_GENUS}MGYG000000007"), "", ""]);

    for text in [
        format!("RS_GCF_000005845.2\t{FULL}\nbin.1\t{TO_GENUS}\n"),
        format!("GB_GCA_000005845.1,{FULL}\r\nBIN.1.fa,{TO_GENUS}\r\n"),
        format!("Lineages\n\nMAG;GTDB\nGCF_000005845;\"{FULL}\"\nbin.1;\"{TO_GENUS}\"\n"),
        format!("{FULL}\tGCF_000005845.2\n{TO_GENUS}\tbin.1\n{FULL}\tbin.1.fa\n"),
        format!("GCF_000005845.2;{FULL}\nbin.1;{TO_GENUS}\n"),
        "GCF_000005845.2\tBacteria;P;C;O;F;G;G one\nbin.1\tArchaea;Q;D;R;E;H\n".into(),
        "id,Domain,Phylum,Class,Order,Family,Genus,Species\n\
         GCF_000005845.2,Bacteria,P,C,O,F,G,G one\nbin.1,Archaea,Q,D,R,E,g__H,NA\n"
            .into(),
    ] {
        assert_lineages(&dir, &[&text], [FULL, "", TO_GENUS, ""]);
    }

    // Lineages give the same file whenever they are added, and a conversion keeps them.
    dir.ok(&["index", "g", "--taxonomy", "a.txt", "-o", "direct.idx"]);
    dir.ok(&["index", "new.idx", "-o", "again.idx"]);
    let bytes = |name| fs::read(dir.path(name)).unwrap();
    assert!(bytes("direct.idx") == bytes("new.idx") && bytes("again.idx") == bytes("new.idx"));
}

#[test]
fn a_taxonomy_that_is_unclear_or_of_other_genomes_is_refused() {
    let dir = indexed();
    let args = ["index", "g", "--taxonomy", "t.tsv", "-o", "new.idx"];
    for (text, words) in [
        (format!("other\t{FULL}\n"), ["no row is of a genome", "\"other\""]),
        (format!("bin.1\t{FULL}\nbin.1\t{TO_GENUS}\n"), ["t.tsv:2", "another lineage on line 1"]),
        ("genome\tlineage\nbin.1\ta;b;c;d;e;f;g;h\n".into(), ["t.tsv:2", "more than seven"]),
        ("genome\tsize\tgc\nbin.1\t3\t50\n".into(), ["t.tsv:1", "no column of lineages"]),
        ("genome\tsize\nbin.1\t3000\n".into(), ["t.tsv:1", "no column of lineages"]),
    ] {
        dir.write("t.tsv", text);
        dir.fails(&args, &words);
    }
    assert!(!dir.path("new.idx").exists());
    dir.fails(&["index", "g", "--taxonomy", "t.tsv", "-o", "t.tsv"], &["would overwrite"]);
    dir.fails(&["index", "plain.idx", "-o", "plain.idx"], &["would overwrite"]);
    dir.exits(2, &["index", "plain.idx", "g", "-o", "new.idx"]);
}
