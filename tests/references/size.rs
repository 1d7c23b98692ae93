//! `index --max-size`.

use std::fs;

use musicc_core::genome::read_proteomes;
use musicc_map::index::Index;

use crate::support::{Scratch, shared};

#[test]
fn an_index_keeps_within_its_size_and_still_gives_copy_numbers_and_taxa() {
    let dir = Scratch::new();
    dir.ok(&["synthesize", "--panel-size", "9", "--min-mb", "1.2", "--max-mb", "1.6", "-o", "g"]);
    let design = ["--samples", "1", "--reads", "150000", "--richness", "4", "--compress", "none"];
    dir.ok(&[&["simulate", "--genomes", "g", "-o", "sim"], &design[..]].concat());
    let reads = fs::read_dir(dir.path("sim/reads")).unwrap().next().unwrap().unwrap().path();
    let size = |name: &str| fs::metadata(dir.path(name)).unwrap().len();
    let map = |name: &str| {
        let index = format!("{name}.idx");
        dir.ok(&["map", "--index", &index, reads.to_str().unwrap(), "-o", name]);
        dir.tsv(&format!("{name}/summary.tsv"))
    };
    assert!(!dir.ok(&["index", "g", "-o", "whole.idx"]).stderr.contains("leaves out"));
    let index = Index::open(&dir.path("whole.idx")).unwrap();
    assert_eq!(index.file_bytes(), size("whole.idx"));
    let whole = map("whole");

    for (name, input, bytes_per_residue) in [("a", "g", 4.4), ("b", "g", 2.0), ("c", "a.idx", 2.0)]
    {
        let (limit, out) =
            ((bytes_per_residue * index.residue_count() as f64) as u64, format!("{name}.idx"));
        let said = dir.ok(&["index", input, "--max-size", &limit.to_string(), "-o", &out]).stderr;
        assert!(size(&out) <= limit && said.contains("unlabelled proteins"), "{said}");
        assert_eq!(said.contains("of the seeds"), bytes_per_residue == 2.0, "{said}");
        assert!(bytes_per_residue > 2.0 || size(&out) > limit / 10 * 9, "it uses its room");
        let small = map(name);
        for column in ["assigned", "average_genome_size", "microbial_fraction"] {
            let ratio = small.numbers(column)[0] / whole.numbers(column)[0];
            assert!((ratio - 1.0).abs() < 0.02, "{name}, {column}: {ratio}");
        }
        let [before, after] = ["whole", name].map(|out| dir.tsv(&format!("{out}/taxa.tsv")));
        for row in before.rows.iter().filter(|row| row[1].parse::<f64>().unwrap() > 0.02) {
            let [was, is] = [&before, &after].map(|taxa| taxa.number(&row[0], &before.header[1]));
            assert!((was - is).abs() < 0.01, "{name}, {}: {was} {is}", row[0]);
        }
    }

    for threads in ["1", "3"] {
        dir.ok(&["index", "g", "--max-size", "8 MiB", "--threads", threads, "-o", threads]);
    }
    assert!(
        size("1") <= 8 << 20
            && fs::read(dir.path("1")).unwrap() == fs::read(dir.path("3")).unwrap()
    );
    let refusal =
        dir.command(&["index", "g", "--max-size", "1mb", "-o", "x.idx"]).output().unwrap();
    let said = String::from_utf8(refusal.stderr).unwrap();
    assert!(said.contains("into 1 MB") && said.contains("--max-size"), "{said}");
    let needed = said.split_once("needs ").unwrap().1.split_once(';').unwrap().0;
    dir.ok(&["index", "g", "--max-size", needed, "-o", "needed.idx"]);
    dir.ok(&[
        "index",
        "whole.idx",
        "--max-size",
        &(index.residue_count() * 8 / 5).to_string(),
        "-o",
        "least.idx",
    ]);
    dir.ok(&[&["simulate", "--genomes", "g", "--read-length", "50", "-o", "short"], &design[..]]
        .concat());
    let short = dir.path("short/reads").join(reads.file_name().unwrap());
    let said =
        dir.ok(&["map", "--index", "least.idx", short.to_str().unwrap(), "-o", "least"]).stderr;
    assert!(said.contains("no copy numbers") && said.contains("--max-size"), "{said}");
    dir.exits(2, &["index", "g", "--max-size", "lots", "-o", "x.idx"]);
    assert!(!dir.path("x.idx").exists());
}

#[test]
#[ignore = "needs the real data"]
fn real_genomes_take_under_five_bytes_a_residue_and_close_relatives_under_two() {
    for (folder, most) in [("genomes/others", 5), ("genomes/corynebacterium", 2)] {
        let index =
            Index::build(&read_proteomes(&[shared(folder).into()], &[]).unwrap().members).unwrap();
        assert!(index.file_bytes() < most * index.residue_count(), "{folder}");
    }
}
