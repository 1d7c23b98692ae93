//! Writes a sample's files, with making, compressing and writing all running at once.

use std::io::{self, Write};

use flate2::write::GzEncoder;
use musicc_core::{Result, Task, io::AtomicFile};
use rayon::prelude::*;
use serde::Serialize;

use crate::{GeneMap, Sample};

/// Chunks that each thread makes while the last batch is written.
const CHUNKS_PER_THREAD: usize = 4;

/// How files are compressed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Compression {
    /// One gzip member for each chunk. Gzip readers take them as one stream.
    Gzip,
    /// Plain text.
    None,
}

/// What a file holds.
#[derive(Debug, Clone, Copy)]
pub enum Content<'a> {
    /// The first (0) or second (1) reads, as FASTQ.
    Fastq(usize),
    /// Each read's origin and KOs, as TSV.
    PerRead(&'a GeneMap),
}

impl Compression {
    /// What file names end with.
    pub fn suffix(self) -> &'static str {
        match self {
            Self::Gzip => ".gz",
            Self::None => "",
        }
    }

    fn apply(self, text: Vec<u8>) -> io::Result<Vec<u8>> {
        match self {
            Self::Gzip => {
                let mut encoder =
                    GzEncoder::new(Vec::with_capacity(text.len() / 2), flate2::Compression::new(2));
                encoder.write_all(&text)?;
                encoder.finish()
            }
            Self::None => Ok(text),
        }
    }
}

impl Sample<'_> {
    /// Writes and commits the sample's `files`. Each chunk is a step of the `task`.
    pub fn write(
        &self,
        files: Vec<(Content<'_>, AtomicFile)>,
        compression: Compression,
        task: &Task<'_>,
    ) -> Result<()> {
        let (contents, mut files): (Vec<_>, Vec<_>) = files.into_iter().unzip();
        let render = |number: u64| -> Vec<io::Result<Vec<u8>>> {
            let chunk = self.chunk(number);
            let text = |content: &Content<'_>| match *content {
                Content::Fastq(mate) => Ok(chunk.fastq(mate)),
                Content::PerRead(genes) => genes.rows(&chunk, number == 0),
            };
            contents.iter().map(|content| compression.apply(text(content)?)).collect()
        };
        let mut write = |batch: Vec<Vec<io::Result<Vec<u8>>>>| -> Result<()> {
            for blocks in batch {
                for (block, file) in blocks.into_iter().zip(&mut files) {
                    block.and_then(|block| file.write_all(&block)).map_err(|e| file.error(e))?;
                }
            }
            Ok(())
        };
        let (step, mut ready) = (CHUNKS_PER_THREAD * rayon::current_num_threads(), Vec::new());
        for first in (0..self.chunks()).step_by(step) {
            let numbers = first..self.chunks().min(first + step as u64);
            let (written, made) =
                rayon::join(|| write(ready), || numbers.into_par_iter().map(render).collect());
            written?;
            ready = made;
            task.advance(ready.len() as u64)?;
        }
        write(ready)?;
        files.into_iter().try_for_each(AtomicFile::commit)
    }
}
