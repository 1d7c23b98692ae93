use super::{result, study, words};
use crate::support::Scratch;

/// The study's healthy samples, as `healthy.tsv`.
fn healthy() -> Scratch {
    let scratch = study();
    let counts = scratch.read("counts.tsv");
    let lines =
        counts.lines().map(|line| line.split('\t').take(13).collect::<Vec<_>>().join("\t") + "\n");
    scratch.write("healthy.tsv", lines.collect::<String>());
    scratch
}

#[test]
fn planted_changes_are_found_and_one_sided_ones_mislead_the_total() {
    let scratch = healthy();
    let options = "--lengths lengths.tsv --group-size 6 --scenario B,HU,null --iterations 30";
    let said = scratch
        .ok(&words(&format!("resample healthy.tsv {options} --methods total,tmm,inter -o out")))
        .stderr;
    assert!(said.contains("marker genes are never among") && !said.contains("Use total"), "{said}");
    let results = scratch.tsv("out/results.tsv");
    assert_eq!(
        results.header[..7],
        ["group_size", "scenario", "fold", "method", "tpr", "fpr", "true_fdr"]
    );
    let value = |scenario, method, column| result(&results, ["6", scenario, method], column);
    assert!(value("B", "tmm", "tpr") > 0.8 && value("B", "tmm", "effect_bias").abs() < 0.05);
    // A fifth of the genes keep a third of their reads, so the total falls by 13%.
    assert!((value("HU", "total", "effect_bias") + 0.14).abs() < 0.04);
    assert!(value("HU", "inter", "effect_bias").abs() < 0.04);
    assert!(value("HU", "total", "true_fdr") > 2.0 * value("HU", "inter", "true_fdr"));
    assert!(
        value("null", "tmm", "tpr").is_nan() && value("null", "inter", "null_p_below_0.05") < 0.1
    );
}

#[test]
fn results_depend_on_the_seed_but_not_on_threads_or_other_settings() {
    let scratch = healthy();
    let run = |name: &str, options: &str| {
        scratch.ok(&words(&format!(
            "resample healthy.tsv --iterations 2 --group-size 4+3 {options} -o {name}"
        )));
        scratch.tsv(&format!("{name}/results.tsv")).rows
    };
    let all = run("a", "--scenario B,U --threads 1");
    assert_eq!((all.len(), &*all[0][0], &*all[10][3]), (22, "4+3", "musicc"));
    run("b", "--scenario B,U --threads 3");
    assert_eq!(scratch.read("a/manifest.json"), scratch.read("b/manifest.json"));
    assert_eq!(run("c", "--scenario U --methods rarefy")[0], all[19]);
    assert_ne!(run("d", "--scenario U --methods rarefy --seed 2")[0], all[19]);
}

#[test]
fn impossible_requests_are_refused_before_anything_is_written() {
    let scratch = healthy();
    scratch.ok(&words("normalize healthy.tsv --method total -o shares.tsv"));
    scratch.write("few.tsv", "id\ta\tb\tc\td\nx\t5\t6\t7\t8\n");
    for (arguments, cause) in [
        ("healthy.tsv --group-size 7", "only 12 samples"),
        ("healthy.tsv --fold 0.5", "from 1 to"),
        ("healthy.tsv --iterations 0", "limit"),
        ("healthy.tsv --iterations 99999999999", "limit"),
        ("shares.tsv", "not read counts"),
        ("few.tsv", "20 are needed"),
    ] {
        scratch.fails(&words(&format!("resample {arguments} -o out")), &[cause]);
    }
    scratch.exits(2, &words("resample healthy.tsv --methods tm -o out"));
    assert!(!scratch.path("out").exists());
}
