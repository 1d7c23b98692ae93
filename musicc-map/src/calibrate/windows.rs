//! Stretches of the reference's proteins that stand in for reads.

use super::identity;
use crate::{
    alphabet::{UNKNOWN, WALL},
    index::Index,
    search::{Hit, Searcher},
};

/// The residues of the windows that the model is learned on: those of a read of 101 bases.
pub(super) const RESIDUES: usize = 33;

/// The middle of a read on a gene.
#[derive(Debug, Clone, Copy)]
pub(super) struct Window {
    pub protein: u32,
    /// A residue, or the stop codon.
    centre: usize,
    /// How many of the gene's codons it stands for.
    pub codons: f64,
}

/// Windows spread evenly over a protein: side by side, or `at_most` of them if that is fewer.
pub(super) fn tile(index: &Index, protein: u32, at_most: usize) -> impl Iterator<Item = Window> {
    let length = index.protein_length(protein) as usize + 1;
    let count = length.div_ceil(RESIDUES).min(at_most);
    // A phase that varies between proteins gives the ends of genes their share of the windows.
    let phase = protein as usize * 31 % length;
    (0..count).map(move |window| Window {
        protein,
        centre: (window * length + phase) / count,
        codons: length as f64 / count as f64,
    })
}

/// Searches windows of `residues` residues. Calls `found` for each hit, with the window's place in
/// `windows` and the hit's share of it.
pub(super) fn search(
    index: &Index,
    searcher: &mut Searcher<'_>,
    windows: &[Window],
    residues: usize,
    mut found: impl FnMut(usize, &Hit, f64),
) {
    let mut text = Vec::with_capacity(windows.len() * residues);
    for window in windows {
        let protein = index.residues(window.protein);
        let before = (residues / 2).saturating_sub(window.centre);
        let inside = &protein[window.centre + before - residues / 2..];
        let end = text.len() + residues;
        text.resize(text.len() + before, UNKNOWN);
        text.extend_from_slice(&inside[..inside.len().min(residues - before)]);
        text.resize(end, WALL);
    }
    let hits = searcher.search_peptides(&text.chunks(residues).collect::<Vec<_>>());
    for window in 0..windows.len() {
        let tied = hits.of(window);
        tied.iter().for_each(|hit| found(window, hit, 1.0 / tied.len() as f64));
    }
}

pub(super) fn bin_of(hit: &Hit) -> usize {
    identity::bin(hit.identity())
}
