//! Clears away what musicc wrote and no longer needs.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Component, Path, PathBuf},
};

use crate::{
    Error, Result,
    io::{Manifest, atomic::partial_prefix, checksum_file, guard::refuse_overwrite},
};

/// Removes those of these results, by name and checksum, that are untouched and are no input.
pub(super) fn results<'a>(
    dir: &Path,
    results: impl IntoIterator<Item = (&'a String, &'a String)>,
    inputs: &[PathBuf],
) -> Result<()> {
    for (name, recorded) in results.into_iter().filter(|(name, _)| stays_inside(name)) {
        let path = dir.join(name);
        if checksum_file(&path).is_ok_and(|found| found == *recorded)
            && refuse_overwrite(&path, inputs).is_ok()
        {
            file(dir, name)?;
        }
    }
    Ok(())
}

/// Removes what an unfinished run may have written, except what is to be `kept`.
pub(super) fn unrecorded(
    dir: &Path,
    run: &Manifest,
    kept: impl Fn(&str) -> bool,
    inputs: &[PathBuf],
) -> Result<()> {
    let is_free = |path: PathBuf| path.is_file() && refuse_overwrite(&path, inputs).is_ok();
    let names = run.unrecorded().filter(|name| stays_inside(name) && !kept(name));
    names.filter(|name| is_free(dir.join(name))).try_for_each(|name| file(dir, name))
}

/// Removes the unfinished versions of these files, and not those that another program is writing.
pub(super) fn partials(files: impl Iterator<Item = PathBuf>) -> Result<()> {
    let mut by_folder: BTreeMap<PathBuf, BTreeSet<String>> = BTreeMap::new();
    for file in files {
        by_folder.entry(file.with_file_name("")).or_default().insert(partial_prefix(&file));
    }
    for (folder, prefixes) in by_folder {
        let is_partial =
            |name: &String| name.rfind('-').is_some_and(|end| prefixes.contains(&name[..=end]));
        names_in(&folder).filter(is_partial).try_for_each(|name| file(&folder, &name))?;
    }
    Ok(())
}

/// Removes a file, and the folders within `dir` that this leaves empty.
pub(super) fn file(dir: &Path, name: &str) -> Result<()> {
    let path = dir.join(name);
    fs::remove_file(&path).map_err(|e| Error::io(&path, "remove", e))?;
    let folders = Path::new(name).ancestors().skip(1).filter(|folder| *folder != Path::new(""));
    _ = folders.into_iter().try_for_each(|folder| fs::remove_dir(dir.join(folder)));
    Ok(())
}

pub(super) fn names_in(folder: &Path) -> impl Iterator<Item = String> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().into_string().ok())
}

pub(super) fn stays_inside(name: &str) -> bool {
    Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
}
