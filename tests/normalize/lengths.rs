//! The gene-length check and `--lengths`.

use musicc_core::markers::mean_length;

use super::{assert_close, changed, kos, normalized};
use crate::support::Scratch;

/// The fixture's genes of known length, times length to the `power` of each sample.
fn times_length(power: impl Fn(usize) -> f64) -> String {
    changed(&kos(), |id, sample, value| Some(value * mean_length(id)?.powf(power(sample))))
}

#[test]
fn tables_that_are_not_corrected_once_are_refused() {
    let dir = Scratch::new();
    let remedies = ["--lengths FILE", "--lengths builtin", "--lengths none", "TPM"];
    let cases: [(&dyn Fn(usize) -> f64, &str); 6] = [
        (&|_| 1.0, "not corrected for gene length"),
        (&|_| 0.55, "unclear"),
        (&|_| -1.0, "twice"),
        (&|sample| f64::from(sample % 2 == 0), "mixes"),
        (&|sample| f64::from(sample == 2), "not in S3"),
        (&|sample| -f64::from(sample == 2), "not in S3"),
    ];
    for (power, cause) in cases {
        dir.write("t.tsv", times_length(power));
        dir.fails(&["normalize", "t.tsv"], &[&remedies[..], &[cause]].concat());
        assert!(dir.ok(&["normalize", "t.tsv", "--lengths", "none"]).stderr.contains(cause));
    }
}

#[test]
fn dividing_by_length_restores_the_copy_numbers_but_never_twice() {
    let dir = Scratch::new();
    dir.write("corrected.tsv", times_length(|_| 0.0));
    dir.write("tilted.tsv", times_length(|_| 0.4));
    dir.write("counts.tsv", times_length(|_| 1.0) + "K25001" + &"\t1".repeat(8));
    let lengths = kos()
        .rows
        .into_iter()
        .filter_map(|row| Some(format!("ko:{}\t{}\n", row[0], mean_length(&row[0])?)));
    dir.write("lengths.tsv", lengths.collect::<String>());
    let expected = normalized(&dir, "corrected.tsv", &[]);
    for lengths in ["builtin", "lengths.tsv"] {
        let printed = dir.ok(&["normalize", "counts.tsv", "--lengths", lengths, "-o", "out.tsv"]);
        assert!(printed.stderr.contains("note: 1 of"), "{}", printed.stderr);
        let mut output = dir.tsv("out.tsv");
        assert_eq!(output.rows.pop().unwrap()[..2], ["K25001", "NA"]);
        assert_close(&output, &expected, 1e-9);
        for table in ["corrected.tsv", "tilted.tsv"] {
            dir.fails(&["normalize", table, "--lengths", lengths], &["twice", "leave out"]);
        }
    }
}

#[test]
fn count_methods_are_fitted_on_counts_and_applied_after_the_division() {
    let dir = Scratch::new();
    dir.write("t.tsv", "id\tA\tB\na\t10\t80\nb\t10\t0\n");
    dir.write("lengths.csv", "Gene,Name,Length\na,x,500\nb,y,2000\n");
    let output = normalized(&dir, "t.tsv", &["--method", "total", "--lengths", "lengths.csv"]);
    assert!((output.number("a", "A") - 40.0).abs() < 1e-9);
    assert!((output.number("b", "A") - 10.0).abs() < 1e-9);
}

#[test]
fn faults_in_a_lengths_file_are_placed() {
    let dir = Scratch::new();
    dir.write("t.tsv", times_length(|_| 1.0));
    for (text, words) in [
        ("ko\tlength\nK00001\t-5\n", ["l.tsv:2", "negative"]),
        ("K00001\t5\nK00002\tlong\n", ["l.tsv:2", "long"]),
        ("K00001\t5\nK00001\t6\n", ["l.tsv:2", "two lengths"]),
        ("K00001\t5\n", ["marker genes", "known length"]),
        ("gene1\t5\n", ["none of the table's ids", "known length"]),
    ] {
        dir.write("l.tsv", text);
        dir.fails(&["normalize", "t.tsv", "--lengths", "l.tsv"], &words);
    }
}

#[test]
fn a_length_column_is_used_only_if_the_table_is_uncorrected() {
    let dir = Scratch::new();
    dir.write("corrected.tsv", times_length(|_| 0.0));
    for power in [0.0, 1.0] {
        let with_length = |line: &str| {
            let (id, values) = line.split_once('\t').unwrap();
            let length = mean_length(id).map_or("Length".to_owned(), |bases| bases.to_string());
            format!("{id}\t{length}\t{values}\n")
        };
        dir.write("t.tsv", times_length(|_| power).lines().map(with_length).collect::<String>());
        assert_close(
            &normalized(&dir, "t.tsv", &[]),
            &normalized(&dir, "corrected.tsv", &[]),
            1e-9,
        );
    }
}
