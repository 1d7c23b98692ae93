//! The count methods, against R and against their definitions.

use std::{fs, path::Path};

use itertools::Itertools;
use musicc_core::{
    Table, Unit,
    method::{Evidence, Family, registry},
    table,
};
use ndarray::{Axis, array};

use super::{assert_mentions, read};
use crate::support::{Scratch, Tsv, fixture};

fn counts(name: &str) -> Table {
    table::read(Path::new(&fixture(&format!("counts/{name}.tsv")))).unwrap().table
}

fn normalized(method: &str, counts: &Table, seed: u64) -> Table {
    let mut table = counts.clone();
    registry::find(method).unwrap().fit(&evidence(counts, seed)).unwrap().apply(&mut table);
    table
}

#[test]
fn factors_match_edger_deseq2_and_metagenomeseq() {
    for name in ["dense", "sparse", "scant", "tied", "fractional", "diverging", "shares"] {
        let counts = counts(name);
        let oracle = fs::read_to_string(fixture(&format!("counts/{name}.factors.tsv"))).unwrap();
        let oracle = Tsv::parse(&oracle);
        for method in &oracle.header[1..] {
            let expected = oracle.numbers(method);
            let fit = registry::find(method).unwrap().fit(&evidence(&counts, 1));
            assert_eq!(fit.is_err(), expected[0].is_nan(), "{method} on {name}: {fit:?}");
            for (found, expected) in fit.into_iter().flat_map(|f| f.factors.unwrap()).zip(expected)
            {
                assert!(
                    (found / expected - 1.0).abs() < 1e-12,
                    "{method} on {name}: {found} {expected}"
                );
            }
        }
    }
}

#[test]
fn the_command_divides_by_the_factors_that_it_writes() {
    let scratch = Scratch::new();
    scratch.write("a.csv", "KO,a,b\nK00001,1,4\nK00002,3,12\nK00003,NA,NA\nUNMAPPED,50,1\n");
    let printed = scratch.ok(&["normalize", "a.csv", "--method", "total", "--factors", "f.tsv"]);
    let (factors, table) = (scratch.tsv("f.tsv"), Tsv::parse(&printed.stdout));
    for (sample, factor) in [("a", 0.5), ("b", 2.0)] {
        assert!((factors.number(sample, "factor") - factor).abs() < 1e-15);
        assert!((table.number("K00002", sample) - 6.0).abs() < 1e-14);
        assert!(table.number("K00003", sample).is_nan());
    }
}

#[test]
fn an_undefined_method_names_the_cause_and_one_that_works() {
    let sparse = "id,a,b\nv,0,1\nw,0,2\nx,0,3\ny,0,4\nz,5,0\n";
    let cases: &[(&str, &str, &[&str], &str)] = &[
        ("median", sparse, &["median count is zero in sample a"], "poscounts"),
        ("uq", sparse, &["zero in sample a"], "tmmwsp"),
        ("rle", sparse, &["every feature is zero in some sample"], "poscounts"),
        ("tmm", sparse, &["reference sample"], "tmmwsp"),
        ("gmpr", sparse, &["samples a, b"], "tmmwsp"),
        ("css", sparse, &["only one feature has a count in sample a"], "total"),
        ("css", "id,a,b\nx,1,1\ny,2,2\n", &["no quantile"], "total"),
        ("rarefy", "id,a,b\nx,1,2.5\n", &["x is 2.5 in sample b"], "total"),
    ];
    for (method, text, words, remedy) in cases {
        let counts = read(text).unwrap().table;
        let error =
            registry::find(method).unwrap().fit(&evidence(&counts, 1)).unwrap_err().to_string();
        assert_mentions(&error, words);
        assert_mentions(&error, &[remedy]);
        let remedy = registry::find(remedy).unwrap().fit(&evidence(&counts, 1)).unwrap();
        assert!(remedy.factors.unwrap().iter().all(|factor| factor.is_normal()));
    }
}

#[test]
fn no_count_method_takes_an_empty_sample_or_a_missing_count() {
    let methods = registry::all().filter(|method| method.family == Family::Counts).collect_vec();
    assert_eq!(methods.len(), 13);
    for (text, words) in [
        ("id,a,b\nx,1,0\ny,2,0\n", "no counts in sample b"),
        ("id,a,b\nx,1,NA\ny,2,3\n", "x is NA in sample b"),
    ] {
        let counts = read(text).unwrap().table;
        for method in &methods {
            assert_mentions(&method.fit(&evidence(&counts, 1)).unwrap_err().to_string(), &[words]);
        }
    }
}

#[test]
fn quantile_gives_each_rank_its_median() {
    let table = read("id,a,b,c\nx,5,40,3\ny,2,10,9\nz,1,20,4\nw,0,0,0\n").unwrap().table;
    let expected = array![[9.0, 9.0, 3.0], [4.0, 3.0, 9.0], [3.0, 4.0, 4.0], [0.0, 0.0, 0.0]];
    assert_eq!(normalized("quantile", &table, 1).values(), expected);
}

#[test]
fn quantile_keeps_order_and_whole_numbers_and_breaks_ties_by_seed() {
    let counts = counts("sparse");
    let result = normalized("quantile", &counts, 1);
    let (before, after) = (counts.values(), result.values());
    let by_rank = before.columns().into_iter().zip(after.columns()).map(|(before, after)| {
        let pairs = before.iter().zip(after).sorted_by(|a, b| a.partial_cmp(b).unwrap());
        pairs.map(|(_, &new)| new).collect_vec()
    });
    let distribution = by_rank.dedup().exactly_one().ok().unwrap();
    assert!(distribution.is_sorted() && distribution.iter().all(|value| value.fract() == 0.0));
    assert_eq!(result, normalized("quantile", &counts, 1));
    assert_ne!(result, normalized("quantile", &counts, 2));
}

#[test]
fn rarefy_draws_the_smallest_depth_without_bias() {
    const DRAWS: u64 = 100;
    let counts = counts("tied");
    let totals = counts.values().sum_axis(Axis(0));
    let depth = totals.fold(f64::INFINITY, |least, &total| least.min(total));
    let mut sums = counts.values().mapv(|_| 0.0);
    for seed in 0..DRAWS {
        let drawn = normalized("rarefy", &counts, seed);
        assert!(drawn.values().sum_axis(Axis(0)).iter().all(|&total| total == depth));
        assert!(drawn.values().iter().zip(counts.values()).all(|(new, old)| new <= old));
        sums += &drawn.values();
    }
    for ((row, column), sum) in sums.indexed_iter() {
        let (reads, chance) =
            (counts.values()[[row, column]] * DRAWS as f64, depth / totals[column]);
        assert!((sum - reads * chance).abs() <= 5.0 * (reads * chance * (1.0 - chance)).sqrt());
    }
}

#[test]
fn clr_centres_the_logarithms_and_adds_no_pseudocount() {
    let result = normalized("clr", &read("id,a,b\nx,1,0\ny,2,3\nz,4,12\n").unwrap().table, 1);
    let ratios = result.values().mapv(|log| format!("{:.12}", log.exp()));
    let expected = array![[0.5, f64::NAN], [1.0, 0.5], [2.0, 2.0]];
    assert_eq!(ratios, expected.mapv(|ratio| format!("{ratio:.12}")));
}

#[test]
fn count_methods_are_fitted_on_counts_and_applied_to_abundance() {
    let counts = counts("fractional").with_unit(Unit::Counts);
    let per_read = |row: usize| [0.5, 2.0, 4.0][row % 3];
    let mut abundance = counts.clone().with_unit(Unit::Abundance);
    abundance.values_mut().indexed_iter_mut().for_each(|((row, _), value)| *value *= per_read(row));
    let alone = Evidence { counts: Some(&counts), seed: 1, ..Evidence::default() };
    for name in ["tmm", "quantile", "rarefy"] {
        let method = registry::find(name).unwrap();
        let plain = method.estimate(&alone).unwrap().table;
        let corrected = method.estimate(&Evidence { abundance: Some(&abundance), ..alone });
        for ((row, column), &value) in corrected.unwrap().table.values().indexed_iter() {
            assert_eq!(value, plain.values()[[row, column]] * per_read(row), "{name}");
        }
    }
}

fn evidence(counts: &Table, seed: u64) -> Evidence<'_> {
    Evidence { counts: Some(counts), seed, ..Evidence::default() }
}
