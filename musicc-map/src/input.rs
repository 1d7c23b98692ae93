//! Reads from files: which files make a sample, and their reads in batches.

mod batch;
mod fastx;
mod fingerprint;
mod naming;
mod reader;
mod sheet;

use std::path::{Path, PathBuf};

pub use batch::{Batch, Mate};
pub use fastx::MAX_READ_BASES;
pub use fingerprint::Fingerprint;
pub use naming::{READ_SUFFIXES, group};
pub use reader::{Reader, fragment_name};
pub use sheet::read_sheet;

/// The files that hold one sample's reads.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sample {
    /// The sample's column name.
    pub name: String,
    /// Its lanes or sequencing runs.
    pub runs: Vec<Run>,
}

/// One file of reads, or two files of mates.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Run {
    /// Single reads, or the first of each pair.
    pub reads: PathBuf,
    /// The second of each pair, in the same order.
    pub mates: Option<PathBuf>,
}

impl Sample {
    /// All of the sample's files.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.runs.iter().flat_map(|run| [Some(run.reads.as_path()), run.mates.as_deref()]).flatten()
    }
}
