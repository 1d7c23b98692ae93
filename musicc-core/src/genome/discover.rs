//! Finds which files belong to which genome.

mod kind;

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use itertools::Itertools;

use super::source::Source;
use crate::{Error, Result};
use kind::{File, Kind, split_name};

/// How far below a folder genomes are looked for. NCBI's downloads need three levels.
const MAX_DEPTH: usize = 3;

/// The genomes and protein sets in folders and files, sorted by their distinct names.
///
/// With `has_ko_map`, the user has said where the labels of files are, so those beside them are left.
pub(super) fn sources(inputs: &[PathBuf], has_ko_map: bool) -> Result<Vec<Source>> {
    let (folders, files): (Vec<_>, Vec<_>) = inputs.iter().partition(|input| input.is_dir());
    let mut sources = named_files(&files)?;
    if has_ko_map {
        sources.iter_mut().for_each(|source| source.labels.clear());
    }
    for folder in folders {
        let found = in_folder(folder, MAX_DEPTH)?;
        if found.is_empty() {
            return Err(Error::in_file(
                folder,
                "holds no genomes; expected NAME.fna with NAME.gff, NAME.gbff or NAME.faa, compressed or not",
            ));
        }
        sources.extend(found);
    }
    let identity =
        |source: &Source| fs::canonicalize(source.main_file()).unwrap_or(source.main_file().into());
    let mut sources: Vec<_> = sources.into_iter().unique_by(identity).collect();
    let counts = sources.iter().map(|source| source.name.clone()).counts();
    for source in sources.iter_mut().filter(|source| counts[&source.name] > 1) {
        source.name = format!("{}_{}", folder_name(source.main_file()), source.name);
    }
    sources.sort_by(|a, b| a.name.cmp(&b.name));
    match sources.iter().tuple_windows().find(|(a, b)| a.name == b.name) {
        Some((a, b)) => Err(Error::in_file(
            b.main_file(),
            format!("has the same name as {}; rename one of them", a.main_file().display()),
        )),
        None => Ok(sources),
    }
}

/// The sources in a folder or, if it has none, in its subfolders.
fn in_folder(folder: &Path, depth: usize) -> Result<Vec<Source>> {
    let (subfolders, paths): (Vec<_>, Vec<_>) =
        list(folder)?.into_iter().partition(|path| path.is_dir());
    let files: Vec<File> =
        paths.iter().filter_map(|path| File::listed(path).transpose()).try_collect()?;
    let mut sources = group(&files)?;
    let strays = attach_labels(&mut sources, &files);
    if let [only] = &mut sources[..] {
        only.possible_labels = strays;
    } else if sources.is_empty() && depth > 0 {
        return subfolders.iter().map(|folder| in_folder(folder, depth - 1)).flatten_ok().collect();
    }
    Ok(sources)
}

/// The sources of files given by name, completed by the files beside them.
fn named_files(paths: &[&PathBuf]) -> Result<Vec<Source>> {
    let mut files: Vec<File> = paths.iter().unique().map(|path| File::named(path)).try_collect()?;
    pair_leftovers(&mut files);
    let mut by_folder: BTreeMap<PathBuf, Vec<File>> = BTreeMap::new();
    for file in files {
        by_folder.entry(file.folder.clone()).or_default().push(file);
    }
    let mut sources = Vec::new();
    for (folder, mut files) in by_folder {
        // A folder that cannot be listed, or that of a pipe, has nothing to add.
        let mut beside: Vec<File> = list(&folder)
            .unwrap_or_default()
            .iter()
            .filter_map(|path| File::listed(path).ok().flatten())
            .collect();
        if files.iter().any(|file| file.stem.is_empty() || file.kind == Kind::Dna) {
            // NCBI's `genomic.gff` goes by the name of the DNA beside it.
            pair_leftovers(&mut beside);
            for file in files.iter_mut().filter(|file| file.stem.is_empty()) {
                let listed = beside.iter().find(|listed| listed.path == file.path);
                file.stem = listed.map_or_else(String::new, |listed| listed.stem.clone());
            }
        }
        let by_stem = beside.iter().into_group_map_by(|file| file.stem.as_str());
        let given = files.iter().map(|file| (file.stem.clone(), file.kind)).into_group_map();
        for (stem, kinds) in given.iter().sorted_by_key(|(stem, _)| *stem) {
            let is_wanted = |file: &&&File| match file.kind {
                Kind::Dna => kinds.contains(&Kind::Gff) && !kinds.contains(&Kind::Dna),
                Kind::Gff | Kind::GenBank => kinds[..] == [Kind::Dna],
                Kind::Proteins | Kind::Labels => false,
            };
            let partners = by_stem.get(stem.as_str()).into_iter().flatten().filter(is_wanted);
            files.extend(partners.map(|&file| file.clone()));
        }
        let mut found = group(&files)?;
        // Neighbours that were not asked for keep their own labels.
        let asked = found.len();
        let others = beside
            .iter()
            .filter(|file| file.kind != Kind::Labels && !given.contains_key(&file.stem));
        found.extend(others.map(|file| Source { name: file.stem.clone(), ..Source::default() }));
        attach_labels(&mut found, &beside);
        sources.extend(found.into_iter().take(asked));
    }
    Ok(sources)
}

/// Joins the only GFF3 file to the only DNA file, whatever their names.
fn pair_leftovers(files: &mut [File]) {
    let only = |kind| files.iter().positions(|file| file.kind == kind).exactly_one().ok();
    if let (Some(gff), Some(dna)) = (only(Kind::Gff), only(Kind::Dna)) {
        let is_alone =
            files.iter().all(|file| file.kind != Kind::GenBank || file.stem != files[dna].stem);
        let (old, new) = (files[gff].clone(), files[dna].clone());
        for file in files.iter_mut().filter(|file| is_alone && file.kind != Kind::Labels) {
            if file.folder == old.folder && (file.stem == old.stem || file.stem.is_empty()) {
                (file.folder, file.stem) = (new.folder.clone(), new.stem.clone());
            }
        }
    }
}

/// One source for each name among the sequence and annotation files of a folder.
fn group(files: &[File]) -> Result<Vec<Source>> {
    let mut files = files.to_vec();
    pair_leftovers(&mut files);
    let named = files.iter().filter(|file| file.kind != Kind::Labels && !file.stem.is_empty());
    let only_stem = named.map(|file| file.stem.clone()).all_equal_value().ok();
    let mut sources: BTreeMap<String, Source> = BTreeMap::new();
    for file in files {
        let name = match (&only_stem, file.stem.is_empty()) {
            (_, false) => file.stem,
            (Some(stem), true) => stem.clone(),
            (None, true) => folder_name(&file.path),
        };
        let slot: fn(&mut Source) -> &mut Option<PathBuf> = match file.kind {
            Kind::Dna => |source| &mut source.dna,
            Kind::Gff => |source| &mut source.gff,
            Kind::GenBank => |source| &mut source.genbank,
            Kind::Proteins => |source| &mut source.proteins,
            Kind::Labels => continue,
        };
        let source = sources.entry(name.clone()).or_insert(Source { name, ..Source::default() });
        if let Some(other) = slot(source).replace(file.path.clone()) {
            return Err(Error::in_file(
                &file.path,
                format!(
                    "{} is the same kind of file for the same genome; keep one of them",
                    other.display()
                ),
            ));
        }
    }
    Ok(sources.into_values().collect())
}

/// Gives each file of labels to the source with the longest name that starts its own, and returns
/// the rest.
fn attach_labels(sources: &mut [Source], files: &[File]) -> Vec<PathBuf> {
    let mut places = BTreeMap::new();
    for (place, source) in sources.iter().enumerate() {
        let own_files = [&source.gff, &source.proteins].into_iter().flatten();
        for name in own_files.map(|path| split_name(path).0).chain([source.name.clone()]) {
            places.entry(name).or_insert(place);
        }
    }
    let mut strays = Vec::new();
    for file in files.iter().filter(|file| file.kind == Kind::Labels) {
        let mut starts =
            file.stem.rmatch_indices(['.', '_', '-']).map(|(at, _)| at).filter(|&at| {
                // `bin.1.tsv` is named for another genome than `bin`.
                !file.stem[at + 1..].starts_with(|next: char| next.is_ascii_digit())
            });
        match places.get(&file.stem).or_else(|| starts.find_map(|at| places.get(&file.stem[..at])))
        {
            Some(&place) => sources[place].labels.push(file.path.clone()),
            None => strays.push(file.path.clone()),
        }
    }
    strays
}

/// The sorted entries of a folder that are not hidden.
fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let fault = |e| Error::io(folder, "list the folder", e);
    let place = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    let names: Vec<_> = fs::read_dir(place)
        .map_err(fault)?
        .map_ok(|entry| entry.file_name())
        .try_collect()
        .map_err(fault)?;
    let visible = names.iter().filter(|name| !name.as_encoded_bytes().starts_with(b"."));
    Ok(visible.sorted().map(|name| folder.join(name)).collect())
}

fn folder_name(file: &Path) -> String {
    let folder =
        std::path::absolute(file).ok().and_then(|file| fs::canonicalize(file.parent()?).ok());
    let name = folder.as_deref().and_then(Path::file_name);
    name.map_or_else(|| "genome".to_owned(), |name| name.to_string_lossy().into_owned())
}
