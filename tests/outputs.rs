//! No result takes the place of something else, and status 0 means that all of them were written.

use std::{fs, io::Write, process::Stdio, thread, time::Duration};

use crate::{
    faults::{files, inputs, shell, words},
    support::Scratch,
};

const MAP: &str = "map --index genomes.idx simulated/reads/S01.fastq.gz";

#[test]
fn a_forgotten_file_name_destroys_nothing() {
    let scratch = inputs();
    scratch.ok(&words("simulate --genomes genomes --samples 2 --reads 100 -o two"));
    let shelled = shell(
        &scratch,
        "cp two/reads/S02.fastq.gz reads.gz; gunzip -c reads.gz > reads.txt; cp genomes/*01.gff.gz a.gff.gz",
    );
    assert!(shelled.status.success());
    scratch.write("own.faa", ">gene1 a kinase\nMKLV\n");
    for (name, text) in
        [("a.tsv", "id\ta\nx\t1\n"), ("b.tsv", "id\tb\nx\t2\n"), ("list.txt", "K00001\nK00002\n")]
    {
        scratch.write(name, text);
    }
    let before = files(&scratch.path(""));
    for (command, found) in [
        (format!("{MAP} -o out --per-read reads.gz"), "reads"),
        (format!("{MAP} -o out --force --per-read kos.tsv"), "another table"),
        ("count diamond.m8 --index toy.idx -o out --per-read counts.tsv".into(), "another table"),
        ("normalize kos.tsv -o reads.txt".into(), "reads"),
        ("normalize kos.tsv -o toy.idx".into(), "an index"),
        ("normalize kos.tsv -o mapped/counts.tsv".into(), "a result of `musicc map`"),
        ("normalize kos.tsv --factors counts.tsv".into(), "another table"),
        ("normalize kos.tsv -o tiny.toml".into(), "another kind"),
        ("normalize --method total -o kos.tsv a.tsv b.tsv".into(), "a table of other samples"),
        ("index genomes -o list.txt".into(), "a table"),
        ("index genomes -o a.gff.gz".into(), "an annotation"),
        ("index genomes -o kos.tsv".into(), "a table"),
        ("index genomes -o new.idx --write-proteins own.faa".into(), "sequences"),
    ] {
        scratch.fails(&words(&command), &[&format!("holds {found}")]);
        assert!(files(&scratch.path("")) == before, "{command}");
    }
    for _ in 0..2 {
        scratch.ok(&words(&format!("{MAP} -o out --per-read out/list.tsv.gz")));
        scratch.ok(&words("normalize kos.tsv -o copies.biom --factors factors.tsv"));
        scratch.ok(&words("normalize --method total -o both.tsv a.tsv b.tsv"));
        scratch.ok(&words("index genomes -o new.idx --write-proteins new.faa"));
    }
}

#[test]
fn force_keeps_another_commands_results() {
    let scratch = inputs();
    let before = files(&scratch.path("mapped"));
    scratch.fails(&words("count diamond.m8 --index toy.idx -o mapped --force"), &["musicc map"]);
    scratch.fails(&words("inspect kos.tsv -o mapped --force"), &["its own summary.tsv"]);
    let resample = "resample counts.tsv --scenario B --methods total --iterations 2 -o mapped";
    scratch.fails(&words(&format!("{resample} --force")), &["its own report.html"]);
    let simulate = "simulate --genomes genomes --samples 1 --reads 100 -o mapped";
    scratch.ok(&words(&format!("{simulate} --force")));
    scratch.ok(&words(simulate));
    assert!(scratch.ok(&words(&format!("{MAP} -o mapped"))).stderr.contains("already done"));
    let after = files(&scratch.path("mapped"));
    assert!(
        before.iter().all(|file| after.contains(file))
            && scratch.path("mapped/community.tsv").exists()
    );
    scratch.ok(&words("merge --index genomes.idx mapped -o merged"));
}

#[test]
fn one_more_sample_is_mapped_alone_even_in_a_copy() {
    let scratch = inputs();
    scratch
        .ok(&words("simulate --genomes genomes --samples 2 --reads 2000 --compress none -o two"));
    let map = |reads: &str, rest: &str| format!("map --index genomes.idx {reads} -o {rest}");
    scratch.ok(&words(&map("two/reads/S01.fastq", "first")));
    assert!(shell(&scratch, "cp -r first out; sleep 0.02; cp -r two/reads copy").status.success());
    let both = "copy/S01.fastq copy/S02.fastq";
    assert!(scratch.ok(&words(&map(both, "out"))).stderr.contains("1 of 2 already done"));
    scratch.ok(&words(&map(both, "fresh")));
    assert!(files(&scratch.path("out")) == files(&scratch.path("fresh")));

    // One base, in a file whose size and time stay the same.
    let (path, mut reads) = (scratch.path("copy/S02.fastq"), scratch.read("copy/S02.fastq"));
    let (time, at) = (
        fs::metadata(&path).unwrap().modified().unwrap(),
        10_000 + reads[10_000..].find("A\n+\n").unwrap(),
    );
    reads.replace_range(at..=at, "C");
    fs::write(&path, reads).unwrap();
    fs::File::open(&path).unwrap().set_modified(time).unwrap();
    assert!(scratch.ok(&words(&map(both, "out"))).stderr.contains("1 of 2 already done"));

    scratch.fails(&words(&map("copy/S01.fastq", "out")), &["another run", "--force"]);
    assert!(
        scratch.ok(&words(&map("copy/S01.fastq", "out --force"))).stderr.contains("already done")
    );
    assert!(files(&scratch.path("out")) == files(&scratch.path("first")));
}

#[test]
fn a_folder_in_use_is_refused() {
    let scratch = inputs();
    let mut first = scratch.command(&words("map --index genomes.idx - --sample s -o out"));
    let mut first = first.stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    while !scratch.path("out/manifest.json").exists() && first.try_wait().unwrap().is_none() {
        thread::sleep(Duration::from_millis(1));
    }
    for other in [&format!("{MAP} -o out --force"), "experiment tiny.toml -o out --job 1"] {
        scratch.fails(&words(other), &["in use"]);
    }
    let reads = fs::read(scratch.path("simulated/reads/S01.fastq.gz")).unwrap();
    first.stdin.take().unwrap().write_all(&reads).unwrap();
    assert!(first.wait().unwrap().success());
    assert_eq!(scratch.tsv("out/summary.tsv").texts("sample"), ["s"]);
}

#[test]
fn standard_output_is_the_open_stream_under_any_name() {
    let scratch = inputs();
    let table = scratch.ok(&words("normalize kos.tsv")).stdout;
    for name in ["-", "/dev/stdout", "/dev/fd/1", "link", "/dev/fd/3 3>>log"] {
        let script = format!(
            "ln -sf /dev/stdout link; echo old > log; \"$0\" normalize kos.tsv -o {name} >> log"
        );
        assert!(shell(&scratch, &script).status.success());
        assert_eq!(scratch.read("log"), format!("old\n{table}"), "{name}");
    }
    scratch.exits(2, &words("normalize kos.tsv --factors /dev/stdout"));
    assert!(scratch.ok(&words(&format!("{MAP} -o a --per-read -"))).stdout.starts_with("read\tko"));

    // The reader leaves before the first result, and the others are still written.
    for (command, result) in [
        (format!("{MAP} -o b --per-read -"), "b/counts.tsv"),
        ("normalize kos.tsv --factors - -o c".into(), "c"),
    ] {
        let (_, writer) = std::io::pipe().unwrap();
        assert!(
            scratch.command(&words(&command)).stdout(writer).output().unwrap().status.success()
        );
        assert!(scratch.path(result).exists());
    }
}

/// As a network file system over quota, the library lets every write pass and fails the flush.
#[cfg(target_os = "linux")]
#[test]
fn data_that_never_reach_the_disk_replace_nothing() {
    let scratch = Scratch::new();
    let fail = "(int file) { errno = ENOSPC; return -1; }";
    scratch.write("full.c", format!("#include <errno.h>\nint fsync{fail}\nint fdatasync{fail}\n"));
    scratch.write("t.tsv", "id\ta\nx\t1\n");
    scratch.write("out.tsv", "old");
    let script = "cc -shared -fPIC -o full.so full.c && LD_PRELOAD=./full.so \"$0\" normalize t.tsv --method total -o out.tsv";
    assert!(
        String::from_utf8_lossy(&shell(&scratch, script).stderr).contains("out.tsv: cannot write")
    );
    assert_eq!(scratch.read("out.tsv"), "old");
}

#[test]
fn a_commands_children_end_at_its_time_limit_or_with_musicc() {
    let scratch = inputs();
    // The child holds a pipe open, so reading the pipe ends only when the child does.
    scratch.write("slow.sh", "(sleep 100 > pipe &); sleep 100");
    let diff = "\"$0\" diff counts.tsv --metadata samples.tsv --group status --external 'slow=sh slow.sh {counts} {factors}'";
    for (limit, action) in [(1, "true"), (100, "kill -KILL $!")] {
        let script = format!(
            "rm -f pipe; mkfifo pipe; {diff} --timeout {limit} & exec 3< pipe; {action}; timeout 50 cat <&3"
        );
        assert!(shell(&scratch, &script).status.success(), "{action}");
    }
}
