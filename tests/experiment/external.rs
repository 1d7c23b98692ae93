//! A user's own methods and mappers.

use std::fs;

use crate::support::{Scratch, fixture};

fn write_spec(scratch: &Scratch, externals: &str) {
    let tiny = fs::read_to_string(fixture("experiment/tiny.toml")).unwrap();
    let spec = format!("methods = ['relative']\nreference.compare = false\n{tiny}{externals}");
    scratch.write("design/spec.toml", spec);
}

#[test]
fn a_method_is_scored_beside_the_others_and_a_failure_loses_nothing() {
    let scratch = Scratch::new();
    write_spec(
        &scratch,
        "[[external]]\nname = 'sums'\ncommand = ['sh', 'sums.sh', '{abundance}', '{factors}']\n\
         [[external]]\nname = 'absent'\ncommand = ['./absent', '{counts}', '{table}']\n",
    );
    scratch.write(
        "design/sums.sh",
        r#"awk 'NR == 1 { split($0, name) } NR > 1 { for (i = 2; i <= NF; i++) sum[i] += $i }
                END { for (i in sum) printf "%s\t%.12g\n", name[i], sum[i] }' "$1" > "$2""#,
    );
    let printed = scratch.exits(1, &["experiment", "design/spec.toml", "-o", "out"]);
    assert!(printed.stderr.contains("absent: failed"));
    let scores = scratch.tsv("out/scores.tsv");
    let [theirs, ours] = ["sums", "relative"].map(|method| scores.number(method, "slope_cov"));
    assert!((theirs / ours - 1.0).abs() < 1e-9);
    assert!(scores.number("absent", "slope_cov").is_nan());

    scratch.write("design/sums.sh", "echo '<broken>' >&2; exit 3");
    let printed = scratch.exits(1, &["experiment", "out/spec.toml", "-o", "out"]);
    assert!(printed.stderr.contains("already done") && printed.stderr.contains("<broken>"));
    assert!(!scratch.path("out/estimates/sums.tsv").exists());
    assert!(!scratch.read("out/report.html").contains("<broken>"));
}

#[test]
fn a_mappers_hits_are_counted_and_its_script_is_an_input() {
    let scratch = Scratch::new();
    write_spec(
        &scratch,
        "[[external_mapper]]\nname = 'first'\nmethods = ['relative']\n\
         command = ['sh', '-c', 'sh first.sh {proteins} {reads} {hits} 2>> log']\n\
         [[external_mapper]]\nname = 'silent'\ncommand = ['true', '{reads}', '{hits}']\n",
    );
    // Gives every read to the first protein of K02386.
    let script = r#"protein=$(awk '/K02386/ { print substr($1, 2); exit }' "$1")
        awk -v p="$protein" -v OFS='\t' 'NR % 4 == 1 {
            print substr($1, 2), p, 100, 33, 0, 0, 1, 99, 1, 33, "1e-10", 70 }' "$2" > "$3""#;
    scratch.write("design/first.sh", script);
    scratch.exits(1, &["experiment", "design/spec.toml", "-o", "out"]);
    assert_eq!(scratch.tsv("out/estimates/relative@first.tsv").number("K02386", "S03"), 1.0);
    let scores = scratch.tsv("out/scores.tsv");
    assert_eq!(scores.texts("method"), ["relative", "relative@first", "inter@silent"]);
    assert!(scores.texts("status")[2].starts_with("failed: on sample S01"));

    scratch.write("design/first.sh", "exit 1");
    scratch.fails(&["experiment", "design/spec.toml", "-o", "out"], &["relative@first: failed"]);
    assert!(!scratch.path("out/estimates/relative@first.tsv").exists());
}

#[test]
fn counts_that_come_back_unchanged_score_as_factors_of_one() {
    let scratch = Scratch::new();
    write_spec(&scratch, "[[external]]\nname = 'copy'\ncommand = ['cp', '{counts}', '{table}']\n");
    scratch.ok(&["experiment", "design/spec.toml", "-o", "out", "--methods", "none"]);
    assert_eq!(scratch.read("out/estimates/copy.tsv"), scratch.read("out/abundance.tsv"));
    let scores = scratch.tsv("out/scores.tsv");
    assert_eq!(scores.rows[0][1..], scores.rows[1][1..]);
}

#[test]
fn a_copied_project_resumes_with_its_own_script_and_genomes() {
    let scratch = Scratch::new();
    super::synthesize(&scratch, "design/genomes");
    write_spec(
        &scratch,
        "[[external]]\nname = 'own'\ncommand = ['sh', 'own.sh', '{abundance}', '{table}']\n",
    );
    scratch.write("design/own.sh", r#"cp "$1" "$2""#);
    let genomes = scratch.path("design/genomes").display().to_string();
    scratch.ok(&["experiment", "design/spec.toml", "--genomes", &genomes, "-o", "design/out"]);
    let expected = super::files(&scratch.path("design/out"));
    let script = musicc_core::io::checksum_file(&scratch.path("design/own.sh")).unwrap();
    assert!(scratch.read("design/out/manifest.json").contains(&script));

    for (name, bytes) in super::files(&scratch.path("design")) {
        scratch.write(&format!("far/copy/{name}"), bytes);
    }
    fs::remove_dir_all(scratch.path("design/genomes")).unwrap();
    scratch.write("design/own.sh", "exit 1");
    let printed = scratch.ok(&["experiment", "far/copy/out/spec.toml", "-o", "far/copy/out"]);
    assert!(printed.stderr.contains("already done") && !printed.stderr.contains("Indexing"));
    super::assert_same(&expected, &scratch.path("far/copy/out"));
}
