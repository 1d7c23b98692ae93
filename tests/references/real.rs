//! Annotations as real tools wrote them, checked against the proteins and labels of the same tools.

use std::{collections::HashMap, fs, path::PathBuf};

use musicc_core::{
    genome::{Labels, Protein, flagellar, read_genomes, read_proteomes},
    io::read_text,
};

use crate::support::{Scratch, shared};

fn path(name: &str) -> PathBuf {
    shared(&format!("annotations/{name}")).into()
}

fn text(name: &str) -> String {
    read_text(&path(name), 1 << 30).unwrap()
}

fn proteins(inputs: &[PathBuf], ko_maps: &[PathBuf]) -> Vec<Protein> {
    let mut members = read_proteomes(inputs, ko_maps).unwrap().members;
    assert_eq!(members.len(), 1, "{inputs:?}");
    members.remove(0).proteins
}

/// The number of pairs of a protein and a KO.
fn labels(proteins: &[Protein]) -> usize {
    proteins.iter().map(|protein| protein.kos.len()).sum()
}

/// Proteins by id, without the first residue, which tools write as M for any start codon.
fn by_id(proteins: &[Protein]) -> HashMap<&str, (&[u8], String)> {
    proteins.iter().map(|p| (p.id.as_str(), (&p.residues[1..], format!("{:?}", p.kos)))).collect()
}

#[test]
#[ignore = "needs the real data"]
fn baktas_gff3_genbank_and_proteins_agree() {
    let listed = proteins(&[path("bakta/assembly.faa")], &[path("bakta/assembly.tsv")]);
    let dir = Scratch::new();
    for name in ["assembly.gff3", "assembly.gbff"] {
        // Alone, so that the labels come from the file itself.
        dir.write(name, text(&format!("bakta/{name}")));
        let read = proteins(&[dir.path(name)], &[]);
        assert_eq!(
            (read.len(), labels(&read)),
            (93 - 3, 15),
            "{name}: three of its CDS are pseudogenes"
        );
        let listed = by_id(&listed);
        by_id(&read).iter().for_each(|(id, protein)| assert_eq!(protein, &listed[id], "{id}"));
    }
    assert_eq!(labels(&proteins(&[path("bakta")], &[])), 15);
}

#[test]
#[ignore = "needs the real data"]
fn mgnifys_gff3_agrees_with_its_proteins_and_eggnog_table() {
    let listed = proteins(&[path("eggnog_mgnify/MGYG000000003.faa.gz")], &[]);
    assert_eq!(
        labels(&listed),
        text("eggnog_mgnify/MGYG000000003_eggNOG.tsv.gz").matches("ko:K").count()
    );
    let dir = Scratch::new();
    dir.write("alone.gff", text("eggnog_mgnify/MGYG000000003.gff.gz"));
    for input in [dir.path("alone.gff"), path("eggnog_mgnify")] {
        assert!(by_id(&proteins(&[input], &[])) == by_id(&listed));
    }
}

#[test]
#[ignore = "needs the real data"]
fn prodigals_gff3_joins_eggnogs_ids() {
    let table = "eggnog_v2.0/NC_009012.1.emapper.annotations.gz";
    let listed = proteins(&[path("eggnog_v2.0")], &[]);
    assert_eq!(labels(&listed), text(table).matches("ko:K").count());
    // The same chromosome under its GenBank accession.
    let dna = shared("genomes/flagellated/Acetivibrio_thermocellus_ATCC27405.fna.gz");
    let dir = Scratch::new();
    dir.write(
        "a.fna",
        read_text(dna.as_ref(), 1 << 30).unwrap().replace("CP000568.1", "NC_009012.1"),
    );
    let read =
        proteins(&[path("eggnog_v2.0/NC_009012.1.gff.gz"), dir.path("a.fna")], &[path(table)]);
    assert!(by_id(&read) == by_id(&listed));
}

#[test]
#[ignore = "needs the real data"]
fn eggnogs_web_table_is_read() {
    let table = "eggnog_v2.1/eggNOG_annotations.txt.gz";
    let read = Labels::read(&path(table)).unwrap();
    assert_eq!(read.all_kos().count(), text(table).matches("ko:K").count());
    assert_eq!(format!("{:?}", read.get("BSU_00010").unwrap()), "[K02313]");
}

#[test]
#[ignore = "needs the real data"]
fn kofamscan_koala_and_kegg_labels_are_all_taken() {
    let starred = |name| text(name).lines().filter(|line| line.starts_with('*')).count();
    for name in ["kofamscan/KEGG_bins.txt", "kofamscan/B113_G9_result.txt"] {
        assert_eq!(Labels::read(&path(name)).unwrap().all_kos().count(), starred(name), "{name}");
    }
    assert_eq!(labels(&proteins(&[path("kofamscan")], &[])), starred("kofamscan/pruena.txt"));
    assert_eq!(
        labels(&proteins(&[path("koala")], &[])),
        text("koala/user_ko.txt").matches("\tK").count()
    );
    let (links, kegg) = ("kegg/KEGGgene_KO_organism.tab.gz", "kegg/kegg_genes_KO.faa.gz");
    assert_eq!(
        Labels::read(&path(links)).unwrap().all_kos().count(),
        text(links).matches("ko:K").count()
    );
    assert_eq!(labels(&proteins(&[path(kegg)], &[])), text(kegg).matches("ko:K").count());
    let fault = read_proteomes(&[path(kegg)], &[path(links)]).map(drop).unwrap_err().to_string();
    assert!(fault.contains("reh:H16_B1653") && fault.contains("aaa:Acav_0001"), "{fault}");
}

#[test]
#[ignore = "needs the real data"]
fn ncbis_split_genes_translate_without_stops() {
    let dir = Scratch::new();
    dir.write("links.tsv", "eco:b2891\tko:K02836\n");
    let dna = shared("genomes/flagellated/Escherichia_coli_K12_MG1655.fna.gz");
    fs::copy(dna, dir.path("coli.fna.gz")).unwrap();
    let read = proteins(
        &[path("ncbi_gff3/genomic.gff.gz"), dir.path("coli.fna.gz")],
        &[dir.path("links.tsv")],
    );
    // Only the three selenoproteins hold a stop.
    assert_eq!(read.iter().filter(|protein| protein.residues.contains(&b'*')).count(), 3);
    let release_factor = read.iter().find(|protein| !protein.kos.is_empty()).unwrap();
    assert_eq!(
        (release_factor.id.as_str(), release_factor.residues.len()),
        ("cds-NP_417367.1", 365)
    );
    assert!(read.len() > 4250);
}

#[test]
#[ignore = "needs the real data"]
fn genbanks_genes_give_its_own_translations() {
    let (dir, name) = (Scratch::new(), "genbank/Methanococcus_maripaludis.gbk.gz");
    dir.write("links.tsv", "mmp:MMP0001\tko:K00001\n");
    let read = proteins(&[path(name)], &[dir.path("links.tsv")]);
    let flat = text(name);
    let stated: Vec<_> =
        flat.split("/translation=\"").skip(1).map(|rest| rest.split('"').next().unwrap()).collect();
    assert_eq!((read.len(), labels(&read)), (stated.len(), 1));
    for (protein, stated) in read.iter().zip(stated) {
        // Selenocysteine is coded by a stop.
        let stated = stated.replace([' ', '\n'], "").replace('U', "*");
        assert_eq!(String::from_utf8_lossy(&protein.residues[1..]), stated[1..], "{}", protein.id);
    }
}

#[test]
#[ignore = "needs the real data"]
fn all_21_flagellated_genomes_are_flagella_complete() {
    let mut read = read_genomes(shared("genomes/flagellated").as_ref()).unwrap();
    assert!(
        flagellar::keep_complete(&mut read.members, flagellar::DEFAULT_SHARE).unwrap().is_empty()
    );
    assert_eq!((read.members.len(), read.files.len(), read.notes), (21, 42, Vec::new()));
}
