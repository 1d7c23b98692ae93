//! The runs of a lab as they are kept on disk, to score further tables against.

use std::{
    fs,
    path::{Path, PathBuf},
};

use itertools::Itertools;
use musicc_core::{Error, Result};

use crate::bench::RUNS;

/// A run in a lab's folder.
#[derive(Debug)]
pub struct SavedRun {
    /// Its folder, which is that of an ordinary experiment.
    pub folder: PathBuf,
    /// Its sweep point, counted from 1.
    pub point: u64,
    /// Its seed.
    pub seed: u64,
    name: String,
}

impl SavedRun {
    /// The runs in the folder `lab`, in order. There are none if it is not a lab's.
    pub fn all(lab: &Path) -> Result<Vec<Self>> {
        let (dir, mut runs) = (lab.join(RUNS), Vec::new());
        let entries = dir.is_dir().then(|| fs::read_dir(&dir).and_then(Iterator::collect));
        let entries: Option<Vec<_>> =
            entries.transpose().map_err(|e| Error::io(&dir, "list", e))?;
        for entry in entries.into_iter().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if let Some((point, seed)) = Self::numbers(&name) {
                runs.push(Self { folder: entry.path(), point, seed, name });
            }
        }
        runs.sort_by_key(|run| (run.point, run.seed));
        Ok(runs)
    }

    /// The point and the seed, if `name` is that of a run.
    pub(crate) fn numbers(name: &str) -> Option<(u64, u64)> {
        let (point, seed) = name.strip_prefix("point-")?.split_once("-seed-")?;
        point.parse().ok().zip(seed.parse().ok())
    }

    /// The runs that some `tables` belong to, each with its own.
    ///
    /// A table belongs to the run that its path names. Any other path stands for the file of that
    /// name in each run's folder, or else for a table of the only run.
    pub fn tables<'a>(
        runs: &'a [Self],
        tables: &[PathBuf],
    ) -> Result<Vec<(&'a Self, Vec<PathBuf>)>> {
        let mut owned = runs.iter().map(|run| (run, Vec::new())).collect_vec();
        for table in tables {
            let named = runs.iter().positions(|run| run.is_named_by(table)).exactly_one().ok();
            let is_within = |run: &Self| table.is_relative() && run.folder.join(table).is_file();
            if named.is_none() && runs.iter().any(is_within) {
                if table.is_file() {
                    let message = "this file is here and in the runs' folders too; give its absolute \
                                   path, or the paths of the runs' own files";
                    return Err(Error::invalid(message).about(table));
                }
                owned.iter_mut().for_each(|(run, own)| own.push(run.folder.join(table)));
            } else if let Some(run) = named.or((runs.len() == 1).then_some(0)) {
                owned[run].1.push(table.clone());
            } else {
                let message = format!(
                    "each of the lab's {} runs has its own truth, and this path names none of them, \
                     nor a file in their folders; put a run's name, such as {}, in the path",
                    runs.len(),
                    runs.first().map_or("", |run| &run.name)
                );
                return Err(Error::unsuitable(message).about(table));
            }
        }
        owned.retain(|(_, own)| !own.is_empty());
        Ok(owned)
    }

    /// A table's path less the run's name, which is the same for one method's tables of all runs.
    pub fn without_name(&self, table: &Path) -> PathBuf {
        let parts = table.iter().map(|part| {
            let part = part.to_string_lossy();
            let Some((before, after)) = part.split_once(&self.name) else { return part.into() };
            match before.trim_end_matches(['-', '_', '.']) {
                // What is left of `NAME.tsv` or `NAME.tsv.gz` is no name, so the folder gives it.
                "" if Path::new(musicc_core::io::strip_compression_suffix(after))
                    .extension()
                    .is_none()
                    && after.starts_with('.') =>
                {
                    String::new()
                }
                "" => after.trim_start_matches(['-', '_', '.']).to_owned(),
                before => format!("{before}{after}"),
            }
        });
        let path: PathBuf = parts.filter(|part: &String| !part.is_empty()).collect();
        if path.file_name().is_some() { path } else { "table".into() }
    }

    fn is_named_by(&self, table: &Path) -> bool {
        let path = table.to_string_lossy();
        let is_whole = |rest: &str| !rest.starts_with(|c: char| c.is_ascii_digit());
        path.split(&self.name).skip(1).any(is_whole)
    }
}
