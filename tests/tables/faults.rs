//! Bad tables get an error that names the place and the cause.

use std::{
    fs,
    io::{Cursor, Write},
};

use musicc_core::{Cause, Remedy, random};
use rand::RngExt;

use super::{assert_mentions, read};
use crate::support::fixture;

#[test]
fn faults_in_text_are_named_with_their_place() {
    let cases: &[(&str, &[&str])] = &[
        ("", &["kos.txt", "empty"]),
        ("KO,a,b\n", &["no features"]),
        ("KO,a,b\nUNMAPPED,1,2\n", &["no features"]),
        ("K00001\nK00002\n", &["no column of numbers"]),
        ("K00001,1,2\nK00002,3,4\n", &["kos.txt:1:", "add a header"]),
        ("KO,a,b,a\nK00001,1,2,3\n", &["kos.txt:1:", "duplicate sample \"a\"", "columns 2 and 4"]),
        ("id,K00001,K00002\na,1,2\na,3,4\n", &["kos.txt:3:", "duplicate sample", "lines 2 and 3"]),
        (",tpm,tpm\nrun,1,2\nKO,,\nK00001,1,2\n", &["named \"tpm\"", "several rows"]),
        (",x,x,y,y\nrun,a,b,a,b\nKO,,,,\nK00001,1,2,3,4\n", &["duplicate", "several rows"]),
        ("KO,a,,c\nK00001,1,2,3\n", &["column 3 has no name"]),
        ("KO,a,b\nK00001,1,2,3\nK00002,1,2,3\n", &["column 4 has no name"]),
        ("KO,a,b\nK00001,1,2\n\nK00002,1,-2\n", &["kos.txt:4:", "\"-2\" in sample b is negative"]),
        ("KO,a,b\nK00001,Inf,2\n", &["kos.txt:2:", "sample a", "not a finite number"]),
        ("KO,a,b\nK00001,1,1e999\n", &["sample b", "not a finite number"]),
        ("KO,a,b\nK00001,1e308,1\nK00001,1e308,1\n", &["K00001", "too large"]),
        ("KO,a,b\nK00001,1,n.d.\n", &["kos.txt:2:", "\"n.d.\" in sample b is not a number"]),
        ("KO,a,b\nK00001,1,2\nK00002,3,none\n", &["kos.txt:3:", "\"none\" in sample b"]),
        ("KO,a,b,c\nK00001,1,x,2\nK00002,3,y,4\n", &["kos.txt:2:", "\"x\" in sample b"]),
        ("KO,a,EC\nK00001,1,2\nK00002,1,2\nK00003,1,x\n", &["\"x\" in sample EC"]),
        ("KO,a,b\nK00001,1,2%\nK00002,3,4%\n", &["\"2%\" in sample b"]),
        ("KO\ta\nK00001\t1,234\nK00002\t7\n", &["kos.txt:2:", "thousands"]),
        ("KO,a,b\nK00001,1,2\nK00002,3", &["kos.txt:3:", "ends before sample b"]),
        ("KO,a,b\nK00001,1,2\nK00002,3,4,5\n", &["kos.txt:3:", "column 4"]),
        ("KO,a\nK00001,1\n\"K00002,3\nK00003,4\n", &["kos.txt:3:", "never closed"]),
        ("\0\u{1}\u{2}", &["not text"]),
    ];
    for (text, words) in cases {
        assert_mentions(&read(text).expect_err(text).to_string(), words);
    }
}

#[test]
fn text_among_the_samples_points_to_the_choice_of_columns() {
    let error = read("KO,a,lineage,b\nK00001,1,Bacteria,2").unwrap_err();
    assert_eq!(error.remedy, Some(Remedy::ValueColumns));
}

#[test]
fn faults_in_biom_are_named() {
    let biom = |kind: &str, data: &str| {
        format!(
            r#"{{"data":{data},"matrix_type":"{kind}","shape":[1,2],
                "rows":[{{"id":"K00001"}}],"columns":[{{"id":"a"}},{{"id":"b"}}]}}"#
        )
    };
    for (text, words) in [
        (biom("sparse", "[[0,1,-3]]"), "-3 for K00001 in sample b is negative"),
        (biom("sparse", "[[0,2,3]]"), "outside its 1 rows and 2 columns"),
        (biom("dense", "[[1]]"), "not a readable BIOM 1"),
        (biom("dense", "[[1,2],[3,4]]"), "not a readable BIOM 1"),
        (biom("dense", "[[1,2]]").replace("\"b\"", "\"a\""), "\"a\" occurs twice"),
    ] {
        assert_mentions(&read(&text).expect_err(&text).to_string(), &["kos.txt", words]);
    }
    let empty = fs::read(fixture("tables/empty.biom")).unwrap();
    assert_mentions(&read(empty).unwrap_err().to_string(), &["the table has no"]);
}

#[test]
fn tables_past_a_limit_are_refused() {
    let long_line = read(vec![b'a'; (64 << 20) + 1]).unwrap_err().to_string();
    assert_mentions(&long_line, &["kos.txt:1:", "limit of 64 MiB"]);
    let ids = |count: usize| vec![r#"{"id":"a"}"#; count].join(",");
    let biom = format!(
        r#"{{"data":[],"matrix_type":"sparse","shape":[30000,20000],"rows":[{}],"columns":[{}]}}"#,
        ids(30_000),
        ids(20_000)
    );
    assert_mentions(&read(biom).unwrap_err().to_string(), &["limit of 500 million cells"]);
}

#[test]
fn a_small_workbook_that_inflates_is_refused() {
    let workbook = |part: &str, piece: &[u8], pieces: usize| {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        let options = zip::write::SimpleFileOptions::default().compression_level(Some(1));
        zip.start_file(part, options).unwrap();
        (0..pieces).for_each(|_| zip.write_all(piece).unwrap());
        zip.finish().unwrap().into_inner()
    };
    let strings = format!("<si><t>{}</t></si>", "a".repeat(1 << 16));
    let mut stated = workbook("xl/worksheets/sheet1.xml", b"<c/>", 1);
    let entry = stated.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
    stated[entry + 24..entry + 28].copy_from_slice(&(2_u32 << 30).to_le_bytes());
    for (bytes, limit) in [
        (stated, "1 GiB"),
        (workbook("xl/worksheets/sheet1.xml", &[b'a'; 1 << 16], 20), "1 MiB"),
        (workbook("xl/sharedStrings.xml", strings.as_bytes(), 4100), "256 MiB"),
    ] {
        let error = read(bytes).unwrap_err();
        assert_eq!(error.cause, Cause::Limit, "{error}");
        assert_mentions(&error.to_string(), &["kos.txt", limit]);
    }
}

#[test]
fn damaged_files_are_refused_or_read_without_a_panic() {
    let mut stream = random::stream(1, "damage", &[]);
    for name in ["json.biom", "hdf5.biom", "workbook.xlsx"] {
        let whole = fs::read(fixture(&format!("tables/{name}"))).unwrap();
        for share in 1..8 {
            let error = read(&whole[..whole.len() * share / 8]).expect_err(name).to_string();
            assert_mentions(&error, &["kos.txt", "not a readable"]);
        }
        for _ in 0..100 {
            let mut damaged = whole.clone();
            for _ in 0..1 + whole.len() / 2000 {
                damaged[stream.random_range(0..whole.len())] = stream.random();
            }
            match read(damaged) {
                Ok(loaded) => {
                    assert!(loaded.table.values().iter().all(|v| v.is_nan() || *v >= 0.0))
                }
                Err(error) => assert_mentions(&error.to_string(), &["kos.txt"]),
            }
        }
    }
}
