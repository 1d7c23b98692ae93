//! What a run would lose in a folder.

use std::{fs, path::Path};

use rayon::prelude::*;

use super::Access;
use crate::{
    Cause, Error, Remedy, Result,
    io::{Manifest, atomic::PARTIAL_PREFIX, checksum_file},
};

/// What a folder holds before a run.
pub(super) struct Holdings {
    /// The file for the run's manifest. Beside another command's, it is named after its own.
    pub manifest_name: String,
    /// The last run of the same command.
    pub earlier: Option<Manifest>,
    /// The runs of other commands that left results.
    others: Vec<Manifest>,
}

impl Holdings {
    pub fn read(dir: &Path, run: &Manifest) -> Self {
        let (mut own, mut others): (Vec<_>, Vec<_>) =
            Manifest::all(dir).into_iter().partition(|(_, held)| held.command == run.command);
        others.retain(|(_, run)| run.entries.iter().any(|entry| holds_data(&dir.join(entry))));
        let is_taken = others.iter().any(|(name, _)| name == Manifest::FILE_NAME);
        let new = if is_taken { run.name_beside_another() } else { Manifest::FILE_NAME.into() };
        let (name, earlier) = own.pop().unzip();
        let others = others.into_iter().map(|(_, run)| run).collect();
        Self { manifest_name: name.unwrap_or(new), earlier, others }
    }

    /// Fails if the `run` would lose something that `access` does not give up.
    pub fn check(&self, dir: &Path, run: &Manifest, access: &Access<'_>) -> Result<()> {
        let refuse = |what: String, remedy| {
            let message = format!("{what}; choose another output folder");
            Err(Error::new(Cause::Occupied, message).about(dir).remedy(remedy))
        };
        let held = || run.entries.iter().filter(|entry| holds_data(&dir.join(entry)));
        for other in &self.others {
            if let Some(entry) = held().find(|entry| other.owns(entry)) {
                let command = &other.command;
                let what =
                    format!("holds another run, of `musicc {command}`, with its own {entry}");
                return refuse(what, Remedy::OtherFolder);
            }
        }
        let is_foreign = |entry: &&String| {
            !self.earlier.as_ref().is_some_and(|e| {
                e.owns(entry)
                    || e.entries.contains(entry)
                        && (access.keeps(entry) || dir.join(entry).is_dir())
            })
        };
        let what = match (&self.earlier, self.others.first()) {
            _ if access.force => None,
            (Some(earlier), _) if earlier.is_same_run(run) || (access.continues)(earlier) => {
                edited(dir, earlier, access)
                    .map(|name| format!("its {name} was changed after musicc wrote it"))
            }
            // A run that failed before its first result is no obstacle.
            (Some(other), _) | (None, Some(other)) => {
                (other.entries.iter()).any(|entry| holds_data(&dir.join(entry))).then(|| {
                    format!(
                        "holds another run, of `musicc {}`{}",
                        other.command,
                        difference(other, run)
                    )
                })
            }
            (None, None) => (holds_data(&dir.join(Manifest::FILE_NAME))
                && Manifest::read(dir).is_err())
            .then(|| format!("holds a {} that this release did not write", Manifest::FILE_NAME)),
        };
        let foreign = || held().find(is_foreign).filter(|_| !access.force);
        let what =
            what.or_else(|| Some(format!("holds a {} that is not from this run", foreign()?)));
        what.map_or(Ok(()), |what| refuse(what, Remedy::Force))
    }
}

/// A result that is not as it was written. What is stored to resume from is simply made again.
fn edited<'a>(dir: &Path, earlier: &'a Manifest, access: &Access<'_>) -> Option<&'a String> {
    let results = Vec::from_iter(earlier.checksums.iter().filter(|(name, _)| !access.keeps(name)));
    let is_changed =
        |(name, sum): &(&String, &String)| checksum_file(&dir.join(name)).is_ok_and(|s| s != **sum);
    results.into_par_iter().find_first(is_changed).map(|(name, _)| name)
}

/// Names the first parameter in which two runs of one command differ.
fn difference(earlier: &Manifest, run: &Manifest) -> String {
    let keys =
        run.parameters.as_object().filter(|_| earlier.command == run.command).into_iter().flatten();
    keys.filter(|(key, value)| earlier.parameters.get(key) != Some(value))
        .map(|(key, _)| format!(" with a different `{key}`"))
        .next()
        .unwrap_or_default()
}

fn holds_data(path: &Path) -> bool {
    match fs::read_dir(path) {
        Ok(entries) => entries
            .flatten()
            .any(|entry| !entry.file_name().to_string_lossy().starts_with(PARTIAL_PREFIX)),
        Err(_) => path.symlink_metadata().is_ok(),
    }
}
