//! The marker methods on published studies.

use super::{normalized, removed};
use crate::support::{Scratch, shared};

#[test]
#[ignore = "needs the real data"]
fn musicc_removes_more_semi_marker_variance_than_the_published_method() {
    let dir = Scratch::new();
    let mut totals = [0.0; 2];
    for (study, lengths) in [
        ("hmp_stool5_musicc2014", None),
        ("hmp_oral", None),
        ("india_dhakan2019", None),
        ("crc_vogtmann2016", None),
        ("crohn_biscuit", None),
        ("soil_mendes", Some("--lengths=builtin")),
    ] {
        let table = shared(&format!("studies/{study}.tsv.gz"));
        let run = |method| {
            normalized(&dir, &table, &[&["--method", method], lengths.as_slice()].concat())
        };
        let before = run("inter");
        let [ours, published] =
            ["musicc", "musicc-2015"].map(|method| removed(&before, &run(method)));
        println!("{study}: musicc {ours:.3}, musicc-2015 {published:.3}");
        assert!(ours > published, "{study}: {ours} against {published}");
        totals = [totals[0] + ours, totals[1] + published];
    }
    assert!(totals[0] > 1.7 * totals[1], "{totals:?}");
}

#[test]
#[ignore = "needs the real data"]
fn tables_unfit_for_copy_numbers_are_refused_with_the_cause() {
    let dir = Scratch::new();
    for (table, cause) in [
        ("counts/qin2012_eggnog.tsv.gz", "not corrected for gene length"),
        ("counts/emobon_marine_ko.tsv.gz", "unclear"),
        ("studies/ibd_franzosa2019_subset.tsv.gz", "25 of the 76"),
        ("table-formats/biom21_hdf5_ec.biom", "EC numbers"),
    ] {
        dir.fails(&["normalize", &shared(table)], &[cause]);
    }
    for table in ["studies/soil_mendes.tsv.gz", "table-formats/squeezemeta.KO.abund.tsv"] {
        assert!(dir.ok(&["normalize", &shared(table)]).stderr.contains("built-in gene lengths"));
    }
    let stratified = shared("table-formats/humann3_ko_stratified.tsv");
    assert!(dir.ok(&["normalize", &stratified]).stderr.contains("(30)"));
}
