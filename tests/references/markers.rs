//! `musicc markers`.

use std::fs;

use crate::support::{Scratch, fixture, shared};

#[test]
fn copies_of_one_genome_give_the_values_worked_by_hand() {
    let dir = Scratch::new();
    let toy = fs::read_to_string(fixture("references/bakta/toy.gff3")).unwrap();
    for name in ["a", "b", "c", "d", "e", "f"] {
        dir.write(&format!("genomes/{name}.gff"), &toy);
    }
    dir.write("genomes/g.gff", toy.replace("K00008", "K00009"));
    dir.ok(&["markers", "--genomes", "genomes", "-o", "out", "--threads", "1"]);
    // K00001 has two copies, and K00008 is in 6 of 7 genomes.
    assert_eq!(dir.tsv("out/markers.tsv").texts("ko"), ["K00002", "K00003", "K00004", "K00005"]);
    assert_eq!(dir.tsv("out/semi_markers.tsv").texts("ko"), ["K00008"]);
    assert_eq!(dir.tsv("out/clusters.tsv").texts("kos"), ["K00001,K00002,K00003,K00004,K00005"]);
    assert_eq!(dir.tsv("out/pairs.tsv").numbers("jaccard"), [1.0; 10]);
    let features = dir.tsv("out/features.tsv");
    assert_eq!(features.number("K00001", "mean_length"), (300.0 + 240.0) / 2.0);
    for column in ["recall", "precision", "conservation"] {
        assert!((features.number("K00002", column) - 1.0).abs() < 1e-4, "{column}");
    }
    // A read of K00008 is tied between five of its own and g's gene, whose own reads all go astray.
    assert!((features.number("K00008", "recall") - 5.0 / 6.0).abs() < 1e-4);
    assert_eq!(features.number("K00009", "recall"), 0.0);

    dir.ok(&["markers", "--genomes", "genomes", "-o", "again", "--threads", "2"]);
    assert_eq!(dir.read("out/manifest.json"), dir.read("again/manifest.json"));
    dir.exits(2, &["markers", "--genomes", "genomes", "-o", "bad", "--marker-share", "91.5"]);
    dir.fails(
        &["markers", "--genomes", &fixture("references/bakta"), "-o", "bad"],
        &["one genome"],
    );
}

#[test]
#[ignore = "needs the real data"]
fn real_genomes_give_back_the_published_markers() {
    let dir = Scratch::new();
    dir.ok(&["markers", "--genomes", &shared("genomes/flagellated"), "-o", "out"]);
    let (markers, features) = (dir.tsv("out/markers.tsv"), dir.tsv("out/features.tsv"));
    let published = musicc_core::markers::universal();
    let found =
        published.iter().filter(|ko| markers.texts("ko").contains(&ko.to_string().as_str()));
    assert!(found.count() >= 65);
    // A ribosomal protein is found across phyla; the flagellar hook-length protein is not.
    assert!(features.number("K02950", "recall") > 0.9 && features.number("K02414", "recall") < 0.2);
}
