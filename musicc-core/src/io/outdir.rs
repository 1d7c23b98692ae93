//! Output folders, which never lose another run's results or the user's own files.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    io::{self, Write},
    path::{Component, Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use rayon::prelude::*;
use serde::Serialize;

use super::{
    AtomicFile, Manifest,
    atomic::{PARTIAL_PREFIX, partial_prefix},
    checksum_file, refuse_overwrite,
};
use crate::{Error, Result};

/// What a run is, and what it will write.
#[derive(Debug)]
pub struct Run<'a, P> {
    /// The subcommand.
    pub command: &'a str,
    /// Everything that decides the results. Runs with equal parameters are the same run.
    pub parameters: &'a P,
    /// The files and folders that the run may write directly in the output folder.
    pub entries: &'a [&'a str],
    /// The run's input files, which are never overwritten, even when forced.
    pub inputs: &'a [PathBuf],
}

/// An output folder that has been claimed for one run.
///
/// Threads may share it. [`finish`](Self::finish) marks the run complete in `manifest.json`.
#[derive(Debug)]
pub struct OutDir {
    path: PathBuf,
    manifest: Manifest,
    resumed: bool,
    files: Mutex<BTreeSet<String>>,
}

impl OutDir {
    /// Claims the folder at `path`, creating it if needed.
    ///
    /// A folder that holds another run, or other files of the names that this run writes, is
    /// refused unless `force` is set.
    pub fn open<P: Serialize>(path: &Path, run: &Run<'_, P>, force: bool) -> Result<Self> {
        let manifest = Manifest {
            format_version: Manifest::FORMAT_VERSION,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            command: run.command.to_owned(),
            parameters: serde_json::to_value(run.parameters)
                .map_err(|e| Error::invalid(format!("cannot record the parameters: {e}")))?,
            complete: false,
            entries: run.entries.iter().map(|&entry| entry.to_owned()).collect(),
            checksums: BTreeMap::new(),
        };
        for entry in run.entries.iter().chain([&Manifest::FILE_NAME]) {
            refuse_overwrite(&path.join(entry), run.inputs)?;
        }
        let earlier = Manifest::read(path).ok();
        let resumed = earlier.as_ref().is_some_and(|earlier| {
            (&earlier.version, &earlier.command, &earlier.parameters)
                == (&manifest.version, &manifest.command, &manifest.parameters)
        });
        if !force && let Some(obstacle) = obstacle(path, &manifest, earlier.as_ref(), resumed) {
            return Err(Error::in_file(
                path,
                format!("{obstacle}; choose another output folder, or add --force to replace it"),
            ));
        }
        fs::create_dir_all(path).map_err(|e| Error::io(path, "create the folder", e))?;
        if let Some(earlier) = earlier.filter(|_| !resumed) {
            remove_results(path, &earlier, run.inputs)?;
        }
        manifest.write(path)?;
        Ok(Self { path: path.to_owned(), manifest, resumed, files: Mutex::default() })
    }

    /// The folder.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the folder already held this same run, finished or not.
    pub fn is_resumed(&self) -> bool {
        self.resumed
    }

    /// Counts `name`, a `/`-separated path within the folder, among the results, and gives its full
    /// path. For files that a resumed run keeps, or that another function writes.
    pub fn claim(&self, name: &str) -> Result<PathBuf> {
        let entry = name.split('/').next().unwrap_or(name);
        if !stays_inside(name) || !self.manifest.entries.iter().any(|claimed| claimed == entry) {
            return Err(Error::in_file(
                &self.path,
                format!("{name:?} is not a file name that this run may write"),
            ));
        }
        let path = self.path.join(name);
        let folder = path.parent().unwrap_or(&self.path);
        fs::create_dir_all(folder).map_err(|e| Error::io(folder, "create the folder", e))?;
        self.files.lock().unwrap_or_else(PoisonError::into_inner).insert(name.to_owned());
        Ok(path)
    }

    /// Starts the result `name`.
    pub fn create(&self, name: &str) -> Result<AtomicFile> {
        AtomicFile::create(&self.claim(name)?)
    }

    /// Writes the whole result `name`.
    pub fn write(
        &self,
        name: &str,
        content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        super::write_atomic(&self.claim(name)?, content)
    }

    /// Records the results' checksums, marks the run complete, and clears away what a killed
    /// attempt left unfinished.
    pub fn finish(mut self) -> Result<()> {
        let files = self.files.into_inner().unwrap_or_else(PoisonError::into_inner);
        self.manifest.checksums = files
            .par_iter()
            .map(|name| Ok((name.clone(), checksum_file(&self.path.join(name))?)))
            .collect::<Result<_>>()?;
        self.manifest.complete = true;
        let names = files.iter().map(String::as_str).chain([Manifest::FILE_NAME]);
        remove_partials(names.map(|name| self.path.join(name)))?;
        self.manifest.write(&self.path)
    }
}

/// What in the folder would be lost, if anything.
fn obstacle(
    dir: &Path,
    run: &Manifest,
    earlier: Option<&Manifest>,
    resumed: bool,
) -> Option<String> {
    let first_held = |manifest: &Manifest| {
        manifest.entries.iter().find(|entry| holds_data(&dir.join(entry))).cloned()
    };
    match earlier {
        Some(earlier) if resumed => earlier
            .checksums
            .iter()
            .find(|(name, recorded)| {
                checksum_file(&dir.join(name)).is_ok_and(|found| found != **recorded)
            })
            .map(|(name, _)| format!("its {name} was changed after musicc wrote it")),
        // A run that failed before its first result is no obstacle.
        Some(earlier) if first_held(earlier).is_some() => Some(format!(
            "holds another run, of `musicc {}`{}",
            earlier.command,
            difference(earlier, run)
        )),
        None if holds_data(&dir.join(Manifest::FILE_NAME)) => {
            Some(format!("holds a {} that this release did not write", Manifest::FILE_NAME))
        }
        _ => first_held(run).map(|name| format!("holds a {name} that is not from this run")),
    }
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

/// Removes the replaced run's untouched results, so that none is taken for the new run's.
fn remove_results(dir: &Path, earlier: &Manifest, inputs: &[PathBuf]) -> Result<()> {
    for (name, recorded) in earlier.checksums.iter().filter(|(name, _)| stays_inside(name)) {
        let path = dir.join(name);
        if refuse_overwrite(&path, inputs).is_ok()
            && checksum_file(&path).is_ok_and(|found| found == *recorded)
        {
            remove(&path)?;
        }
    }
    Ok(())
}

/// Removes the unfinished versions of these files, and not those that another program is writing.
fn remove_partials(files: impl Iterator<Item = PathBuf>) -> Result<()> {
    let mut by_folder: BTreeMap<PathBuf, BTreeSet<String>> = BTreeMap::new();
    for file in files {
        by_folder.entry(file.with_file_name("")).or_default().insert(partial_prefix(&file));
    }
    for (folder, prefixes) in by_folder {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let name = entry.file_name();
            let prefix = name.to_str().and_then(|name| name.get(..=name.rfind('-')?));
            if prefix.is_some_and(|prefix| prefixes.contains(prefix)) {
                remove(&entry.path())?;
            }
        }
    }
    Ok(())
}

fn remove(path: &Path) -> Result<()> {
    fs::remove_file(path).map_err(|e| Error::io(path, "remove", e))
}

fn stays_inside(name: &str) -> bool {
    Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(dir: &Path, seed: u64, force: bool) -> Result<bool> {
        let parameters = BTreeMap::from([("seed", seed)]);
        let out = OutDir::open(
            dir,
            &Run {
                command: "test",
                parameters: &parameters,
                entries: &["a.tsv", "parts"],
                inputs: &[],
            },
            force,
        )?;
        out.write("a.tsv", |w| write!(w, "{seed}"))?;
        out.write(&format!("parts/{seed}"), |w| write!(w, "{seed}"))?;
        let resumed = out.is_resumed();
        out.finish().map(|()| resumed)
    }

    #[test]
    fn the_same_run_resumes_and_another_needs_force() {
        let dir = tempfile::tempdir().unwrap();
        assert!(!run(dir.path(), 1, false).unwrap());
        assert!(run(dir.path(), 1, false).unwrap());
        assert!(run(dir.path(), 2, false).unwrap_err().to_string().contains("different `seed`"));
        fs::write(dir.path().join("parts/notes"), "mine").unwrap();
        assert!(!run(dir.path(), 2, true).unwrap());
        assert!(!dir.path().join("parts/1").exists());
        assert!(dir.path().join("parts/notes").exists());
    }

    #[test]
    fn foreign_and_edited_files_are_kept() {
        let dir = tempfile::tempdir().unwrap();
        let file = dir.path().join("a.tsv");
        fs::write(&file, "mine").unwrap();
        assert!(run(dir.path(), 1, false).unwrap_err().to_string().contains("not from this run"));
        run(dir.path(), 1, true).unwrap();
        fs::write(&file, "edited").unwrap();
        assert!(run(dir.path(), 1, false).unwrap_err().to_string().contains("was changed"));
        assert_eq!(fs::read(&file).unwrap(), b"edited");
    }
}
