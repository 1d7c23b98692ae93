//! Tells samples apart by the content of their files.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom},
    path::Path,
};

use musicc_core::{Error, Result, io::is_stdin};
use xxhash_rust::xxh3::Xxh3;

use super::Sample;

/// How much of a file is hashed, unless all is: blocks spread from its first byte to its last.
const BLOCKS: u64 = 32;
const BLOCK_BYTES: u64 = 1 << 13;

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
    let mut file = BufReader::with_capacity(1 << 18, File::open(path)?);
    if whole && !file.fill_buf()?.starts_with(&[0x1f, 0x8b]) {
        while let bytes @ [_, ..] = file.fill_buf()? {
            hash.update(bytes);
            let length = bytes.len();
            file.consume(length);
        }
        return Ok(());
    }
    let (mut file, mut bytes) = (file.into_inner(), Vec::new());
    let step = metadata.len().saturating_sub(BLOCK_BYTES).div_ceil(BLOCKS - 1);
    for block in 0..BLOCKS {
        file.seek(SeekFrom::Start(block * step))?;
        file.by_ref().take(BLOCK_BYTES).read_to_end(&mut bytes)?;
    }
    hash.update(&bytes);
    Ok(())
}
