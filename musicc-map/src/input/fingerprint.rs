//! Tells samples apart by the content of their files.

use std::{
    fs::{self, File},
    io,
    os::unix::fs::FileExt,
    path::Path,
};

use musicc_core::{Error, Result, io::is_stdin};
use rayon::prelude::*;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::Sample;

/// How much of a file is hashed, unless all is: blocks spread from its first byte to its last.
const BLOCKS: u64 = 32;
const BLOCK_BYTES: u64 = 1 << 13;

/// A whole file is hashed in steps that stay in the cache.
const STEP_BYTES: u64 = 1 << 18;

impl Sample {
    /// A quick hash of the files' pairing, sizes and parts. Fails if one cannot be read.
    pub fn fingerprint(&self) -> Result<u64> {
        self.hash(false)
    }

    /// A hash that any change to the files changes. Only gzip is not read through, since its own
    /// checksum stands at its end, and a change shifts all that follows it.
    pub(crate) fn content_hash(&self) -> Result<u64> {
        self.hash(true)
    }

    fn hash(&self, whole: bool) -> Result<u64> {
        let mut hash = Xxh3::new();
        self.runs.iter().for_each(|run| hash.update(&[run.mates.is_some().into()]));
        for path in self.files().filter(|path| !is_stdin(path)) {
            hash_file(path, whole, &mut hash).map_err(|e| Error::io(path, "open", e))?;
        }
        Ok(hash.digest())
    }

    /// Whether a file is a pipe, whose content cannot be known in advance.
    pub fn is_piped(&self) -> bool {
        self.files().any(|path| is_stdin(path) || !path.is_file())
    }
}

fn hash_file(path: &Path, whole: bool, hash: &mut Xxh3) -> io::Result<()> {
    let metadata = fs::metadata(path)?;
    if metadata.is_dir() {
        return Err(io::Error::other("it is a folder; name the read files in it"));
    } else if !metadata.is_file() {
        return Ok(());
    }
    hash.update(&metadata.len().to_le_bytes());
    let (file, size) = (File::open(path)?, metadata.len());
    let read = |start: u64, length: u64, bytes: &mut Vec<u8>| {
        bytes.resize(length.min(size.saturating_sub(start)) as usize, 0);
        file.read_exact_at(bytes, start)
    };
    let mut bytes = Vec::new();
    read(0, 2, &mut bytes)?;
    if whole && bytes != [0x1f, 0x8b] {
        let block = |bytes: &mut Vec<u8>, at| {
            read(at * STEP_BYTES, STEP_BYTES, bytes).map(|()| xxh3_64(bytes))
        };
        let blocks = (0..size.div_ceil(STEP_BYTES)).into_par_iter().map_init(Vec::new, block);
        hash.update(bytemuck::cast_slice(&blocks.collect::<io::Result<Vec<u64>>>()?));
        return Ok(());
    }
    let step = size.saturating_sub(BLOCK_BYTES).div_ceil(BLOCKS - 1);
    (0..BLOCKS)
        .try_for_each(|at| read(at * step, BLOCK_BYTES, &mut bytes).map(|()| hash.update(&bytes)))
}
