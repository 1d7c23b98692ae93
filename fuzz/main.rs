//! Fuzz targets for the parsers, the index and the tally. `fuzz/run.sh` builds this and names the target in `FUZZ_TARGET`.
//!
//! Any error is a fine outcome; a panic, a hang or a runaway allocation is not.
#![no_main]

#[path = "../tests/references/index_file.rs"]
mod index_file;
mod stored;

use std::{
    fs,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use musicc_analysis::{
    gene_sets::{GeneSets, Names},
    modules::Modules,
};
use musicc_core::{
    Table,
    genome::{self, Labels},
    markers,
    metadata::Metadata,
    score::reads,
    table,
};
use musicc_lab::spec::Spec;
use musicc_map::{
    calibrate,
    index::Index,
    input::{self, Reader, Run, Sample},
    mapper::Mapper,
    search, tabular,
    taxonomy::Classification,
};

static TARGET: LazyLock<String> =
    LazyLock::new(|| std::env::var("FUZZ_TARGET").expect("set FUZZ_TARGET"));
static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());
static TABLE: LazyLock<Table> =
    LazyLock::new(|| table::read(Path::new("fixtures/study/counts.tsv")).unwrap().table);
static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let proteomes = genome::read_proteomes(&["fixtures/references/bakta".into()], &[]).unwrap();
    calibrate::index(&proteomes.members).unwrap()
});

libfuzzer_sys::fuzz_target!(init: prepare(), |bytes: &[u8]| run(bytes));

/// Does what would take too long for one input.
fn prepare() {
    if ["index", "tally"].contains(&TARGET.as_str()) {
        LazyLock::force(&stored::GOOD);
    }
}

fn write(name: &str, bytes: &[u8]) -> PathBuf {
    let path = FOLDER.path().join(name);
    fs::write(&path, bytes).unwrap();
    path
}

fn run(bytes: &[u8]) {
    let file = |name: &str| write(name, bytes);
    let sample = |reads: PathBuf| Sample {
        name: "sample".to_owned(),
        runs: vec![Run { reads, mates: None }],
    };
    let is_interleaved = bytes.len() % 2 == 1;
    match TARGET.as_str() {
        "table" => read_table(&file("table")),
        "sheets" => read_sheet(&file("sheet"), bytes.len()),
        "gff" => _ = genome::read_proteomes(&[file("genome.gff3")], &[]),
        "genbank" => _ = genome::read_proteomes(&[file("genome.gbk")], &[]),
        "proteins" => {
            _ = genome::read_proteomes(&[file("genome.faa")], &[])
                .map(|read| calibrate::index(&read.members))
        }
        "labels" => _ = Labels::read(&file("labels.tsv")),
        "reads" => {
            let mapper = Mapper::new(&INDEX, search::Settings::default());
            _ = mapper.map_files(Reader::new(&sample(file("reads")), is_interleaved), None);
        }
        "hits" => {
            let subjects = tabular::Subjects::of_index(&INDEX).unwrap();
            let settings = tabular::Settings { is_interleaved, ..Default::default() };
            _ = tabular::Counter { subjects: &subjects, settings: &settings }
                .count(&sample(file("hits")), None);
        }
        "spec" => _ = Spec::read(&file("spec.toml")).map(|spec| spec.to_toml()),
        "index" => _ = stored::GOOD.use_index(bytes),
        "tally" => _ = stored::GOOD.use_tally(bytes),
        other => panic!("there is no target {other}"),
    }
}

/// What is read must keep the reader's promise about values, and must be writable.
fn read_table(path: &Path) {
    if let Ok(loaded) = table::read(path) {
        assert!(
            loaded
                .table
                .values()
                .iter()
                .all(|&value| value.is_nan() || (0.0..f64::INFINITY).contains(&value))
        );
        loaded.write(&mut Vec::new(), table::Format::Tsv).unwrap();
    }
}

/// One of the readers of small files, which share their text layer. Some are slow to start.
fn read_sheet(path: &Path, choice: usize) {
    match choice % 11 {
        0 => _ = Metadata::read(path, TABLE.samples()),
        1 => _ = genome::GenomeMap::read(path),
        2 => _ = Classification::read(&[path.to_owned()], &["a", "GCF_000005845.2"]),
        3 => _ = GeneSets::read(path, &TABLE),
        4 => _ = Names::read(&[path]),
        5 => _ = Modules::read(path).and_then(|modules| modules.evaluate(&TABLE)),
        6 => _ = markers::read_list(path),
        7 => _ = markers::read_lengths(path),
        8 => _ = markers::read_features(path),
        9 => _ = input::read_sheet(path, input::Kind::Reads),
        _ => _ = reads::grade(path, &[path.to_owned()]),
    }
}
