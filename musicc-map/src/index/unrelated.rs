//! Finds the unlabelled proteins that resemble no labelled one.
//!
//! Their reads get no KO with them or without them. The others keep reads from wrong KOs.

use itertools::Itertools;
use musicc_core::{Result, genome::Residues};
use rayon::prelude::*;

use super::{Index, build::Chosen};
use crate::{
    alphabet::encode,
    search::{Searcher, Settings},
};

/// The proteins whose homologs are sought in one search.
const BATCH: usize = 256;

/// The residues that are searched as one read.
const STRETCH: usize = 44;

/// Marks as sparse those of the proteins of which no stretch has a hit among the `labelled`.
pub(super) fn mark<R: Residues>(proteins: &mut [Chosen<'_, R>], labelled: &Index) -> Result<()> {
    let searcher = || Searcher::new(labelled, Settings::default());
    proteins.par_chunks_mut(BATCH).try_for_each_init(searcher, mark_batch)
}

fn mark_batch<R: Residues>(searcher: &mut Searcher<'_>, batch: &mut [Chosen<'_, R>]) -> Result<()> {
    let codes = |one: &Chosen<'_, R>| -> Result<Vec<u8>> {
        Ok(one.protein.residues.letters()?.iter().map(|&letter| encode(letter)).collect())
    };
    let codes: Vec<_> = batch.iter().map(codes).try_collect()?;
    let (owners, stretches): (Vec<usize>, Vec<&[u8]>) = (codes.iter().enumerate())
        .flat_map(|(at, codes)| codes.chunks(STRETCH).map(move |stretch| (at, stretch)))
        .unzip();
    batch.iter_mut().for_each(|one| one.is_sparse = true);
    let hits = searcher.search_peptides(&stretches);
    for (stretch, owner) in owners.into_iter().enumerate() {
        batch[owner].is_sparse &= hits.of(stretch).is_empty();
    }
    Ok(())
}
