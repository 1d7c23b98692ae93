//! `manifest.json`: which run a folder holds.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{BufRead, BufReader},
    path::Path,
};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{Error, Result};

/// The record of one run. It holds no times or thread counts, so equal runs give equal bytes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    /// The version of this file's format.
    pub format_version: u32,
    /// The release of musicc that made the run.
    pub version: String,
    /// The subcommand.
    pub command: String,
    /// Everything that decides the results: options, the seed, and what identifies the inputs.
    pub parameters: serde_json::Value,
    /// Whether the run finished.
    pub complete: bool,
    /// The files and folders directly in the output folder that belong to the run.
    pub entries: Vec<String>,
    /// SHA-256 of each finished file, by its path within the folder.
    pub checksums: BTreeMap<String, String>,
}

impl Manifest {
    /// The manifest's name in an output folder.
    pub const FILE_NAME: &str = "manifest.json";
    /// The format that this release writes.
    pub const FORMAT_VERSION: u32 = 1;

    /// Reads the manifest of the output folder `dir`.
    pub fn read(dir: &Path) -> Result<Self> {
        let path = dir.join(Self::FILE_NAME);
        let manifest: Self = serde_json::from_str(&super::read_text(&path, 256 << 20)?)
            .map_err(|e| Error::in_file(&path, format!("not a musicc manifest: {e}")))?;
        if manifest.format_version > Self::FORMAT_VERSION {
            return Err(Error::in_file(
                &path,
                format!("written by the newer musicc {}; upgrade to read it", manifest.version),
            ));
        }
        Ok(manifest)
    }

    pub(super) fn write(&self, dir: &Path) -> Result<()> {
        super::write_atomic(&dir.join(Self::FILE_NAME), |out| {
            serde_json::to_writer_pretty(&mut *out, self)?;
            writeln!(out)
        })
    }
}

/// SHA-256 of `bytes`, in hexadecimal.
pub fn checksum(bytes: &[u8]) -> String {
    hex(Sha256::new_with_prefix(bytes))
}

/// SHA-256 of a file as it is stored, in hexadecimal.
pub fn checksum_file(path: &Path) -> Result<String> {
    let mut reader = BufReader::with_capacity(
        1 << 18,
        File::open(path).map_err(|e| Error::io(path, "open", e))?,
    );
    let mut hash = Sha256::new();
    loop {
        let bytes = reader.fill_buf().map_err(|e| Error::io(path, "read", e))?;
        let length = bytes.len();
        if length == 0 {
            return Ok(hex(hash));
        }
        hash.update(bytes);
        reader.consume(length);
    }
}

fn hex(hash: Sha256) -> String {
    hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}
