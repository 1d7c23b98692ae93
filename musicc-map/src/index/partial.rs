//! The lengths of the genes of which a catalogue has only pieces.
//!
//! Each piece of a gene is covered as deeply as the whole. At their own lengths, three pieces would
//! count as three genes. So a piece counts at the mean length of the whole genes of its family that
//! are longer than it.

use itertools::Itertools;
use musicc_core::markers::builtin_length;

use super::Index;
use crate::alphabet::{UNKNOWN, encode};

/// A set of proteins is taken to be in pieces if this share of them do not start as genes do.
const IN_PIECES: f64 = 0.08;
/// One that is small enough for a genome needs this share. In a MAG, a partial gene is mostly the only
/// sign of that gene, and counts as one.
const GENOME_IN_PIECES: f64 = 0.4;
const GENOME_PROTEINS: u32 = 15_000;
/// If no piece is marked as such, a protein below this share of its family's usual length is one.
const SHORT: f64 = 0.8;
/// That usual length is the one at this quantile of the family's residues.
const USUAL: f64 = 0.7;

/// How one genome's or catalogue's pieces are known.
#[derive(Clone, Copy, PartialEq)]
enum Pieces {
    Few,
    Marked,
    Unmarked,
}

/// Each protein's length as a gene; empty if none is a piece.
pub(super) fn gene_lengths(index: &Index) -> Vec<u32> {
    let kinds = kinds(index);
    if kinds.iter().all(|&kind| kind == Pieces::Few) {
        return Vec::new();
    }
    let all = 0..index.protein_count() as u32;
    let mut lengths = all.clone().map(|protein| index.protein_length(protein)).collect_vec();
    let families = all.filter_map(|protein| Some((*index.kos_of(protein).first()?, protein)));
    for (ko, mut family) in families.into_group_map() {
        let length = |protein: u32| index.protein_length(protein);
        family.sort_by_key(|&protein| std::cmp::Reverse(length(protein)));
        let usual = usual_length(family.iter().map(|&protein| length(protein)));
        let builtin = builtin_length(&index.kos()[ko as usize].to_string())
            .filter(|builtin| !builtin.is_estimated)
            .map_or(0, |builtin| builtin.bases as u32 / 3);
        let (mut residues, mut genes) = (0, 0);
        for protein in family {
            let is_piece = match kinds[index.genome_of(protein) as usize] {
                Pieces::Few => false,
                Pieces::Marked => is_marked(index, protein),
                Pieces::Unmarked => f64::from(length(protein)) < SHORT * f64::from(usual),
            };
            if is_piece {
                let mean = u64::checked_div(residues, genes).map(|mean| mean as u32);
                lengths[protein as usize] = mean.unwrap_or(builtin.max(usual).max(length(protein)));
            } else {
                (residues, genes) = (residues + u64::from(length(protein)), genes + 1);
            }
        }
    }
    lengths
}

fn is_marked(index: &Index, protein: u32) -> bool {
    index.residues(protein).first() == Some(&UNKNOWN)
}

fn kinds(index: &Index) -> Vec<Pieces> {
    // What the start codons ATG, GTG, TTG and ATT give when they are translated as any other.
    let starts = b"MVLI".map(encode);
    let mut counts = vec![[0u32; 3]; index.genome_count()];
    for protein in 0..index.protein_count() as u32 {
        let [all, marked, unstarted] = &mut counts[index.genome_of(protein) as usize];
        *all += 1;
        *marked += u32::from(is_marked(index, protein));
        *unstarted +=
            u32::from(index.residues(protein).first().is_some_and(|r| !starts.contains(r)));
    }
    let kind = |[all, marked, unstarted]: [u32; 3]| match () {
        () if f64::from(unstarted) < IN_PIECES * f64::from(all) => Pieces::Few,
        () if all <= GENOME_PROTEINS
            && f64::from(unstarted) < GENOME_IN_PIECES * f64::from(all) =>
        {
            Pieces::Few
        }
        () if 2 * marked >= unstarted => Pieces::Marked,
        () => Pieces::Unmarked,
    };
    counts.into_iter().map(kind).collect()
}

/// The length at the [`USUAL`] quantile of the residues, given the lengths from the longest down.
fn usual_length(mut lengths: impl Iterator<Item = u32> + Clone) -> u32 {
    let mut above = (1.0 - USUAL) * lengths.clone().map(f64::from).sum::<f64>();
    let reaches = |&length: &u32| {
        above -= f64::from(length);
        above <= 0.0
    };
    lengths.find(reaches).unwrap_or(0)
}
