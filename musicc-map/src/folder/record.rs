//! What a folder of mapped samples holds, as its manifest records it.

use std::path::{Path, PathBuf};

use musicc_core::{
    Cause, Error, Result,
    io::{Key, Manifest, checksum},
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::TALLIES;
use crate::{index::Index, input::Sample, search::Settings};

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Record {
    /// The index's checksum.
    pub index: String,
    pub sensitive: bool,
    pub evalue: f64,
    interleaved: bool,
    pub samples: Vec<Entry>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Entry {
    pub name: String,
    files: Vec<String>,
    pub fingerprint: String,
    /// Absent in the folders of release 0.1.0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tally: Option<Key>,
}

impl Record {
    pub fn new(
        index: &Index,
        samples: &[Sample],
        settings: Settings,
        interleaved: bool,
    ) -> Result<Self> {
        let Settings { sensitive, max_evalue: evalue } = settings;
        let mut record =
            Self { index: index_id(index), sensitive, evalue, interleaved, samples: Vec::new() };
        let entry = |sample: &Sample| {
            let fingerprint = format!("{:016x}", sample.fingerprint()?);
            let key = (
                record.search(),
                sample.content_hash()?,
                sample.is_piped().then_some(&sample.name),
            );
            let name =
                |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let (tally, files) =
                (Some(Key::new(&key, "tally")), sample.files().map(name).collect());
            Ok(Entry { name: sample.name.clone(), files, fingerprint, tally })
        };
        let entries: Vec<_> = samples.par_iter().map(entry).collect();
        record.samples = entries.into_iter().collect::<Result<_>>()?;
        Ok(record)
    }

    /// The record of the finished run in `folder`.
    pub fn of_finished(folder: &Path) -> Result<Self> {
        let own = Manifest::all(folder).into_iter().find(|(_, run)| run.command == "map");
        let manifest = own.map_or_else(|| Manifest::read(folder), |(_, run)| Ok(run))?;
        match serde_json::from_value(manifest.parameters).ok().filter(|_| manifest.command == "map")
        {
            Some(record) if manifest.complete => Ok(record),
            Some(_) => {
                Err(Error::new(Cause::Unfinished, "its run did not finish; map its samples again")
                    .about(folder))
            }
            None => Err(Error::in_file(folder, "not an output folder of `musicc map`")),
        }
    }

    /// Whether this run has every sample that an `earlier` one finished, and searches alike. A
    /// sample may have been renamed, and one that failed may have been repaired.
    pub fn continues(&self, earlier: &Manifest, folder: &Path) -> bool {
        serde_json::from_value::<Self>(earlier.parameters.clone()).is_ok_and(|earlier| {
            let is_here = |old: &Entry| {
                self.samples.iter().any(|new| {
                    new.tally == old.tally
                        || (&new.name, &new.fingerprint) == (&old.name, &old.fingerprint)
                })
            };
            let mut finished =
                earlier.samples.iter().filter(|old| earlier.tally(old, folder).exists());
            finished.all(|old| earlier.search() == self.search() && is_here(old))
        })
    }

    /// The file of a sample's tally.
    pub fn tally(&self, sample: &Entry, folder: &Path) -> PathBuf {
        let first_release = || {
            let key = serde_json::json!([self.search(), sample]).to_string();
            format!("{}.tally", &checksum(key.as_bytes())[..20])
        };
        folder
            .join(TALLIES)
            .join(sample.tally.as_ref().map_or_else(first_release, |key| key.as_str().to_owned()))
    }

    fn search(&self) -> (&str, bool, f64, bool) {
        (&self.index, self.sensitive, self.evalue, self.interleaved)
    }
}

/// How records name an index.
pub(super) fn index_id(index: &Index) -> String {
    format!("{:016x}", index.checksum())
}
