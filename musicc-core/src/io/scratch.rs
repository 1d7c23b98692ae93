//! Files that are handed to another program, and then thrown away.

use std::{
    fs::File,
    io::{self, BufWriter, Write},
    path::PathBuf,
};

use tempfile::TempDir;

use crate::{Error, Result};

/// A temporary folder. Nothing in it need survive a crash, so writing does not wait for the disk.
#[derive(Debug)]
pub struct Scratch(TempDir);

impl Scratch {
    /// Makes the folder, which is removed when this is dropped.
    pub fn new() -> Result<Self> {
        tempfile::tempdir().map(Self).map_err(|e| Error::io(std::env::temp_dir(), "write", e))
    }

    /// The path of `name` in it.
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes the file `name`, and gives its path.
    pub fn write(
        &self,
        name: &str,
        content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<PathBuf> {
        let path = self.path(name);
        let file = File::create(&path).map(|file| BufWriter::with_capacity(1 << 16, file));
        let written = file.and_then(|mut file| content(&mut file).and_then(|()| file.flush()));
        written.map_err(|e| Error::io(&path, "write", e)).map(|()| path)
    }
}
