//! Checks that DNA without an annotation only repeats a genome that has one.

use std::{cell::LazyCell, path::PathBuf};

use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::{
    GeneticCode, fasta,
    member::{Loaded, Member, protein_hash},
};
use crate::{Error, Result};

/// How many of a file's sequences are looked up.
const SEQUENCES_CHECKED: usize = 10;

/// Fails unless at least half of each file's first sequences are contigs or genes that were read.
pub(super) fn check<T: Member>(paths: &[PathBuf], loaded: &[Loaded<T>]) -> Result<()> {
    let contigs =
        LazyCell::new(|| FxHashSet::from_iter(loaded.iter().flat_map(|one| &one.facts.contigs)));
    let proteins = LazyCell::new(|| {
        FxHashSet::from_iter(loaded.iter().flat_map(|one| one.member.protein_hashes()))
    });
    let is_gene = |bases: &[u8]| {
        [GeneticCode::Bacterial, GeneticCode::Mycoplasma, GeneticCode::Gracilibacteria].iter().any(
            |code| {
                let mut residues = code.translate(bases);
                residues.pop_if(|last| *last == b'*');
                proteins.contains(&protein_hash(&residues))
            },
        )
    };
    for path in paths {
        let first = fasta::first_sequences(path, SEQUENCES_CHECKED)?;
        let known =
            first.iter().filter(|bases| contigs.contains(&xxh3_64(bases)) || is_gene(bases));
        if 2 * known.count() < first.len().max(1) {
            let message = "has no annotation; put a GFF3 or GenBank file of the same name beside it, or take it out of the folder";
            return Err(Error::unsuitable(message).about(path));
        }
    }
    Ok(())
}
