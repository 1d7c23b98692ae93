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
const BATCH: usize = 512;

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
    // A protein that has had a hit is searched no further.
    let mut without_hit = Vec::from_iter(0..batch.len());
    for start in (0..).step_by(STRETCH) {
        for ended in without_hit.extract_if(.., |at| codes[*at].len() <= start) {
            batch[ended].is_sparse = true;
        }
        if without_hit.is_empty() {
            break;
        }
        let stretch = |&at: &usize| &codes[at][start..codes[at].len().min(start + STRETCH)];
        let hits = searcher.search_peptides(&without_hit.iter().map(stretch).collect_vec());
        let mut stretches = 0..;
        without_hit.retain(|_| stretches.next().is_some_and(|one| hits.of(one).is_empty()));
    }
    Ok(())
}
