//! `diff`, `pathways`, `modules` and `resample`.

mod depth;
mod designs;
mod diff;
mod drawn;
mod error_rates;
mod external;
mod map_folder;
mod modules;
mod pathways;
mod resample;
mod studies;

use crate::support::{Scratch, Tsv};

/// A folder with the files of the made-up study.
fn study() -> Scratch {
    let scratch = Scratch::new();
    for name in
        ["counts.tsv", "lengths.tsv", "samples.tsv", "sets.gmt", "expected.tsv", "limma.tsv"]
    {
        scratch
            .write(name, std::fs::read(crate::support::fixture(&format!("study/{name}"))).unwrap());
    }
    scratch
}

/// The arguments of a command line that has no quotes.
fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

/// The table that a command prints.
#[track_caller]
fn printed(scratch: &Scratch, line: &str) -> Tsv {
    Tsv::parse(&scratch.ok(&words(line)).stdout)
}

/// A column of `results.tsv` in the row of this group size, scenario and method.
#[track_caller]
fn result(results: &Tsv, [size, scenario, method]: [&str; 3], column: &str) -> f64 {
    let is_wanted = |row: &Vec<String>| [&row[0], &row[1], &row[3]] == [size, scenario, method];
    results.numbers(column)[results.rows.iter().position(is_wanted).unwrap()]
}

const DIFF: &str = "diff counts.tsv --metadata samples.tsv --group status";
