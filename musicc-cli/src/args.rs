//! Arguments that several commands share.

use std::{
    fmt,
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use musicc_core::{
    Cause, Error, Result, Table,
    io::{AtomicFile, OutDir, Run, checksum, checksum_file, refuse_overwrite},
};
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
    pub fn open<P: Serialize>(&self, run: &Run<'_, P>) -> Result<OutDir> {
        OutDir::open(&self.output, run, self.force)
    }
}

#[derive(Debug, clap::Args)]
pub struct OutputFile {
    /// File for the result, compressed if it ends in .gz [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

impl OutputFile {
    /// Writes the result, unless that would overwrite one of the `inputs`.
    pub fn write<P: AsRef<Path>>(
        &self,
        inputs: impl IntoIterator<Item = P>,
        content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        match self.output.as_deref().filter(|path| path.as_os_str() != "-") {
            Some(path) => {
                refuse_overwrite(path, inputs)?;
                AtomicFile::create_text(path)?.fill(content)
            }
            None => write_stdout(content),
        }
    }
}

/// Writes to standard output. Unlike `println!`, it survives a closed pipe.
pub fn write_stdout(content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    content(&mut out)
        .and_then(|()| out.flush())
        .map_err(|e| Error::io("standard output", "write", e))
}

/// Whether the reader of our output went away.
pub fn is_closed_pipe(error: &Error) -> bool {
    error.cause == Cause::Io(io::ErrorKind::BrokenPipe)
}

/// Parses a number from 0 to 1.
pub fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("give a number from 0 to 1")
}

/// Fails if `-o` or a second output, given with its option's name, is an input or the other output.
pub fn check_outputs(
    first: &OutputFile,
    (option, second): (&str, Option<&Path>),
    inputs: &[impl AsRef<Path>],
) -> anyhow::Result<()> {
    let outputs = [first.output.as_deref(), second];
    outputs.into_iter().flatten().try_for_each(|output| refuse_overwrite(output, inputs))?;
    match [outputs[0].or(Some(Path::new("-"))), second].map(|path| path.and_then(resolved)) {
        [Some(first), Some(second)] if first == second => Err(Usage(format!(
            "the table and {option} would go to the same place; give each its own"
        ))
        .into()),
        _ => Ok(()),
    }
}

/// The one spelling of a file that need not exist yet.
fn resolved(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok().or_else(|| {
        Some(std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?.join(path.file_name()?))
    })
}

/// What identifies a run's inputs in its manifest. A pipe cannot be read twice, so the values of
/// the `table` stand in for it.
pub fn identify(inputs: &[PathBuf], table: &Table) -> Result<Vec<String>> {
    let identify = |path: &PathBuf| {
        if path.is_file() {
            return checksum_file(path);
        }
        let values: Vec<u8> = table.values().iter().flat_map(|value| value.to_le_bytes()).collect();
        Ok(format!("{} with {}", path.display(), checksum(&values)))
    };
    inputs.iter().map(identify).collect()
}
