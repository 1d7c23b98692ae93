//! Reads many genomes at once.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use rayon::prelude::*;

use super::{
    Genome, Labels, Protein, Proteome, concatenated, discover, ids,
    limits::Residues,
    source::{Labelled, Loaded, Source, partial_join},
};
use crate::{Error, Note, Result, Topic, table::name_some};

/// Genomes or proteomes, as read from files.
#[derive(Debug, Clone)]
pub struct Collection<T> {
    /// The genomes or proteomes, sorted by their distinct names.
    pub members: Vec<T>,
    /// What was left out or inferred, for the user.
    pub notes: Vec<Note>,
    /// The files that they came from.
    pub files: Vec<PathBuf>,
}

/// Reads the annotated genomes in a folder, in parallel, with the labels that lie beside them.
pub fn read_genomes(folder: &Path) -> Result<Collection<Genome>> {
    collect(load(&discover::sources(&[folder.to_owned()], false)?, Source::genome)?, folder)
}

/// Reads the proteins of genome folders, genome files and protein FASTA files, in parallel.
///
/// The labels in `ko_maps` are added to those in the inputs and their folders. Each thread holds one
/// genome's DNA at a time.
pub fn read_proteomes(inputs: &[PathBuf], ko_maps: &[PathBuf]) -> Result<Collection<Proteome>> {
    let first =
        inputs.first().ok_or_else(|| Error::invalid("no genomes or proteins were given"))?;
    let maps: Vec<Labels> = ko_maps.iter().map(|path| Labels::read(path)).try_collect()?;
    let given: Vec<_> =
        ko_maps.iter().map(|path| path.canonicalize().unwrap_or(path.clone())).collect();
    let total = Residues::default();
    let mut loaded = load(&discover::sources(inputs, !ko_maps.is_empty())?, |source| {
        source.proteome(&given, &total)
    })?;
    let notes: Vec<_> = maps.iter().map(|labels| join_all(&mut loaded, labels)).try_collect()?;
    let mut collection = collect(loaded, first)?;
    collection.notes.extend(notes.into_iter().flatten());
    collection.files.extend_from_slice(ko_maps);
    collection.members = collection
        .members
        .into_iter()
        .flat_map(by_organism)
        .flat_map(concatenated::split)
        .collect();
    collection.members.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(collection)
}

/// Splits a file of KEGG's proteins into its organisms, so that an index can leave out each in turn.
fn by_organism(proteome: Proteome) -> Vec<Proteome> {
    fn organism(protein: &Protein) -> Option<&str> {
        ids::split_kegg(&protein.id).map(|(organism, _)| organism)
    }
    let mut organisms = proteome.proteins.iter().map(organism);
    if organisms.clone().all_equal() || organisms.contains(&None) {
        return vec![proteome];
    }
    let name =
        |protein: &Protein| format!("{}:{}", proteome.name, organism(protein).unwrap_or_default());
    let groups = proteome.proteins.into_iter().into_group_map_by(name);
    groups.into_iter().map(|(name, proteins)| Proteome { name, proteins }).collect()
}

/// Reads the sources in parallel. Of several faults, it reports the first by name.
fn load<T: Send>(
    sources: &[Source],
    read: impl Fn(&Source) -> Result<Loaded<T>> + Sync + Send,
) -> Result<Vec<Loaded<T>>> {
    let results: Vec<_> = sources.par_iter().with_max_len(1).map(read).collect();
    results.into_iter().collect()
}

/// Joins one file of labels to all proteomes.
fn join_all(loaded: &mut [Loaded<Proteome>], labels: &Labels) -> Result<Option<Note>> {
    let joins: Vec<_> = loaded.par_iter_mut().map(|loaded| loaded.join(labels)).collect();
    let mut owners: Vec<Option<(&Proteome, usize)>> = vec![None; labels.len()];
    for (Loaded { member, .. }, joined) in loaded.iter().zip(joins) {
        for (entry, protein) in joined {
            let (owner, first) = *owners[entry].get_or_insert((member, protein));
            // NCBI gives identical proteins one id, but assemblers give unrelated contigs one too.
            if owner.name != member.name
                && owner.proteins[first].residues != member.proteins[protein].residues
            {
                return Err(Error::in_file(
                    labels.path(),
                    format!(
                        "{:?} names different proteins in {} and {}; put each genome's labels beside it, as {}.ko.tsv",
                        labels.id(entry),
                        owner.name,
                        member.name,
                        member.name
                    ),
                ));
            }
        }
    }
    match owners.iter().flatten().count() {
        0 => Err(loaded[0].member.mismatch(labels)),
        joined => Ok(partial_join(labels, joined)),
    }
}

fn collect<T: Labelled>(mut loaded: Vec<Loaded<T>>, input: &Path) -> Result<Collection<T>> {
    if !loaded.iter_mut().any(|one| one.member.has_labels()) {
        return Err(Error::in_file(
            input,
            "no gene has a KO; put the output of KofamScan, eggNOG-mapper or KOALA beside each genome as NAME.ko.tsv, or give it to `musicc index` with --ko-map",
        ));
    }
    let mut notes = Vec::new();
    let pseudogenes: usize = loaded.iter().map(|one| one.findings.pseudogenes).sum();
    if pseudogenes > 0 {
        notes.push(Note::new(Topic::LeftOut, format!("pseudogenes left out: {pseudogenes}")));
    }
    let mut name_those = |remark: &str, applies: fn(&mut Loaded<T>) -> bool| {
        let names: Vec<_> = loaded
            .iter_mut()
            .filter_map(|one| applies(one).then(|| one.member.name().to_owned()))
            .collect();
        if !names.is_empty() {
            notes.push(Note::new(Topic::Doubt, format!("{remark}: {}", name_some(names))));
        }
    };
    name_those("no gene has a KO, so these add only unlabelled genes", |one| {
        !one.member.has_labels()
    });
    name_those("translated with genetic code 4, since the genes read through TGA", |one| {
        one.findings.inferred_table_4
    });
    name_those(
        "most genes hold stop codons, so the annotation may be of another sequence",
        |one| one.findings.out_of_frame,
    );
    let mut collection = Collection { members: Vec::new(), notes, files: Vec::new() };
    for one in loaded {
        collection.members.push(one.member);
        collection.notes.extend(one.notes);
        collection.files.extend(one.files);
    }
    Ok(collection)
}
