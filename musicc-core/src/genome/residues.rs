//! A protein's amino acids, in memory or set aside on disk.

use std::{
    borrow::Cow,
    fs::File,
    io::{self, Write},
    os::unix::fs::FileExt,
    path::{Path, PathBuf},
    sync::{PoisonError, RwLock},
};

use itertools::Itertools;
use xxhash_rust::xxh3::xxh3_64;

use crate::{Error, Result};

/// A [`Spill`] keeps this much in memory, so that a reference of some 200 genomes needs no file.
const HELD_BYTES: usize = 256 << 20;

/// The amino acids of a [`Protein`](super::Protein), wherever they are kept.
pub trait Residues: Send + Sync {
    /// How many they are.
    fn length(&self) -> usize;
    /// A hash that identifies the protein however it was translated: tools write M for any start
    /// codon, and U for the stop that codes for selenocysteine.
    fn digest(&self) -> u64;
    /// Their letters.
    fn letters(&self) -> Result<Cow<'_, [u8]>>;
}

pub(super) fn digest(letters: &[u8]) -> u64 {
    let body = letters.get(1..).unwrap_or_default();
    let stop = |&letter: &u8| if letter == b'U' { b'*' } else { letter };
    match memchr::memchr(b'U', body) {
        None => xxh3_64(body),
        Some(_) => xxh3_64(&body.iter().map(stop).collect_vec()),
    }
}

impl Residues for Vec<u8> {
    fn length(&self) -> usize {
        self.len()
    }

    fn digest(&self) -> u64 {
        digest(self)
    }

    fn letters(&self) -> Result<Cow<'_, [u8]>> {
        Ok(self.into())
    }
}

/// Keeps the residues of a large reference in a nameless file, which goes when this is dropped.
#[derive(Debug)]
pub struct Spill {
    folder: PathBuf,
    held_bytes: usize,
    content: RwLock<Content>,
}

#[derive(Debug, Default)]
struct Content {
    file: Option<File>,
    written: u64,
    /// What follows the bytes that were written.
    held: Vec<u8>,
}

/// Residues in a [`Spill`].
#[derive(Debug, Clone, Copy)]
pub struct Spilled<'a> {
    spill: &'a Spill,
    start: u64,
    length: usize,
    digest: u64,
}

impl Spill {
    /// One whose file is on the disk of `path`, which need not exist yet. The system's temporary
    /// folder will not do, as it is often in memory.
    pub fn beside(path: &Path) -> Self {
        let folder = path.ancestors().find(|folder| folder.is_dir()).unwrap_or(Path::new("."));
        Self { folder: folder.to_owned(), held_bytes: HELD_BYTES, content: RwLock::default() }
    }

    /// Takes over a protein's letters.
    pub fn keep(&self, letters: Vec<u8>) -> Result<Spilled<'_>> {
        let (length, digest) = (letters.len(), letters.digest());
        let mut content = self.content.write().unwrap_or_else(PoisonError::into_inner);
        if content.held.len() + length > self.held_bytes {
            let written = content.write_in(&self.folder);
            written
                .map_err(|e| Error::io(&self.folder, "hold a temporary copy of the proteins", e))?;
        }
        let start = content.written + content.held.len() as u64;
        content.held.extend(letters);
        Ok(Spilled { spill: self, start, length, digest })
    }
}

impl Content {
    fn write_in(&mut self, folder: &Path) -> io::Result<()> {
        let file = self.file.take().map_or_else(|| tempfile::tempfile_in(folder), Ok)?;
        self.file.insert(file).write_all(&self.held)?;
        self.written += self.held.len() as u64;
        self.held.clear();
        Ok(())
    }
}

impl Residues for Spilled<'_> {
    fn length(&self) -> usize {
        self.length
    }

    fn digest(&self) -> u64 {
        self.digest
    }

    fn letters(&self) -> Result<Cow<'_, [u8]>> {
        let content = self.spill.content.read().unwrap_or_else(PoisonError::into_inner);
        match &content.file {
            Some(file) if self.start < content.written => {
                let mut letters = vec![0; self.length];
                let read = file.read_exact_at(&mut letters, self.start);
                let action = "read the temporary copy of the proteins";
                read.map(|()| letters.into()).map_err(|e| Error::io(&self.spill.folder, action, e))
            }
            _ => {
                let start = (self.start - content.written) as usize;
                Ok(content.held[start..][..self.length].to_vec().into())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn residues_come_back_from_memory_and_from_a_file_that_has_no_name() {
        let folder = tempfile::tempdir().unwrap();
        let spill = Spill { held_bytes: 10, ..Spill::beside(&folder.path().join("new/index")) };
        let proteins = ["MKV", "", "MAAAAAAAAAAAAUA", "", "MW", "MC"].map(|text| text.into());
        let kept =
            proteins.each_ref().map(|letters: &Vec<u8>| spill.keep(letters.clone()).unwrap());
        assert_eq!(spill.content.read().unwrap().written, 18);
        for (letters, kept) in proteins.iter().zip(kept) {
            assert_eq!(*kept.letters().unwrap(), **letters);
            assert_eq!((kept.length(), kept.digest()), (letters.len(), letters.digest()));
        }
        assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    }
}
