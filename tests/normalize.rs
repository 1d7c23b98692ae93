//! `normalize` with the marker methods, and `classic`.

mod classic;
mod lengths;
mod real;

use musicc_core::{
    markers, random,
    stats::summary::{cov, median},
};

use crate::support::{Scratch, Tsv, fixture};

/// A small table with a known bias; see `fixtures/markers/regenerate.py`.
pub fn kos() -> Tsv {
    Tsv::parse(&std::fs::read_to_string(fixture("markers/kos.tsv")).unwrap())
}

/// The text of `table` after `change(id, sample, value)`; `None` in a first cell drops the row.
pub fn changed(table: &Tsv, mut change: impl FnMut(&str, usize, f64) -> Option<f64>) -> String {
    let mut text = table.header.join("\t") + "\n";
    for row in &table.rows {
        let cells = row[1..].iter().enumerate().map(|(sample, cell)| {
            change(&row[0], sample, cell.parse().unwrap()).map(|value| value.to_string())
        });
        if let Some(cells) = cells.collect::<Option<Vec<_>>>() {
            text += &format!("{}\t{}\n", row[0], cells.join("\t"));
        }
    }
    text
}

fn ids(kos: Vec<musicc_core::Ko>) -> Vec<String> {
    kos.into_iter().map(String::from).collect()
}

/// A sample's values of those `genes` that the table has.
fn values_of(table: &Tsv, genes: &[String], sample: &str) -> Vec<f64> {
    let cells = table.rows.iter().zip(table.numbers(sample));
    cells
        .filter(|(row, value)| genes.contains(&row[0]) && !value.is_nan())
        .map(|(_, v)| v)
        .collect()
}

/// The median share of the semi-markers' relative variance that is gone `after`.
fn removed(before: &Tsv, after: &Tsv) -> f64 {
    let semi = ids(markers::semi());
    let variance = |table, sample| cov(&values_of(table, &semi, sample)).powi(2);
    let shares = after.header[1..].iter().map(|s| 1.0 - variance(after, s) / variance(before, s));
    median(&mut shares.filter(|share| share.is_finite()).collect::<Vec<_>>())
}

#[track_caller]
fn assert_close(found: &Tsv, expected: &Tsv, tolerance: f64) {
    assert_eq!(found.rows.len(), expected.rows.len());
    for sample in &expected.header[1..] {
        let (values, wanted) = (found.numbers(sample), expected.numbers(sample));
        for (row, wanted) in expected.rows.iter().zip(wanted) {
            let value = values[found.rows.iter().position(|cells| cells[0] == row[0]).unwrap()];
            assert!(
                (value - wanted).abs() <= tolerance * wanted,
                "{} in {sample}: {value} for {wanted}",
                row[0]
            );
        }
    }
}

fn normalized(dir: &Scratch, table: &str, options: &[&str]) -> Tsv {
    Tsv::parse(&dir.ok(&[&["normalize", table], options].concat()).stdout)
}

#[test]
fn inter_divides_by_the_median_marker_and_reports_it() {
    let (dir, input) = (Scratch::new(), kos());
    let output =
        normalized(&dir, &fixture("markers/kos.tsv"), &["--method", "inter", "--factors", "f.tsv"]);
    for sample in &input.header[1..] {
        let factor = median(&mut values_of(&input, &ids(markers::universal()), sample));
        assert_eq!(dir.tsv("f.tsv").number(sample, "factor"), factor);
        assert_eq!(output.number("K00001", sample), input.number("K00001", sample) / factor);
    }
}

#[test]
fn musicc_removes_a_known_bias_from_genes_that_it_never_saw() {
    let (dir, path) = (Scratch::new(), fixture("markers/kos.tsv"));
    let printed = dir.ok(&["normalize", &path]);
    for words in ["which musicc corrects", "have no features", "semi-markers", "pairs", "clusters"]
    {
        assert!(printed.stderr.contains(words), "{}", printed.stderr);
    }
    let ours = Tsv::parse(&printed.stdout);
    let published = normalized(&dir, &path, &["--method", "musicc-2015"]);
    assert!(removed(&kos(), &ours) > 1.7 * removed(&kos(), &published));
    for sample in &ours.header[1..] {
        let copies = |genes| median(&mut values_of(&ours, &ids(genes), sample));
        assert!((copies(markers::universal()) - 1.0).abs() < 1e-12);
        assert!((copies(markers::semi()) - 1.0).abs() < 0.05);
        // The fixture's noise, which no model can remove, has a standard deviation of 0.064.
        assert!(cov(&values_of(&ours, &ids(markers::semi()), sample)) < 1.3 * 0.064);
    }
}

#[test]
fn musicc_equals_inter_when_markers_vary_only_by_chance() {
    let dir = Scratch::new();
    for seed in 0..5 {
        let mut stream = random::stream(seed, "noise", &[]);
        let noise = |_: &str, _, _| Some((0.3 * random::normal(&mut stream)).exp());
        dir.write("noise.tsv", changed(&kos(), noise));
        let ours = dir.ok(&["normalize", "noise.tsv"]);
        assert!(ours.stderr.contains("musicc equals inter"), "{}", ours.stderr);
        assert_eq!(ours.stdout, dir.ok(&["normalize", "noise.tsv", "--method", "inter"]).stdout);
    }
}

#[test]
fn results_depend_on_neither_threads_nor_row_order() {
    let (dir, mut reversed) = (Scratch::new(), kos());
    reversed.rows.reverse();
    dir.write("reversed.tsv", changed(&reversed, |_, _, value| Some(value)));
    for method in ["musicc", "musicc-2015", "musicc-generic"] {
        let one =
            normalized(&dir, &fixture("markers/kos.tsv"), &["--method", method, "--threads", "1"]);
        assert_close(
            &normalized(&dir, "reversed.tsv", &["--method", method, "--threads", "3"]),
            &one,
            0.0,
        );
    }
}

#[test]
fn a_sample_with_too_few_markers_is_na_and_disturbs_no_other() {
    let (dir, universal) = (Scratch::new(), ids(markers::universal()));
    let keeping = |kept: usize| {
        let is_lost = |id: &str| universal[kept..].iter().any(|marker| marker == id);
        changed(&kos(), |id, sample, value| {
            Some(if sample == 7 && is_lost(id) { 0.0 } else { value })
        })
    };
    dir.write("49.tsv", keeping(49));
    dir.write("50.tsv", keeping(50));
    let seven = keeping(49)
        .lines()
        .map(|line| line.rsplit_once('\t').unwrap().0.to_owned())
        .collect::<Vec<_>>();
    dir.write("seven.tsv", seven.join("\n"));
    for method in ["inter", "musicc", "musicc-2015", "musicc-generic"] {
        let printed = dir.ok(&["normalize", "49.tsv", "--method", method]);
        assert!(printed.stderr.contains("S8 (49)"), "{}", printed.stderr);
        let output = Tsv::parse(&printed.stdout);
        assert!(output.texts("S8").iter().all(|&cell| cell == "NA"));
        assert_close(&output, &normalized(&dir, "seven.tsv", &["--method", method]), 1e-12);
        assert!(
            normalized(&dir, "50.tsv", &["--method", method])
                .numbers("S8")
                .iter()
                .all(|&v| v >= 0.0)
        );
    }
}

#[test]
fn zeros_count_in_the_median_and_absent_rows_do_not() {
    let dir = Scratch::new();
    let universal = ids(markers::universal());
    let rows = |count: usize| {
        let value = |i: usize| if i < 51 { i + 1 } else { 0 };
        (0..count).fold("KO\tA\n".to_owned(), |text, i| {
            text + &format!("{}\t{}\n", universal[i], value(i))
        })
    };
    for (count, factor) in [(51, 26.0), (76, 13.5)] {
        dir.write("t.tsv", rows(count));
        normalized(
            &dir,
            "t.tsv",
            &["--method", "inter", "--lengths", "none", "--factors", "f.tsv"],
        );
        assert_eq!(dir.tsv("f.tsv").number("A", "factor"), factor);
    }
}

#[test]
fn a_table_without_markers_is_refused_with_its_kind_of_ids() {
    let dir = Scratch::new();
    dir.write("ec.tsv", "id\tA\tB\nEC:1.1.1.1\t1\t2\nEC:2.7.7.6\t3\t4\n");
    dir.fails(&["normalize", "ec.tsv", "-o", "out.tsv"], &["0 of the 76", "EC numbers", "tmm"]);
    assert!(!dir.path("out.tsv").exists());
}

#[test]
fn cog_tables_use_the_cog_markers() {
    let dir = Scratch::new();
    let rows: String = markers::cogs().iter().map(|cog| format!("{cog}\t4\n")).collect();
    dir.write("cogs.tsv", format!("COG\tA\nCOG0001\t6\n{rows}"));
    assert_eq!(normalized(&dir, "cogs.tsv", &[]).number("COG0001", "A"), 1.5);
    dir.fails(&["normalize", "cogs.tsv", "--method", "musicc-generic"], &["features"]);
}

#[test]
fn own_markers_and_features_correct_a_table_of_other_ids() {
    let dir = Scratch::new();
    let (mut table, mut features) =
        ("gene\tA\tB\n".to_owned(), "name,id,mean_length,gc,flat\n".to_owned());
    for gene in 0..60 {
        let gc = f64::from(gene * 7 % 20) / 10.0 - 1.0;
        let value = (0.3 * gc).exp() * if gene < 40 { 1.0 } else { 3.0 };
        table += &format!("og{gene}\t{}\t{}\n", 10.0 * value, 20.0 * value);
        features += &format!(
            "a gene,og{gene},{},{gc},{}\n",
            300 + 50 * gene,
            if gene == 3 { "NA" } else { "1" }
        );
    }
    dir.write("t.tsv", table);
    dir.write("features.csv", features);
    dir.write("markers.txt", (0..40).map(|gene| format!("og{gene}\n")).collect::<String>());
    let output =
        normalized(&dir, "t.tsv", &["--markers", "markers.txt", "--features", "features.csv"]);
    assert!(output.numbers("B")[40..].iter().all(|copies| (copies - 3.0).abs() < 0.05));
    dir.fails(
        &["normalize", "t.tsv", "--markers", "markers.txt"],
        &["known length", "--lengths none"],
    );
}

#[test]
fn no_output_replaces_an_input_or_another_output() {
    let dir = Scratch::new();
    dir.write("t.tsv", changed(&kos(), |_, _, value| Some(value)));
    dir.fails(&["normalize", "t.tsv", "--factors", "./t.tsv"], &["overwrite the input"]);
    dir.exits(2, &["normalize", "t.tsv", "--factors", "./a.tsv", "-o", "a.tsv"]);
    dir.fails(&["normalize", "t.tsv", "--method", "ags-true"], &["table alone"]);
}
