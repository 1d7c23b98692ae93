//! `manifest.json`: which run a folder holds.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{BufRead, BufReader},
    path::Path,
};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Run, outdir::entry_of};
use crate::{Cause, Error, Result};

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
    /// SHA-256 of each file that an external command names, such as its script.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub scripts: BTreeMap<String, String>,
    /// Whether the run finished.
    pub complete: bool,
    /// The files and folders directly in the output folder that belong to the run. Until it
    /// is complete, files within those folders may be listed too.
    pub entries: Vec<String>,
    /// SHA-256 of each finished file, by its path within the folder.
    pub checksums: BTreeMap<String, String>,
}

impl Manifest {
    /// The manifest's name in an output folder.
    pub const FILE_NAME: &str = "manifest.json";
    /// The format that this release writes.
    pub const FORMAT_VERSION: u32 = 1;

    pub(super) fn new<P: Serialize>(run: &Run<'_, P>) -> Result<Self> {
        Ok(Self {
            format_version: Self::FORMAT_VERSION,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            command: run.command.to_owned(),
            parameters: serde_json::to_value(run.parameters)
                .map_err(|e| Error::invalid(format!("cannot record the parameters: {e}")))?,
            scripts: BTreeMap::new(),
            complete: false,
            entries: run.entries.iter().map(|&entry| entry.to_owned()).collect(),
            checksums: BTreeMap::new(),
        })
    }

    /// Reads the manifest of the output folder `dir`.
    pub fn read(dir: &Path) -> Result<Self> {
        Self::read_file(&dir.join(Self::FILE_NAME))
    }

    /// The manifests in `dir` that can be read, by file name: one for each command that wrote there.
    pub fn all(dir: &Path) -> Vec<(String, Self)> {
        let files = fs::read_dir(dir).into_iter().flatten().flatten();
        let names = files.filter_map(|file| file.file_name().into_string().ok());
        let names = names.filter(|name| name.starts_with("manifest.") && name.ends_with(".json"));
        let read = names.filter_map(|name| Some((Self::read_file(&dir.join(&name)).ok()?, name)));
        // A copy that the user made under another name is only a copy.
        read.filter(|(run, name)| name == Self::FILE_NAME || *name == run.name_beside_another())
            .map(|(run, name)| (name, run))
            .collect()
    }

    /// Its name in a folder where another command has `manifest.json`.
    pub(super) fn name_beside_another(&self) -> String {
        format!("manifest.{}.json", self.command)
    }

    fn read_file(path: &Path) -> Result<Self> {
        let manifest: Self = serde_json::from_str(&super::read_text(path, 256 << 20)?)
            .map_err(|e| Error::in_file(path, format!("not a musicc manifest: {e}")))?;
        if manifest.format_version > Self::FORMAT_VERSION {
            let message =
                format!("written by the newer musicc {}; upgrade to read it", manifest.version);
            return Err(Error::new(Cause::Version, message).about(path));
        }
        Ok(manifest)
    }

    /// Whether two runs of one command give the same results.
    pub(super) fn is_same_run(&self, other: &Self) -> bool {
        (&self.version, &self.parameters) == (&other.version, &other.parameters)
    }

    /// Whether the run wrote, or may have written, this file or folder.
    pub(super) fn owns(&self, entry: &str) -> bool {
        let is_listed = !self.complete && self.entries.iter().any(|own| own == entry);
        is_listed || self.checksums.keys().any(|name| name == entry || entry_of(name) == entry)
    }

    /// Whether the run in `dir` finished in this release with these parameters, apart from those that
    /// are `ignored`, and its results are as it wrote them.
    pub fn vouches_for<P: Serialize>(dir: &Path, run: &Run<'_, P>, ignored: &[&str]) -> bool {
        let is_intact =
            |(name, sum): (&String, &String)| checksum_file(&dir.join(name)).as_ref() == Ok(sum);
        let (Ok(mut held), Ok(mut run)) = (Self::read(dir), Self::new(run)) else { return false };
        for parameters in
            [&mut held, &mut run].into_iter().flat_map(|m| m.parameters.as_object_mut())
        {
            parameters.retain(|key, _| !ignored.contains(&key.as_str()));
        }
        held.complete && held.is_same_run(&run) && held.checksums.par_iter().all(is_intact)
    }

    /// The files that an unfinished run may have written, besides those that have a checksum.
    pub(super) fn unrecorded(&self) -> impl Iterator<Item = &String> {
        self.entries.iter().filter(|name| !self.complete && !self.checksums.contains_key(*name))
    }

    pub(super) fn write(&self, path: &Path) -> Result<()> {
        super::write_atomic(path, |out| {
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
