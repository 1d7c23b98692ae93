//! Depth that differs between the groups.

use musicc_core::stats::summary::mean;

use super::{
    drawn::{Drawn, Sample, groups, planted, score},
    error_rates::each,
    printed, words,
};
use crate::support::{Scratch, Tsv};

fn shallow_cases() -> Vec<Sample> {
    each(groups(30, 30), |_, s| Sample { depth: if s.dose > 0.0 { 0.05 } else { 1.0 }, ..s })
}

fn count(found: &Tsv, column: &str) -> usize {
    found.numbers(column).iter().filter(|&&q| q < 0.05).count()
}

#[test]
fn depth_is_read_from_the_smallest_values_of_abundances() {
    let samples = shallow_cases();
    let as_abundance = |drawn: &Drawn| {
        let kilobases = |row: usize| 0.4 + (row % 13) as f64 / 7.0;
        drawn.write(|row, s| drawn.counts[row][s] as f64 / kilobases(row) / samples[s].depth);
    };
    let mut wrong = 0;
    for seed in 0..10 {
        let drawn = Drawn::new(&samples, seed, |_| 0.0);
        as_abundance(&drawn);
        let found = drawn.diff("--method none");
        wrong += usize::from(count(&found, "q") > 0);
        assert!(found.numbers("presence_p").iter().all(|p| p.is_nan()));
        assert!(count(&drawn.diff("--method none --keep-depth"), "presence_q") > 100);
    }
    assert!(wrong <= 1, "{wrong}");
    let drawn = Drawn::new(&samples, 1, planted);
    as_abundance(&drawn);
    assert!(score(&drawn.diff("--method none"), "", planted).right > 15);
}

#[test]
fn thinning_follows_the_seed_and_the_names_alone() {
    let drawn = Drawn::new(&shallow_cases(), 1, planted);
    let means = |options: &str| {
        drawn.diff(&format!("--method total {options}")).number("g7", "mean_control")
    };
    let first = means("--threads 1");
    assert!(first == means("--threads 3") && first != means("--seed 2"));
    let table = drawn.scratch.tsv("t.tsv");
    let turned = |row: &Vec<String>| {
        format!("{}\t{}\n", row[0], itertools::join(row[1..].iter().rev(), "\t"))
    };
    let rows: String = table.rows.iter().rev().map(turned).collect();
    drawn.scratch.write("t.tsv", turned(&table.header) + &rows);
    assert!((means("") / first - 1.0).abs() < 1e-12);
}

#[test]
fn a_mapped_folder_is_tested_per_genome_at_even_depth() {
    let scratch = Scratch::new();
    scratch.ok(&words("synthesize --panel-size 8 --min-mb 0.4 --max-mb 0.6 -o panel"));
    scratch.ok(&words("index panel -o ref.idx"));
    let mut sheet = "sample\treads\tgroup\n".to_owned();
    for (group, reads) in [("deep", 60_000), ("shallow", 3_000)] {
        let simulate =
            format!("simulate --genomes panel --samples 8 --richness 8 --reads {reads} -o {group}");
        scratch.ok(&words(&simulate));
        let files = std::fs::read_dir(scratch.path(&format!("{group}/reads"))).unwrap();
        for (at, file) in itertools::sorted(files.map(|file| file.unwrap().path())).enumerate() {
            sheet += &format!("{group}{at}\t{}\t{group}\n", file.display());
        }
    }
    scratch.write("s.tsv", sheet);
    scratch.ok(&words("map --index ref.idx --sheet s.tsv -o mapped"));
    let diff = |table: &str| format!("diff {table} --metadata s.tsv --group group");
    let said = scratch.ok(&words(&diff("mapped"))).stderr;
    for part in
        ["method calibrated (copies per genome)", "8 samples were thinned", "average genome size"]
    {
        assert!(said.contains(part), "{said}");
    }
    scratch.write("alone.tsv", scratch.read("mapped/copy_number.tsv"));
    for table in ["mapped", "alone.tsv", "mapped/abundance.tsv", "mapped/counts.tsv"] {
        assert_eq!(count(&printed(&scratch, &diff(table)), "q"), 0, "{table}");
    }
    let rows = |table: &str| printed(&scratch, &diff(table)).rows;
    assert_eq!(rows("mapped/copy_number.tsv"), rows("mapped"));
    let lead_of_deep = |options: &str| {
        let found = printed(&scratch, &(diff("mapped") + options));
        let [deep, shallow] =
            ["prevalence_control", "prevalence_case"].map(|c| mean(&found.numbers(c)));
        deep - shallow
    };
    assert!(lead_of_deep("").abs() < 0.02 && lead_of_deep(" --keep-depth") > 0.1);
    scratch.ok(&words(&(diff("mapped") + " --method calibrated,relative -o both")));
    assert_eq!(
        scratch.tsv("both/methods/calibrated.tsv").rows,
        printed(&scratch, &diff("mapped")).rows
    );
}
