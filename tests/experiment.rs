//! `musicc experiment` and `musicc score`.

mod accuracy;
mod agreement;
mod bias;
mod counts;
#[cfg(unix)]
mod external;
mod repeat;
mod score;
mod settings;

use std::{collections::BTreeMap, fs, path::Path};

use crate::support::{Printed, Scratch, fixture};

/// Runs the tiny experiment with further arguments.
#[track_caller]
fn tiny(scratch: &Scratch, args: &[&str]) -> Printed {
    scratch.ok(&[&["experiment", &fixture("experiment/tiny.toml")], args].concat())
}

/// Writes six small genomes to `folder`.
fn synthesize(scratch: &Scratch, folder: &str) {
    let sizes = ["--panel-size", "6", "--min-mb", "0.25", "--max-mb", "0.6"];
    scratch.ok(&[&["synthesize", "-o", folder], &sizes[..]].concat());
}

/// Every file beneath a folder, by its relative path.
pub fn files(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            found.extend(files(&entry.path()).into_iter().map(|(k, v)| (format!("{name}/{k}"), v)));
        } else {
            found.insert(name, fs::read(entry.path()).unwrap());
        }
    }
    found
}

#[track_caller]
pub fn assert_same(expected: &BTreeMap<String, Vec<u8>>, folder: &Path) {
    let found = files(folder);
    assert_eq!(Vec::from_iter(found.keys()), Vec::from_iter(expected.keys()));
    for (name, bytes) in expected {
        assert!(found[name] == *bytes, "{name} differs");
    }
}
