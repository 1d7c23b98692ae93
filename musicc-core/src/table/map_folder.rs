//! A folder of `map`, `count` or `merge`, read as a table.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use ndarray::Zip;

use super::{Loaded, Options, Reading, Sheet, Table, Unit, read_all};
use crate::{Cause, Error, Note, Result, Topic, io::Manifest, markers, table::name_some};

/// The commands that write such a folder.
const COMMANDS: [&str; 3] = ["map", "count", "merge"];

/// A finished folder of mapped samples.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MapFolder(PathBuf);

/// One row of the folder's summary. A number that is not known is NaN.
#[derive(Debug, Clone, PartialEq)]
pub struct MappedSample {
    /// The sample's name.
    pub sample: String,
    /// Unpaired reads and pairs.
    pub reads: f64,
    /// The mean length of a single read, in bases.
    pub read_length: f64,
    /// The reads that got a KO.
    pub assigned: f64,
    /// The depth of a single-copy gene.
    pub genome_equivalents: f64,
    /// In bases.
    pub average_genome_size: f64,
    /// `high`, `medium`, `low`, or `none` if the sample has no copy numbers.
    pub reliability: String,
    /// Why, in words.
    pub reason: String,
}

impl MapFolder {
    /// The folder at `path`, or `None` if that is no folder. Fails for an unfinished one, or one
    /// of another kind. A copy of the tables needs no manifest.
    pub fn open(path: &Path) -> Result<Option<Self>> {
        if !path.is_dir() {
            return Ok(None);
        }
        let runs = Manifest::all(path).into_iter().map(|(_, run)| run).collect_vec();
        let run = runs.iter().find(|run| COMMANDS.contains(&&*run.command));
        if let Some(Manifest { command, complete: false, .. }) = run {
            let message = format!(
                "`musicc {command}` has not finished here; wait for it, or run it again to resume"
            );
            return Err(Error::new(Cause::Unfinished, message).about(path));
        }
        let folder = Self(path.to_owned());
        let Some(lacking) = folder.files().into_iter().find(|file| !file.is_file()) else {
            return Ok(Some(folder));
        };
        let lacking = lacking.file_name().unwrap_or_default().display();
        let message = match (run, runs.first()) {
            (Some(run), _) => format!("{lacking} is gone; run `musicc {}` again", run.command),
            (None, Some(other)) => format!(
                "is a folder of `musicc {}`, not of `musicc map`; name a table's file",
                other.command
            ),
            (None, None) => format!(
                "is a folder, but not one of `musicc map`, as it lacks {lacking}; name a table's file"
            ),
        };
        Err(Error::unsuitable(message).about(path))
    }

    /// The file of fragments per KO.
    pub fn counts(&self) -> PathBuf {
        self.0.join("counts.tsv")
    }

    /// The file of fragments per kilobase.
    pub fn abundance(&self) -> PathBuf {
        self.0.join("abundance.tsv")
    }

    /// The file of copies per genome.
    pub fn copy_numbers(&self) -> PathBuf {
        self.0.join("copy_number.tsv")
    }

    /// The file of each KO's length.
    pub fn lengths(&self) -> PathBuf {
        self.0.join("lengths.tsv")
    }

    /// The file with a row for each sample.
    pub fn summary(&self) -> PathBuf {
        self.0.join("summary.tsv")
    }

    /// All of these files.
    pub fn files(&self) -> [PathBuf; 5] {
        [self.counts(), self.abundance(), self.copy_numbers(), self.lengths(), self.summary()]
    }

    /// The counts, with the lengths that turn them into the folder's abundance.
    pub fn read_counts(&self) -> Result<Loaded> {
        let counts = read_own(&self.counts(), Unit::Counts)?;
        let abundance = read_own(&self.abundance(), Unit::Abundance)?.table;
        let table = &counts.table;
        if (table.features(), table.samples()) != (abundance.features(), abundance.samples()) {
            let message = "its rows or columns are not those of counts.tsv, so one was changed; \
                           name the table's file in place of the folder";
            return Err(Error::in_file(self.abundance(), message));
        }
        let usual = markers::read_lengths(&self.lengths())?;
        let usual = |row: usize| usual.get(&table.features()[row]).copied().unwrap_or(f64::NAN);
        Ok(Loaded { lengths: Some(cell_lengths(table, abundance, usual).values), ..counts })
    }

    /// The copy numbers, with notes on the samples that have none, or unreliable ones.
    pub fn read_copy_numbers(&self) -> Result<Loaded> {
        let samples = self.samples()?;
        if let Some(first) =
            samples.first().filter(|_| samples.iter().all(|s| s.reliability == "none"))
        {
            let message = format!("no sample has copy numbers: {}", first.reason);
            return Err(Error::unsuitable(message).about(&self.0));
        }
        let mut loaded = read_own(&self.copy_numbers(), Unit::CopyNumber)?;
        for (reliability, what) in [("low", "uncertain"), ("none", "no")] {
            let such = || samples.iter().filter(move |s| s.reliability == reliability);
            loaded.notes.extend(such().map(|s| &s.reason).unique().map(|reason| {
                let names = name_some(such().filter(|s| s.reason == *reason).map(|s| &s.sample));
                Note::new(Topic::Doubt, format!("{what} copy numbers for {names}: {reason}"))
            }));
        }
        Ok(loaded)
    }

    /// The rows of the summary.
    pub fn samples(&self) -> Result<Vec<MappedSample>> {
        let sheet = Sheet::read(&self.summary())?;
        let column = |name: &str| {
            let fault = format!("there is no column {name}; run `musicc map` again");
            sheet.column(&[name]).ok_or_else(|| sheet.error(&sheet.rows[0], fault))
        };
        let rows = sheet.rows[1..].iter().map(|row| {
            let text = |name| column(name).map(|at| row.cells[at].clone());
            let number = |name| sheet.number(row, column(name)?);
            Ok(MappedSample {
                sample: text("sample")?,
                reads: number("reads")?,
                read_length: number("read_length").unwrap_or(f64::NAN),
                assigned: number("assigned")?,
                genome_equivalents: number("genome_equivalents")?,
                average_genome_size: number("average_genome_size")?,
                reliability: text("reliability")?,
                reason: text("reason")?,
            })
        });
        rows.collect()
    }
}

/// The bases by which each of the `counts` was divided to give the `abundance`. A cell without reads
/// gets its row's `usual` length.
pub fn cell_lengths(counts: &Table, mut abundance: Table, usual: impl Fn(usize) -> f64) -> Table {
    for (row, bases) in abundance.values_mut().outer_iter_mut().enumerate() {
        let usual = usual(row);
        Zip::from(bases).and(counts.values().row(row)).for_each(|cell, &count| {
            *cell = if count > 0.0 && *cell > 0.0 { 1000.0 * count / *cell } else { usual };
        });
    }
    abundance.with_unit(Unit::Unknown)
}

/// Reads a table that musicc wrote, so that nothing needs a guess or a remark.
fn read_own(path: &Path, unit: Unit) -> Result<Loaded> {
    use Reading::{DecimalPoint, EmptyMissing, Linear, SamplesInColumns};
    let readings = vec![SamplesInColumns, Linear, EmptyMissing, DecimalPoint];
    let loaded = read_all(&[path], &Options { readings, ..Options::default() })?;
    Ok(Loaded { table: loaded.table.with_unit(unit), notes: Vec::new(), ..loaded })
}
