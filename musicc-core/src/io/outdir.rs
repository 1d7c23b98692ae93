//! Output folders, which never lose another run's results or the user's own files.

mod obstacle;
mod removal;

use std::{
    collections::BTreeMap,
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
};

use rayon::prelude::*;
use serde::Serialize;

use self::obstacle::Holdings;
use super::{
    AtomicFile, Lock, Manifest, behind::Behind, checksum_file, guard::refuse_overwrite, resolved,
};
use crate::{Cause, Error, Result};

/// What a run is, and what it will write.
#[derive(Debug)]
pub struct Run<'a, P> {
    /// The subcommand.
    pub command: &'a str,
    /// Everything that decides the results. Runs with equal parameters are the same run.
    pub parameters: &'a P,
    /// The files and folders that the run may write directly in the output folder, and any files
    /// within those whose names vary from run to run.
    pub entries: &'a [&'a str],
    /// The run's input files, which are never overwritten, even when forced.
    pub inputs: &'a [PathBuf],
}

/// How a run treats what its folder holds.
#[derive(Clone, Copy)]
pub struct Access<'a> {
    /// Replace another run of the same command, and other files under the results' names.
    pub force: bool,
    /// Whether this run carries on an earlier one with other parameters, and so needs no force.
    pub continues: &'a dyn Fn(&Manifest) -> bool,
    /// The entries that hold work to resume from. They outlast a change of parameters.
    pub stores: &'a [&'a str],
    /// Whether this is one job of the run, which shares the folder with the others.
    pub is_job: bool,
}

impl Access<'_> {
    /// For a run that has nothing to resume from.
    pub fn new(force: bool) -> Self {
        Self { force, continues: &|_| false, stores: &[], is_job: false }
    }

    fn keeps(&self, name: &str) -> bool {
        self.stores.contains(&entry_of(name))
    }
}

/// An output folder that one run holds, until this is dropped.
///
/// Threads may share it. [`finish`](Self::finish) marks the run complete in `manifest.json`.
#[derive(Debug)]
pub struct OutDir {
    path: PathBuf,
    /// Until the run ends, it has the checksums of earlier results that are still there.
    manifest: Manifest,
    manifest_name: String,
    inputs: Vec<PathBuf>,
    /// The results, with their checksums if those are known.
    files: Mutex<BTreeMap<String, Option<String>>>,
    /// The files that are on their way to the disk. They get there before the lock is given up.
    commits: Mutex<Behind<Error>>,
    _lock: Lock,
}

impl OutDir {
    /// Claims the folder at `path`, creating it if needed. Fails if another run is using it, or if
    /// something in it would be lost.
    pub fn open<P: Serialize>(path: &Path, run: &Run<'_, P>, access: Access<'_>) -> Result<Self> {
        let mut manifest = Manifest::new(run)?;
        if super::is_stdin(path) {
            return Err(Error::invalid("the results are several files; name a folder for them"));
        }
        for entry in run.entries.iter().chain([&Manifest::FILE_NAME]) {
            refuse_overwrite(&path.join(entry), run.inputs)?;
        }
        fs::create_dir_all(path).map_err(|e| Error::io(path, "create the folder", e))?;
        // Jobs that start together pass here one by one, so the first claims the folder for all.
        let _turn = Lock::wait(path, "turn")?;
        let is_same =
            |held: &Holdings| held.earlier.as_ref().is_some_and(|e| e.is_same_run(&manifest));
        let joins = access.is_job && is_same(&Holdings::read(path, &manifest));
        let mut lock =
            if joins { Some(Lock::share(path, "lock")?) } else { Lock::attempt(path, "lock")? }
                .ok_or_else(|| {
                    let message =
                        "is in use by another run; wait for it, or choose another output folder";
                    Error::new(Cause::InUse, message).about(path)
                })?;
        let held = Holdings::read(path, &manifest);
        let is_same = is_same(&held);
        if !joins {
            held.check(path, &manifest, &access)?;
            let mut replaced = held.earlier.iter().filter(|_| !is_same);
            replaced.try_for_each(|old| {
                removal::unrecorded(path, old, |name| access.keeps(name), run.inputs)
            })?;
        }
        let earlier = held.earlier.map(|earlier| earlier.checksums).unwrap_or_default();
        let stale: BTreeMap<_, _>;
        (manifest.checksums, stale) =
            earlier.into_iter().partition(|(name, _)| is_same || access.keeps(name));
        if !joins {
            removal::results(path, &stale, run.inputs)?;
            manifest.write(&path.join(&held.manifest_name))?;
        }
        if access.is_job && !joins {
            drop(lock);
            lock = Lock::share(path, "lock")?;
        }
        let (path, inputs, files) = (path.to_owned(), run.inputs.to_vec(), Mutex::default());
        Ok(Self {
            path,
            manifest,
            manifest_name: held.manifest_name,
            inputs,
            files,
            commits: Mutex::new(Behind::new()),
            _lock: lock,
        })
    }

    /// Fails if `file` would take the place of one of the `entries` of the folder at `path`.
    pub fn refuse_among(file: &Path, path: &Path, entries: &[&str]) -> Result<()> {
        let mut results =
            entries.iter().chain([&Manifest::FILE_NAME]).map(|entry| resolved(&path.join(entry)));
        if results.any(|result| resolved(file).starts_with(result)) {
            return Err(Error::new(
                Cause::Occupied,
                "another result has this name; choose another",
            )
            .about(file));
        }
        Ok(())
    }

    /// The folder.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Marks the run as not complete, as a job must before it changes a result.
    pub fn reopen(&self) -> Result<()> {
        self.manifest.write(&self.path.join(&self.manifest_name))
    }

    /// Records the checksums of the user's scripts. They do not tell one run from another.
    pub fn record(&mut self, scripts: BTreeMap<String, String>) {
        self.manifest.scripts.extend(scripts);
    }

    /// Counts `name`, a `/`-separated path within the folder, among the results, and gives its full
    /// path. For files that a resumed run keeps, or that another function writes.
    pub fn claim(&self, name: &str) -> Result<PathBuf> {
        if !removal::stays_inside(name)
            || !self.manifest.entries.iter().any(|e| e == entry_of(name))
        {
            let message = format!("{name:?} is not a file name that this run may write");
            return Err(Error::invalid(message).about(&self.path));
        }
        let path = self.path.join(name);
        let folder = path.parent().unwrap_or(&self.path);
        fs::create_dir_all(folder).map_err(|e| Error::io(folder, "create the folder", e))?;
        self.files().insert(name.to_owned(), None);
        Ok(path)
    }

    /// Counts the results of the run in the folder `name`, if it has one, among those of this run.
    pub fn include(&self, name: &str) -> Result<()> {
        let Ok(run) = Manifest::read(&self.path.join(name)) else { return Ok(()) };
        let files =
            run.checksums.into_iter().map(|(file, sum)| (format!("{name}/{file}"), Some(sum)));
        self.files().extend(files.filter(|(file, _)| self.path.join(file).is_file()));
        self.claim(&format!("{name}/{}", Manifest::FILE_NAME)).map(drop)
    }

    /// Counts those of the earlier run's results that are `wanted` among this one's, as they are.
    pub fn keep(&self, wanted: impl Fn(&str) -> bool) {
        let mut files = self.files();
        for (name, sum) in self.manifest.checksums.iter().filter(|(name, _)| wanted(name)) {
            files.entry(name.clone()).or_insert_with(|| Some(sum.clone()));
        }
    }

    /// Starts the result `name`.
    pub fn create(&self, name: &str) -> Result<AtomicFile> {
        AtomicFile::create(&self.claim(name)?)
    }

    /// Removes the result `name`, so that it can be made again.
    pub fn discard(&self, name: &str) -> Result<()> {
        self.claim(name)?;
        self.files().remove(name);
        removal::file(&self.path, name)
    }

    /// Writes the whole result `name`, which is in place by the end of [`finish`](Self::finish).
    pub fn write(
        &self,
        name: &str,
        content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        /// A disk takes this many small files in about the time of one.
        const AT_ONCE: usize = 16;
        let mut file = self.create(name)?;
        content(&mut file).map_err(|e| file.error(e))?;
        let mut commits = self.commits.lock().unwrap_or_else(PoisonError::into_inner);
        commits.start(|| file.commit()).and_then(|()| commits.wait(AT_ONCE))
    }

    /// Removes from the entry `folder` each file or run that is not among the results, if its name
    /// shows that musicc wrote it.
    pub fn sweep(&self, folder: &str, is_ours: impl Fn(&str) -> bool) -> Result<()> {
        let files = self.files();
        for name in removal::names_in(&self.path.join(folder)).filter(|name| is_ours(name)) {
            let mut name = format!("{folder}/{name}");
            let run = self.path.join(&name);
            if run.is_dir() {
                name = format!("{name}/{}", Manifest::FILE_NAME);
            }
            if !files.contains_key(&name) && self.path.join(&name).is_file() {
                if let Ok(old) = Manifest::read(&run) {
                    removal::results(&run, &old.checksums, &self.inputs)?;
                    removal::unrecorded(&run, &old, |_| false, &self.inputs)?;
                }
                removal::file(&self.path, &name)?;
            }
        }
        Ok(())
    }

    /// Records the results' checksums, clears away what earlier attempts left, and marks the run
    /// complete.
    pub fn finish(mut self) -> Result<()> {
        self.commits.get_mut().unwrap_or_else(PoisonError::into_inner).wait(0)?;
        let files = std::mem::take(&mut *self.files());
        let stale = self.manifest.checksums.iter().filter(|(name, _)| !files.contains_key(*name));
        removal::results(&self.path, stale, &self.inputs)?;
        removal::partials(
            files.keys().chain([&self.manifest_name]).map(|name| self.path.join(name)),
        )?;
        let checksum = |(name, known): (String, Option<String>)| {
            known.map_or_else(|| checksum_file(&self.path.join(&name)), Ok).map(|sum| (name, sum))
        };
        self.manifest.checksums = files.into_par_iter().map(checksum).collect::<Result<_>>()?;
        self.manifest.entries.retain(|entry| entry_of(entry) == entry);
        self.manifest.complete = true;
        self.manifest.write(&self.path.join(&self.manifest_name))
    }

    fn files(&self) -> MutexGuard<'_, BTreeMap<String, Option<String>>> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The file or folder directly in the output folder that holds `name`.
pub(super) fn entry_of(name: &str) -> &str {
    name.split('/').next().unwrap_or(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(dir: &Path, seed: u64, force: bool) -> Result<()> {
        let parameters = BTreeMap::from([("seed", seed)]);
        let out = OutDir::open(
            dir,
            &Run {
                command: "test",
                parameters: &parameters,
                entries: &["a.tsv", "parts"],
                inputs: &[],
            },
            Access::new(force),
        )?;
        out.write("a.tsv", |w| write!(w, "{seed}"))?;
        out.write(&format!("parts/{seed}"), |w| write!(w, "{seed}"))?;
        out.finish()
    }

    #[test]
    fn the_same_run_resumes_and_another_needs_force() {
        let dir = tempfile::tempdir().unwrap();
        run(dir.path(), 1, false).unwrap();
        run(dir.path(), 1, false).unwrap();
        assert!(run(dir.path(), 2, false).unwrap_err().to_string().contains("different `seed`"));
        fs::write(dir.path().join("parts/notes"), "mine").unwrap();
        run(dir.path(), 2, true).unwrap();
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
