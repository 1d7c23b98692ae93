use super::{DIFF, printed, study, words};
use crate::support::Scratch;

const SMALL: &str = "diff t.tsv --metadata m.tsv --group group --method none";

/// Three controls and three cases, and a seventh sample that the metadata lack.
fn small() -> Scratch {
    let scratch = Scratch::new();
    scratch.write(
        "t.tsv",
        "id\ta\tb\tc\td\te\tf\tg\nup\t1\t2\t3\t7\t8\t9\t1\nflat\t5\t5\t5\t5\t5\t5\t1\n\
         only\t0\t0\t0\t4\t6\t2\t1\nrare\t0\t0\t1\t0\t0\t4\t1\ngap\t1\tNA\t3\t5\t6\t7\t1\n",
    );
    scratch.write(
        "m.tsv",
        "sample\tgroup\nf\tCRC\ne\tcrc\nd\tCRC\nz\tCRC\na\tnormal\nb\tnormal\nc\tnormal\n",
    );
    scratch
}

#[test]
fn tests_and_fold_changes_match_r() {
    let scratch = study();
    let expected = scratch.tsv("expected.tsv");
    for (options, columns) in [
        ("", &[("p", "oglm"), ("q", "oglm_q"), ("log2_fold_change", "oglm_change")][..]),
        (
            "--block batch --covariates age,sex",
            &[("p", "adjusted"), ("log2_fold_change", "adjusted_change")],
        ),
        ("--covariates batch,sex,age", &[("p", "adjusted")]),
        ("--test wilcoxon", &[("p", "wilcoxon")]),
        ("--test wilcoxon --block household", &[("p", "paired")]),
        ("--test wilcoxon --covariates age", &[("p", "ranks")]),
    ] {
        let found = printed(&scratch, &format!("{DIFF} {options}"));
        for (ours, theirs) in columns {
            for (feature, expected) in
                expected.texts("feature").iter().zip(expected.numbers(theirs))
            {
                let found = found.number(feature, ours);
                assert!(
                    (found / expected - 1.0).abs() < 1e-3,
                    "{theirs} of {feature}: {found}, not {expected}"
                );
            }
        }
        assert!(found.number("K99999", "q").is_nan());
    }
}

#[test]
fn the_default_suits_the_table_and_is_printed() {
    let scratch = study();
    assert!(scratch.ok(&words(DIFF)).stderr.contains("method tmm, test oglm"));
    scratch.ok(&words(
        "normalize counts.tsv --method relative --lengths lengths.tsv -o corrected.tsv",
    ));
    let said = scratch.ok(&words(&DIFF.replace("counts", "corrected"))).stderr;
    assert!(
        said.contains("method musicc, test wilcoxon") && said.contains("higher in patient"),
        "{said}"
    );
    scratch.ok(&words("normalize counts.tsv --method total -o shares.tsv"));
    scratch.fails(&words(&DIFF.replace("counts", "shares")), &["not counts", "--method"]);

    let counts = scratch.tsv("counts.tsv");
    let halves = counts.rows.iter().map(|row| format!("{}\t{}\n", row[0], row[1..].join(".5\t")));
    scratch.write("counts.tsv", counts.header.join("\t") + "\n" + &halves.collect::<String>());
    assert!(scratch.ok(&words(DIFF)).stderr.contains("method tmm, test oglm"));
}

#[test]
fn a_feature_of_unknown_length_is_still_tested() {
    let scratch = study();
    let p = |lengths| {
        printed(&scratch, &format!("{DIFF} --method inter --lengths {lengths}"))
            .number("K90200", "p")
    };
    assert_eq!(p("builtin"), p("lengths.tsv"));
}

#[test]
fn zeros_gaps_and_constants_give_the_values_worked_by_hand() {
    let scratch = small();
    let found = printed(&scratch, &format!("{SMALL} --test wilcoxon --correction bonferroni"));
    assert_eq!((found.number("up", "log2_fold_change"), found.number("up", "p")), (2.0, 0.1));
    // Four features are tested, since the constant one stays out of the correction.
    assert_eq!(found.number("up", "q"), 0.4);
    assert!(found.number("flat", "p").is_nan());
    assert_eq!(found.number("rare", "log2_fold_change"), 2.0);
    assert!((found.number("only", "log2_fold_change") - 12_f64.log2()).abs() < 1e-12);
    assert_eq!(found.number("gap", "p"), 0.2);

    let found = printed(&scratch, &format!("{SMALL} --case normal --min-prevalence 0.5"));
    assert_eq!(found.number("up", "log2_fold_change"), -2.0);
    assert!(found.number("rare", "p").is_nan() && found.number("only", "p") < 0.05);
}

#[test]
fn unmatched_samples_and_unusable_requests_are_named() {
    let scratch = small();
    let said = scratch.ok(&words(SMALL)).stderr;
    assert!(
        said.contains("the table lacks (1): z") && said.contains("metadata lack (1): g"),
        "{said}"
    );
    scratch.fails(
        &words(&SMALL.replace("--group group", "--group site")),
        &["m.tsv", "choose from group"],
    );
    scratch.fails(&words(&format!("{SMALL} --case x")), &["CRC, normal"]);
    scratch.fails(&words(&format!("{SMALL} --covariates group")), &["determine the group"]);
    scratch.fails(&words(&format!("{SMALL} -o m.tsv")), &["overwrite"]);
    scratch.exits(2, &words(&format!("{SMALL},total")));
    for (metadata, cause) in [
        ("sample\tgroup\na\tx\nb\ty\nc\tz\n", "--case and --control"),
        ("sample\tgroup\na\tx\nb\ty\nc\ty\n", "at least 2"),
        ("sample\tgroup\na\tx\na\ty\n", "m.tsv:3"),
        ("a\tx\nb\ty\n", "header"),
        ("sample\tgroup\nS1\tx\n", "sample names"),
    ] {
        scratch.write("m.tsv", metadata);
        scratch.fails(&words(SMALL), &[cause]);
    }
}

#[test]
fn names_that_r_changed_still_match() {
    let scratch = Scratch::new();
    scratch.write("t.tsv", "id\tX1.a\tX1.b\tX2.a\tX2.b\nup\t1\t3\t7\t9\n");
    scratch.write("m.tsv", "Group,Run\nx,1-a\nx,1-b\ny,2-a\ny,2-b\n");
    assert_eq!(printed(&scratch, SMALL).number("up", "log2_fold_change"), 2.0);
}

#[test]
fn repeated_samples_of_a_subject_count_once() {
    let scratch = Scratch::new();
    scratch.write("t.tsv", "id\ta\tb\tc\td\te\tf\tg\th\nup\t1\t2\t3\t4\t5\t6\t7\t8\n");
    scratch
        .write("m.tsv", "id,group,who\na,x,1\nb,x,1\nc,x,2\nd,x,2\ne,y,3\nf,y,3\ng,y,4\nh,y,4\n");
    let found = printed(&scratch, &format!("{SMALL} --test wilcoxon --block who"));
    assert_eq!(found.number("up", "p"), 1.0 / 3.0);
}

#[test]
fn the_tutorial_finds_what_was_planted_and_relative_abundance_finds_more() {
    let scratch = study();
    let command = format!("{DIFF} --lengths lengths.tsv --sets sets.gmt");
    let found = printed(&scratch, &command);
    let significant = found.numbers("q").iter().filter(|&&q| q < 0.05).count();
    assert_eq!((significant, found.rows.len()), (2, 6));
    assert!((found.number("flagellar", "log2_fold_change") - 1.0).abs() < 0.15);
    assert!((found.number("accessory", "log2_fold_change") - 0.6_f64.log2()).abs() < 0.15);
    let associated =
        found.rows.iter().zip(found.texts("associated")).filter(|(_, is)| *is == "yes");
    assert_eq!(associated.map(|(row, _)| &row[0]).collect::<Vec<_>>(), ["flagellar"]);

    let healthy = scratch.read("counts.tsv");
    let healthy =
        healthy.lines().map(|line| line.split('\t').take(13).collect::<Vec<_>>().join("\t") + "\n");
    scratch.write("other.tsv", healthy.collect::<String>());
    scratch.write("sets.gmt", scratch.read("sets.gmt").replace("Energy", "<script>"));
    scratch.ok(&words(&format!(
        "{command} --method musicc,relative --other-controls other.tsv -o out"
    )));
    assert_eq!(scratch.tsv("out/methods/musicc.tsv").numbers("p"), found.numbers("p"));
    assert!(scratch.tsv("out/methods/relative.tsv").numbers("q").iter().all(|&q| q < 0.05));
    let report = scratch.read("out/report.html");
    assert!(report.contains("Of the 6 pathways that some method finds, 4 (67%) depend"));
    // The same controls, given as another study's, recover everything.
    assert!(report.contains(">1 of 1<") && report.contains(">5 of 5<"));
    assert!(report.contains("Universal single-copy genes") && !report.contains("<script>"));
}
