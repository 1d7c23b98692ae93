//! What is written reads back the same, and stays text in a spreadsheet.

use itertools::Itertools;
use musicc_core::{
    Table, Unit,
    table::{Format, Records, Sheet},
};
use ndarray::Array2;
use proptest::{prelude::*, test_runner::RngSeed};

use super::read;
use crate::support::Scratch;

/// Names full of the characters that matter to delimited text.
fn names(count: std::ops::Range<usize>) -> impl Strategy<Value = Vec<String>> {
    let name = "[-=+@#'\",;é]?[x\t\n\",;' ]{0,4}[yz]";
    prop::collection::vec(name, count)
        .prop_map(|names| names.iter().map(|name| name.trim().to_owned()).unique().collect())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn tables_read_back_in_every_format(
        features in names(1..6),
        samples in names(1..5),
        numbers in prop::collection::vec(
            prop_oneof![Just(0.0), Just(f64::NAN), Just(7.0), 0.0..1e-9, 0.0..1e3, 0.0..1e20], 30),
    ) {
        let shape = (features.len(), samples.len());
        let values = Array2::from_shape_fn(shape, |(row, column)| numbers[row * 5 + column]);
        let table = Table::new(features, samples, values, Unit::Unknown).unwrap();
        let biom = table.values().iter().all(|value| !value.is_nan()).then_some(Format::Biom);
        for format in [Format::Tsv, Format::Csv].into_iter().chain(biom) {
            let mut bytes = Vec::new();
            table.write(&mut bytes, format, "KO").unwrap();
            let back = read(&bytes).map(|loaded| loaded.table);
            prop_assert_eq!(format!("{back:?}"), format!("Ok({table:?})"), "{:?}", format);
        }
    }

    #[test]
    fn records_read_back_as_a_sheet(cells in prop::collection::vec(names(1..2), 6)) {
        let (cells, mut bytes) = (cells.concat(), Vec::new());
        let mut records = Records::new(&mut bytes, ["sample", "group"]).unwrap();
        cells.chunks(2).for_each(|row| records.text(&row[0]).text(&row[1]).end().unwrap());
        let scratch = Scratch::new();
        scratch.write("a.tsv", bytes);
        let rows = Sheet::read(&scratch.path("a.tsv")).unwrap().rows;
        prop_assert_eq!(rows.into_iter().skip(1).flat_map(|row| row.cells).collect_vec(), cells);
    }

    #[test]
    fn sorting_moves_values_with_their_rows(order in Just((0..9).collect_vec()).prop_shuffle()) {
        let values = Array2::from_shape_fn((9, 1), |(row, _)| f64::from(order[row]));
        let features = order.iter().map(i32::to_string).collect();
        let mut table = Table::new(features, vec!["a".into()], values, Unit::Unknown).unwrap();
        table.sort_rows();
        prop_assert_eq!(table.features().concat(), "012345678");
        prop_assert_eq!(table.values().iter().join(""), "012345678");
    }
}

#[test]
fn formulas_are_guarded_and_numbers_are_not() {
    let mut bytes = Vec::new();
    Records::new(&mut bytes, ["=1+1", "@a", "+a", "-a", "-1.5", "-", "a=b"]).unwrap();
    assert_eq!(String::from_utf8(bytes).unwrap(), "'=1+1\t'@a\t'+a\t'-a\t-1.5\t-\ta=b\n");
}

#[test]
fn biom_has_floats_as_its_validator_needs_and_refuses_missing_values() {
    let scratch = Scratch::new();
    scratch.write("whole.csv", "KO,a,b\nK00001,0,2\nK00002,1,0\n");
    scratch.ok(&["normalize", "whole.csv", "--method", "relative", "-o", "whole.biom"]);
    let document: serde_json::Value = serde_json::from_str(&scratch.read("whole.biom")).unwrap();
    assert_eq!(document["data"].to_string(), "[[0,1,1.0],[1,0,1.0]]");

    scratch.write("gap.csv", "KO,a,b\nK00001,1,2\nK00002,1,NA\n");
    let args = ["normalize", "gap.csv", "--method", "relative", "-o", "gap.biom"];
    scratch.fails(&args, &["missing values", "K00002 in b", "TSV"]);
    assert!(!scratch.path("gap.biom").exists());
}

#[test]
fn a_large_result_is_the_same_at_any_thread_count_and_when_compressed() {
    let values =
        Array2::from_shape_fn((5000, 60), |(row, column)| (row * column % 97) as f64 + 1.0);
    let names = |count: usize| (0..count).map(|index| format!("x{index}")).collect();
    let table = Table::new(names(5000), names(60), values, Unit::Unknown).unwrap();
    let (scratch, mut bytes) = (Scratch::new(), Vec::new());
    table.write_tsv(&mut bytes, "id").unwrap();
    assert_eq!(read(&bytes).unwrap().table, table);
    scratch.write("a.tsv", bytes);
    for (threads, output) in [("1", "one.tsv"), ("3", "three.tsv.gz")] {
        scratch.ok(&[
            "normalize",
            "a.tsv",
            "--method",
            "quantile",
            "--threads",
            threads,
            "-o",
            output,
        ]);
    }
    let compressed = scratch.path("three.tsv.gz");
    assert!(std::fs::read(&compressed).unwrap().starts_with(&[0x1f, 0x8b]));
    assert!(musicc_core::io::read_text(&compressed, 1 << 24).unwrap() == scratch.read("one.tsv"));
}
