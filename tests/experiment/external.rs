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
    assert!(printed.stderr.contains("4 of 4 samples") && printed.stderr.contains("<broken>"));
    assert!(!scratch.path("out/estimates/sums.tsv").exists());
    assert!(!scratch.read("out/report.html").contains("<broken>"));
}

#[test]
fn a_mappers_hits_are_counted_and_its_script_is_an_input() {
    let scratch = Scratch::new();
    write_spec(
        &scratch,
        "[[external_mapper]]\nname = 'first'\nmethods = ['relative']\n\
         command = ['sh', 'first.sh', '{proteins}', '{reads}', '{hits}']\n\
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
    scratch.fails(&["experiment", "design/spec.toml", "-o", "out"], &["different `inputs`"]);
}
