//! A folder of `map` in place of a table.

use super::{printed, study, words};
use crate::support::{Scratch, Tsv};

/// The made-up study as `map` would write it. Its first sample has no copy numbers, and the
/// others have 0.5 of everything.
fn mapped() -> Scratch {
    let scratch = study();
    let (counts, lengths) = (scratch.tsv("counts.tsv"), scratch.tsv("lengths.tsv"));
    let write = |name: &str, cell: &dyn Fn(usize, usize, f64) -> String| {
        let rows = counts.rows.iter().enumerate().map(|(row, cells)| {
            let values =
                cells[1..].iter().enumerate().map(|(at, v)| cell(row, at, v.parse().unwrap()));
            format!("{}\t{}\n", cells[0], values.collect::<Vec<_>>().join("\t"))
        });
        scratch.write(name, counts.header.join("\t") + "\n" + &rows.collect::<String>());
    };
    let bases = lengths.numbers(&lengths.header[1]);
    write("m/counts.tsv", &|_, _, count| count.to_string());
    write("m/abundance.tsv", &|row, _, count| (1000.0 * count / bases[row]).to_string());
    write("m/copy_number.tsv", &|_, at, _| if at == 0 { "NA" } else { "0.5" }.into());
    scratch.write("m/lengths.tsv", scratch.read("lengths.tsv"));
    let rows = counts.header[1..].iter().enumerate().map(|(at, sample)| {
        let verdict = if at == 0 { "NA\tNA\tnone\ttoo shallow" } else { "9\t3e6\thigh\tclose" };
        format!("{sample}\t900\t500\t{verdict}\n")
    });
    let header =
        "sample\treads\tassigned\tgenome_equivalents\taverage_genome_size\treliability\treason\n";
    scratch.write("m/summary.tsv", header.to_owned() + &rows.collect::<String>());
    scratch
}

#[test]
fn each_command_takes_the_table_that_suits_it() {
    let scratch = mapped();
    let samples = scratch.tsv("counts.tsv").header;
    let assert_same = |folder: &str, file: &str| {
        let [a, b] = [folder, file].map(|line| printed(&scratch, line).numbers(&samples[2]));
        assert!(
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| (a - b).abs() <= 1e-9 * b),
            "{folder}"
        );
    };
    assert_same("normalize m --method inter", "normalize m/abundance.tsv --method inter");
    assert_same("normalize m --method tmm", "normalize m/counts.tsv --method tmm");
    assert_same("pathways m --sets sets.gmt", "pathways m/copy_number.tsv --sets sets.gmt");
    scratch.write("d", format!("one\t{}\n", scratch.tsv("counts.tsv").rows[0][0]));
    assert_same(
        "modules m --definitions d --method inter",
        "modules m/abundance.tsv --definitions d --method inter",
    );
    let run = scratch.ok(&words("modules m --definitions d"));
    assert_eq!(Tsv::parse(&run.stdout).rows[0][..3], ["one", "NA", "0.5"]);
    assert!(run.stderr.contains(&format!("no copy numbers for {}: too shallow", samples[1])));

    let verdict = |line| {
        scratch.ok(&words(line)).stderr.lines().find(|l| l.contains("trusted")).unwrap().to_owned()
    };
    assert_eq!(verdict("inspect m -o a"), verdict("inspect m/abundance.tsv -o b"));
    for (table, out) in [("m", "c"), ("counts.tsv --lengths lengths.tsv", "e")] {
        scratch.ok(&words(&format!(
            "resample {table} --methods inter --iterations 2 --scenario B --group-size 4 -o {out}"
        )));
    }
    let [a, b] = ["c", "e"].map(|out| scratch.tsv(&format!("{out}/results.tsv")).rows);
    assert_eq!(a[0][..6], b[0][..6]);
}

#[test]
fn unfinished_and_foreign_folders_are_refused() {
    let scratch = mapped();
    let manifest =
        std::fs::read_to_string(crate::support::fixture("stored/mapped/manifest.json")).unwrap();
    scratch.write("m/manifest.json", manifest.replace("\"complete\": true", "\"complete\": false"));
    scratch.write("other/manifest.json", manifest.replace("\"map\"", "\"simulate\""));
    scratch.write("gone/manifest.json", manifest);
    scratch.write("plain/notes.txt", "");
    for (folder, said) in [
        ("m", "has not finished"),
        ("other", "`musicc simulate`"),
        ("gone", "counts.tsv is gone"),
        ("plain", "not one of `musicc map`"),
    ] {
        for command in
            ["normalize", "modules", "pathways --sets sets.gmt", "inspect -o x", "resample -o x"]
        {
            scratch.fails(&words(&format!("{command} {folder}")), &[folder, said]);
        }
    }
}
