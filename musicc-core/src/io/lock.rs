//! Locks between processes, which end with their holder however it ends.

use std::{
    fs::{self, File, TryLockError},
    path::{Path, PathBuf},
};

use super::atomic::PARTIAL_PREFIX;
use crate::{Error, Result};

/// A lock on a hidden file, which its last holder removes.
///
/// On a file system without locks, as some clusters have, every attempt succeeds.
#[derive(Debug)]
pub struct Lock {
    file: File,
    path: PathBuf,
}

impl Lock {
    /// Waits to be the only holder of the lock `name` in `folder`.
    pub(super) fn wait(folder: &Path, name: &str) -> Result<Self> {
        Self::take(folder, name, |file| _ = file.lock())
    }

    /// Waits to be one of its holders.
    pub(super) fn share(folder: &Path, name: &str) -> Result<Self> {
        Self::take(folder, name, |file| _ = file.lock_shared())
    }

    /// Becomes its only holder, unless it has one.
    pub(super) fn attempt(folder: &Path, name: &str) -> Result<Option<Self>> {
        let mut is_held = false;
        let lock = Self::take(folder, name, |file| is_held = is_blocked(file))?;
        Ok((!is_held).then_some(lock))
    }

    fn take(folder: &Path, name: &str, mut lock: impl FnMut(&File)) -> Result<Self> {
        let path = folder.join(format!("{PARTIAL_PREFIX}{name}"));
        loop {
            let file = File::options().read(true).append(true).create(true).open(&path);
            let file = file.map_err(|e| Error::io(folder, "write", e))?;
            lock(&file);
            // Its last holder may have removed it meanwhile.
            if is_at(&file, &path) {
                return Ok(Self { file, path });
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        if !is_blocked(&self.file) && is_at(&self.file, &self.path) {
            _ = fs::remove_file(&self.path);
        }
        _ = self.file.unlock();
    }
}

fn is_blocked(file: &File) -> bool {
    matches!(file.try_lock(), Err(TryLockError::WouldBlock))
}

#[cfg(unix)]
fn is_at(file: &File, path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;

    fs::metadata(path).is_ok_and(|found| file.metadata().is_ok_and(|own| own.ino() == found.ino()))
}

#[cfg(not(unix))]
fn is_at(_: &File, path: &Path) -> bool {
    path.exists()
}
