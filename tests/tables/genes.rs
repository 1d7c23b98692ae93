//! Genes are divided by their own lengths and summed into KOs, from one file or several.

use std::fmt::Write;

use musicc_core::markers;

use super::assert_mentions;
use crate::support::{Scratch, Tsv};

/// Three genes of 500, 2,000 and 1,000 bases. In `a`, the first two are each as deep as the third.
const LABELS: &str = "x\tK00001\ny\tK00001\nz\tK00002\n";

/// Checks that K00001 has two thirds of `a` and, with only its long gene, half of `b`.
#[track_caller]
fn assert_shares(scratch: &Scratch, args: &[&str]) {
    let printed = scratch.ok(&[&["normalize", "--method", "relative"], args].concat());
    let result = Tsv::parse(&printed.stdout);
    assert_eq!(result.header[1..], ["a", "b"], "{args:?}");
    for (sample, share) in [("a", 2.0 / 3.0), ("b", 0.5)] {
        assert!(
            (result.number("K00001", sample) - share).abs() < 1e-12,
            "{args:?}: {}",
            printed.stdout
        );
    }
}

#[test]
fn each_gene_is_divided_by_its_own_length() {
    let scratch = Scratch::new();
    scratch.write("labels.tsv", LABELS);
    scratch.write(
        "emapper.tsv",
        "#query\tscore\tKEGG_ko\nx\t9\tko:K00001\ny\t9\tko:K00001\nz\t9\tko:K00002\nw\t9\t-\n",
    );
    scratch.write("lengths.tsv", "x\t500\ny\t2000\nz\t1000\n");
    let map = ["--ko-map", "labels.tsv"];
    let cases: [(&str, &[&str]); 9] = [
        (
            "gene_oid,KO,ORF_length,protein_length,GC,a,b\n71,K00001,500,166,0.5,5,0\n75,K00001,2000,666,0.4,20,60\n79,K00002,1000,333,0.6,10,30",
            &[],
        ),
        (
            "gene,KO,Length,a,b\nw,,90,7,7\nv,-,90,7,7\nu,NA,90,7,7\nx,K00001,500,5,0\ny,K00001,2000,20,60\nz,K00002,1000,10,30",
            &[],
        ),
        ("KO,Length,a,b\nK00001,2000,20,60\nK00002,1000,10,30\nK00001,500,5,0", &[]),
        (
            "gene,KO,a,b\nx,K00001,5,0\ny,K00001,20,60\nz,K00002,10,30",
            &["--lengths", "lengths.tsv"],
        ),
        (
            "gene,a,b\nx,5,0\ny,20,60\nz,10,30\nw,7,7",
            &["--ko-map", "emapper.tsv", "--lengths", "lengths.tsv"],
        ),
        (
            "Geneid,Chr,Start,End,Strand,Length,a,b\nx,1,1,500,+,500,5,0\ny,2,1,2000,+,2000,20,60\nz,3,1,1000,-,1000,10,30",
            &map,
        ),
        (
            "Contig,a Length,a Read Count,a Mean,b Length,b Read Count,b Mean\nx,500,5,1,500,0,1\ny,2000,20,1,2000,60,1\nz,1000,10,1,1000,30,1",
            &map,
        ),
        (
            "Contig,a Length,a Read Count,a TPM,b Length,b Read Count,b TPM\nx,500,1,4,500,1,0\ny,2000,1,4,2000,1,6\nz,1000,1,4,1000,1,6",
            &["--ko-map", "labels.tsv", "--value-columns", "tpm"],
        ),
        (
            "sample,gene,length,reads\na,x,500,5\na,y,2000,20\na,z,1000,10\nb,y,2000,60\nb,z,1000,30",
            &map,
        ),
    ];
    for (text, args) in cases {
        scratch.write("genes.csv", text);
        assert_shares(&scratch, &[&["genes.csv"], args].concat());
    }
    scratch.write("other.tsv", "q\tK00001\n");
    scratch
        .fails(&["normalize", "genes.csv", "--ko-map", "other.tsv"], &["other.tsv", "do not join"]);
    scratch.fails(&["normalize", "genes.csv"], &["--ko-map"]);
}

#[test]
fn lengths_are_found_in_any_unit_or_from_a_genes_ends() {
    let scratch = Scratch::new();
    scratch.write("labels.tsv", LABELS);
    scratch.write("sets.tsv", "p\tK00001\n");
    for (header, [x, y, z]) in [
        ("gene,bp", ["x,600", "y,2400", "z,1200"]),
        ("gene,nt", ["x,600", "y,2400", "z,1200"]),
        ("gene,Length (kb)", ["x,0.6", "y,2.4", "z,1.2"]),
        ("gene,protein_length", ["x,200", "y,800", "z,400"]),
        ("gene,length_aa,width", ["x,1,600", "y,1,2400", "z,1,1200"]),
        ("gene,start,end,strand", ["x,1,600,+", "y,3000,601,-", "z,11,1210,+"]),
        ("contig,start_position,end_position,name", ["c,1,600,x", "c,601,3000,y", "d,11,1210,z"]),
    ] {
        scratch.write("genes.csv", format!("{header},a,b\n{x},6,0\n{y},24,72\n{z},12,36"));
        let args = ["pathways", "genes.csv", "--ko-map", "labels.tsv", "--sets", "sets.tsv"];
        let result = Tsv::parse(&scratch.ok(&args).stdout);
        assert_eq!(result.header[1..], ["a", "b"], "{header}");
        assert!((result.number("p", "a") - 20.0).abs() < 1e-9, "{header}");
    }
    scratch.write(
        "a.csv",
        "gene,length,mapped,unmapped\nx,500,5,1\ny,2000,20,0\nz,1000,10,2\n*,0,0,90",
    );
    scratch.write(
        "b.csv",
        "gene,length,mapped,unmapped\nx,500,0,1\ny,2000,60,0\nz,1000,30,2\n*,0,0,90",
    );
    assert_shares(&scratch, &["a.csv", "b.csv", "--ko-map", "labels.tsv"]);
}

#[test]
fn files_of_one_sample_are_joined_and_named() {
    let scratch = Scratch::new();
    scratch.write("labels.tsv", LABELS);
    let header = "Name\tLength\tEffectiveLength\tTPM\tNumReads\n";
    scratch.write(
        "a/quant.sf",
        format!("{header}x\t700\t500\t1\t5\ny\t2200\t2000\t1\t20\nz\t1200\t1000\t1\t10\n"),
    );
    scratch.write("b/quant.sf", format!("{header}z\t1200\t1100\t1\t33\ny\t2200\t2100\t1\t63\n"));
    assert_shares(&scratch, &["a/quant.sf", "b/quant.sf", "--ko-map", "labels.tsv"]);
    let alone = scratch.ok(&["normalize", "b/quant.sf", "--method", "relative"]).stdout;
    assert!(
        alone.starts_with("Name\tb\n") && (Tsv::parse(&alone).number("z", "b") - 0.5).abs() < 1e-12
    );

    scratch.write("a.txt", "K00001\t2\nK00002\t1\n__no_feature\t9\n");
    scratch.write("b.tsv", "KO\tcount\nK00003\t4\nK00001\t4\n");
    assert_shares(&scratch, &["a.txt", "b.tsv"]);

    scratch.write("1.tsv", "# Gene Family\ta\nK00001\t2\nK00001|g__A\t2\nK00002\t2\n");
    scratch.write("2.tsv", "# Gene Family\tb\nK00001\t4\nK00001|g__B\t1\n");
    let joined = scratch.ok(&["normalize", "1.tsv", "2.tsv", "--method", "relative"]).stdout;
    assert_eq!(
        joined,
        "# Gene Family\ta\tb\nK00001\t0.5\t1\nK00001|g__A\t0.5\t0\nK00001|g__B\t0\t0.25\nK00002\t0.5\t0\n"
    );

    scratch.fails(&["normalize", "a.txt", "1.tsv", "2.tsv"], &["\"a\" is also in a.txt"]);
    scratch.fails(&["normalize", "a/quant.sf", "2.tsv"], &["a/quant.sf"]);
}

#[test]
fn every_command_takes_a_ko_map() {
    let (scratch, mut genes, mut labels) =
        (Scratch::new(), "gene,Length".to_owned(), String::new());
    (0..8).for_each(|sample| write!(genes, ",s{sample}").unwrap());
    let kos = markers::universal()
        .into_iter()
        .map(String::from)
        .chain([1, 1].into_iter().chain(1100..1130).map(|ko| format!("K{ko:05}")));
    for (gene, ko) in kos.enumerate() {
        let length = 300 + 40 * gene;
        writeln!(labels, "g{gene}\t{ko}").unwrap();
        write!(genes, "\ng{gene},{length}").unwrap();
        (0..8).for_each(|sample| {
            write!(genes, ",{}", length * (sample + 1) + (gene * sample) % 3).unwrap()
        });
    }
    scratch.write("genes.csv", genes);
    scratch.write("labels.tsv", labels);
    scratch.write("sets.tsv", "p\tK00001\n");
    scratch.write(
        "groups.csv",
        (0..8).fold("id,group".to_owned(), |text, s| format!("{text}\ns{s},g{}", s % 2)),
    );
    let run = |args: &str| {
        scratch.ok(&format!("{args} genes.csv --ko-map labels.tsv").split(' ').collect::<Vec<_>>())
    };
    let copies = Tsv::parse(&run("normalize --method inter").stdout).number("K00001", "s3");
    assert!((copies - 2.0).abs() < 0.01, "{copies}");
    assert_mentions(&run("diff --metadata groups.csv --group group").stdout, &["K00001"]);
    let sum = |args: &str| Tsv::parse(&run(args).stdout).number("p", "s0");
    assert!((sum("pathways --sets sets.tsv") - 2000.0).abs() < 1e-9);
    assert_eq!(sum("pathways --sets sets.tsv --lengths none"), 3340.0 + 3380.0);
    scratch.write("kos.tsv", run("normalize --method none --lengths none").stdout);
    for other in ["genes.csv", "kos.tsv"] {
        let diff = "diff --metadata groups.csv --group group --method total,tmm --force -o both";
        let printed = run(&format!("{diff} --other-controls {other}")).stderr;
        assert!(
            printed.contains(&format!("{other}: ")) && !printed.contains("cannot use"),
            "{printed}"
        );
    }
    for command in ["inspect -o seen", "resample --iterations 2 --methods total -o drawn"] {
        assert_mentions(&run(command).stderr, &["summed the genes of each of 107"]);
    }
}

#[test]
fn logarithms_are_refused_or_undone() {
    let scratch = Scratch::new();
    scratch.write("groups.csv", "id,group\na,x\nb,x\nc,y\nd,y\n");
    let markers = markers::universal()
        .into_iter()
        .zip(0..)
        .map(|(ko, at)| (ko.to_string(), 0.9 + 0.05 * f64::from(at % 5)));
    let rows: Vec<(String, f64)> =
        markers.chain([("K00001".into(), 4.0), ("K00002".into(), 0.1)]).collect();
    for (name, log) in
        [("log2", f64::log2 as fn(f64) -> f64), ("log10", f64::log10), ("ln", f64::ln)]
    {
        let line = |(ko, copies): &(String, f64)| {
            format!(
                "\n{ko},{}",
                itertools::join(
                    [150.0, 900.0, 400.0, 3000.0].map(|depth| log(depth * copies + 1.0)),
                    ","
                )
            )
        };
        scratch.write(
            "logs.csv",
            "KO,a,b,c,d".to_owned() + &rows.iter().map(line).collect::<String>(),
        );
        scratch.fails(&["normalize", "logs.csv"], &["log-transformed", "--read-as"]);
        let undone = scratch.ok(&["normalize", "logs.csv", "--method", "inter", "--read-as", name]);
        assert!((Tsv::parse(&undone.stdout).number("K00001", "b") - 4.0).abs() < 1e-9);
    }
    let diff = ["diff", "logs.csv", "--metadata", "groups.csv", "--group", "group"];
    scratch.fails(&diff, &["log-transformed"]);
    assert_mentions(
        &scratch.ok(&[&diff[..], &["--method", "none"]].concat()).stderr,
        &["log-transformed"],
    );
    scratch.ok(&["normalize", "logs.csv", "--method", "relative", "--read-as", "linear"]);

    // Shallow samples are small too, but depth multiplies them.
    let line = |(ko, copies): &(String, f64)| {
        format!("\n{ko},{},{}", 4.5 * copies.min(1.5), 13.0 * copies.min(1.5))
    };
    scratch.write("shallow.csv", "KO,a,b".to_owned() + &rows.iter().map(line).collect::<String>());
    scratch.ok(&["normalize", "shallow.csv", "--method", "inter"]);

    // Counts grow with length, and shallow ones have a tail even as logarithms.
    for (depth, most) in [(100.0, 4.0), (4.0, 90.0), (5e4, 1.0)] {
        let line = |(at, (ko, copies)): (usize, &(String, f64))| {
            let copies = if *copies > 2.0 { most } else { *copies };
            let log = |depth: f64| {
                ((depth * copies * 0.25 * (1.04f64).powi(at as i32 % 76)).round() + 1.0).log2()
            };
            format!("\n{ko},{:.3},{:.3}", log(depth), log(2.0 * depth))
        };
        scratch.write(
            "counts.csv",
            "KO,a,b".to_owned() + &rows.iter().enumerate().map(line).collect::<String>(),
        );
        scratch.fails(&["normalize", "counts.csv"], &["log-transformed"]);
    }

    // Without markers, it is the missing tail that shows.
    let abundance = |row: u32| 1e5 / f64::from(row + 1);
    for (scale, status) in [(f64::ln as fn(f64) -> f64, 1), (|value| value / 5e3, 0)] {
        let line =
            |row| format!("\ng{row},{},{}", scale(abundance(row)), scale(1.3 * abundance(row)));
        scratch.write("genes.csv", "id,a,b".to_owned() + &(0..800).map(line).collect::<String>());
        scratch.exits(status, &["normalize", "genes.csv", "--method", "relative"]);
    }
}

#[test]
fn strata_are_divided_by_their_own_genes_lengths() {
    let scratch = Scratch::new();
    let rows = |n| {
        format!(
            "gene,KO,taxon,length,s{n}\nx,K00001,A,500,5\ny,K00001,B,2000,20\nz,K00001,B,1000,20"
        )
    };
    scratch.write("1.csv", rows(1));
    scratch.write("2.csv", rows(2));
    for (lengths, share) in [(&[][..], 0.25), (&["--lengths", "none"], 5.0 / 45.0)] {
        let args = ["normalize", "1.csv", "2.csv", "--method", "relative"];
        let result = Tsv::parse(&scratch.ok(&[&args[..], lengths].concat()).stdout);
        assert!((result.number("K00001|A", "s2") - share).abs() < 1e-12);
        assert!((result.number("K00001|B", "s1") + share - 1.0).abs() < 1e-12);
    }
}
