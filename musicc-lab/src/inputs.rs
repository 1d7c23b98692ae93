//! The content of the files that a spec names.

use std::{
    collections::{BTreeMap, btree_map::Entry},
    path::{Path, PathBuf},
};

use itertools::Itertools;
use musicc_core::{
    Result,
    genome::list_genomes,
    io::{Key, checksum_file},
};
use rayon::prelude::*;

use crate::Spec;

/// The checksums of a spec's inputs, at any point of its sweep.
#[derive(Debug)]
pub(crate) struct Inputs {
    by_path: BTreeMap<PathBuf, Content>,
    /// The checksum of each file that an external command names.
    pub scripts: BTreeMap<String, String>,
}

/// What a file, or a folder of genomes, holds.
#[derive(Debug)]
struct Content {
    checksums: Vec<(PathBuf, String)>,
    /// The same wherever it lies.
    key: Key,
}

impl Inputs {
    pub fn new(spec: &Spec) -> Result<Self> {
        let (mut by_path, mut scripts) = (BTreeMap::new(), BTreeMap::new());
        for path in spec.inputs() {
            if let Entry::Vacant(entry) = by_path.entry(path.clone()) {
                entry.insert(Content::new(&path)?);
            }
        }
        for command in spec.commands() {
            scripts.extend(command.scripts(spec.working_folder.as_deref())?);
        }
        Ok(Self { by_path, scripts })
    }

    /// What stands for the content of one of the spec's paths.
    pub fn key(&self, path: &Path) -> Option<&Key> {
        self.by_path.get(path).map(|content| &content.key)
    }

    /// Each file that `spec` reads, with its checksum.
    pub fn files(&self, spec: &Spec) -> impl Iterator<Item = (PathBuf, &str)> {
        let contents =
            spec.inputs().into_iter().unique().filter_map(|path| self.by_path.get(&path));
        contents
            .flat_map(|content| &content.checksums)
            .map(|(file, sum)| (file.clone(), sum.as_str()))
    }

    pub fn script_files(&self, spec: &Spec) -> impl Iterator<Item = PathBuf> {
        let folder = spec.working_folder.clone().unwrap_or_default();
        self.scripts.keys().map(move |name| folder.join(name))
    }
}

impl Content {
    fn new(path: &Path) -> Result<Self> {
        let (names, files) =
            if path.is_dir() { list_genomes(path)? } else { (Vec::new(), vec![path.to_owned()]) };
        let checksums =
            files.into_par_iter().map(|file| checksum_file(&file).map(|sum| (file, sum)));
        let checksums: Vec<_> = checksums.collect::<Result<_>>()?;
        let within = |file: &Path| file.strip_prefix(path).unwrap_or(file).display().to_string();
        let listing = checksums.iter().map(|(file, sum)| (within(file), sum)).collect_vec();
        Ok(Self { key: Key::new(&(names, listing), "input"), checksums })
    }
}
