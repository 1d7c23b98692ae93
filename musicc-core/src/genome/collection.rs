//! Reads many genomes at once.

use std::{
    collections::{BTreeMap, BTreeSet},
    hash::Hash,
    path::{Path, PathBuf},
};

use itertools::Itertools;
use rayon::prelude::*;

use super::{
    Genome, GenomeMap, Labels, Proteome, Reading, Residues, copies,
    discover::{self, Found},
    limits::{Intake, Total},
    member::{Loaded, Member},
    pooled::{self, Part},
    remarks,
    source::{Source, is_among, partial_join},
    unannotated,
};
use crate::{Error, Note, Remedy, Result, table::name_some};

/// Genomes or proteomes, as read from files.
#[derive(Debug, Clone)]
pub struct Collection<T> {
    /// The genomes or proteomes, sorted by their distinct names.
    pub members: Vec<T>,
    /// The length of the DNA of each that was read with it and not divided, by name.
    pub bases: BTreeMap<String, u64>,
    /// What was left out or inferred, for the user.
    pub notes: Vec<Note>,
    /// The files that they came from.
    pub files: Vec<PathBuf>,
}

/// Reads the annotated genomes in a folder, in parallel, with the labels that lie beside them.
pub fn read_genomes(folder: &Path) -> Result<Collection<Genome>> {
    let reading = Reading::default();
    let found = discover::find(&[folder.to_owned()], false)?.without_protein_files();
    let loaded = load(&found, |source| source.genome(reading))?;
    // Members of a community are asked for by name, so a copy under another name is a member too.
    let Collection { members, bases, mut notes, files } =
        reading.collect(loaded, found, folder, discover::owner)?;
    Ok(Collection { members: pooled::by_bin(members, &mut notes), bases, notes, files })
}

/// The names of the genomes in a folder, and every file that they may be read from.
pub fn list_genomes(folder: &Path) -> Result<(Vec<String>, Vec<PathBuf>)> {
    let (mut names, mut files) = (Vec::new(), Vec::new());
    for source in discover::find(&[folder.to_owned()], false)?.sources {
        let Source {
            name,
            gff,
            dna,
            genbank,
            proteins,
            labels,
            possible_labels,
            side_gffs,
            side_dna,
        } = source;
        names.push(name);
        files.extend([gff, dna, genbank, proteins].into_iter().flatten());
        files.extend([labels, possible_labels, side_gffs, side_dna].concat());
    }
    Ok((names, files))
}

/// [`Reading::proteomes`], with all inferred and all in memory.
pub fn read_proteomes(inputs: &[PathBuf], ko_maps: &[PathBuf]) -> Result<Collection<Proteome>> {
    Reading::default().proteomes(inputs, ko_maps, None, Ok)
}

impl Reading {
    /// Reads the proteins of genome folders, genome files and protein FASTA files, in parallel.
    ///
    /// The labels in `ko_maps` are added to those in the inputs and their folders. Inputs with
    /// ids in the `genome_map`, a [`GenomeMap`], are divided as it says. Each thread holds one
    /// genome's DNA at a time, and each protein's letters go to `keep`, such as a [`Spill`](super::Spill).
    pub fn proteomes<R: Residues>(
        self,
        inputs: &[PathBuf],
        ko_maps: &[PathBuf],
        genome_map: Option<&Path>,
        keep: impl Fn(Vec<u8>) -> Result<R> + Sync,
    ) -> Result<Collection<Proteome<R>>> {
        let first =
            inputs.first().ok_or_else(|| Error::invalid("no genomes or proteins were given"))?;
        let map = genome_map.map(GenomeMap::read).transpose()?;
        let maps: Vec<Labels> = ko_maps.iter().map(|path| Labels::read(path)).try_collect()?;
        let given: Vec<_> =
            ko_maps.iter().map(|path| path.canonicalize().unwrap_or(path.clone())).collect();
        let intake = Intake { total: Total::default(), keep: &keep };
        let mut found = discover::find(inputs, !ko_maps.is_empty())?;
        found.strays.retain(|path| !is_among(path, &given));
        let mut loaded = load(&found, |source| source.proteome(self, &given, &intake))?;
        let notes: Vec<_> =
            maps.iter().map(|labels| join_all(&mut loaded, labels)).try_collect()?;
        let mut collection = self.collect(loaded, found, first, |_| ())?;
        collection.notes.extend(notes.into_iter().flatten());
        collection.files.extend_from_slice(ko_maps);
        collection.files.extend(genome_map.map(Path::to_owned));
        // Dividing takes memory, and the labels have been joined.
        drop(maps);
        self.divide(collection, map)
    }

    fn divide<R: Residues>(
        self,
        read: Collection<Loaded<Proteome<R>>>,
        map: Option<GenomeMap>,
    ) -> Result<Collection<Proteome<R>>> {
        let Collection { members: inputs, mut bases, mut notes, files } = read;
        let size = |proteome: &Proteome<R>| (proteome.name.clone(), proteome.proteins.len());
        let before: BTreeSet<_> = inputs.iter().map(|input| size(&input.member)).collect();
        let (mut parts, others) = match map {
            Some(map) => map.divide(inputs, &mut notes)?,
            None => (Vec::new(), inputs),
        };
        if self.keep_pooled {
            parts.extend(others.into_iter().map(|input| Part::whole(input.member)));
        } else {
            parts.extend(pooled::by_content(pooled::by_bin(others, &mut notes), &mut notes));
        }
        let members = pooled::name_apart(parts);
        // What is left of an input under its name does not have all of its DNA.
        let whole = members.iter().map(size).filter(|size| before.contains(size));
        bases = whole.filter_map(|(name, _)| bases.remove_entry(&name)).collect();
        Ok(Collection { members, bases, notes, files })
    }

    fn collect<T: Member, S: Hash + Eq>(
        self,
        mut loaded: Vec<Loaded<T>>,
        found: Found,
        input: &Path,
        scope: impl Fn(&Path) -> S,
    ) -> Result<Collection<Loaded<T>>> {
        if !loaded.iter_mut().any(|one| one.member.has_labels()) {
            return Err(unlabelled(&loaded).about(input));
        }
        let copies = if self.keep_copies { Vec::new() } else { copies::merge(&mut loaded, scope) };
        if let Some((a, b)) =
            loaded.iter().tuple_windows().find(|(a, b)| a.member.name() == b.member.name())
        {
            let other = a.facts.main_file.display();
            let message =
                format!("has the same name as {other}; rename one of them, or keep only one");
            return Err(Error::unsuitable(message).about(&b.facts.main_file));
        }
        let skipped = [found.skipped, found.unannotated].concat();
        let mut notes = remarks::notes(&mut loaded, &skipped, &found.strays);
        notes.extend(copies.into_iter().chain(found.notes));
        let mut files = Vec::new();
        let with_dna = loaded.iter().filter(|one| one.facts.bases > 0 && one.facts.bins.len() < 2);
        let bases = with_dna.map(|one| (one.member.name().to_owned(), one.facts.bases)).collect();
        for Loaded { facts, .. } in &mut loaded {
            notes.append(&mut facts.notes);
            files.append(&mut facts.files);
        }
        Ok(Collection { members: loaded, bases, notes, files })
    }
}

/// The fault that no gene has a KO.
fn unlabelled<T>(loaded: &[Loaded<T>]) -> Error {
    let strains = match &remarks::strains(loaded)[..] {
        [] => String::new(),
        strains => format!(" ({}: {})", remarks::STRAINS, name_some(strains)),
    };
    Error::unsuitable(format!(
        "no gene has a KO{strains}; put the output of KofamScan, eggNOG-mapper or KOALA beside each genome as NAME.ko.tsv"
    ))
    .remedy(Remedy::KoLabels)
}

/// Reads the sources in parallel. Of several faults, it reports the first by name.
fn load<T: Member>(
    found: &Found,
    read: impl Fn(&Source) -> Result<Loaded<T>> + Sync + Send,
) -> Result<Vec<Loaded<T>>> {
    let results: Vec<_> = found.sources.par_iter().with_max_len(1).map(read).collect();
    let loaded: Vec<_> = results.into_iter().try_collect()?;
    unannotated::check(&found.unannotated, &loaded)?;
    Ok(loaded)
}

/// Joins one file of labels to all proteomes.
fn join_all<R: Residues>(
    loaded: &mut [Loaded<Proteome<R>>],
    labels: &Labels,
) -> Result<Option<Note>> {
    let joins: Vec<_> = loaded.par_iter_mut().map(|loaded| loaded.join(labels)).collect();
    let mut owners: Vec<Option<(&Proteome<R>, usize)>> = vec![None; labels.len()];
    for (Loaded { member, .. }, joined) in loaded.iter().zip(joins) {
        for (entry, protein) in joined {
            let (owner, first) = *owners[entry].get_or_insert((member, protein));
            // NCBI gives identical proteins one id, but assemblers give unrelated contigs one too.
            if owner.name != member.name
                && owner.proteins[first].residues.digest()
                    != member.proteins[protein].residues.digest()
            {
                return Err(Error::unsuitable(
                    format!(
                        "{:?} names different proteins in {} and {}; put each genome's labels beside it, as {}.ko.tsv",
                        labels.id(entry),
                        owner.name,
                        member.name,
                        member.name
                    ),
                ).about(labels.path()));
            }
        }
    }
    match owners.iter().flatten().count() {
        0 => Err(loaded[0].member.mismatch(labels)),
        joined => Ok(partial_join(labels, joined)),
    }
}
