//! Tells the genomes in a folder from the side files that annotation tools leave with them.

use std::path::Path;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{
    Found, group,
    kind::{File, Kind, stem},
    names::{self, Owners},
};
use crate::genome::{gene_calls::GeneCalls, gff::outline, source::Source};

/// A file of DNA that is smaller than this holds no genome. The smallest have about 110,000 bases.
const MIN_GENOME_BYTES: u64 = 100_000;

/// The sources among the files of one folder, each with its labels.
pub(super) fn sort_out(files: Vec<File>) -> Found {
    let dna = files.iter().filter(|file| file.kind == Kind::Dna);
    let with_dna: FxHashSet<_> = dna.map(|file| file.stem.clone()).collect();
    let (no_genes, files): (Vec<_>, Vec<_>) = files.into_par_iter().partition(|file| {
        file.kind == Kind::Gff && !with_dna.contains(&file.stem) && outline::lacks_genes(&file.path)
    });
    let mut found = group::match_dna(group::by_name(&files), Vec::new());
    found.skipped.extend(no_genes.into_iter().map(|file| file.path));

    let is_alone = found.sources.len() == 1;
    let (gffs, mut genomes): (Vec<_>, Vec<_>) =
        found.sources.into_par_iter().partition(|source| !is_alone && is_only_gff(source));
    genomes.extend(gene_calls(&files, &genomes));
    let owners = Owners::new(&genomes);
    for stray in names::attach_labels(&mut genomes, &files) {
        let own = owners.sole.map(|sole| &mut genomes[sole].possible_labels);
        own.unwrap_or(&mut found.strays).push(stray.path.clone());
    }
    for source in gffs {
        let sole =
            owners.sole.filter(|&sole| !names::are_siblings(&source.name, &genomes[sole].name));
        match owners.of(&source.name).or(sole) {
            Some(owner) => genomes[owner].side_gffs.extend(source.gff),
            None => genomes.push(source),
        }
    }
    found
        .skipped
        .extend(found.unannotated.extract_if(.., |dna| is_side_dna(dna, &genomes, &owners)));
    for dna in &found.unannotated {
        let owner = owners.of(&stem(dna)).or(owners.sole);
        owner.iter().for_each(|&owner| genomes[owner].side_dna.push(dna.clone()));
    }
    Found { sources: genomes, ..found }
}

fn is_only_gff(source: &Source) -> bool {
    [&source.dna, &source.genbank, &source.proteins].iter().all(|file| file.is_none())
        && outline::lacks_dna(source.main_file())
}

/// The tables of gene calls whose genes no other file gives.
fn gene_calls(files: &[File], genomes: &[Source]) -> Vec<Source> {
    let owners = Owners::new(genomes);
    let is_owned = |name: &str| {
        owners.of(name).is_some() || owners.sole.is_some() && names::core(name).is_empty()
    };
    let texts = files.iter().filter(|file| file.kind == Kind::Labels && !is_owned(&file.stem));
    let tables = texts.filter(|file| GeneCalls::open(&file.path).is_some());
    let source = |file: &File| Source {
        name: file.stem.clone(),
        proteins: Some(file.path.clone()),
        ..Source::default()
    };
    tables.map(source).collect()
}

/// Whether DNA without genes is named after a genome, and is too small to be another, or is the DNA
/// of a genome that is given by its proteins.
fn is_side_dna(dna: &Path, genomes: &[Source], owners: &Owners) -> bool {
    let name = stem(dna);
    let core = names::core(&name);
    let bytes = dna.metadata().map_or(u64::MAX, |metadata| metadata.len());
    owners.of(&name).or(owners.sole.filter(|_| core.is_empty())).is_some_and(|owner| {
        let Source { name, gff, genbank, proteins, .. } = &genomes[owner];
        if core.is_empty() || core == names::core(name) {
            bytes == 0 || proteins.is_some() && gff.is_none() && genbank.is_none()
        } else {
            bytes < MIN_GENOME_BYTES
        }
    })
}
