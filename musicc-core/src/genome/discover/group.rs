//! Groups the files of one folder into genomes: by their names, and then by what they hold.

use std::{cmp::Reverse, collections::BTreeMap, path::PathBuf};

use itertools::Itertools;
use rayon::prelude::*;

use super::{
    Found,
    kind::{File, Kind, stem},
    names,
};
use crate::genome::{gff::outline, source::Source};

/// Joins the only GFF3 file to the only DNA file, whatever their names.
pub(super) fn pair_leftovers(files: &mut [File]) {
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

/// One source for each name among the sequence and annotation files. A second file of a kind under
/// one name makes a source of its own, which must turn out to be a copy.
pub(super) fn by_name(files: &[File]) -> Vec<Source> {
    let mut files = files.to_vec();
    pair_leftovers(&mut files);
    let named = files.iter().filter(|file| file.kind != Kind::Labels && !file.stem.is_empty());
    let with_genes = named.clone().filter(|file| file.kind != Kind::Dna);
    let only_stem = (with_genes.map(|file| &file.stem).all_equal_value().ok())
        .or(named.map(|file| &file.stem).all_equal_value().ok())
        .cloned();
    let (mut sources, mut twins) = (BTreeMap::<String, Source>::new(), Vec::new());
    for file in files {
        let name = match (&only_stem, file.stem.is_empty()) {
            (_, false) => file.stem,
            (Some(stem), true) => stem.clone(),
            (None, true) => {
                names::folders(&file.path).next().unwrap_or_else(|| "genome".to_owned())
            }
        };
        let slot: fn(&mut Source) -> &mut Option<PathBuf> = match file.kind {
            Kind::Dna => |source| &mut source.dna,
            Kind::Gff => |source| &mut source.gff,
            Kind::GenBank => |source| &mut source.genbank,
            Kind::Proteins => |source| &mut source.proteins,
            Kind::Labels => continue,
        };
        let new = || Source { name: name.clone(), ..Source::default() };
        match slot(sources.entry(name.clone()).or_insert_with(new)) {
            free @ None => *free = Some(file.path),
            Some(_) => {
                let mut twin = new();
                *slot(&mut twin) = Some(file.path);
                twins.push(twin);
            }
        }
    }
    twins.retain_mut(|twin| {
        let first = &sources[&twin.name];
        if twin.gff.is_some() {
            twin.dna.clone_from(&first.dna);
        }
        // GenBank and proteins are not read at all beside GFF3 and its DNA.
        twin.dna.is_some() || first.gff.is_none() || first.dna.is_none()
    });
    sources.into_values().chain(twins).collect()
}

/// Gives GFF3 files whose sequences are not in the DNA of their own name the DNA that does hold them.
///
/// That may be a source of DNA alone, or one of `offered`. Of the former, what is left is unannotated.
pub(super) fn match_dna(sources: Vec<Source>, offered: Vec<PathBuf>) -> Found {
    let (mut sources, bare): (Vec<_>, Vec<_>) =
        sources.into_iter().partition(|source| source.dna.as_deref() != Some(source.main_file()));
    let mut found = Found {
        unannotated: bare.into_iter().filter_map(|source| source.dna).collect(),
        ..Found::default()
    };
    let mut free = found
        .unannotated
        .iter()
        .chain(&offered)
        .cloned()
        .into_group_map_by(|dna| names::core(&stem(dna)).to_owned());
    let mut wanting: Vec<_> = sources
        .par_iter_mut()
        .filter(|source| !free.is_empty() || source.dna.is_some() && source.proteins.is_some())
        .filter_map(|source| Some((missing_sequence(source)?, source)))
        .collect();
    // Of several annotations of one DNA, the whole one has its proteins beside it, or is the largest.
    wanting.sort_by_cached_key(|(_, source)| {
        let size = source.main_file().metadata().map_or(0, |metadata| metadata.len());
        (source.proteins.is_none(), Reverse(size))
    });
    let is_one_genome = wanting.iter().map(|(_, source)| names::core(&source.name)).all_equal();
    let (mut used, mut released) = (BTreeMap::new(), Vec::new());
    for (sequence, source) in wanting {
        let mut cores = names::starts(&source.name)
            .chain([names::core(&source.name)])
            .map(str::to_owned)
            .collect_vec();
        cores.extend(is_one_genome.then(|| free.keys().cloned().sorted()).into_iter().flatten());
        let dna = cores.iter().unique().find_map(|core| {
            let files = free.get_mut(core)?;
            Some(files.remove(files.iter().position(|dna| outline::holds(dna, &sequence))?))
        });
        if let Some(dna) = dna {
            used.insert(dna.clone(), source.main_file().to_owned());
            source.name =
                Some(stem(&dna)).filter(|stem| !stem.is_empty()).unwrap_or(source.name.clone());
            released.extend(source.dna.replace(dna));
        } else if let (Some(dna), Some(proteins)) = (&source.dna, &source.proteins)
            && outline::sequence_name(dna, |_| true) == outline::sequence_name(proteins, |_| true)
        {
            // It is the DNA of the genes.
            found.skipped.extend(source.dna.take());
        }
    }
    found.unannotated.retain(|dna| !used.contains_key(dna));
    found.unannotated.extend(released);
    Found { sources, pairs: used.into_iter().map(|(dna, gff)| (gff, dna)).collect(), ..found }
}

/// The sequence of the first gene of a source's GFF3, if the source has no DNA of that name.
fn missing_sequence(source: &Source) -> Option<String> {
    let gff = source.gff.as_ref()?;
    let sequence = outline::first_sequence(gff)?;
    let is_there = source.dna.as_ref().is_some_and(|dna| outline::holds(dna, &sequence));
    (!is_there && outline::lacks_dna(gff)).then_some(sequence)
}
