//! Every real table has the shape, the sum and the outcome that it should.

use std::{fs, path::Path};

use musicc_core::table;

use super::assert_mentions;
use crate::support::{Scratch, Tsv, shared};

const FEW_MARKERS: &str = "too few marker genes";
const UNCORRECTED: &str = "not corrected for gene length";

/// The file; its features, samples and sum as pandas and biom-format find them once strata and
/// unmapped rows are dropped; and why `normalize` refuses it, if it does.
#[rustfmt::skip]
const TABLES: &[(&str, usize, usize, f64, Option<&str>)] = &[
    ("counts/emobon_marine_ko.tsv.gz", 4502, 181, 1.47733233e8, Some("unclear")),
    ("counts/pereira_human_gut_I_filtered.tsv.gz", 3571, 74, 5.10543013e8, Some(UNCORRECTED)),
    ("counts/qin2012_eggnog.tsv.gz", 4195, 145, 9.85209234e8, Some(UNCORRECTED)),
    ("studies/crc_vogtmann2016.taxa.tsv.gz", 1975, 100, 2.27436783e8, Some(FEW_MARKERS)),
    ("studies/crc_vogtmann2016.tsv.gz", 8695, 103, 9.281659866e6, None),
    ("studies/crohn_biscuit.tsv.gz", 3324, 38, 4.390646967e4, None),
    ("studies/hmp_oral.tsv.gz", 5432, 58, 1.845661365e8, None),
    ("studies/hmp_stool5_musicc2014.tsv.gz", 13328, 5, 4.990192063e0, None),
    ("studies/ibd_franzosa2019_subset.tsv.gz", 1814, 220, 1.354138892e7, Some(FEW_MARKERS)),
    ("studies/india_dhakan2019.tsv.gz", 4272, 89, 2.586389241e7, None),
    ("studies/soil_mendes.tsv.gz", 3518, 27, 2.7e1, None),
    ("table-formats/biom1_json_ko.biom.gz", 6909, 2, 5.701037879e3, None),
    ("table-formats/biom21_hdf5_ec.biom", 3331, 11, 2.0767376e7, Some(FEW_MARKERS)),
    ("table-formats/biom21_hdf5_ko.biom.gz", 6909, 2, 2.864922e6, None),
    ("table-formats/constructed_from_biom.tsv", 6909, 6, 7.0778934e8, None),
    ("table-formats/featurecounts.txt", 298, 6, 4.6473e4, Some(FEW_MARKERS)),
    ("table-formats/humann2_ko_function_taxa_columns.tsv", 1031, 6, 9.040544249e6, Some(FEW_MARKERS)),
    ("table-formats/humann2_ko_single_sample.tsv", 1009, 1, 1.3597658e4, None),
    ("table-formats/humann3_ko_stratified.tsv", 734, 2, 7.194982522e3, None),
    ("table-formats/humann3_ko_stratified_named.GENERATED.tsv", 734, 2, 7.194982522e3, None),
    ("table-formats/ko_colon_name_ids.tsv", 4999, 38, 4.8677967e7, None),
    ("table-formats/macaque_gut_ko.xlsx", 5473, 20, 2.0e1, None),
    ("table-formats/mgnify_ko_study_summary.tsv", 10, 2, 4.963e3, Some(FEW_MARKERS)),
    ("table-formats/mgrast_subsystems_counts.txt", 981, 30, 6.81154377e8, Some(FEW_MARKERS)),
    ("table-formats/picrust2_ko_prefix.pred_metagenome_unstrat.tsv.gz", 8122, 39, 1.831941716e9, None),
    ("table-formats/r_write_table_short_header.txt", 3829, 14, 2.315859371e-1, None),
    ("table-formats/samples_in_rows_with_metadata.csv", 8695, 12, 1.07133641e6, None),
    ("table-formats/squeezemeta.KO.abund.tsv", 14013, 2, 1.3467278e7, None),
    ("table-formats/trailing_description.tsv", 4999, 6, 5.249314408e0, None),
    ("table-formats/woltka_with_name_column.tsv", 2516, 5, 6.95007e5, Some(FEW_MARKERS)),
];

#[test]
#[ignore = "needs the real data"]
fn every_table_is_read_and_then_normalized_or_refused() {
    let scratch = Scratch::new();
    for &(name, features, samples, sum, refusal) in TABLES {
        let path = shared(name);
        let table = table::read(Path::new(&path)).unwrap().table;
        assert_eq!(table.values().dim(), (features, samples), "{name}");
        assert!((table.values().sum() / sum - 1.0).abs() < 1e-9, "{name}");
        if let Some(cause) = refusal {
            scratch.fails(&["normalize", &path], &[cause]);
            continue;
        }
        let result = Tsv::parse(&scratch.ok(&["normalize", &path]).stdout);
        assert_eq!(result.header[1..], *table.samples(), "{name}");
        let totals = result.rows.iter().map(|row| &row[0]).filter(|id| !id.contains('|'));
        assert!(totals.eq(table.features()), "{name}");
    }
    for entry in fs::read_dir(shared("table-formats")).unwrap() {
        let path = entry.unwrap().path();
        assert!(TABLES.iter().any(|table| path.ends_with(table.0)), "{path:?} has no test");
    }
}

#[test]
#[ignore = "needs the real data"]
fn a_row_that_outweighs_the_table_is_pointed_out() {
    let loaded = table::read(Path::new(&shared("table-formats/macaque_gut_ko.xlsx"))).unwrap();
    assert_mentions(&itertools::join(&loaded.notes, ""), &["alone holds 49%"]);
}
