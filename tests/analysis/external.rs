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
    for column in ["difference", "low", "high"] {
        for (measure, value) in paired.texts("measure").into_iter().zip(paired.numbers(column)) {
            // awk prints six digits of a factor, which shows in the effects but not in their ranks.
            assert!(
                value == 0.0 || measure == "effect_error" && value.abs() < 1e-5,
                "{measure} {value}"
            );
        }
    }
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

#[test]
fn tests_are_scored_beside_those_of_diff_with_each_value_of_a_parameter() {
    let scratch = study();
    // The first five samples are the controls. Only the sign of the effect depends on the parameter.
    scratch.write(
        "fold.awk",
        r#"BEGIN { OFS = "\t"; print "gene", "pvalue", "log2FoldChange", "padj" > out }
        NR > 1 { a = b = 0.5; for (i = 2; i <= 6; i++) { a += $i; b += $(i + 5) }
          change = log(b / a) / log(2); p = exp(-change * change)
          print $1, p, sign * change, (change < -1 ? 0 : "NA") > out }"#,
    );
    let mut line = words(RESAMPLE);
    line.extend([
        "--external-test",
        "fold=awk -v out={results} -v sign={sign} -v d={design} -f fold.awk {normalized}",
    ]);
    scratch.ok(&[&line[..], &["--parameter", "sign=1,-1"]].concat());
    let results = scratch.tsv("out/results.tsv");
    assert_eq!(
        results.texts("method"),
        ["total", "total+moderated", "total+fold-sign-1", "total+fold-sign--1"]
    );
    let (power, error) = (results.numbers("power"), results.numbers("effect_error"));
    assert!(power[..3].iter().all(|&power| power > 0.5) && power[3] == 0.0, "{power:?}");
    assert!(error[..3].iter().all(|&error| error < 0.4) && error[3] > 2.5, "{error:?}");
    let report = scratch.read("out/report.html");
    assert!(report.contains("Your method: total+fold-sign-1"));
    let passed_over = report.split("Passed over").nth(1).unwrap().split('<').next().unwrap();
    assert!(passed_over.contains("total+fold-sign--1"), "{passed_over}");

    // Where sound tests find nothing, one that calls everything must not win by default.
    scratch.write("rash.awk", r#"{ print (NR == 1 ? "id\tp\tlogFC" : $1 "\t1e-9\t-1") > out }"#);
    let mut rash = words(
        "resample counts.tsv --group-size 2 --fold 1.1 --iterations 4 --methods total --tests moderated -o rash",
    );
    rash.extend([
        "--external-test",
        "rash=awk -v out={results} -v d={design} -f rash.awk {counts}",
    ]);
    assert!(scratch.ok(&rash).stderr.contains("Use total on this table"));

    line.extend([
        "--force",
        "--parameter",
        "sign=1",
        "--external-test",
        "idle=true {counts} {design} {results}",
    ]);
    scratch.fails(&line, &["idle is left out", "without writing {results}"]);
    assert_eq!(
        scratch.tsv("out/results.tsv").texts("method"),
        ["total", "total+moderated", "total+fold"]
    );
}
