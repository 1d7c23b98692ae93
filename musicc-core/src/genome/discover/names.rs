//! Which genome a file is named after.

use std::{fs, path::Path};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::kind::{File, Kind, split_name};
use crate::genome::source::Source;

const SEPARATORS: [char; 3] = ['.', '_', '-'];
/// Words that say what a file holds or what made it, not whose it is.
const ROLE_WORDS: &str = "aa acid amino annot annotated annotation assembly bakta calls cds \
    contigs decorated emapper fa faa fasta fna gene genepred genes genome genomic intergenic nt \
    orfs prodigal prokka protein proteins rna scaffolds sequences with";

/// A name without the words for a role at its end: `bin.1` for `bin.1-contigs`, and nothing for `genes`.
pub(super) fn core(mut name: &str) -> &str {
    loop {
        let (start, last) = name.rsplit_once(SEPARATORS).unwrap_or(("", name));
        if !ROLE_WORDS.split(' ').any(|word| last.eq_ignore_ascii_case(word)) {
            return name;
        }
        name = start;
    }
}

/// A name, and then each shorter one that it may be named after.
pub(super) fn starts(name: &str) -> impl Iterator<Item = &str> {
    // `bin.1.tsv` is named for another genome than `bin`.
    let cuts = name.rmatch_indices(SEPARATORS).map(|(at, _)| at);
    let cuts = cuts.filter(|&at| !name[at + 1..].starts_with(|next: char| next.is_ascii_digit()));
    [name].into_iter().chain(cuts.map(|at| &name[..at]))
}

/// Whether two names differ in their numbers alone, as those of `bin.1` and `bin.2` do.
pub(super) fn are_siblings(a: &str, b: &str) -> bool {
    let letters = |name: &str| core(name).replace(|c: char| c.is_ascii_digit(), "");
    core(a) != core(b) && letters(a) == letters(b)
}

/// The genomes of one folder, by the names that their other files may start with.
pub(super) struct Owners {
    /// Each one's place, and whether the name is one that its files have in full.
    places: FxHashMap<String, (usize, bool)>,
    /// The first, if all have one core and so are one genome.
    pub sole: Option<usize>,
}

impl Owners {
    pub fn new(sources: &[Source]) -> Self {
        let names = sources.iter().enumerate().flat_map(|(place, source)| {
            let own_files = [&source.gff, &source.proteins].into_iter().flatten();
            own_files
                .map(|path| split_name(path).0)
                .chain([source.name.clone()])
                .map(move |name| (name, place))
        });
        let mut places = FxHashMap::default();
        for (name, place) in names.clone() {
            places.entry(name).or_insert((place, true));
        }
        for (name, place) in names.filter(|(name, _)| !core(name).is_empty()) {
            places.entry(core(&name).to_owned()).or_insert((place, false));
        }
        let sole =
            sources.iter().map(|source| core(&source.name)).all_equal_value().ok().map(|_| 0);
        Self { places, sole }
    }

    /// The genome with the longest name that starts this one.
    pub fn of(&self, name: &str) -> Option<usize> {
        self.find(name).map(|(place, _)| place)
    }

    fn find(&self, name: &str) -> Option<(usize, bool)> {
        starts(name).find_map(|start| self.places.get(start)).copied()
    }
}

/// Gives each file of labels to the source that it is named after, and returns the rest.
pub(super) fn attach_labels<'a>(sources: &mut [Source], files: &'a [File]) -> Vec<&'a File> {
    let (owners, mut strays) = (Owners::new(sources), Vec::new());
    for file in files.iter().filter(|file| file.kind == Kind::Labels) {
        match owners.find(&file.stem) {
            Some((place, true)) => sources[place].labels.push(file.path.clone()),
            Some((place, false)) => sources[place].possible_labels.push(file.path.clone()),
            None => strays.push(file),
        }
    }
    strays
}

/// Puts their folders' names before names that several sources have, as far up as it takes.
pub(super) fn tell_apart(sources: &mut [Source]) {
    for level in 0.. {
        let mut is_done = true;
        for mut alike in
            sources.iter_mut().into_group_map_by(|source| source.name.clone()).into_values()
        {
            if alike.len() == 1
                || alike.iter().map(|source| folders(source.main_file()).collect_vec()).all_equal()
            {
                continue;
            }
            for source in &mut alike {
                if let Some(folder) = folders(source.main_file()).nth(level) {
                    source.name = format!("{folder}_{}", source.name);
                    is_done = false;
                }
            }
        }
        if is_done {
            return;
        }
    }
}

/// The names of the folders that a file is in, the nearest first.
pub(super) fn folders(file: &Path) -> impl Iterator<Item = String> + use<> {
    let folder =
        std::path::absolute(file).ok().and_then(|file| fs::canonicalize(file.parent()?).ok());
    let names = folder.iter().flat_map(|folder| folder.ancestors()).filter_map(Path::file_name);
    names.map(|name| name.to_string_lossy().into_owned()).collect_vec().into_iter()
}
