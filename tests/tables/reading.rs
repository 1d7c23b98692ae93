//! Files as users save them give the clean file's table.

use std::{fs, io::Write, process::Stdio};

use musicc_core::table::{Format, Loaded, Sheet};
use ndarray::array;

use super::{assert_mentions, read};
use crate::support::{Scratch, Tsv, fixture};

#[track_caller]
fn assert_clean(loaded: &Loaded, case: &str) {
    assert_eq!(loaded.table.features(), ["K00001", "K00002", "K00003"], "{case}");
    assert_eq!(loaded.table.samples(), ["S1", "S2", "S3"], "{case}");
    let values = array![[1.5, 0.0, 1200.0], [0.0, 0.0, 0.0], [0.25, 7.0, 3e-5]];
    assert_eq!(loaded.table.values(), values, "{case}");
}

#[test]
fn every_dialect_gives_the_same_table() {
    let clean = "KO,S1,S2,S3\nK00001,1.5,0,1200\nK00002,0,0,0\nK00003,0.25,7,3e-5\n";
    let tabs = clean.replace(',', "\t");
    let each_line = |change: &dyn Fn(usize, &str) -> String| -> String {
        clean.lines().enumerate().map(|(at, line)| change(at, line) + "\n").collect()
    };
    let cases = [
        clean.to_owned(),
        tabs.clone(),
        tabs.trim_end().to_owned(),
        tabs.replace('\n', "\r\n"),
        tabs.replace('\n', "\r"),
        tabs.replace('\n', "\t\t\n\n\t\t\n"),
        tabs.replace("1200", "1,200"),
        tabs.replace('.', ","),
        clean.replace(',', ";").replace('.', ",").replace("1200", "1.200"),
        clean.replace(',', "   "),
        clean.replace(',', " , "),
        clean.replace("KO,", ""),
        clean.replace("KO,", ","),
        clean.replace("K0", "ko:k0"),
        clean.replace("K00001", "\"K00001: alcohol, \"\"NAD\"\"\""),
        format!("\u{feff}{clean}"),
        format!("sep=,\n{clean}"),
        format!("Table 1\n\nExported today, by hand\n{clean}\nSource: our study\n"),
        format!("Table 1,,,\n,,,\n{clean}Total,1.75,7,1200\n,1.75,7,1200\n"),
        format!("# Constructed from biom file\n#{}# the end\n", tabs.replace("KO", "OTU ID")),
        format!("{tabs}UNMAPPED\t9\t9\t9\nUNGROUPED|g__A\t9\t9\t9\nUnclassified\t9\t9\t9\n"),
        each_line(&|_, line| format!("\"{}\"", line.replace(',', "\",\""))),
        each_line(&|_, line| format!(",{line}")),
        each_line(&|at, line| format!("{},{line}", ["", "0", "1", "2"][at])),
        each_line(&|at, line| format!("{},{line}", ["what", "a; b", "\"c\nd\"", "5\" end"][at])),
        each_line(&|at, line| format!("{line},{}", ["EC", "1.1.1.1", "", "\"x\" y"][at])),
        each_line(&|at, line| format!("{line},{}", ["Total", "1201.5", "0", "7.25"][at])),
        "sample,age,K00001,site,K00002,ko.K00003\nS1,30,1.5,a,0,0.25\nS2,4,0,b,0,7\nS3,5,1200,c,0,3e-5"
            .to_owned(),
    ];
    for case in cases {
        assert_clean(&read(&case).unwrap_or_else(|e| panic!("{e}\n{case}")), &case);
    }
}

#[test]
fn binary_formats_are_read_from_files_and_from_standard_input() {
    for name in ["json.biom", "hdf5.biom", "workbook.xlsx"] {
        let bytes = fs::read(fixture(&format!("tables/{name}"))).unwrap();
        assert_clean(&read(&bytes).unwrap(), name);

        let scratch = Scratch::new();
        let mut command = scratch.command(&["normalize", "-", "--method", "relative"]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(&bytes).unwrap();
        let printed = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
        assert_eq!(Tsv::parse(&printed).number("K00001", "S1"), 1.5 / 1.75, "{name}");
    }
}

#[test]
fn numbers_can_name_samples_and_one_sample_is_enough() {
    for (text, samples) in [
        ("KO\t1\t2\nK00001\t5\t6\n", &["1", "2"][..]),
        ("# made today\n#OTU ID\t1\t2\nK00001\t5\t6\n", &["1", "2"]),
        ("\"S1\"\n\"K00001\" 5\n\"K00002\" 6\n", &["S1"]),
        ("b,a,gene\n5,1,x\n7,2,y\n", &["b", "a"]),
        ("KO,total,bound\nK00001,5,1\n", &["total", "bound"]),
    ] {
        assert_eq!(read(text).unwrap().table.samples(), samples, "{text}");
    }
}

#[test]
fn duplicates_are_summed_and_missing_cells_stay_missing() {
    let loaded = read("KO,a,b\nK00002,1,NA\nK00001,1,2\nko:K00002,4,1\nK00003,,3\n").unwrap();
    assert_eq!(loaded.table.features(), ["K00002", "K00001", "K00003"]);
    let values = loaded.table.values().mapv(|value| if value.is_nan() { -1.0 } else { value });
    assert_eq!(values, array![[5.0, -1.0], [1.0, 2.0], [-1.0, 3.0]]);
    assert_mentions(
        &itertools::join(&loaded.notes, "\n"),
        &["duplicate rows of K00002", "missing, not as 0: 2"],
    );
}

#[test]
fn strata_are_counted_once_and_follow_their_feature() {
    for text in [
        "KO\ta\nK00001: x\t8\nK00001: x|g__A\t2\nK00001: x|unclassified\t6\nK00002|g__A\t4\n",
        "KO\ttaxa\ta\nK00001\tg__A\t1\nK00002\tg__A\t4\nK00001\tunclassified\t6\nK00001\tg__A\t1\n",
    ] {
        let mut loaded = read(text).unwrap();
        assert_eq!(loaded.table.values(), array![[8.0], [4.0]]);
        loaded.table.values_mut()[[0, 0]] = 2.0;
        let mut written = Vec::new();
        loaded.write(&mut written, Format::Csv).unwrap();
        assert_eq!(
            String::from_utf8(written).unwrap(),
            "KO,a\nK00001,2\nK00001|g__A,0.5\nK00001|unclassified,1.5\nK00002,4\nK00002|g__A,4\n"
        );
    }
}

#[test]
fn lineages_are_not_strata_and_clades_are_not_counted_twice() {
    let loaded =
        read("clade,a\nk__B,3\nk__B|p__F,3\nk__B|p__F|s__x,1\nk__B|p__F|s__y,2\n").unwrap();
    assert_eq!(loaded.table.features(), ["k__B|p__F|s__x", "k__B|p__F|s__y"]);
    assert!(loaded.strata.is_empty());
}

#[test]
fn featurecounts_gives_lengths_and_no_false_samples() {
    let text = "# Program:featureCounts\nGeneid\tChr\tStart\tEnd\tStrand\tLength\ta.bam\n\
                g1\t1\t5\t94\t+\t90\t7\ng2\t1\t100\t399\t-\t300\t0\n";
    let loaded = read(text).unwrap();
    assert_eq!(loaded.table.samples(), ["a.bam"]);
    assert_eq!((&*loaded.corner, loaded.lengths), ("Geneid", Some(array![[90.0], [300.0]])));
}

#[test]
fn rows_and_line_numbers_survive_the_ends_of_blocks() {
    let mut text = "id,note,a\r\n".to_owned();
    for row in 0..60_000 {
        text += &format!("g{row},\"some \"\"words\"\"\r\non two lines, to fill it\",{row}\r\n");
    }
    let table = read(&text).unwrap().table;
    assert!(table.values().iter().copied().eq((0..60_000).map(f64::from)));
    assert_mentions(&read(text + "x,y,z").unwrap_err().to_string(), &["kos.txt:120002:"]);
}

#[test]
fn a_sheet_has_the_rows_that_the_user_meant() {
    let scratch = Scratch::new();
    for (text, line) in [
        ("#SampleID\tdose\n#q2:types\tnumeric\nS1\t-1.5\nS2\n", 3),
        ("My study;;\n\n;Sample ID;Dose\n;S1;-1,5\n;;\n;S2;NA\n", 4),
    ] {
        scratch.write("samples.txt", text);
        let sheet = Sheet::read(&scratch.path("samples.txt")).unwrap();
        assert_eq!((sheet.column(&["sampleid"]), sheet.column(&["x", "dose"])), (Some(0), Some(1)));
        let [_, first, second] = &sheet.rows[..] else { panic!("{:?}", sheet.rows) };
        assert_eq!((first.line, sheet.number(first, 1).unwrap()), (line, -1.5));
        assert!(sheet.number(second, 1).unwrap().is_nan());
    }
}
