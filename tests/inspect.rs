//! `inspect`.

use musicc_core::markers;

use crate::{
    normalize::{changed, kos},
    support::{Scratch, Tsv, fixture, shared},
};

fn inspect(dir: &Scratch, arguments: &[&str]) -> String {
    dir.ok(&[&["inspect", "-o", "out", "--force"], arguments].concat()).stderr
}

#[test]
fn the_statistics_match_r() {
    let dir = Scratch::new();
    let printed = inspect(
        &dir,
        &[&fixture("markers/kos.tsv"), "--metadata", &fixture("markers/samples.tsv")],
    );
    assert!(printed.contains("No: ") && printed.contains("by site"), "{printed}");
    let expected = Tsv::parse(&std::fs::read_to_string(fixture("markers/inspect.tsv")).unwrap());
    let check = |name: &str, file: &str, row: &str, column: &str| {
        let (ours, theirs) = (
            dir.tsv(&format!("out/{file}.tsv")).number(row, column),
            expected.number(name, "value"),
        );
        assert!((ours / theirs - 1.0).abs() < 1e-8, "{name}: {ours} against {theirs}");
    };
    check("kruskal_p", "groups", "gut", "p");
    for (file, row, columns) in [
        ("samples", "S1", &["marker_abundance"][..]),
        ("summary", "kos", &["length_slope", "length_slope_se"]),
        ("groups", "gut", &["between_relative"]),
        ("correlations", "marker_abundance", &["r", "p", "partial_r", "partial_p"]),
        ("pcoa", "S5", &["relative_1", "relative_2"]),
    ] {
        columns.iter().for_each(|column| check(column, file, row, column));
    }
}

#[test]
fn the_model_finds_the_planted_bias_and_none_in_noise() {
    let dir = Scratch::new();
    inspect(&dir, &[&fixture("markers/kos.tsv")]);
    assert!(dir.tsv("out/samples.tsv").numbers("held_out_r2").iter().all(|&r2| r2 > 0.1));
    let weights = dir.tsv("out/weights.tsv");
    let named = weights.texts("property").into_iter().zip(weights.numbers("weight"));
    assert!(named.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0.starts_with("GC_Me"));

    let mut stream = musicc_core::random::stream(1, "noise", &[]);
    dir.write(
        "noise.tsv",
        changed(&kos(), |_, _, _| Some(20.0 + musicc_core::random::normal(&mut stream))),
    );
    assert!(inspect(&dir, &["noise.tsv"]).contains("Yes: "));
    assert!(
        musicc_core::stats::summary::mean(&dir.tsv("out/samples.tsv").numbers("held_out_r2")) < 0.0
    );
    assert_eq!(dir.tsv("out/summary.tsv").texts("copy_numbers"), ["inter"]);
}

#[test]
fn normalization_brings_together_studies_that_differ_only_in_what_else_they_hold() {
    let dir = Scratch::new();
    let same = changed(&kos(), |_, _, value| Some(value));
    dir.write("a.tsv", &same);
    dir.write("b.tsv", same + "K29999" + &"\t50000".repeat(8));
    let set = |name: &str, ids: &[&str]| format!("{name}\tnone\t{}\n", ids.join("\t"));
    dir.write(
        "sets.gmt",
        kos()
            .texts("KO")
            .chunks(30)
            .map(|ids| set(&format!("set_{}", ids[0]), ids))
            .collect::<String>(),
    );
    let metadata = fixture("markers/samples.tsv");
    for options in [
        &["--metadata", &metadata][..],
        &["--metadata", &metadata, "--metadata", &metadata, "--sets", "sets.gmt"],
    ] {
        assert!(inspect(&dir, &[&["a.tsv", "b.tsv"], options].concat()).contains("by table"));
        let groups = dir.tsv("out/groups.tsv");
        assert!(groups.number("a", "between_relative") > 0.5);
        assert!(groups.number("a", "between_copy_number").abs() < 1e-9);
        assert_eq!(groups.number("gut", "samples"), 8.0);
    }
}

#[test]
fn unusable_samples_are_named_and_names_stay_text() {
    let dir = Scratch::new();
    let spoil = |id: &str, sample, value: f64| match sample {
        0 => Some(0.0),
        1 if id == "K00001" => Some(1e7),
        _ => Some(value),
    };
    dir.write("t.tsv", changed(&kos(), spoil).replacen("S1", "<b>S1", 1));
    assert!(inspect(&dir, &["t.tsv"]).contains("2 samples look unusable"));
    let samples = dir.tsv("out/samples.tsv");
    assert!(samples.texts("problems")[0].contains("too few markers"));
    assert_eq!(samples.texts("problems")[1..3], ["markers unusually rare", ""]);
    assert_eq!(dir.tsv("out/pcoa.tsv").rows.len(), 7);
    assert!(!dir.read("out/report.html").contains("<b>S1"));
}

#[test]
fn raw_counts_are_corrected_and_a_table_that_cannot_be_has_no_copy_numbers() {
    let dir = Scratch::new();
    dir.write("t.tsv", changed(&kos(), |id, _, value| Some(value * markers::mean_length(id)?)));
    assert!(inspect(&dir, &["t.tsv"]).contains("built-in gene lengths are used"));
    assert!(
        dir.read("out/report.html").contains("after its division here, the table is corrected")
    );
    assert_eq!(dir.tsv("out/summary.tsv").texts("copy_numbers"), ["musicc"]);
    dir.write("t.tsv", changed(&kos(), |id, _, value| Some(value / markers::mean_length(id)?)));
    assert!(inspect(&dir, &["t.tsv"]).contains("divided by gene length twice"));
    assert!(dir.tsv("out/pcoa.tsv").number("S1", "copy_number_1").is_nan());
}

#[test]
fn one_sample_and_identical_samples_give_a_report() {
    let dir = Scratch::new();
    let rows = |cells: &str| {
        markers::universal().iter().map(|ko| format!("{ko}{cells}\n")).collect::<String>()
    };
    dir.write("one.tsv", format!("KO\tA\n{}", rows("\t1")));
    assert!(inspect(&dir, &["one.tsv"]).contains("too few to tell"));
    dir.write("same.tsv", format!("KO\tA\tB\tC\n{}", rows("\t1\t1\t1")));
    assert!(inspect(&dir, &["same.tsv"]).contains("Yes: "));
    assert_eq!(dir.tsv("out/pcoa.tsv").numbers("relative_1"), [0.0; 3]);
}

#[test]
fn bad_requests_leave_no_folder() {
    let dir = Scratch::new();
    dir.write("ec.tsv", "id\tA\n1.1.1.1\t1\n");
    dir.fails(&["inspect", "ec.tsv", "-o", "out"], &["ec.tsv", "too few marker genes"]);
    let (table, metadata) = (fixture("markers/kos.tsv"), fixture("markers/samples.tsv"));
    dir.fails(
        &["inspect", &table, "--metadata", &metadata, "--group", "sex", "-o", "out"],
        &["sex", "site"],
    );
    assert!(!dir.path("out").exists());
}

#[test]
#[ignore = "needs the real data"]
fn published_studies_differ_in_marker_abundance_and_show_gene_bias() {
    let dir = Scratch::new();
    let [oral, crohn] =
        ["hmp_oral", "crohn_biscuit"].map(|name| shared(&format!("studies/{name}.tsv.gz")));
    assert!(inspect(&dir, &[&oral, &crohn]).contains("by table"));
    assert!(dir.tsv("out/summary.tsv").number("hmp_oral", "held_out_r2") > 0.5);
}
