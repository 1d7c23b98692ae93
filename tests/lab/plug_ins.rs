//! What external commands see in a lab, their parameters, and tests of the user's own.

use itertools::Itertools;

use super::{BASE, lab, values};
use crate::support::Scratch;

const STUDY: &str = "engine = 'counts'\nprofile_coverage = 2\n\
    community = { samples = 12, fold = 2, cases = { gained = 10, lost = 0, fold = 4, batches = { sigma = 0 } } }\n";

/// Calls a feature significant if its mean changes more than `least`-fold, and logs each call.
const BY_FOLD: &str = r#"BEGIN { FS = OFS = "\t"; print "call" >> "calls"; print "p", "logFC" > out }
NR == FNR { is_case[FNR] = $2 == "case"; next }
FNR > 1 { sum[0] = sum[1] = 1e-9; for (i = 2; i <= NF; i++) sum[is_case[i]] += $i
  fold = sum[1] / sum[0]; print $1, (fold > least ? 1e-9 : 1), log(fold) / log(2) > out }"#;

fn with_test(rest: &str) -> Scratch {
    let dir = lab(&format!(
        "{STUDY}[[external_test]]\nname = 'by.fold'\nparameters.least = 2.5\n\
         command = ['awk', '-v', 'out={{results}}', '-v', 'least={{least}}', '-f', 'fold.awk', '{{design}}', '{{normalized}}']\n{rest}"
    ));
    dir.write("fold.awk", BY_FOLD);
    dir
}

#[test]
fn a_test_follows_each_method_with_each_swept_value_and_is_called_once() {
    let dir = with_test(
        "[lab]\nseeds = 1\nshuffles = 0\nsweep.'external_test.by.fold.least' = [2.5, 100]\n",
    );
    let run = || dir.ok(&["experiment", "lab.toml", "-o", "out"]);
    run();
    let results = dir.tsv("out/results.tsv");
    let of = |measure| values(&results, "inter+by.fold", measure, "value");
    assert_eq!((of("power"), of("true_fdr")), (vec![1.0, 0.0], vec![0.0, 0.0]));
    assert!(of("effect_error")[0] < 0.2);
    assert_eq!(
        values(&results, "relative+by.fold", "power", "external_test.by.fold.least"),
        [2.5, 100.0]
    );
    let first = dir.read("out/manifest.json");
    run();
    assert_eq!((dir.read("calls").lines().count(), dir.read("out/manifest.json")), (4, first));
    dir.write("fold.awk", format!("{BY_FOLD}\n"));
    run();
    assert_eq!(dir.read("calls").lines().count(), 8);
}

#[test]
fn a_rule_that_ignores_the_variance_is_exposed_by_shuffled_groups_and_reversed_signs_by_a_note() {
    let dir = with_test("[lab]\nseeds = 3\n");
    let spec = dir.read("lab.toml").replace("least = 2.5", "least = 1.05");
    dir.write("lab.toml", spec.replace("gained = 10", "gained = 0, abundance = { raised = 1 }"));
    dir.ok(&["experiment", "lab.toml", "-o", "out"]);
    let summary = dir.tsv("out/summary.tsv");
    assert_eq!(values(&summary, "inter+by.fold", "shuffled_fdr", "mean"), [1.0]);
    assert!(values(&summary, "inter", "shuffled_fdr", "mean")[0] < 0.5);
    assert!(dir.read("out/report.html").contains("for relative+by.fold, inter+by.fold"));

    let dir = with_test("[lab]\nseeds = 1\n");
    dir.write("fold.awk", BY_FOLD.replace(", log(fold)", ", -log(fold)"));
    assert!(
        dir.ok(&["experiment", "lab.toml", "-o", "out"]).stderr.contains("point the wrong way")
    );
}

#[test]
fn a_test_that_fails_or_cannot_run_says_why() {
    let dir = with_test("[lab]\nseeds = 1\n");
    dir.write("fold.awk", r#"BEGIN { print "feature\tp\tlogFC\nK02406\t7\t1" > out }"#);
    dir.fails(
        &["experiment", "lab.toml", "-o", "out"],
        &["inter+by.fold", "{results}:2", "no probability"],
    );
    assert_eq!(values(&dir.tsv("out/results.tsv"), "inter", "power", "value").len(), 1);
    let spec = dir.read("lab.toml");
    for (old, new, words) in [
        ("seeds = 1", "sweep.external_test.other.least = [1, 2]", "one of its `parameters`"),
        ("parameters.least", "parameters.most", "\"most\" is not used"),
        ("'{design}', ", "", "needs {design} and {results}"),
        ("by.fold", "wilcoxon", "built-in test"),
        (
            ", cases = { gained = 10, lost = 0, fold = 4, batches = { sigma = 0 } }",
            "",
            "no groups to compare",
        ),
    ] {
        dir.write("bad.toml", spec.replace(old, new));
        dir.fails(&["experiment", "bad.toml", "-o", "bad"], &[words]);
    }
}

#[test]
fn a_method_sees_all_that_built_in_ones_do_on_both_engines() {
    let files = ["copy_number", "lengths", "markers", "properties", "totals", "identities"];
    // Four small genomes have copy numbers only if their relatives are near.
    let named = files.iter().map(|name| format!("{{{name}}}")).join(" ");
    let dir = lab(&format!(
        "community.samples = 2\nsequencing.reads = 60_000\nreference.held_out = true\nreference.divergence = 0.05\n\
         profile_coverage = 1\n\
         [[external]]\nname = 'look'\ncommand = ['sh', '-c', 'cp {named} .; cp {{abundance}} {{table}}']\n"
    ));
    for engine in ["reads", "counts"] {
        dir.ok(&["experiment", "lab.toml", "--no-comparison", "--engine", engine, "-o", engine]);
        let own = |name: &str| dir.tsv(&format!("{engine}/{name}.tsv"));
        let [copies, lengths, markers, properties, totals, identities] =
            files.map(|name| dir.tsv(&format!("{name}.tsv")));
        assert_eq!(copies.numbers("S02"), own("copy_number").numbers("S02"));
        assert!(
            (lengths.number("K02406", "length") - own("lengths").number("K02406", "length")).abs()
                < 0.001
        );
        assert_eq!(markers.rows.len(), 76);
        assert!(properties.rows.len() > 76 && properties.header.len() == 36);
        assert_eq!(totals.numbers("reads"), [60_000.0; 2]);
        let flagellin = identities.texts("feature").into_iter().zip(identities.numbers("S01"));
        let parts = flagellin.filter(|(ko, _)| *ko == "K02406").map(|(_, part)| part).collect_vec();
        let whole = own("abundance").number("K02406", "S01");
        assert!(parts.len() > 1 && (parts.iter().sum::<f64>() / whole - 1.0).abs() < 1e-6);
    }
}

#[test]
fn an_edited_renamed_or_removed_method_gives_a_fresh_runs_files_without_the_rest_being_redone() {
    let spec = |own: &str| format!("{BASE}{STUDY}lab.seeds = 2\n{own}");
    let method = |name: &str, input: &str| {
        spec(&format!(
            "[[external]]\nname = '{name}'\ncommand = ['bash', 'row.sh', '{{{input}}}', '{{factors}}']\n"
        ))
    };
    // Divides by one KO's row.
    let script = |ko: &str| {
        format!(r#"paste <(head -1 "$1" | tr '\t' '\n') <(grep {ko} "$1" | tr '\t' '\n') >"$2""#)
    };
    let dir = lab("");
    let steps = [
        (method("a", "counts"), "K02406"),
        (method("a", "counts"), "K02556"),
        (method("b", "abundance"), "K02556"),
        (spec(""), "K02556"),
    ];
    for (step, (spec, ko)) in steps.into_iter().enumerate() {
        dir.write("lab.toml", spec);
        dir.write("row.sh", script(ko));
        let counts = dir.path("out/runs/point-1-seed-1/counts.tsv");
        let written = || counts.metadata().and_then(|file| file.modified()).ok();
        let (before, fresh) = (written(), format!("fresh{step}"));
        for out in ["out", &fresh] {
            dir.ok(&["experiment", "lab.toml", "-o", out]);
        }
        assert_eq!(dir.read("out/manifest.json"), dir.read(&format!("{fresh}/manifest.json")));
        assert_eq!(dir.path("out/runs/point-1-seed-1/estimates/a.tsv").exists(), step < 2);
        assert_eq!(written() == before, [1, 2].contains(&step));
    }
}

#[test]
fn tables_that_diff_cannot_make_itself_are_tested_too() {
    let dir = lab(&format!(
        "{STUDY}lab.seeds = 1\n[[external]]\nname = 'logs'\ncommand = ['awk', '-v', 'out={{table}}', '-f', 'log.awk', '{{abundance}}']\n"
    ));
    let logs = r#"BEGIN { OFS = "\t" } NR > 1 { for (i = 2; i <= NF; i++) $i = log($i + 0.5) } { print > out }"#;
    dir.write("log.awk", logs);
    dir.ok(&["experiment", "lab.toml", "--methods", "rarefy", "--reads", "100k", "-o", "out"]);
    for method in ["rarefy", "logs"] {
        assert!(values(&dir.tsv("out/results.tsv"), method, "power", "value")[0] > 0.5, "{method}");
    }
}
