//! Checks that DNA without an annotation only repeats a genome that has one.

use std::{
    cell::LazyCell,
    path::{Path, PathBuf},
};

use bio::alphabets::dna::revcomp;
use memchr::memmem::Finder;
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::{
    GeneticCode, Genome, fasta,
    member::{Loaded, Member},
    residues::digest,
};
use crate::{Error, Result};

/// How many of a file's sequences are looked up.
const SEQUENCES_CHECKED: usize = 10;

/// Whether a file holds stretches of a genome, such as its RNAs or what lies between its genes.
pub(super) fn lies_in(path: &Path, genome: &Genome) -> bool {
    let occurs = |bases: &[u8]| {
        let finder = Finder::new(bases);
        genome.contigs.iter().any(|contig| finder.find(&contig.bases).is_some())
    };
    mostly(path, |bases| occurs(bases) || occurs(&revcomp(bases))).unwrap_or(false)
}

/// Fails unless each file was found within its genome, or holds contigs or genes that were read.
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
                proteins.contains(&digest(&residues))
            },
        )
    };
    let excerpts = FxHashSet::from_iter(loaded.iter().flat_map(|one| &one.facts.excerpts));
    for path in paths.iter().filter(|path| !excerpts.contains(path)) {
        if !mostly(path, |bases| contigs.contains(&xxh3_64(bases)) || is_gene(bases))? {
            let message = "has no annotation; put a GFF3 or GenBank file of the same name beside it, or take it out of the folder";
            return Err(Error::unsuitable(message).about(path));
        }
    }
    Ok(())
}

/// Whether at least half of a file's first sequences are known.
fn mostly(path: &Path, is_known: impl Fn(&[u8]) -> bool) -> Result<bool> {
    let first = fasta::first_sequences(path, SEQUENCES_CHECKED)?;
    Ok(2 * first.iter().filter(|bases| is_known(bases)).count() >= first.len().max(1))
}
