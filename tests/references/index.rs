//! `musicc index`.

use std::fs;

use musicc_map::index::Index;

use crate::support::{Scratch, fixture};

#[test]
fn the_index_holds_every_protein_and_repeats_byte_for_byte() {
    let (dir, bakta, genbank) =
        (Scratch::new(), fixture("references/bakta"), fixture("references/genbank"));
    let printed = dir.ok(&[
        "index",
        &bakta,
        &genbank,
        "--keep-copies",
        "-o",
        "a.idx",
        "--threads",
        "1",
        "--write-proteins",
        "a.faa",
    ]);
    assert!(printed.stderr.contains("14 proteins of 2 genomes"), "{}", printed.stderr);
    dir.ok(&["index", &genbank, &bakta, "--keep-copies", "-o", "b.idx", "--threads", "2"]);
    assert_eq!(fs::read(dir.path("a.idx")).unwrap(), fs::read(dir.path("b.idx")).unwrap());
    let index = Index::open(&dir.path("a.idx")).unwrap();
    assert_eq!(format!("{:?}", index.kos()), "[K00001, K00002, K00003, K00004, K00005, K00008]");
    assert!(dir.read("a.faa").contains(">genbank_toy|TOY_2 ko:K00002 ko:K00003\nM"));
}

#[test]
fn no_input_is_overwritten_and_a_failure_leaves_no_index() {
    let dir = Scratch::new();
    dir.write("toy.faa", fs::read(fixture("references/proteins/toy.faa")).unwrap());
    dir.fails(&["index", "toy.faa", "-o", "toy.idx"], &["no gene has a KO"]);
    assert!(!dir.path("toy.idx").exists());
    dir.write("toy.ko.txt", "TOY_1\tK00001\n");
    dir.fails(&["index", "toy.faa", "-o", "toy.ko.txt"], &["would overwrite"]);
    dir.fails(
        &["index", ".", "-o", "toy.idx", "--write-proteins", "toy.faa"],
        &["would overwrite"],
    );
    dir.exits(2, &["index", "toy.faa", "-o", "x", "--write-proteins", "./x"]);
    for name in ["big.faa", "big.gff", "big.gbk"] {
        fs::File::create(dir.path(name)).unwrap().set_len(257 << 30).unwrap();
        dir.fails(&["index", name, "-o", "toy.idx"], &[name, "limit of", "GiB"]);
    }
    dir.fails(&["index", "absent.faa", "-o", "toy.idx"], &["absent.faa"]);
}
