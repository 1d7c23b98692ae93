//! The papers' results on real tables.

use super::{result, words};
use crate::support::{Scratch, Tsv, shared};

fn human_gut(options: &str, table: &str) -> Tsv {
    let (scratch, counts) = (Scratch::new(), shared("counts/pereira_human_gut_I_filtered.tsv.gz"));
    scratch.ok(&[&["resample", &counts, "-o", "out"], &words(options)[..]].concat());
    scratch.tsv(&format!("out/{table}"))
}

#[test]
#[ignore = "needs the real data"]
fn human_gut_i_gives_tables_2_and_3_of_pereira_2018() {
    let results = human_gut("--scenario B,U", "results.tsv");
    for (method, published) in [
        ("tmm", [0.62, 0.58, 0.28, 0.25]),
        ("rle", [0.63, 0.55, 0.28, 0.25]),
        ("css", [0.61, 0.53, 0.20, 0.15]),
        ("rcss", [0.61, 0.56, 0.28, 0.27]),
        ("quantile", [0.69, 0.56, 0.28, 0.24]),
        ("uq", [0.61, 0.49, 0.29, 0.24]),
        ("median", [0.62, 0.50, 0.22, 0.17]),
        ("total", [0.61, 0.54, 0.29, 0.26]),
        ("rarefy", [0.63, 0.57, 0.29, 0.26]),
    ] {
        let settings = [("10", "B"), ("10", "U"), ("3", "B"), ("3", "U")];
        for ((size, scenario), published) in settings.into_iter().zip(published) {
            let found = result(&results, [size, scenario, method], "tpr");
            assert!((found - published).abs() <= 0.04, "{method}, {size}, {scenario}: {found}");
        }
    }
}

#[test]
#[ignore = "needs the real data"]
fn one_sided_changes_break_the_fdr_of_the_upper_quartile() {
    let results = human_gut("--group-size 10 --scenario HU --methods tmm,uq", "results.tsv");
    let fdr = |method| result(&results, ["10", "HU", method], "true_fdr");
    assert!((fdr("tmm") - 0.11).abs() < 0.04 && (fdr("uq") - 0.40).abs() < 0.08);
}

#[test]
#[ignore = "needs the real data"]
fn without_signal_p_values_are_near_uniform() {
    let draws =
        human_gut("--group-size 10 --scenario null --iterations 200 --methods tmm", "draws.tsv");
    let share = draws.numbers("null_p_below_0.05").iter().sum::<f64>() / 200.0;
    assert!((0.03..0.10).contains(&share), "{share}");
}

#[test]
#[ignore = "needs the real data"]
fn host_pathways_stay_out_of_the_oral_findings() {
    let (table, metadata) =
        (shared("studies/hmp_oral.tsv.gz"), shared("studies/hmp_oral.meta.tsv"));
    for sets in ["picrust2.KEGG_pathways_to_KO.tsv", "ggpicrust2.ko_to_pathway.tsv.gz"] {
        let sets = shared(&format!("gene-sets/{sets}"));
        let arguments =
            ["diff", &table, "--metadata", &metadata, "--group", "body_site", "--sets", &sets];
        let found = Tsv::parse(&Scratch::new().ok(&arguments).stdout);
        let has = |id| found.texts("feature").contains(&id);
        assert!(has("ko00010") && has("ko02040") && !has("ko04115") && !has("ko05200"));
        assert!(!has("ko04964"), "a kidney pathway with four bacterial enzymes");
    }
}
