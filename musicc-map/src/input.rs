//! Reads from files: which files make a sample, and their reads in batches.

mod batch;
mod doubts;
mod fastx;
mod fingerprint;
mod head;
mod mates;
mod naming;
mod read_name;
mod reader;
mod sheet;
mod stem;

use std::path::{Path, PathBuf};

use musicc_core::Note;

pub use batch::{Batch, Mate};
pub use doubts::doubts;
pub use fastx::MAX_READ_BASES;
pub use naming::group;
pub(crate) use read_name::tells_mate;
pub use reader::Reader;
pub use sheet::read_sheet;

use crate::tabular::Columns;

/// What the files of a sample hold.
#[derive(Debug, Clone, Copy)]
pub enum Kind<'a> {
    /// FASTA or FASTQ.
    Reads,
    /// Another aligner's hits, with their columns if the caller names them.
    Hits(Option<&'a Columns>),
}

impl Kind<'_> {
    /// The suffixes of such files, less any for compression.
    fn suffixes(self) -> &'static [&'static str] {
        match self {
            Self::Reads => &["fastq", "fq", "fasta", "fa", "fna", "fas", "ffn"],
            Self::Hits(_) => &[
                "m8", "tsv", "txt", "tab", "csv", "out", "b6", "blast", "blastx", "blast6",
                "outfmt6", "hits",
            ],
        }
    }

    fn is_hits(self) -> bool {
        matches!(self, Self::Hits(_))
    }
}

/// Samples, and how their files were found to belong together.
#[derive(Debug, Clone)]
pub struct Grouped {
    /// The samples.
    pub samples: Vec<Sample>,
    /// What was guessed or left out.
    pub notes: Vec<Note>,
}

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
