//! Arguments that several commands share.

use std::{
    fmt,
    io::{self, Write},
    path::{Path, PathBuf},
};

use musicc_core::{
    Cause, Error, Result, Table, host,
    io::{
        Access, AtomicFile, OutDir, Output, Run, check_outputs, checksum, checksum_file,
        strip_compression_suffix,
    },
    table::MapFolder,
};
use musicc_map::folder::{Destination, Report};
use serde::Serialize;

/// A misuse of options that the parser cannot see. It ends the process with status 2.
#[derive(Debug)]
pub struct Usage(pub String);

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Usage {}

#[derive(Debug, clap::Args)]
pub struct Seed {
    /// Seed of all random draws
    #[arg(long, default_value_t = 1, value_name = "N")]
    pub seed: u64,
}

#[derive(Debug, clap::Args)]
pub struct OutputFolder {
    /// Folder for the results
    #[arg(short, long, value_name = "DIR")]
    pub output: PathBuf,
    /// Replace another run, or other files of the same names, in the folder
    #[arg(long)]
    pub force: bool,
}

impl OutputFolder {
    /// Opens the folder for the [`Run`] of these parts.
    pub fn open(
        &self,
        command: &str,
        parameters: &impl Serialize,
        entries: &[&str],
        inputs: &[PathBuf],
    ) -> Result<OutDir> {
        let run = Run { command, parameters, entries, inputs: &with_tables(inputs) };
        OutDir::open(&self.output, &run, Access::new(self.force))
    }

    pub fn destination<'a>(
        &'a self,
        per_read: Option<&'a Path>,
        inputs: &'a [PathBuf],
        report: Report<'a>,
    ) -> Destination<'a> {
        Destination { folder: &self.output, force: self.force, per_read, inputs, report }
    }
}

#[derive(Debug, clap::Args)]
pub struct OutputFile {
    /// File for the result, compressed if it ends in .gz [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

impl OutputFile {
    pub fn path(&self) -> &Path {
        self.output.as_deref().unwrap_or(Path::new("-"))
    }

    /// Fails if the table, or a `second` result, would replace an input or something else.
    pub fn check(
        &self,
        second: Option<(&Path, Output<'_>)>,
        inputs: &[impl AsRef<Path>],
    ) -> anyhow::Result<()> {
        check(&Vec::from_iter([(self.path(), Output::Table)].into_iter().chain(second)), inputs)
    }

    /// Writes the result, once it is [checked](Self::check).
    pub fn write(&self, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        AtomicFile::create_text(self.path())?.fill(content)
    }
}

/// [`check_outputs`], where two results in one place are bad usage.
pub fn check(outputs: &[(&Path, Output<'_>)], inputs: &[impl AsRef<Path>]) -> anyhow::Result<()> {
    check_outputs(outputs, &with_tables(inputs)).map_err(|error| match error.cause {
        Cause::Invalid => Usage(error.to_string()).into(),
        _ => error.into(),
    })
}

/// The inputs, and the tables of those that are folders of `map`. Another folder is refused when it
/// is read.
fn with_tables(inputs: &[impl AsRef<Path>]) -> Vec<PathBuf> {
    let inputs = inputs.iter().map(AsRef::as_ref);
    let folders = inputs.clone().filter_map(|path| MapFolder::open(path).ok().flatten());
    inputs.map(Path::to_owned).chain(folders.flat_map(|folder| folder.files())).collect()
}

/// Writes to standard output. Unlike `println!`, it survives a closed pipe.
pub fn write_stdout(content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let Some(host) = host::current() else { return OutputFile { output: None }.write(content) };
    let mut text = Vec::new();
    content(&mut text).map_err(|e| Error::io("standard output", "write", e))?;
    host.print(&String::from_utf8_lossy(&text));
    Ok(())
}

/// Parses a number from 0 to 1.
pub fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("give a number from 0 to 1")
}

/// A file's name without its suffixes.
pub fn stem(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let name = Path::new(strip_compression_suffix(&name));
    name.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// What identifies a run's inputs in its manifest. A pipe cannot be read twice, so the values of
/// the `table` stand in for it.
pub fn identify(inputs: &[PathBuf], table: &Table) -> Result<Vec<String>> {
    let identify = |path: &PathBuf| {
        if path.is_file() {
            return checksum_file(path);
        } else if let Some(folder) = MapFolder::open(path)? {
            let sums: Result<Vec<_>> = folder.files().iter().map(|f| checksum_file(f)).collect();
            return Ok(checksum(sums?.concat().as_bytes()));
        }
        let values: Vec<u8> = table.values().iter().flat_map(|value| value.to_le_bytes()).collect();
        Ok(format!("{} with {}", path.display(), checksum(&values)))
    };
    inputs.iter().map(identify).collect()
}
