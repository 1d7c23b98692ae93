//! `classic` against what `run_musicc.py` wrote for the same table.

use musicc_core::{markers, stats::summary::mean};

use super::{assert_close, changed, ids, kos, normalized};
use crate::support::{Scratch, Tsv, fixture};

fn recorded(name: &str) -> String {
    std::fs::read_to_string(fixture(&format!("markers/{name}"))).unwrap()
}

#[test]
fn use_generic_matches_the_original_in_layout_values_and_scores() {
    let (dir, table) = (Scratch::new(), fixture("markers/kos.tsv"));
    let printed =
        dir.ok(&["classic", &table, "-if", "tab", "-n", "-c", "use_generic", "-perf", "-v"]);
    let (output, expected) = (dir.tsv("MUSiCC.tab"), Tsv::parse(&recorded("generic.tsv")));
    assert_eq!((&output.header, output.texts("KO")), (&expected.header, expected.texts("KO")));
    assert_close(&output, &expected, 1e-10);
    assert_close(&normalized(&dir, &table, &["--method", "musicc-generic"]), &output, 0.0);

    let scores = recorded("generic-performance.txt");
    assert_eq!(printed.stdout.lines().count(), 3);
    for (ours, theirs) in printed.stdout.lines().zip(scores.lines()) {
        let [ours, theirs] = [ours, theirs].map(|line| line.split_once(':').unwrap());
        assert_eq!(ours.0, theirs.0);
        let difference = ours.1.parse::<f64>().unwrap() - theirs.1.parse::<f64>().unwrap();
        assert!(difference.abs() < 1e-9, "{ours:?} against {theirs:?}");
    }
}

#[test]
fn learn_model_is_as_near_the_originals_mean_as_its_own_runs() {
    let (dir, table) = (Scratch::new(), fixture("markers/kos.tsv"));
    let [centre, spread] =
        ["learned-mean.tsv", "learned-sd.tsv"].map(|name| Tsv::parse(&recorded(name)));
    let cells =
        |table: &Tsv| table.header[1..].iter().flat_map(|s| table.numbers(s)).collect::<Vec<_>>();
    let mut squares = Vec::new();
    for seed in ["5", "4", "3", "2", "1"] {
        dir.ok(&["classic", &table, "-n", "-c", "learn_model", "--seed", seed]);
        let ours = cells(&dir.tsv("MUSiCC.tab"));
        squares
            .extend(ours.iter().zip(cells(&centre)).map(|(ours, centre)| (ours - centre).powi(2)));
    }
    let own = mean(&cells(&spread).iter().map(|sd| sd * sd).collect::<Vec<_>>());
    assert!((mean(&squares) / own).sqrt() < 1.5, "{} against {own}", mean(&squares));
    assert_close(
        &normalized(&dir, &table, &["--method", "musicc-2015"]),
        &dir.tsv("MUSiCC.tab"),
        0.0,
    );
}

#[test]
fn integers_are_not_truncated_and_prefixed_ids_are_understood() {
    let dir = Scratch::new();
    let integers = changed(&kos(), |_, _, value| Some(value.round()));
    dir.write("plain.tsv", &integers);
    dir.write("prefixed.csv", integers.replace("\nK", "\nko:K").replace('\t', ","));
    dir.ok(&["classic", "plain.tsv", "-c", "use_generic", "-of", "csv", "-o", "a"]);
    dir.ok(&[
        "--threads",
        "1",
        "classic",
        "prefixed.csv",
        "-if=csv",
        "--correct",
        "use_generic",
        "-of",
        "csv",
        "--out",
        "b",
    ]);
    assert_eq!(dir.read("a"), dir.read("b"));
    assert!(Tsv::parse(&dir.read("a").replace(',', "\t")).number("K00001", "S1").fract() > 0.0);
}

#[test]
fn an_unusable_sample_is_written_as_the_original_writes_it() {
    let dir = Scratch::new();
    dir.write(
        "t.tsv",
        changed(&kos(), |_, sample, value| Some(if sample == 0 { 0.0 } else { value })),
    );
    dir.ok(&["classic", "t.tsv", "-n"]);
    assert!(dir.tsv("MUSiCC.tab").texts("S1").iter().all(|&cell| cell == "NaN"));
}

#[test]
fn divisors_stay_positive_where_a_linear_model_predicts_below_zero() {
    let (dir, universal) = (Scratch::new(), ids(markers::universal()));
    let steep = |id: &str, _, value| {
        let is_marker = universal.iter().any(|marker| marker == id);
        Some(if is_marker { markers::mean_length(id)?.powi(3) } else { value })
    };
    dir.write("t.tsv", changed(&kos(), steep));
    assert!(
        dir.ok(&["classic", "t.tsv", "-n", "-c", "learn_model"]).stderr.contains("not corrected")
    );
    assert!(
        dir.tsv("MUSiCC.tab").numbers("S1").iter().all(|&value| value > 0.0 && value.is_finite())
    );
}
