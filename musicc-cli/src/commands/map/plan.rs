//! What a `map` run is, as its manifest records it.

use std::{path::Path, time::SystemTime};

use musicc_core::{
    Error, Result,
    io::{Manifest, checksum},
};
use musicc_map::{index::Index, input::Sample, tally::Tables};
use serde::{Deserialize, Serialize};

/// The folder of saved tallies within an output folder.
pub const TALLIES: &str = "tallies";

#[derive(Debug, Serialize, Deserialize)]
pub struct Plan {
    /// The index's checksum.
    pub index: String,
    pub sensitive: bool,
    pub evalue: f64,
    pub interleaved: bool,
    pub samples: Vec<Planned>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Planned {
    pub name: String,
    pub files: Vec<String>,
    pub fingerprint: String,
    /// When the files last changed; `None` for a pipe.
    #[serde(skip)]
    pub modified: Option<SystemTime>,
}

impl Plan {
    /// The plan of the finished run in `folder`.
    pub fn of_finished(folder: &Path) -> Result<Self> {
        let manifest = Manifest::read(folder)?;
        let plan = serde_json::from_value(manifest.parameters).ok();
        match plan.filter(|_| manifest.command == "map") {
            Some(plan) if manifest.complete => Ok(plan),
            Some(_) => {
                Err(Error::in_file(folder, "its run did not finish; run `musicc map` again"))
            }
            None => Err(Error::in_file(folder, "not an output folder of `musicc map`")),
        }
    }

    /// Whether `folder` holds an attempt at this run that failed before it wrote a table, perhaps on
    /// a file that has been repaired since.
    pub fn retries(&self, folder: &Path) -> bool {
        let earlier = Manifest::read(folder).ok().filter(|manifest| {
            let wrote = |name: &&str| folder.join(name).exists();
            manifest.version == env!("CARGO_PKG_VERSION") && !Tables::FILES.iter().any(wrote)
        });
        let earlier = earlier.and_then(|m| serde_json::from_value::<Self>(m.parameters).ok());
        earlier.is_some_and(|earlier| {
            let (before, now) = (earlier.samples.iter(), self.samples.iter());
            earlier.search() == self.search()
                && before.map(|s| (&s.name, &s.files)).eq(now.map(|s| (&s.name, &s.files)))
        })
    }

    fn search(&self) -> (&str, bool, f64, bool) {
        (&self.index, self.sensitive, self.evalue, self.interleaved)
    }

    /// The name of a sample's tally. It follows from all that decides the tally, so that a file
    /// left by another run is never taken for it.
    pub fn tally_name(&self, sample: &Planned) -> String {
        let key = serde_json::json!([self.search(), sample]);
        format!("{TALLIES}/{}.tally", &checksum(key.to_string().as_bytes())[..20])
    }
}

impl Planned {
    pub fn new(sample: &Sample) -> Result<Self> {
        let fingerprint = sample.fingerprint()?;
        let name =
            |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self {
            name: sample.name.clone(),
            files: sample.files().map(name).collect(),
            fingerprint: format!("{:016x}", fingerprint.hash),
            modified: fingerprint.modified,
        })
    }
}

/// How plans name an index.
pub fn index_id(index: &Index) -> String {
    format!("{:016x}", index.checksum())
}
