//! Faults of the surroundings: kills, full disks, closed pipes, foreign files and oversized input.

use std::{
    fs::{self, File},
    io::Write,
    os::unix::{
        fs::{MetadataExt, PermissionsExt},
        process::CommandExt,
    },
    path::Path,
    process::{Command, Output, Stdio},
    thread,
    time::Duration,
};

use flate2::{Compression, write::GzEncoder};

use crate::support::{Scratch, fixture};

pub const BINARY: &str = env!("CARGO_BIN_EXE_musicc");

/// A run of each command that writes, less its `-o`, and whether that names a folder.
const WRITERS: &[(&str, bool)] = &[
    ("experiment tiny.toml --no-comparison --methods inter", true),
    ("synthesize --panel-size 2 --min-mb 0.3 --max-mb 0.3", true),
    ("simulate --genomes genomes --samples 1 --reads 500", true),
    ("index genomes", false),
    ("map --index genomes.idx simulated/reads/S01.fastq.gz", true),
    ("merge --index genomes.idx mapped", true),
    ("count diamond.m8 --index toy.idx", true),
    ("markers --genomes genomes", true),
    ("normalize kos.tsv", false),
    ("classic kos.tsv -n", false),
    ("score kos.tsv --truth kos.tsv", false),
    ("pathways counts.tsv --sets sets.gmt", false),
    ("diff counts.tsv --metadata samples.tsv --group status", false),
    ("resample counts.tsv --group-size 3 --scenario B --methods tmm,total --iterations 3", true),
    ("inspect kos.tsv", true),
];

pub fn words(command: &str) -> Vec<&str> {
    command.split(' ').collect()
}

/// A folder with the inputs of all [`WRITERS`].
pub fn inputs() -> Scratch {
    let scratch = Scratch::new();
    for name in [
        "experiment/tiny.toml",
        "markers/kos.tsv",
        "count/diamond.m8",
        "study/counts.tsv",
        "study/samples.tsv",
        "study/sets.gmt",
    ] {
        fs::copy(fixture(name), scratch.path(name.split_once('/').unwrap().1)).unwrap();
    }
    scratch.ok(&["index", &fixture("references/bakta"), "-o", "toy.idx"]);
    for command in [
        "synthesize --panel-size 3 --min-mb 0.3 --max-mb 0.3 -o genomes",
        "index genomes -o genomes.idx",
        "simulate --genomes genomes --samples 1 --reads 2000 -o simulated",
        "map --index genomes.idx simulated/reads/S01.fastq.gz -o mapped",
    ] {
        scratch.ok(&words(command));
    }
    scratch
}

/// Runs a shell script in the folder, with the binary as `$0`.
pub fn shell(scratch: &Scratch, script: &str) -> Output {
    Command::new("bash")
        .args(["-c", script, BINARY])
        .current_dir(scratch.path(""))
        .output()
        .unwrap()
}

#[track_caller]
fn assert_refused(output: &Output, command: &str, word: &str) {
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1), "{command}: {message}");
    assert!(message.contains(word) && !message.contains("panicked"), "{command}: {message}");
}

/// Every file below `path`, by its name from there.
pub fn files(path: &Path) -> Vec<(String, Vec<u8>)> {
    let Ok(entries) = fs::read_dir(path) else {
        return Vec::from_iter(fs::read(path).ok().map(|bytes| (String::new(), bytes)));
    };
    let mut found = Vec::new();
    for entry in entries.map(Result::unwrap) {
        let below = files(&entry.path()).into_iter();
        found.extend(
            below.map(|(name, bytes)| (format!("/{}{name}", entry.file_name().display()), bytes)),
        );
    }
    found.sort();
    found
}

/// A limit on file size fails a write part of the way through, as a full disk does. With its signal
/// left on, it kills the process at that moment instead.
#[test]
fn a_full_disk_or_a_kill_in_mid_write_leaves_only_whole_files_and_the_next_run_finishes() {
    let scratch = inputs();
    for (number, (command, _)) in WRITERS.iter().enumerate() {
        let out = format!("out{number}");
        scratch.ok(&words(&format!("{command} -o whole{number}")));
        let whole = files(&scratch.path(&format!("whole{number}")));
        let kilobytes = whole.iter().map(|(_, bytes)| bytes.len()).max().unwrap() / 2048;
        let limited = format!("ulimit -c 0 -f {kilobytes}; exec \"$0\" {command} -o {out}");
        assert_refused(
            &shell(&scratch, &format!("trap '' XFSZ; {limited}")),
            command,
            "cannot write",
        );
        assert_eq!(shell(&scratch, &limited).status.code(), None, "{command}");
        for (name, bytes) in files(&scratch.path(&out)) {
            if name.ends_with("manifest.json") {
                assert!(
                    String::from_utf8(bytes).unwrap().contains("\"complete\": false"),
                    "{command}"
                );
            } else {
                assert!(
                    name.contains("/.musicc-partial-") || whole.contains(&(name.clone(), bytes)),
                    "{command}: {name}"
                );
            }
        }
        scratch.ok(&words(&format!("{command} -o {out}")));
        assert!(files(&scratch.path(&out)) == whole, "{command}");
    }
}

#[test]
fn a_killed_experiment_resumes_to_the_same_bytes() {
    let (scratch, spec) = (Scratch::new(), fixture("experiment/tiny.toml"));
    scratch.ok(&["experiment", &spec, "-o", "whole"]);
    let mut run = scratch
        .command(&["experiment", &spec, "-o", "out"])
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    while files(&scratch.path("out/samples")).is_empty() && run.try_wait().unwrap().is_none() {
        thread::sleep(Duration::from_millis(1));
    }
    run.kill().unwrap();
    run.wait().unwrap();
    scratch.ok(&["experiment", &spec, "-o", "out"]);
    assert!(files(&scratch.path("out")) == files(&scratch.path("whole")));
}

#[test]
fn a_closed_pipe_is_no_error_and_a_full_device_is() {
    let scratch = inputs();
    let printers = WRITERS
        .iter()
        .map(|(command, _)| *command)
        .filter(|command| ["normalize", "score", "pathways", "diff"].contains(&words(command)[0]));
    for command in
        printers.chain(["completions bash", "experiment tiny.toml --methods inter -o out"])
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let status = scratch
            .command(&words(command))
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .status()
            .unwrap();
        assert!(status.success(), "{command}");
        assert_refused(
            &shell(&scratch, &format!("\"$0\" {command} > /dev/full")),
            command,
            "standard output",
        );
    }
    assert!(scratch.path("out/report.html").exists());
}

#[test]
fn a_read_only_folder_is_named() {
    let scratch = inputs();
    // Permissions do not bind root, who therefore runs a copy of the binary as the user "nobody".
    let is_root = fs::metadata(scratch.path("")).unwrap().uid() == 0;
    assert!(
        shell(&scratch, "cp \"$0\" musicc && chmod -R a+rX . && mkdir locked").status.success()
    );
    fs::set_permissions(scratch.path("locked"), fs::Permissions::from_mode(0o555)).unwrap();
    for (command, _) in WRITERS {
        let mut run = Command::new(scratch.path("musicc"));
        run.args(words(command)).args(["-o", "locked/out"]).current_dir(scratch.path(""));
        if is_root {
            run.uid(65_534);
        }
        assert_refused(&run.output().unwrap(), command, "locked/out");
    }
}

#[test]
fn another_run_and_the_users_own_files_are_kept() {
    let scratch = inputs();
    scratch.ok(&words("simulate --genomes genomes --samples 1 --reads 10 -o other"));
    let other = files(&scratch.path("other"));
    for (number, (command, _)) in WRITERS.iter().filter(|(_, is_folder)| *is_folder).enumerate() {
        scratch.fails(&words(&format!("{command} -o other")), &["another run", "--force"]);
        assert!(files(&scratch.path("other")) == other, "{command}");

        scratch.write(&format!("out{number}/notes.txt"), "mine");
        scratch.ok(&words(&format!("{command} -o out{number}")));
        assert_eq!(scratch.read(&format!("out{number}/notes.txt")), "mine");
        let (name, _) = files(&scratch.path(&format!("out{number}")))
            .into_iter()
            .find(|(name, _)| !["/notes.txt", "/manifest.json"].contains(&name.as_str()))
            .unwrap();
        scratch.write(&format!("own{number}{name}"), "mine");
        scratch.fails(&words(&format!("{command} -o own{number}")), &["--force"]);
        assert_eq!(files(&scratch.path(&format!("own{number}"))), [(name, b"mine".to_vec())]);
    }
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn truncated_and_corrupt_files_are_refused_without_a_result() {
    let scratch = inputs();
    let read = |name: &str| fs::read(scratch.path(name)).unwrap();
    let biom = |name: &str| fs::read(fixture(name)).unwrap();
    let cases = [
        (
            "bad.fastq.gz",
            read("simulated/reads/S01.fastq.gz"),
            "map --index genomes.idx bad.fastq.gz",
        ),
        ("bad.idx", read("genomes.idx"), "map --index bad.idx simulated/reads/S01.fastq.gz"),
        ("bad.m8.gz", gzip(&read("diamond.m8")), "count bad.m8.gz --index toy.idx"),
        ("bad.faa.gz", gzip(&biom("references/expected.faa")), "index bad.faa.gz"),
        ("bad.tsv.gz", gzip(&read("kos.tsv")), "normalize bad.tsv.gz"),
        ("bad.gmt.gz", gzip(&read("sets.gmt")), "pathways counts.tsv --sets bad.gmt.gz"),
        ("bad.biom", biom("tables/json.biom"), "normalize --method relative bad.biom"),
        ("bad.biom", biom("tables/hdf5.biom"), "normalize --method relative bad.biom"),
    ];
    for (name, bytes, command) in cases {
        let mut corrupt = bytes.clone();
        corrupt[bytes.len() / 4..bytes.len() / 2].fill(0xa5);
        for damaged in [&bytes[..bytes.len() / 2], &bytes[..bytes.len() - 4], &corrupt] {
            scratch.write(name, damaged);
            assert_refused(
                &scratch.command(&words(command)).args(["-o", "out"]).output().unwrap(),
                command,
                name,
            );
            assert!(
                files(&scratch.path("out")).iter().all(|(name, _)| name == "/manifest.json"),
                "{command}"
            );
            _ = fs::remove_dir_all(scratch.path("out"));
        }
    }
}

/// The inputs on pipes never end, so only a limit can stop these runs.
#[test]
fn input_past_a_limit_is_refused_within_a_memory_cap() {
    let scratch = inputs();
    scratch.write("huge.faa", format!(">a K00001\n{}", "MKLV".repeat(50_000)));
    File::options().append(true).open(scratch.path("huge.faa")).unwrap().set_len(9 << 30).unwrap();
    let ids = (0..25_000).map(|id| format!(r#"{{"id": "{id}"}}"#)).collect::<Vec<_>>().join(",");
    let sparse = r#""format": "1.0", "matrix_type": "sparse", "shape": [25000, 25000], "data": []"#;
    scratch.write("huge.biom", format!(r#"{{{sparse}, "rows": [{ids}], "columns": [{ids}]}}"#));
    let endless = "tr '\\0' A < /dev/zero";
    let cases = [
        (format!("{{ echo '>read'; {endless}; }}"), "map --index genomes.idx - --sample s", "10"),
        (
            format!("{{ printf '>'; {endless}; }}"),
            "map --index genomes.idx - --sample s",
            "standard input",
        ),
        (endless.to_owned(), "normalize -", "limit"),
        (endless.to_owned(), "count - --sample s --index toy.idx", "standard input"),
        ("true".to_owned(), "normalize huge.biom", "limit"),
        ("true".to_owned(), "index huge.faa", "limit"),
        ("true".to_owned(), "experiment --samples 1000000000", "samples"),
        ("true".to_owned(), "synthesize --max-mb 1000000", "mb"),
        ("true".to_owned(), "resample counts.tsv --iterations 1000000000", "limit"),
    ];
    for (number, (source, command, word)) in cases.iter().enumerate() {
        let script =
            format!("ulimit -v 1000000; {source} | \"$0\" {command} --threads 2 -o out{number}");
        assert_refused(&shell(&scratch, &script), command, word);
    }
}

#[test]
fn odd_names_stay_text_in_paths_tables_and_reports() {
    let scratch = inputs();
    let (genome, sample) = ("=<script>\"a'&", "=1+1 ../../<img src=x>\"'");
    for (name, bytes) in
        files(&scratch.path("genomes")).into_iter().filter(|(name, _)| name.ends_with(".gz"))
    {
        scratch.write(&format!("odd/{genome}{}", &name[1..]), bytes);
    }
    scratch.ok(&words(
        "experiment --genomes odd --samples 3 --reads 3000 --no-comparison -o deep/run",
    ));
    let quoted = format!("\"{}\"", sample.replace('"', "\"\""));
    scratch.write("sheet.csv", format!("sample,reads\n{quoted},simulated/reads/S01.fastq.gz\n"));
    scratch.ok(&words("map --index genomes.idx --sheet sheet.csv -o deep/mapped"));
    scratch.write("odd.tsv", scratch.read("kos.tsv").replacen("S1", &quoted, 1));
    scratch.ok(&words("inspect odd.tsv -o deep/inspected"));
    scratch.ok(&words("normalize odd.tsv -o deep/normalized.tsv"));

    assert_eq!(fs::read_dir(scratch.path("deep")).unwrap().count(), 4);
    for (name, bytes) in files(&scratch.path("deep")) {
        let text = String::from_utf8_lossy(&bytes);
        if name.ends_with(".html") || name.ends_with(".svg") {
            assert!(!text.contains("<script") && !text.contains("<img"), "{name}");
        } else if name.ends_with(".tsv") {
            assert!(
                text.split(['\t', '\n']).all(|cell| !cell.trim_start_matches('"').starts_with('=')),
                "{name}"
            );
        }
    }
    assert!(scratch.read("deep/run/community.tsv").contains("<script>"));
    for table in ["deep/mapped/counts.tsv", "deep/normalized.tsv"] {
        assert_eq!(
            musicc_core::table::read(&scratch.path(table)).unwrap().table.samples()[0],
            sample
        );
    }
}
