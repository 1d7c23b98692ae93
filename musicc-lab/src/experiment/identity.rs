//! What makes two runs the same run.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use musicc_core::{
    Result,
    io::{OutDir, Run, checksum, checksum_file},
};
use rayon::prelude::*;
use serde::Serialize;

use super::Options;
use crate::spec::Spec;

/// The checksum of each input file.
pub(crate) type Checksums = BTreeMap<PathBuf, String>;

/// A resolved spec and the content of its inputs.
#[derive(Serialize)]
pub(crate) struct Identity<'a> {
    #[serde(flatten)]
    pub spec: &'a Spec,
    pub inputs: &'a Checksums,
}

impl Identity<'_> {
    /// Saved results that bear another fingerprint are never reused.
    pub fn fingerprint(&self) -> Result<String> {
        let release = env!("CARGO_PKG_VERSION");
        let inputs = itertools::join(self.inputs.values(), " ");
        Ok(checksum(format!("{release}\n{}\n{inputs}", self.spec.to_toml()?).as_bytes()))
    }

    /// Claims the output folder for the spec, a report and these `entries`, and writes the spec.
    pub fn claim(&self, dir: &Path, entries: &[&str], options: Options<'_>) -> Result<OutDir> {
        let text = self.spec.to_toml()?;
        // Rewriting a spec with its own text loses nothing, so a run can be repeated in place.
        let differs = |file: &&Path| !fs::read(file).is_ok_and(|found| found == text.as_bytes());
        let spec_file = options.spec_file.filter(differs).map(Path::to_owned);
        let inputs: Vec<_> = self.inputs.keys().cloned().chain(spec_file).collect();
        let entries = [&[Spec::FILE_NAME], options.entries, entries].concat();
        let run =
            Run { command: "experiment", parameters: self, entries: &entries, inputs: &inputs };
        let out = OutDir::open(dir, &run, options.force)?;
        out.write(Spec::FILE_NAME, |w| w.write_all(text.as_bytes()))?;
        Ok(out)
    }
}

pub(crate) fn checksums(files: Vec<PathBuf>) -> Result<Checksums> {
    files.into_par_iter().map(|file| checksum_file(&file).map(|sum| (file, sum))).collect()
}

/// The files that external mappers' commands name, such as scripts: a change to one makes saved
/// samples stale. External methods run anew at every merge, so their scripts may change freely.
pub(crate) fn mapper_files(spec: &Spec) -> impl Iterator<Item = PathBuf> {
    let folder = spec.working_folder.as_deref();
    let scripts =
        spec.external_mapper.iter().flat_map(move |mapper| mapper.command.scripts(folder));
    scripts.flat_map(BTreeMap::into_keys).filter_map(move |name| Some(folder?.join(name)))
}
