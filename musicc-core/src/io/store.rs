//! Finished work, kept under the name of all that decides it.

use std::{
    collections::BTreeSet,
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{AtomicFile, Lock, OutDir, atomic::PARTIAL_PREFIX, checksum};
use crate::{Error, Result};

/// With 80 bits, two of a million keys agree by chance once in 10¹² stores.
const KEY_DIGITS: usize = 20;
/// How stored files end. A copy that the user made, such as `….tally.bak`, is not one of them.
const SUFFIXES: [&str; 6] = [".tally", ".tally.gz", ".profile.gz", ".json", ".json.gz", ".idx"];
/// Ten times what a thousand samples of all KOs take.
const MAX_JSON_BYTES: u64 = 4 << 30;

/// The name of a result. It follows from the release and from what the caller says decides the
/// result, which should be settings and the content of inputs, and never their paths or times.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Key(String);

impl Key {
    /// The key of a file that ends in `suffix`; one that ends in `.gz` is compressed.
    pub fn new(decided_by: &impl Serialize, suffix: &str) -> Self {
        let text = serde_json::to_vec(&(env!("CARGO_PKG_VERSION"), decided_by, suffix));
        let hash = checksum(&text.expect("settings are plain data"));
        Self(format!("{}.{suffix}", &hash[..KEY_DIGITS]))
    }

    /// The file's name.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// A folder of keyed results within an output folder. Threads and jobs may share it.
#[derive(Debug)]
pub struct Store {
    name: &'static str,
    path: PathBuf,
    used: Mutex<BTreeSet<Key>>,
}

impl Store {
    /// The store `name` in the output folder `dir`. Neither need exist until something is saved.
    pub fn new(dir: &Path, name: &'static str) -> Self {
        Self { name, path: dir.join(name), used: Mutex::default() }
    }

    /// Where the result of this key lies.
    pub fn path(&self, key: &Key) -> PathBuf {
        self.path.join(&key.0)
    }

    /// The stored result, unless it is missing or `read` finds it damaged.
    pub fn load<T>(&self, key: &Key, read: impl FnOnce(&Path) -> Result<T>) -> Option<T> {
        read(&self.path(key)).ok().inspect(|_| self.keep([key.clone()]))
    }

    /// Stores a result.
    pub fn save(
        &self,
        key: &Key,
        content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        self.create()?;
        AtomicFile::create_text(&self.path(key))?.fill(content).map(|()| self.keep([key.clone()]))
    }

    /// [`load`](Self::load) for what [`save_json`](Self::save_json) stored.
    pub fn load_json<T: DeserializeOwned>(&self, key: &Key) -> Option<T> {
        self.load(key, |path| {
            let bytes = super::read_bytes(path, MAX_JSON_BYTES)?;
            serde_json::from_slice(&bytes).map_err(|e| Error::in_file(path, e.to_string()))
        })
    }

    /// Stores a value as JSON.
    pub fn save_json(&self, key: &Key, value: &impl Serialize) -> Result<()> {
        self.save(key, |out| Ok(serde_json::to_writer(out, value)?))
    }

    /// The stored value, which is made and stored first if it is missing.
    pub fn json<T: Serialize + DeserializeOwned>(
        &self,
        key: &Key,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        self.load_json(key)
            .map_or_else(|| make().and_then(|new| self.save_json(key, &new).map(|()| new)), Ok)
    }

    /// Waits until no other job is making this result, and has them wait in turn.
    pub fn lock(&self, key: &Key) -> Result<Lock> {
        self.create().and_then(|()| Lock::wait(&self.path, &key.0))
    }

    /// Counts these results as part of the run, like those that were loaded or saved.
    pub fn keep(&self, keys: impl IntoIterator<Item = Key>) {
        self.used().extend(keys);
    }

    /// The results that are part of the run so far, which then starts a new list.
    pub fn take_used(&self) -> BTreeSet<Key> {
        std::mem::take(&mut self.used())
    }

    /// Lists the run's results in its folder, and removes all others.
    pub fn finish(&self, out: &OutDir) -> Result<()> {
        for key in self.used().iter().filter(|key| self.path(key).is_file()) {
            out.claim(&format!("{}/{}", self.name, key.0))?;
        }
        out.sweep(self.name, |name| {
            let stem = name.split('.').next().unwrap_or(name);
            let is_key = stem.len() == KEY_DIGITS && stem.bytes().all(|b| b.is_ascii_hexdigit());
            is_key && SUFFIXES.iter().any(|suffix| name.ends_with(suffix))
                || name.starts_with(PARTIAL_PREFIX)
        })
    }

    fn create(&self) -> Result<()> {
        fs::create_dir_all(&self.path).map_err(|e| Error::io(&self.path, "create the folder", e))
    }

    fn used(&self) -> MutexGuard<'_, BTreeSet<Key>> {
        self.used.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
