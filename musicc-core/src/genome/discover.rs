//! Finds which files belong to which genome.

mod group;
mod kind;
mod names;
mod side;

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::source::Source;
use crate::{Error, Note, Remedy, Result, Topic, table::name_some};
use group::pair_leftovers;
use kind::{File, Kind};

/// How far below a folder genomes are looked for. NCBI's and MGnify's downloads need three levels.
const MAX_DEPTH: usize = 3;
/// MGnify's folder of a species' pooled genes, beside that of its genome.
const PAN_GENOME: &str = "pan-genome";

/// What some folders and files hold.
#[derive(Debug, Default)]
pub(super) struct Found {
    /// The genomes and sets of proteins.
    pub sources: Vec<Source>,
    /// DNA that has no genes, and so must repeat one of the sources.
    pub unannotated: Vec<PathBuf>,
    /// Side files and folders that are not read.
    pub skipped: Vec<PathBuf>,
    /// Text files that belong to none of the sources.
    pub strays: Vec<PathBuf>,
    /// GFF3 files that were given DNA of another name, and that DNA.
    pairs: Vec<(PathBuf, PathBuf)>,
    pub notes: Vec<Note>,
}

impl Found {
    /// For a caller that needs DNA: skips the files of proteins that are named after an annotated
    /// genome, which takes their labels.
    pub fn without_protein_files(mut self) -> Self {
        let is_annotated = |source: &Source| source.gff.is_some() || source.genbank.is_some();
        let (mut genomes, others): (Vec<_>, Vec<_>) =
            self.sources.into_iter().partition(is_annotated);
        let places: BTreeMap<_, _> =
            genomes.iter().map(|genome| owner(genome.main_file())).zip(0..).collect();
        for source in others {
            let Some(&place) = places.get(&owner(source.main_file())) else {
                genomes.push(source);
                continue;
            };
            let genome: &mut Source = &mut genomes[place];
            genome.labels.extend(source.labels);
            genome.possible_labels.extend(source.possible_labels);
            genome.side_dna.extend(source.side_dna);
            self.skipped.extend(source.proteins);
        }
        Self { sources: genomes, ..self }
    }

    fn extend(&mut self, more: Self) {
        self.sources.extend(more.sources);
        self.unannotated.extend(more.unannotated);
        self.skipped.extend(more.skipped);
        self.strays.extend(more.strays);
        self.pairs.extend(more.pairs);
    }
}

/// The genomes and protein sets in folders and files, sorted by name.
///
/// With `has_ko_map`, the user has said where the labels of files are, so those beside them are left.
pub(super) fn find(inputs: &[PathBuf], has_ko_map: bool) -> Result<Found> {
    let (folders, files): (Vec<_>, Vec<_>) = inputs.iter().partition(|input| input.is_dir());
    let mut all = named_files(&files)?;
    for source in all.sources.iter_mut().filter(|_| has_ko_map) {
        source.labels.clear();
        source.possible_labels.clear();
    }
    for folder in folders {
        let found = in_folder(folder, MAX_DEPTH)?;
        if found.sources.is_empty() && found.unannotated.is_empty() {
            let message = "holds no genomes; expected NAME.fna with NAME.gff, NAME.gbff or NAME.faa, compressed or not";
            return Err(Error::unsuitable(message).about(folder));
        }
        all.extend(found);
    }
    let identity =
        |source: &Source| fs::canonicalize(source.main_file()).unwrap_or(source.main_file().into());
    all.sources = all.sources.into_iter().unique_by(identity).collect();
    names::tell_apart(&mut all.sources);
    all.sources.sort_by(|a, b| a.name.cmp(&b.name));
    if !all.pairs.is_empty() {
        let pairs =
            all.pairs.iter().map(|(gff, dna)| format!("{} with {}", gff.display(), dna.display()));
        let text = format!("paired by the names of their sequences: {}", name_some(pairs));
        all.notes.push(Note::new(Topic::Guessed, text).remedy(Remedy::NameFiles));
    }
    Ok(all)
}

/// The folder of a file and the core of its name, which the files of one genome share.
pub(super) fn owner(file: &Path) -> PathBuf {
    file.with_file_name(names::core(&kind::stem(file)))
}

/// The sources in a folder or, if it has none, in its subfolders.
fn in_folder(folder: &Path, depth: usize) -> Result<Found> {
    let (subfolders, paths): (Vec<_>, Vec<_>) =
        list(folder)?.into_iter().partition(|path| path.is_dir());
    let files: Vec<File> =
        paths.iter().filter_map(|path| File::listed(path).transpose()).try_collect()?;
    let mut found = side::sort_out(files);
    let is_searched = found.sources.is_empty() && depth > 0;
    for folder in subfolders {
        if is_searched && !folder.ends_with(PAN_GENOME) {
            found.extend(in_folder(&folder, depth - 1)?);
            continue;
        }
        let files = listed_files(&folder);
        if files.iter().all(|file| file.kind == Kind::Labels) {
            found.strays.extend(files.into_iter().map(|file| file.path));
        } else {
            found.skipped.push(folder);
        }
    }
    Ok(found)
}

/// The sources of files given by name, completed by the files beside them.
fn named_files(paths: &[&PathBuf]) -> Result<Found> {
    let mut files: Vec<File> = paths.iter().unique().map(|path| File::named(path)).try_collect()?;
    pair_leftovers(&mut files);
    let mut by_folder: BTreeMap<PathBuf, Vec<File>> = BTreeMap::new();
    for file in files {
        by_folder.entry(file.folder.clone()).or_default().push(file);
    }
    let mut all = Found::default();
    for (folder, mut files) in by_folder {
        let mut beside = listed_files(&folder);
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
        let cores: FxHashSet<_> = given.keys().map(|stem| names::core(stem)).collect();
        let is_their_dna =
            |file: &File| file.kind == Kind::Dna && cores.contains(names::core(&file.stem));
        let unasked = beside.iter().filter(|file| !given.contains_key(&file.stem));
        let offered =
            unasked.clone().filter(|file| is_their_dna(file)).map(|file| file.path.clone());
        let mut found = group::match_dna(group::by_name(&files), offered.collect());
        // Neighbours that were not asked for keep their own labels.
        let asked = found.sources.len();
        let others = unasked.filter(|file| file.kind != Kind::Labels && !is_their_dna(file));
        found
            .sources
            .extend(others.map(|file| Source { name: file.stem.clone(), ..Source::default() }));
        names::attach_labels(&mut found.sources, &beside);
        found.sources.truncate(asked);
        all.extend(found);
    }
    Ok(all)
}

/// The files of use in a folder. One that cannot be listed, or that of a pipe, has none.
fn listed_files(folder: &Path) -> Vec<File> {
    let paths = list(folder).unwrap_or_default();
    paths.iter().filter_map(|path| File::listed(path).ok().flatten()).collect()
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
