//! The gene-length check and `--lengths`.

use musicc_core::{
    Cause, Unit,
    markers::builtin_length,
    method::{Evidence, registry},
    table,
};

use super::{assert_close, changed, kos, normalized};
use crate::support::Scratch;

fn mean_length(id: &str) -> Option<f64> {
    Some(builtin_length(id)?.bases)
}

/// The fixture's genes of known length, times length to the `power` of each sample.
fn times_length(power: impl Fn(usize) -> f64) -> String {
    changed(&kos(), |id, sample, value| Some(value * mean_length(id)?.powf(power(sample))))
}

#[test]
fn tables_that_no_one_division_corrects_are_refused() {
    let dir = Scratch::new();
    let cases: [(&dyn Fn(usize) -> f64, &str); 5] = [
        (&|_| -1.0, "twice, or is RNA"),
        (&|_| -0.65, "twice"),
        (&|sample| f64::from(sample % 2 == 0), "mixes"),
        (&|sample| f64::from(sample == 2), "not in S3"),
        (&|sample| -f64::from(sample == 2), "not in S3"),
    ];
    for (power, cause) in cases {
        dir.write("t.tsv", times_length(power));
        dir.fails(&["normalize", "t.tsv"], &["--lengths none", "TPM", cause]);
        assert!(dir.ok(&["normalize", "t.tsv", "--lengths", "none"]).stderr.contains(cause));
    }
}

/// Five known genes in 76 markers, times length to a `power`. K02469 and K00399 have no published length.
fn known_copies(power: f64) -> (String, [(&'static str, f64); 5]) {
    let genes =
        [("K00001", 0.5), ("K01190", 1.0), ("K02469", 1.0), ("K00399", 0.1), ("K00002", 2.0)];
    let markers = musicc_core::markers::universal().into_iter().map(|ko| (ko.to_string(), 1.0));
    let row = |(id, copies): (String, f64)| {
        let reads = 100.0 * copies * mean_length(&id).unwrap().powf(power);
        format!("{id}\t{}\t{}\n", reads.round(), (3.0 * reads).round())
    };
    let rows = markers.chain(genes.map(|(id, copies)| (id.to_owned(), copies))).map(row);
    (format!("KO\tA\tB\n{}", rows.collect::<String>()), genes)
}

#[test]
fn counts_of_reads_or_of_gene_fragments_get_built_in_lengths_unasked() {
    let dir = Scratch::new();
    for (power, options) in
        [(1.0, &[][..]), (0.6, &[]), (0.4, &[]), (0.6, &["--lengths", "builtin"])]
    {
        let (table, genes) = known_copies(power);
        dir.write("t.tsv", table);
        let printed =
            dir.ok(
                &[&["normalize", "t.tsv", "--method", "inter", "-o", "out.tsv"], options].concat()
            );
        assert_eq!(printed.stderr.contains("built-in gene lengths are used"), options.is_empty());
        for (ko, copies) in genes {
            assert!(
                (dir.tsv("out.tsv").number(ko, "B") / copies - 1.0).abs() < 0.05,
                "{ko} at {power}"
            );
        }
    }
}

#[test]
fn counts_of_rna_do_not_pass_for_corrected() {
    let dir = Scratch::new();
    let table = |power: f64, factor: f64| {
        let row = |ko: String| {
            let level = if ("K02863"..="K02996").contains(&&*ko) { factor } else { 1.0 };
            format!("\n{ko},{}", (500.0 * level * mean_length(&ko).unwrap().powf(power)).round())
        };
        let markers = musicc_core::markers::universal().into_iter().map(String::from);
        dir.write("t.csv", format!("KO,a{}", markers.map(row).collect::<String>()));
    };
    table(1.0, 5.0);
    dir.fails(&["normalize", "t.csv"], &["read counts of RNA", "count method"]);
    table(0.0, 1.3);
    dir.ok(&["normalize", "t.csv", "--method", "inter"]);
}

#[test]
fn the_share_that_rests_on_estimated_lengths_is_stated() {
    let dir = Scratch::new();
    let ids = (1..).map(|number| format!("K{number:05}"));
    let mut estimated =
        ids.filter(|id| builtin_length(id).is_some_and(|length| length.is_estimated));
    let (table, _) = known_copies(1.0);
    let rest: f64 = table.split_whitespace().filter_map(|cell| cell.parse::<f64>().ok()).sum();
    dir.write("t.tsv", format!("{table}{}\t{rest}\t0\n", estimated.next().unwrap()));
    assert!(dir.ok(&["normalize", "t.tsv"]).stderr.contains("1 of 82 features, with 50.0%"));
}

#[test]
fn counts_of_cogs_are_not_sent_to_lengths_that_they_lack() {
    let dir = Scratch::new();
    let markers = musicc_core::markers::cogs()
        .into_iter()
        .map(|id| format!("{id}\t{}\n", mean_length(&id).unwrap()));
    let others = (2000..2010).map(|number| format!("COG{number}\t500\n"));
    dir.write("t.tsv", format!("COG\tA\n{}", markers.chain(others).collect::<String>()));
    let message = dir.exits(1, &["normalize", "t.tsv"]).stderr;
    assert!(message.contains("--lengths FILE") && !message.contains("builtin"), "{message}");
}

#[test]
fn the_library_never_labels_counts_as_copy_numbers() {
    let dir = Scratch::new();
    dir.write("t.tsv", times_length(|_| 1.0));
    for (unit, cause) in
        [(Unit::Unknown, Cause::GeneLength), (Unit::Counts, Cause::Unit(Unit::Counts))]
    {
        let counts = table::read(&dir.path("t.tsv")).unwrap().table.with_unit(unit);
        let evidence = Evidence { abundance: Some(&counts), ..Evidence::default() };
        assert_eq!(registry::find("inter").unwrap().estimate(&evidence).unwrap_err().cause, cause);
    }
}

#[test]
fn dividing_by_length_restores_the_copy_numbers_but_never_twice() {
    let dir = Scratch::new();
    dir.write("corrected.tsv", times_length(|_| 0.0));
    dir.write("tilted.tsv", times_length(|_| 0.25));
    dir.write("counts.tsv", times_length(|_| 1.0) + "K99001" + &"\t1".repeat(8));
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
        assert_eq!(output.rows.pop().unwrap()[..2], ["K99001", "NA"]);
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

#[test]
fn noisy_markers_do_not_hide_a_partial_correction() {
    let dir = Scratch::new();
    let noisy = |power: f64, noise: f64| {
        let markers = musicc_core::markers::universal().into_iter().map(String::from);
        let by_length =
            itertools::Itertools::sorted_by_key(markers, |ko| mean_length(ko).unwrap() as u32);
        by_length.zip([noise, -noise].into_iter().cycle()).fold(
            "KO,a".to_owned(),
            |text, (ko, noise)| {
                format!(
                    "{text}\n{ko},{}",
                    100.0 * noise.exp() * mean_length(&ko).unwrap().powf(power)
                )
            },
        )
    };
    for power in [0.4, 0.68] {
        dir.write("t.csv", noisy(power, 0.35));
        assert!(
            dir.ok(&["normalize", "t.csv", "--method", "inter"]).stderr.contains("to the power")
        );
    }
    dir.write("t.csv", noisy(-0.6, 0.8));
    dir.fails(&["normalize", "t.csv"], &["twice"]);
}
