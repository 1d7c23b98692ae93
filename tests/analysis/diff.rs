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
        ("--test oglm", &[("p", "oglm"), ("q", "oglm_q"), ("log2_fold_change", "oglm_change")][..]),
        (
            "--test oglm --block batch --covariates age,sex",
            &[("p", "adjusted"), ("log2_fold_change", "adjusted_change")],
        ),
        ("--test oglm --covariates batch,sex,age", &[("p", "adjusted")]),
        ("--test wilcoxon", &[("p", "wilcoxon")]),
        ("--test wilcoxon --block household", &[("p", "paired")]),
        ("--test wilcoxon --covariates age", &[("p", "ranks")]),
    ] {
        let found = printed(&scratch, &format!("{DIFF} --method tmm --keep-depth {options}"));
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
fn the_rank_test_gives_the_shift_and_interval_of_r() {
    let scratch = study();
    let expected = scratch.tsv("expected.tsv");
    let found = printed(&scratch, &format!("{DIFF} --method tmm --keep-depth --test wilcoxon"));
    for (ours, theirs) in [("log2_fold_change", "shift"), ("low", "shift_low")] {
        let pairs = expected.texts("feature").into_iter().zip(expected.numbers(theirs));
        let pairs: Vec<_> = pairs.filter(|(_, shift)| !shift.is_nan()).collect();
        assert!(pairs.len() > 50);
        for (feature, shift) in pairs {
            assert!((found.number(feature, ours) - shift).abs() < 2e-3, "{theirs} of {feature}");
        }
    }
}

#[test]
fn the_default_suits_the_table_and_the_result_comes_first() {
    let scratch = study();
    let by_markers = "method marker-ratio (copies per genome), test moderated";
    let said = scratch.ok(&words(DIFF)).stderr;
    assert!(said.lines().next().unwrap().contains("higher in patient"), "{said}");
    assert!(said.contains(by_markers) && !said.contains("note:"), "{said}");
    scratch.ok(&words(
        "normalize counts.tsv --method relative --lengths lengths.tsv -o corrected.tsv",
    ));
    assert!(scratch.ok(&words(&DIFF.replace("counts", "corrected"))).stderr.contains(by_markers));

    let counts = scratch.tsv("counts.tsv");
    let halves =
        counts.rows.iter().map(|row| format!("g{}\t{}\n", &row[0][1..], row[1..].join(".5\t")));
    scratch.write("counts.tsv", counts.header.join("\t") + "\n" + &halves.collect::<String>());
    let said = scratch.ok(&words(DIFF)).stderr;
    assert!(said.contains("method tmm") && said.contains("not per genome"), "{said}");
    scratch.ok(&words("normalize counts.tsv --method total -o shares.tsv"));
    scratch.fails(&words(&DIFF.replace("counts", "shares")), &["not counts", "--method"]);
}

#[test]
fn counts_alone_are_tested_per_genome() {
    // The patients' genomes are smaller, so by shares of reads every marker would seem to rise.
    let found = printed(&study(), DIFF);
    let markers = musicc_core::markers::universal().into_iter().map(String::from);
    assert!(markers.filter(|marker| found.number(marker, "q") < 0.05).count() <= 3);
    assert!(found.numbers("q").iter().filter(|&&q| q < 0.05).count() > 50);
}

#[test]
fn every_test_agrees_with_its_own_effect_and_interval() {
    let scratch = study();
    for test in ["moderated", "oglm", "wilcoxon"] {
        for design in ["", "--block household", "--block batch", "--covariates age,sex"] {
            let found = printed(&scratch, &format!("{DIFF} --test {test} {design}"));
            let [p, change, low, high] =
                ["p", "log2_fold_change", "low", "high"].map(|c| found.numbers(c));
            let known = (0..p.len()).filter(|&row| !(p[row] + low[row] + high[row]).is_nan());
            assert!(known.clone().count() > 350, "{test} {design}");
            for row in known {
                let label = format!("{test} {design}: {:?}", found.rows[row]);
                assert!(low[row] <= change[row] && change[row] <= high[row], "{label}");
                let beyond = low[row].max(-high[row]);
                assert!(if p[row] < 0.05 { beyond >= 0.0 } else { beyond <= 0.0 }, "{label}");
            }
        }
    }
}

#[test]
fn one_large_value_does_not_turn_the_direction_against_the_test() {
    let scratch = Scratch::new();
    let value = |s: u32| {
        if s == 30 { 200.0 } else { f64::from(s % 30) / 100.0 + if s < 30 { 1.0 } else { 0.5 } }
    };
    let cells = |cell: &dyn Fn(u32) -> String| (0..60).map(cell).collect::<String>();
    let header = cells(&|s| format!("\ts{s}"));
    scratch.write("t.tsv", format!("id{header}\ng{}\n", cells(&|s| format!("\t{}", value(s)))));
    scratch.write(
        "m.tsv",
        format!("id\tgroup\n{}", cells(&|s| format!("s{s}\t{}\n", ["a", "b"][s as usize / 30]))),
    );
    let found = printed(&scratch, &format!("{SMALL} --test wilcoxon"));
    assert!(found.number("g", "q") < 1e-6 && found.number("g", "high") < 0.0);
    assert_eq!(found.texts("higher_in"), ["a"]);
}

#[test]
fn three_against_three_find_a_clear_change_and_the_rank_test_says_that_it_cannot() {
    let scratch = small();
    let row = |gene: usize| {
        let level = |s: usize| if gene == 0 && s >= 3 { 40.0 } else { 10.0 + gene as f64 };
        let noise = |s: usize| 1.0 + ((7 * gene + 3 * s * s + gene * s) % 11) as f64 / 100.0;
        format!(
            "g{gene}{}\n",
            (0..6).map(|s| format!("\t{}", level(s) * noise(s))).collect::<String>()
        )
    };
    scratch
        .write("t.tsv", format!("id\ta\tb\tc\td\te\tf\n{}", (0..80).map(row).collect::<String>()));
    let found = printed(&scratch, SMALL);
    assert_eq!(found.numbers("q").iter().filter(|&&q| q < 0.05).count(), 1);
    // The noise of g0 happens to be about 5% higher in the cases.
    let truth = 2.0 + (1.05 * 1.04 * 1.09 / (1.00 * 1.03 * 1.01_f64)).log2() / 3.0;
    assert!((found.number("g0", "log2_fold_change") - truth).abs() < 0.005);
    assert!(
        scratch.ok(&words(&format!("{SMALL} --test wilcoxon"))).stderr.contains("no p below 0.100")
    );
}

#[test]
fn the_report_holds_the_findings_and_replaces_only_a_report() {
    let scratch = study();
    let name = "<b>An enzyme with a name that is far too long for the axis of any figure</b>";
    let top = printed(&scratch, DIFF).rows[0][0].clone();
    scratch.write("modules.tsv", format!("M1\t{top} K00133\n"));
    scratch.write("names.tsv", format!("{top}\t{name}\n"));
    for options in [
        "--sets sets.gmt",
        "--definitions modules.tsv",
        "--group age",
        "--group batch --time sex",
        "--names names.tsv",
    ] {
        let diff = if options.contains("--group") {
            DIFF.replace("--group status", "")
        } else {
            DIFF.into()
        };
        scratch.ok(&words(&format!("{diff} {options} --report r.html")));
        let report = scratch.read("r.html");
        for part in
            ["figure-volcano", "figure-effects", "figure-samples", "figure-depth", "Smyth 2004"]
        {
            assert!(report.contains(part), "{options}: {part}");
        }
    }
    let report = scratch.read("r.html");
    assert!(report.contains("for the axis of any figure") && !report.contains("<b>An"));
    assert!(report.contains("…\n</text>") && report.contains(" *</td>"));
    scratch.write("page.html", "<!DOCTYPE html>\n<p>mine</p>\n");
    scratch.fails(&words(&format!("{DIFF} --report page.html")), &["would replace"]);
    scratch.fails(&words(&format!("{DIFF} --report counts.tsv")), &["overwrite"]);
}

#[test]
fn a_feature_of_unknown_length_is_still_tested() {
    let scratch = study();
    let p = |lengths| {
        printed(&scratch, &format!("{DIFF} --method inter --test wilcoxon --lengths {lengths}"))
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
    assert_eq!(found.number("rare", "p"), 1.0);
    assert!((found.number("only", "log2_fold_change") - 12_f64.log2()).abs() < 1e-12);
    assert_eq!(found.number("gap", "p"), 0.2);

    let found =
        printed(&scratch, &format!("{SMALL} --test oglm --case normal --min-prevalence 0.5"));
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
        ("sample\tgroup\na\tx\nb\ty\nc\tz\n", "at least 2"),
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
    let found = printed(&scratch, &format!("{SMALL} --test oglm"));
    assert_eq!(found.number("up", "log2_fold_change"), 2.0);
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
        "{command} --method marker-ratio,relative --other-controls other.tsv -o out"
    )));
    assert_eq!(scratch.tsv("out/methods/marker-ratio.tsv").numbers("p"), found.numbers("p"));
    assert!(scratch.tsv("out/methods/relative.tsv").numbers("q").iter().all(|&q| q < 0.05));
    let report = scratch.read("out/report.html");
    assert!(report.contains("Of the 6 pathways that some method finds, 4 (67%) depend"));
    // The same controls, given as another study's, recover everything.
    assert!(report.contains(">1 of 1<") && report.contains(">5 of 5<"));
    assert!(report.contains("Universal single-copy genes") && !report.contains("<script>"));
}
