//! Index files that are inconsistent, or are overwritten while in use.

use std::{fs, io::Write, process::Stdio};

use musicc_core::Cause;
use musicc_map::{index::Index, tally::Catalog};
use serde_json::{Value, json};

use super::index_file::edited;
use crate::support::{Scratch, fixture};

const RESIDUES: usize = 0;
const PROTEINS: usize = 1;
const NAMES: usize = 2;
const LANDMARKS: usize = 3;
const BUCKETS: usize = 4;
const SIGNATURES: usize = 5;
const POSITIONS: usize = 6;
const CATALOG: usize = 7;
const CALIBRATION: usize = 10;

#[test]
fn an_inconsistent_index_is_refused_whatever_its_checksum() {
    let dir = Scratch::new();
    dir.ok(&["synthesize", "--panel-size", "9", "--min-mb", "0.25", "--max-mb", "0.3", "-o", "g"]);
    dir.ok(&["index", "g", "-o", "good.idx"]);
    let good = fs::read(dir.path("good.idx")).unwrap();
    let open = |bytes: Vec<u8>| {
        dir.write("edited.idx", bytes);
        Catalog::of_index(&Index::open(&dir.path("edited.idx"))?)
    };
    assert!(open(edited(&good, NAMES, |names| names[0] = b'x')).is_ok());

    let word = |part, at: usize, value: u32| {
        edited(&good, part, |bytes| bytes[4 * at..][..4].copy_from_slice(&value.to_le_bytes()))
    };
    let json = |part, pointer: &str, value: Value| {
        edited(&good, part, |bytes| {
            let text = bytes.split_off(usize::from(part == CALIBRATION));
            let mut tree: Value = serde_json::from_slice(&text).unwrap();
            *tree.pointer_mut(pointer).unwrap() = value.clone();
            serde_json::to_writer(bytes, &tree).unwrap();
        })
    };
    let faults = [
        ("residues", edited(&good, RESIDUES, |codes| codes[70] = 200)),
        ("residues", edited(&good, RESIDUES, |codes| codes[70] = 21)),
        ("residues", edited(&good, RESIDUES, |codes| codes[63] = 0)),
        ("proteins", word(PROTEINS, 8, 0)),
        ("proteins", word(PROTEINS, 9, 1)),
        ("proteins", word(PROTEINS, 12, 1 << 20)),
        ("proteins", word(PROTEINS, 13, 9)),
        ("proteins", word(PROTEINS, 7, 1)),
        ("proteins", word(PROTEINS, 15, 200 << 8)),
        ("proteins", edited(&good, NAMES, |names| names[0] = 0xff)),
        ("landmarks", word(LANDMARKS, 0, 5)),
        ("sizes", edited(&good, SIGNATURES, |signatures| signatures.push(0))),
        ("seeds", edited(&good, BUCKETS, |ends| ends.push(0))),
        ("seeds", edited(&good, BUCKETS, Vec::clear)),
        ("seeds", edited(&good, BUCKETS, |starts| drop(starts.drain(4..4000)))),
        ("seeds", edited(&good, SIGNATURES, |signatures| signatures.fill(0))),
        ("seeds", edited(&good, POSITIONS, |positions| positions.fill(0))),
        ("seeds", edited(&good, POSITIONS, |positions| positions.fill(0xff))),
        ("seeds", edited(&good, POSITIONS, |positions| positions.rotate_left(4))),
        ("labels", json(CATALOG, "/kos/0", json!("K99999"))),
        ("labels", json(CATALOG, "/labels/0", json!([0]))),
        ("labels", json(CATALOG, "/labels/1", json!([0, 0]))),
        ("labels", json(CATALOG, "/labels/1", json!([99_999]))),
        ("calibration", json(CALIBRATION, "/learned/reach", json!(-1))),
        ("calibration", json(CALIBRATION, "/learned/gain/0", json!(1e300))),
        ("calibration", json(CALIBRATION, "/learned/margins/0", json!(-1))),
        ("calibration", json(CALIBRATION, "/learned/transfers/0/0/3/3", json!(-1))),
        ("calibration", json(CALIBRATION, "/members", json!([]))),
        ("calibration", json(CALIBRATION, "/members/0/coding/0", json!(0))),
        ("calibration", json(CALIBRATION, "/marker_rarity/0", json!(2))),
        ("calibration", json(CALIBRATION, "/learned/families", json!([]))),
    ];
    for (number, (part, bytes)) in faults.into_iter().enumerate() {
        let error = open(bytes).err().unwrap_or_else(|| panic!("fault {number} passed"));
        assert_eq!((error.cause, &error.file), (Cause::Malformed, &Some(dir.path("edited.idx"))));
        assert!(error.message.contains(part), "fault {number}: {error}");
    }
    // Single entries of the table are not checked. Those that point nowhere find nothing.
    dir.ok(&["simulate", "--genomes", "g", "--samples", "1", "--reads", "50000", "-o", "sim"]);
    let reads = fs::read_dir(dir.path("sim/reads")).unwrap().next().unwrap().unwrap().path();
    let assigned = |bytes: Vec<u8>| {
        dir.write("edited.idx", bytes);
        dir.ok(&["map", "--index", "edited.idx", reads.to_str().unwrap(), "--force", "-o", "out"]);
        dir.tsv("out/summary.tsv").numbers("assigned")[0]
    };
    let whole = assigned(good.clone());
    for (part, value) in [(BUCKETS, 0), (BUCKETS, 0xff), (POSITIONS, 0), (POSITIONS, 0xff)] {
        let found = assigned(edited(&good, part, |bytes| bytes[100..300].fill(value)));
        assert!((found / whole - 1.0).abs() < 0.001, "{part}, {value}: {found}");
    }
    let newer = edited(&good, CALIBRATION, |bytes| bytes[0] = 3);
    assert_eq!(open(newer).unwrap_err().cause, Cause::Version);
    let mut with_unknown_part = good.clone();
    with_unknown_part[32 + 16 * (usize::from(good[24]) - 1)] = 200;
    assert_eq!(open(with_unknown_part).unwrap_err().cause, Cause::Version);
}

#[test]
fn an_index_that_is_overwritten_during_map_gives_an_error() {
    let dir = Scratch::new();
    dir.ok(&["index", &fixture("references/bakta"), "-o", "good.idx"]);
    let good = fs::read(dir.path("good.idx")).unwrap();
    // More than a pipe holds, so `map` has opened the index by the time that they are written.
    let reads = ">r\nATGGCTAAAGAAGATAATATTGAAATGCAAGGTACCGTTCTTGAAACGTTGCC\n".repeat(5000);
    let map = |out: &str, meanwhile: &dyn Fn()| {
        dir.write("used.idx", &good);
        let mut command =
            dir.command(&["map", "--index", "used.idx", "-", "--sample", "s", "-o", out]);
        let mut child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.as_ref().unwrap().write_all(reads.as_bytes()).unwrap();
        meanwhile();
        child.stdin.take().unwrap().write_all(reads.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    };
    let smaller = edited(&good, POSITIONS, Vec::clear);
    let equal = edited(&good, SIGNATURES, |signatures| signatures.fill(0));
    let larger = edited(&good, POSITIONS, |positions| positions.resize(1 << 16, 1));
    for other in [Vec::new(), smaller, equal, larger] {
        let (status, message) = map("failed", &|| dir.write("used.idx", &other));
        assert!(status == Some(1) && message.contains("used.idx: the index changed"), "{message}");
        assert!(!dir.path("failed/counts.tsv").exists());
    }
    let replace = || _ = dir.ok(&["index", &fixture("references/genbank"), "-o", "used.idx"]);
    assert_eq!(map("replaced", &replace).0, Some(0));
}
