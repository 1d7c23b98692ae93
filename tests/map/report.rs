//! `report.html` of `map`, `merge` and `count`.

use std::fs;

use itertools::Itertools;

use super::{
    fastq, indexed, map, read,
    taxa::{self, reads},
};
use crate::support::Scratch;

/// The paragraphs that open a folder's report.
fn verdict(scratch: &Scratch, folder: &str) -> String {
    let html = scratch.read(&format!("{folder}/report.html"));
    html.split("<div class=\"verdict\">").nth(1).unwrap().split("</div>").next().unwrap().into()
}

#[track_caller]
fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in: {text}");
    }
}

/// Writes a sample `sN.fq` for each number of reads, of which every second gets a KO.
fn samples(scratch: &Scratch, depths: impl IntoIterator<Item = usize>) -> Vec<String> {
    let two = [read(1, 0), read(9, 0)];
    let write = |(at, depth): (usize, usize)| {
        let name = format!("s{at}.fq");
        let own = fastq(two.iter().cycle().take(depth).cloned()).replace("@r", &format!("@{at}r"));
        scratch.write(&name, own);
        name
    };
    depths.into_iter().enumerate().map(write).collect()
}

fn map_all<'a>(files: &'a [String], more: &[&'a str]) -> Vec<&'a str> {
    map(&[&files.iter().map(String::as_str).collect_vec(), more].concat())
}

#[test]
fn it_names_the_samples_to_look_at_and_is_the_same_from_merge() {
    let scratch = taxa::indexed();
    scratch.write("good.fq", reads(&[("small", 40), ("big", 120)]));
    scratch.write("<i>&thin.fq", reads(&[("small", 9000)]));
    scratch.write("meta.csv", "sample,site\ngood,<b>gut\n<i>&thin,skin\n");
    let grouped = ["--metadata", "meta.csv", "--group", "Site"];
    scratch.ok(&map(
        &[&["good.fq", "<i>&thin.fq", "--threads", "3", "-o", "both"], &grouped[..]].concat()
    ));
    let html = scratch.read("both/report.html");
    assert!(!html.contains("<i>") && !html.contains("<b>gut") && !html.contains("NaN"));
    let summary = scratch.tsv("both/summary.tsv");
    let reason = summary.texts("reason")[1];
    assert_holds(&verdict(&scratch, "both"), &["1 of 2 samples is fine", "thin: ", reason]);
    let size = format!(">{:.2} Mb<", summary.number("good", "average_genome_size") / 1e6);
    assert_holds(&html, &["Composition", "s__G small", &size]);

    scratch.ok(&map(&[&["good.fq", "-o", "a"], &grouped[..]].concat()));
    assert_holds(&verdict(&scratch, "a"), &["The sample is fine.", "no groups are compared"]);
    scratch.ok(&map(&["<i>&thin.fq", "-o", "b"]));
    let merge = ["merge", "--index", "ref.idx", "a", "b", "--threads", "1", "-o", "merged"];
    scratch.ok(&[&merge[..], &grouped].concat());
    assert!(scratch.read("merged/report.html") == html);
}

#[test]
fn metadata_are_checked_first_and_may_change_without_mapping_again() {
    let scratch = indexed();
    let files = samples(&scratch, [200, 210, 220, 230, 240, 20, 22, 24, 26, 28, 2]);
    let row = |at: usize| format!("s{at}\t{}\t{}\t{}\n", at / 5 % 2, at % 2, 90 - at);
    let metadata = format!("sample\tbatch\tcage\tage\n{}", (0..11).map(row).join(""));
    scratch.write("meta.tsv", &metadata);
    let by = |column| map_all(&files, &["--metadata", "meta.tsv", "--group", column, "-o", "out"]);
    scratch.fails(&by("bacth"), &["meta.tsv", "no column \"bacth\"", "batch, cage, age"]);
    assert!(!scratch.path("out").exists());

    scratch.ok(&map_all(&files, &["-o", "out"]));
    assert!(!verdict(&scratch, "out").contains("differ"));
    assert!(scratch.ok(&by("cage")).stderr.contains("Mapping samples: already done"));
    assert_holds(
        &verdict(&scratch, "out"),
        &["cage show no clear difference in depth and mapping rate."],
    );
    scratch.ok(&by("batch"));
    assert_holds(&verdict(&scratch, "out"), &["Unlike the other samples: s10 (few reads)."]);
    scratch.ok(&by("age"));
    assert_holds(&verdict(&scratch, "out"), &["of age differ in depth. That can confound"]);
    let html = scratch.read("out/report.html");
    assert_holds(&html, &["Depth: a median of 23 in low age against 220 in high age"]);
    assert!(!html.contains("enome size"), "no sample has one");

    scratch.write("out/report.html", &metadata);
    let onto = map_all(&files, &["--metadata", "out/report.html", "--force", "-o", "out"]);
    scratch.fails(&onto, &["overwrite the input"]);
    fs::remove_file(scratch.path("out/report.html")).unwrap();
    scratch.ok(&by("age"));
    assert!(scratch.read("out/report.html") == html);
    assert!(scratch.read("out/manifest.json").contains("report.html"));
}

#[test]
fn many_samples_are_all_named_in_a_small_page() {
    let scratch = indexed();
    let files = samples(&scratch, (0..250).map(|at| 4 + at % 3));
    scratch.ok(&map_all(&files, &["-o", "out"]));
    let html = scratch.read("out/report.html");
    assert_holds(&html, &["All 250 samples need a look", "s0, s1, s2,", "s248, s249</p>"]);
    assert!(html.len() < 100_000, "{} bytes", html.len());
}

#[test]
fn hits_give_no_mapping_rate() {
    let scratch = indexed();
    scratch.write("gut.m8", "r1\tp0\t100\t33\t0\t0\t1\t99\t20\t52\t1e-9\t70\n");
    scratch.ok(&["count", "gut.m8", "--index", "ref.idx", "-o", "out"]);
    assert_holds(&verdict(&scratch, "out"), &["The sample needs a look.", "a depth of 1."]);
    assert!(!scratch.read("out/report.html").contains("Where the reads went"));
}
