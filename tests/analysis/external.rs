use super::{DIFF, result, study, words};
use crate::support::{Scratch, Tsv, root};

/// Writes each sample's sum as its factor, in another order than the table's.
const TOTALS: &str = r#"NR == 1 { split($0, name) } NR > 1 { for (i = 2; i <= NF; i++) sum[i] += $i }
END { for (i = NF; i > 1; i--) print name[i] "\t" sum[i] > out }"#;
const OWN_TOTAL: &str = "own=awk -f 'my totals.awk' -v out={factors} {counts}";
const RESAMPLE: &str =
    "resample counts.tsv --group-size 5 --scenario U --iterations 4 --methods total -o out";

fn with<'a>(line: &'a str, externals: &[&'a str]) -> Vec<&'a str> {
    words(line)
        .into_iter()
        .chain(externals.iter().flat_map(|&method| ["--external", method]))
        .collect()
}

fn scripts() -> Scratch {
    let scratch = study();
    scratch.write("my totals.awk", TOTALS);
    scratch
}

#[test]
fn factors_and_tables_give_what_the_same_builtin_method_gives() {
    let scratch = scripts();
    let copy = "own=cp {counts} {table}";
    for (builtin, own, test) in
        [("total", OWN_TOTAL, "moderated"), ("total", OWN_TOTAL, "oglm"), ("none", copy, "oglm")]
    {
        let diff = format!("{DIFF} --test {test}");
        let expected = super::printed(&scratch, &format!("{diff} --method {builtin}"));
        let found = Tsv::parse(&scratch.ok(&with(&diff, &[own])).stdout);
        for feature in expected.texts("feature").into_iter().take(50) {
            assert!(
                (found.number(feature, "p") / expected.number(feature, "p") - 1.0).abs() < 1e-6
            );
        }
    }
    scratch.ok(&with(RESAMPLE, &[OWN_TOTAL]));
    let paired = scratch.tsv("out/paired.tsv");
    assert!(paired.texts("method").contains(&"own"));
    assert!(["difference", "low", "high"].iter().flat_map(|c| paired.numbers(c)).all(|v| v == 0.0));
}

#[test]
fn a_failure_is_explained_and_loses_nothing_else() {
    let scratch = scripts();
    let broken = [
        "crash=sh -c 'echo out of luck >&2; exit 3' {counts} {factors}",
        "silent=true {counts} {factors}",
        "absent=no-such-program {counts} {factors}",
        "wrong=cp {counts} {factors}",
        "slow=sh -c 'exec sleep 20' {counts} {factors}",
    ];
    let causes = [
        "out of luck",
        "without writing {factors}",
        "no-such-program",
        "lacks the samples",
        "time limit",
    ];
    scratch.fails(&with(&format!("{RESAMPLE} --timeout 1"), &broken), &causes);
    assert!(result(&scratch.tsv("out/results.tsv"), ["5", "U", "total"], "tpr") > 0.0);
    assert!(scratch.read("out/report.html").contains("out of luck"));

    scratch.fails(&with(&format!("{DIFF} --method tmm -o diff"), &broken[..1]), &causes[..1]);
    assert_eq!(scratch.tsv("diff/methods/tmm.tsv").rows.len(), 386);
}

#[test]
fn a_command_that_breaks_the_contract_is_bad_usage() {
    let scratch = study();
    for method in [
        "cp {counts} {table}",
        "x=cp {counts}",
        "x=cp {count} {table}",
        "TMM=cp {counts} {table}",
        "../x=cp {counts} {table}",
        "x=",
    ] {
        scratch.exits(2, &with(DIFF, &[method]));
    }
}

#[test]
#[ignore = "needs Python, and R with edgeR"]
fn the_examples_keep_the_contract() {
    let scratch = study();
    for (program, script) in [("python3", "upper_decile.py"), ("Rscript", "edger_tmm.R")] {
        std::fs::copy(root().join("examples").join(script), scratch.path(script)).unwrap();
        let method = format!("example={program} {script} {{counts}} {{factors}}");
        let found = Tsv::parse(&scratch.ok(&with(DIFF, &[&method])).stdout);
        assert!(
            found.number("K02400", "log2_fold_change") > 0.5 && found.number("K02400", "q") < 0.05
        );
    }
}
