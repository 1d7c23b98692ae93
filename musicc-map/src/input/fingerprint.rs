//! Tells files apart without reading them through.

use std::{
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom},
    path::Path,
    time::SystemTime,
};

use musicc_core::{Error, Result, io::is_stdin};
use xxhash_rust::xxh3::Xxh3;

use super::Sample;

const BLOCKS: u64 = 32;
const BLOCK_BYTES: u64 = 1 << 13;

/// What identifies a sample's files.
#[derive(Debug, Clone, Copy)]
pub struct Fingerprint {
    /// A hash of the files' pairing and sizes, and of blocks spread from their first byte to their
    /// last. Gzip's own checksum lies in the last block.
    pub hash: u64,
    /// The latest change to any of the files, which shows edits that the hash misses. `None` if one
    /// is a pipe, whose content cannot be known in advance.
    pub modified: Option<SystemTime>,
}

impl Sample {
    /// Identifies the sample's files. Fails if one cannot be read.
    pub fn fingerprint(&self) -> Result<Fingerprint> {
        let mut hash = Xxh3::new();
        self.runs.iter().for_each(|run| hash.update(&[run.mates.is_some().into()]));
        let mut modified = Some(SystemTime::UNIX_EPOCH);
        for path in self.files() {
            let time = hash_file(path, &mut hash).map_err(|e| Error::io(path, "open", e))?;
            modified = modified.zip(time).map(|(latest, time)| latest.max(time));
        }
        Ok(Fingerprint { hash: hash.digest(), modified })
    }
}

fn hash_file(path: &Path, hash: &mut Xxh3) -> io::Result<Option<SystemTime>> {
    if is_stdin(path) {
        return Ok(None);
    }
    let metadata = fs::metadata(path)?;
    if metadata.is_dir() {
        return Err(io::Error::other("it is a folder; name the read files in it"));
    }
    if !metadata.is_file() {
        return Ok(None);
    }
    hash.update(&metadata.len().to_le_bytes());
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    let step = metadata.len().saturating_sub(BLOCK_BYTES).div_ceil(BLOCKS - 1);
    for block in 0..BLOCKS {
        file.seek(SeekFrom::Start(block * step))?;
        file.by_ref().take(BLOCK_BYTES).read_to_end(&mut bytes)?;
    }
    hash.update(&bytes);
    Ok(metadata.modified().ok())
}
