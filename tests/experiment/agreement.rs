//! The count engine against the read engine.

use std::collections::BTreeSet;

use musicc_core::stats::summary::{mean, variance};

use super::tiny;
use crate::support::Scratch;

const REPLICATES: usize = 40;

/// A folder with `cells.tsv`, which has one community many times over.
fn replicates() -> Scratch {
    let scratch = Scratch::new();
    tiny(&scratch, &["--methods", "inter", "--no-comparison", "--richness", "6", "-o", "names"]);
    let header: String = (1..=REPLICATES).map(|sample| format!("\tR{sample}")).collect();
    let community = scratch.tsv("names/community.tsv");
    let rows =
        community.texts("genome").into_iter().zip([5, 2, 1]).map(|(genome, cells)| {
            format!("{genome}{}\n", format!("\t{cells}").repeat(REPLICATES))
        });
    scratch.write("cells.tsv", format!("genome{header}\n{}", rows.collect::<String>()));
    scratch
}

/// Runs the replicates into `out`, with further keys of the spec.
fn run(scratch: &Scratch, keys: &str, out: &str) {
    let design = "methods = ['inter', 'calibrated']\nreference.compare = false\n\
        community.abundances = 'cells.tsv'\n\
        panel.synthetic = { genomes = 6, min_mb = 0.25, max_mb = 0.6 }";
    scratch.write("design.toml", format!("{design}\n{keys}"));
    scratch.ok(&["experiment", "design.toml", "-o", out]);
}

/// The values of each row of a table.
fn rows(scratch: &Scratch, table: &str) -> Vec<Vec<f64>> {
    let numbers = |row: &Vec<String>| row[1..].iter().map(|cell| cell.parse().unwrap()).collect();
    scratch.tsv(table).rows.iter().map(numbers).collect()
}

/// The difference of two means, in standard errors.
fn z(a: &[f64], b: &[f64]) -> f64 {
    let error = (variance(a) / a.len() as f64 + variance(b) / b.len() as f64).sqrt();
    if mean(a) == mean(b) { 0.0 } else { (mean(a) - mean(b)) / error }
}

#[track_caller]
fn assert_engines_agree(keys: &str) {
    let scratch = replicates();
    run(&scratch, keys, "reads");
    run(&scratch, &format!("engine = 'counts'\n{keys}"), "counts");
    let samples = scratch.tsv("reads/samples.tsv");
    let groups = samples.texts("group");
    let kinds = BTreeSet::from_iter(&groups);
    for (table, group) in itertools::iproduct!(["counts.tsv", "abundance.tsv"], &kinds) {
        let of_group = |row: Vec<f64>| {
            let own = row.into_iter().zip(&groups).filter(|&(_, own)| own == *group);
            Vec::from_iter(own.map(|(value, _)| value))
        };
        let [reads, counts] = ["reads", "counts"]
            .map(|engine| rows(&scratch, &format!("{engine}/{table}")).into_iter().map(of_group));
        let kos = Vec::from_iter(reads.zip(counts).filter(|(a, b)| mean(a) + mean(b) > 2.0));
        assert!(kos.len() > 200, "{} KOs", kos.len());
        let over_kos = |of: fn(&[f64], &[f64]) -> f64| {
            mean(&Vec::from_iter(kos.iter().map(|(a, b)| of(a, b))))
        };
        // Chance alone gives 0 and about 1.05, and then 0 for the variances.
        let (shift, square) = (over_kos(z), over_kos(|a, b| z(a, b).powi(2)));
        let spread = over_kos(|a, b| (variance(a) / variance(b)).ln());
        assert!(shift.abs() < 0.2 && square < 1.35, "{table}: {shift}, {square}");
        assert!(spread.abs() < 0.1, "{table}: {spread}");
    }
    let columns = [
        ("summary.tsv", &["reads", "bases", "assigned", "unlabelled", "no_hit", "distance"][..]),
        ("summary.tsv", &["low_complexity", "marker_reads"]),
        ("sample_scores.tsv", &["slope", "pathway_ratio"]),
    ];
    for (table, names) in columns {
        let tables = ["reads", "counts"].map(|engine| scratch.tsv(&format!("{engine}/{table}")));
        for name in names {
            let [reads, counts] = tables.each_ref().map(|table| table.numbers(name));
            assert_eq!(reads.len(), counts.len());
            // The scores have a run of rows for each method.
            for (a, b) in reads.chunks(REPLICATES).zip(counts.chunks(REPLICATES)) {
                assert!(z(a, b).abs() < 4.0, "{name}: {} and {}", mean(a), mean(b));
            }
        }
    }
}

#[test]
fn in_the_reference_with_planted_changes() {
    assert_engines_agree(
        "sequencing.reads = 6000\ncommunity.cases = { gained = 40, lost = 40, size_factor = 1.1 }",
    );
}

#[test]
fn held_out_with_pairs_indels_and_gc_bias() {
    assert_engines_agree(
        "reference.held_out = true\nprofile_coverage = 32\n\
         sequencing = { reads = 5000, paired = true, indel_rate = 0.002, gc_bias = 1 }",
    );
}

#[test]
fn with_long_reads() {
    assert_engines_agree(
        "profile_coverage = 64\nsequencing = { reads = 1500, read_length = 600, error_rate = 0.02 }",
    );
}

#[test]
fn with_a_host() {
    assert_engines_agree("profile_coverage = 4\nsequencing = { reads = 6000, host_share = 0.4 }");
}

#[test]
fn the_stated_error_of_profiles_bounds_the_true_one_closely() {
    let scratch = replicates();
    let keys = "engine = 'counts'\nreference.held_out = true\nsequencing.reads = '100M'";
    run(&scratch, &format!("{keys}\nprofile_coverage = 4"), "coarse");
    run(&scratch, &format!("{keys}\nprofile_coverage = 64"), "fine");
    let [coarse, fine] = ["coarse", "fine"].map(|out| rows(&scratch, &format!("{out}/counts.tsv")));
    let error: f64 = coarse.iter().zip(&fine).map(|(a, b)| (mean(a) - mean(b)).powi(2)).sum();
    let noise: f64 = coarse.iter().map(|counts| variance(counts)).sum();
    let stated = scratch.tsv("coarse/profile_error.tsv").number("R1", "error_to_noise");
    let share = (error / noise).sqrt() / stated;
    assert!((0.6..1.1).contains(&share), "{share} of {stated}");
}

#[test]
fn cases_and_controls_share_the_error_of_profiles() {
    let scratch = replicates();
    let keys =
        "engine = 'counts'\nsequencing.reads = '1G'\ncommunity.cases = { gained = 9, lost = 9 }";
    run(&scratch, keys, "out");
    let (names, counts) = (scratch.tsv("out/counts.tsv"), rows(&scratch, "out/counts.tsv"));
    let truth = scratch.tsv("out/truth.tsv");
    let samples = scratch.tsv("out/samples.tsv");
    let (sizes, groups) = (samples.numbers("average_genome_size"), samples.texts("group"));
    let pair = ["control", "case"].map(|group| groups.iter().position(|&g| g == group).unwrap());
    // By how much each KO's change differs from the true one, as a share of its count.
    let errors = names.texts("ko").into_iter().zip(counts).filter_map(|(ko, counts)| {
        let [control, case] = pair.map(|at| truth.number(ko, &samples.rows[at][0]));
        let seen = counts[pair[1]] * sizes[pair[1]] / (counts[pair[0]] * sizes[pair[0]]);
        (control > 0.0).then(|| (case != control, (seen - case / control).abs()))
    });
    let (planted, null): (Vec<_>, Vec<_>) = errors.partition(|&(is_planted, _)| is_planted);
    let within = |errors: &[(bool, f64)], most: f64| {
        errors.iter().filter(|&&(_, error)| error < most).count() as f64 / errors.len() as f64
    };
    // Profiles of their own would differ by about 1% for each KO.
    assert!(within(&null, 0.005) > 0.95, "{}", within(&null, 0.005));
    assert!(planted.len() > 9 && within(&planted, 0.2) > 0.8, "{planted:?}");
}
