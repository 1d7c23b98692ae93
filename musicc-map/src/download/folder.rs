//! The folder of a download, and what an earlier one left in it.

use std::{
    fs,
    path::{Path, PathBuf},
};

use itertools::Itertools;
use musicc_core::{
    Cause, Error, Remedy, Result,
    io::{Access, Manifest, OutDir, Run, checksum_file},
};
use rayon::prelude::*;

use super::{Catalogue, Kind, METADATA, Release, Species, server::GZIP};

const COMMAND: &str = "download";
const GENOMES: &str = "genomes";
const ENTRIES: &[&str] = &[METADATA, GENOMES];

#[derive(Debug)]
pub(super) struct Folder<'a> {
    path: &'a Path,
    /// What an earlier download fetched into it.
    release: Option<Release>,
    /// The files of that download that are no longer as it wrote them.
    changed: Vec<String>,
}

impl<'a> Folder<'a> {
    pub fn read(path: &'a Path) -> Self {
        let earlier = Manifest::all(path).into_iter().find(|(_, run)| run.command == COMMAND);
        let (parameters, checksums) =
            earlier.map(|(_, run)| (run.parameters, run.checksums)).unwrap_or_default();
        let changed = (checksums.into_par_iter())
            .filter(|(name, sum)| checksum_file(&path.join(name)).is_ok_and(|found| found != *sum))
            .map(|(name, _)| name);
        Self { path, release: serde_json::from_value(parameters).ok(), changed: changed.collect() }
    }

    pub fn release(&self) -> Option<&Release> {
        self.release.as_ref()
    }

    /// Fails if the folder holds another release or, without `force`, a changed file.
    pub fn admit(&self, release: &Release, force: bool) -> Result<()> {
        let refusal = |message| Error::new(Cause::Occupied, message).about(self.path);
        if let Some(other) = self.release().filter(|&other| other != release) {
            return Err(refusal(format!("holds {other}; choose another folder for {release}")));
        }
        self.changed.first().filter(|_| !force).map_or(Ok(()), |name| {
            let message = format!("its {name} was changed after the download, and would be lost");
            Err(refusal(message).remedy(Remedy::Force))
        })
    }

    /// The species, if they need not be fetched again.
    pub fn catalogue(&self) -> Option<Catalogue> {
        let bytes = self.is_sound(METADATA).then(|| fs::read(self.path.join(METADATA)))?;
        Catalogue::parse(&bytes.ok()?).ok()
    }

    pub fn has(&self, species: &Species, kind: Kind) -> bool {
        places(species, kind).iter().any(|name| self.is_sound(name))
    }

    pub fn changed(&self, species: &Species, kind: Kind) -> bool {
        places(species, kind).iter().any(|name| self.changed.binary_search(name).is_ok())
    }

    /// Claims the folder and removes the changed files. Files of the same names that no download wrote
    /// are always refused: they might be cut, and the next download would take them for its own.
    pub fn open(&self, release: &Release) -> Result<OutDir> {
        let run = Run { command: COMMAND, parameters: release, entries: ENTRIES, inputs: &[] };
        // The files do not depend on the release of musicc that fetched them.
        let continues = &|_: &Manifest| self.release.is_some();
        let access = Access { continues, stores: ENTRIES, ..Access::new(false) };
        let out = OutDir::open(self.path, &run, access).map_err(|e| Error { remedy: None, ..e })?;
        self.changed.iter().try_for_each(|name| out.discard(name)).map(|()| out)
    }

    /// Records all the files of these species, also those of an earlier and larger choice.
    pub fn finish(&self, out: OutDir, species: &[Species]) -> Result<()> {
        let names = species.iter().cartesian_product(Kind::ALL).flat_map(|(s, k)| places(s, k));
        for name in names.filter(|name| self.path.join(name).is_file()) {
            out.claim(&name)?;
        }
        out.finish()
    }

    fn is_sound(&self, name: &str) -> bool {
        self.release.is_some()
            && self.changed.binary_search_by(|changed| changed.as_str().cmp(name)).is_err()
            && self.path.join(name).is_file()
    }
}

/// The tables of lineages in those of `inputs` that are folders of a download.
pub fn taxonomies(inputs: &[PathBuf]) -> Vec<PathBuf> {
    inputs.iter().map(|input| input.join(METADATA)).filter(|file| file.is_file()).collect()
}

/// Where a genome's file of this name lies in the folder.
pub(super) fn place(name: &str) -> String {
    format!("{GENOMES}/{name}")
}

fn places(species: &Species, kind: Kind) -> [String; 2] {
    ["", GZIP].map(|suffix| place(&kind.name(species)) + suffix)
}
