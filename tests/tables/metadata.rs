//! Samples match their metadata whenever the match is one to one.

use musicc_core::{Result, metadata::Metadata};

use super::assert_mentions;
use crate::support::{Scratch, Tsv};

const DIFF: [&str; 10] = [
    "diff",
    "table.csv",
    "--metadata",
    "samples.csv",
    "--group",
    "group",
    "--method",
    "none",
    "--test",
    "oglm",
];

/// The column `group` of each of `samples`, with `-` for one that has no row.
fn groups(samples: &str, metadata: &str) -> Result<String> {
    let scratch = Scratch::new();
    scratch.write("samples.csv", metadata.replace(' ', "\n"));
    let samples: Vec<String> = samples.split(' ').map(str::to_owned).collect();
    let metadata = Metadata::read(&scratch.path("samples.csv"), &samples)?;
    Ok(metadata.cells("group")?.into_iter().map(|cell| cell.unwrap_or("-")).collect())
}

#[test]
fn names_match_one_to_one() {
    for (samples, metadata, expected) in [
        (
            "gut1_Abundance-RPKs gut10_Abundance-RPKs skin_Abundance-RPKs",
            "id,group skin,c gut10,b gut1,a",
            "abc",
        ),
        ("08 09 10", "id,group 10,c 9,b 8,a", "abc"),
        ("X08 X09 X10", "id,group 10,c 9,b 8,a", "abc"),
        ("7 8 9", "id,group SEA009,c SEA008,b SEA007,a blank,d", "abc"),
        ("/run/p/p.bam /run/q/q.bam /run/r/r.bam", "id,group r,c q,b p,a", "abc"),
        ("p/hits.bam q/hits.bam r/hits.bam", "id,group r,c q,b p,a", "abc"),
        (
            "p.sorted.bam q.sorted.bam r.sorted.bam",
            "file,group in/r_R1.fq.gz,c in/q_R1.fq.gz,b in/p_R1.fq.gz,a",
            "abc",
        ),
        ("pa_S3_L001 qa_S1_L001 ra_S2_L002", "id,group ra,c qa,b pa,a", "abc"),
        ("p q r", "id,r,q,p group,c,b,a age,1,2,3", "abc"),
        ("p_tpm q_tpm r_tpm", "id,r,q,p group,c,b,a", "abc"),
        ("p1_tpm p2_tpm q1_tpm", "id,group lake-q1,c lake-p2,b lake-p1,a", "abc"),
        ("1 2 3", ",sample,group 1,003,c 2,001,a 3,002,b", "abc"),
        ("X01 X02 X03", ",sample,group 1,S3,c 2,S1,a 3,S2,b", "abc"),
        ("1 2 3", "tube,rank,group 1,3,a 2,1,b 3,2,c", "abc"),
        ("S1 S2 S3b", "id,group S1,a S2,b S3,c", "ab-"),
        ("S1 S01 S2", "id,group S1,a S001,b S2,c", "a-c"),
    ] {
        assert_eq!(groups(samples, metadata).as_deref(), Ok(expected), "{samples}");
    }
}

#[test]
fn what_is_not_one_to_one_is_refused() {
    for (samples, metadata) in [
        ("gut1 gut2 gut3", "id,group skin1,a skin2,b skin3,c"),
        ("gut_1 gut_2 gut_3", "id,group skin_1,a skin_2,b skin_3,c"),
        ("gut1 gut2 skin1 skin2", "id,group 1,a 2,b"),
        ("p_R1 p_R2 q_R1 q_R2", "id,group p,a q,b"),
        ("S1 S2 S3", "id,plot,group x,1,a y,2,b z,3,c"),
    ] {
        assert_mentions(&groups(samples, metadata).unwrap_err().to_string(), &["one to one"]);
    }
    let numbered = groups("1 2 3", ",name,group 1,S3,c 2,S1,a 3,S2,b");
    assert_mentions(&numbered.unwrap_err().to_string(), &["column 1 and column 2"]);
    assert_mentions(&groups("p_x q_x r_x", "p,a q,b r,c").unwrap_err().to_string(), &["header"]);
}

#[test]
fn a_table_whose_rows_are_the_samples_is_turned() {
    let scratch = Scratch::new();
    scratch.write("table.csv", "id,urease,lysis,UNMAPPED\np,1,5,9\nq,3,5,9\nr,6,4,9\ns,10,6,9\n");
    scratch.write("samples.csv", "id,group\nP,control\nQ,control\nR,ill\nS,ill\n");
    for more in [&[][..], &["--read-as", "samples-in-rows"]] {
        let printed = scratch.ok(&[&DIFF, more].concat());
        assert_mentions(&printed.stderr, &["one sample from each row", "P as p"]);
        let result = Tsv::parse(&printed.stdout);
        assert!(
            (result.number("urease", "log2_fold_change") - 2.0).abs() < 1e-6
                && result.rows.len() == 2
        );
    }
    for reading in ["samples-in-columns", "exact-names"] {
        scratch.fails(&[&DIFF[..], &["--read-as", reading]].concat(), &["no column holds"]);
    }
}

#[test]
fn turning_follows_the_better_match_and_can_be_turned_off() {
    let scratch = Scratch::new();
    let table =
        "id,OTU1,OTU2,OTU3,OTU4,OTU5\n11,1,5,9,1,1\n2,3,5,9,1,1\n3,6,4,9,1,1\n4,10,6,9,1,1\n";
    scratch.write("table.csv", table);
    scratch.write("samples.csv", "id,11,2,3,4\ngroup,control,control,ill,ill\n");
    let result = Tsv::parse(&scratch.ok(&DIFF).stdout);
    assert!((result.number("OTU1", "log2_fold_change") - 2.0).abs() < 1e-6);
    scratch.fails(&[&DIFF[..], &["--read-as", "metadata-in-rows"]].concat(), &["one to one"]);
}
