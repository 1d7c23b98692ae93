//! The lengths of the genes of which a catalogue has only pieces.
//!
//! Each piece of a gene is covered as deeply as the whole. At their own lengths, three pieces would
//! count as three genes. So a piece counts at the mean length of the whole genes of its family that
//! are longer than it.

use std::cmp::Reverse;

use itertools::Itertools;
use musicc_core::{Ko, markers::builtin_length};

use crate::alphabet::{UNKNOWN, encode};

/// A set of at most this many proteins may be one genome. In a MAG, a partial gene is mostly the only
/// sign of that gene, and counts as one.
const GENOME_PROTEINS: u32 = 15_000;
/// Such a set is in pieces if this share of its proteins are marked as pieces, or, without marks, if
/// the second share do not start as genes do.
const GENOME_IN_PIECES: (f64, f64) = (0.4, 0.2);
/// Fewer proteins than this are a hand-picked set, and no assembly.
const FEWEST_PROTEINS: u32 = 1000;
/// A set larger than a genome is in pieces if it marks any, or if this share do not start as genes do.
const IN_PIECES: f64 = 0.08;
/// If no piece is marked as such, a protein below this share of its family's usual length is one.
const SHORT: f64 = 0.8;
/// That usual length is the one at this quantile of the family's residues.
const USUAL: f64 = 0.7;

/// What tells a piece from a whole gene.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Shape {
    pub genome: u32,
    pub length: u32,
    /// The code of its first residue, which is unknown if it is marked as a piece.
    pub first: Option<u8>,
    pub ko: Option<Ko>,
}

/// How one genome's or catalogue's pieces are known.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pieces {
    Few,
    Marked,
    Unmarked,
}

/// Each protein's length as a gene; empty if none is a piece.
pub(crate) fn gene_lengths(
    left_out: &[u32],
    proteins: impl Iterator<Item = Shape> + Clone,
) -> Vec<u32> {
    let kinds = kinds(left_out, proteins.clone());
    if kinds.iter().all(|&kind| kind == Pieces::Few) {
        return Vec::new();
    }
    let mut lengths = proteins.clone().map(|shape| shape.length).collect_vec();
    let families = proteins.enumerate().filter_map(|(at, shape)| Some((shape.ko?, (at, shape))));
    for (ko, mut family) in families.into_group_map() {
        family.sort_by_key(|(_, shape)| (Reverse(shape.length), shape.is_marked()));
        let usual = usual_length(family.iter().map(|(_, shape)| shape.length));
        let builtin = builtin_length(&ko.to_string())
            .filter(|builtin| !builtin.is_estimated)
            .map_or(0, |builtin| builtin.bases as u32 / 3);
        let (mut residues, mut genes) = (0, 0);
        for (at, shape) in family {
            let is_piece = match kinds[shape.genome as usize] {
                Pieces::Few => false,
                Pieces::Marked => shape.is_marked(),
                Pieces::Unmarked => f64::from(shape.length) < SHORT * f64::from(usual),
            };
            if is_piece {
                let mean = u64::checked_div(residues, genes).map(|mean| mean as u32);
                lengths[at] = mean.unwrap_or(builtin.max(usual).max(shape.length));
            } else {
                (residues, genes) = (residues + u64::from(shape.length), genes + 1);
            }
        }
    }
    lengths
}

impl Shape {
    fn is_marked(&self) -> bool {
        self.first == Some(UNKNOWN)
    }
}

/// How each genome's pieces are known, given how many more proteins of it were `left_out`.
pub(crate) fn kinds(left_out: &[u32], proteins: impl Iterator<Item = Shape>) -> Vec<Pieces> {
    // What the start codons ATG, GTG, TTG and ATT give when they are translated as any other.
    let starts = b"MVLI".map(encode);
    let mut counts = vec![[0u32; 3]; left_out.len()];
    for shape in proteins {
        let [all, marked, unstarted] = &mut counts[shape.genome as usize];
        *all += 1;
        *marked += u32::from(shape.is_marked());
        *unstarted += u32::from(shape.first.is_some_and(|first| !starts.contains(&first)));
    }
    let kind = |([all, marked, unstarted], &left_out): ([u32; 3], &u32)| {
        let (share, is_marked) = (f64::from(unstarted) / f64::from(all), 2 * marked > unstarted);
        let all = all.saturating_add(left_out);
        let is_in_pieces = match all <= GENOME_PROTEINS {
            true if is_marked => share >= GENOME_IN_PIECES.0,
            true => all >= FEWEST_PROTEINS && share >= GENOME_IN_PIECES.1,
            false => is_marked || share >= IN_PIECES,
        };
        match (is_in_pieces, is_marked) {
            (false, _) => Pieces::Few,
            (true, true) => Pieces::Marked,
            (true, false) => Pieces::Unmarked,
        }
    };
    counts.into_iter().zip(left_out).map(kind).collect()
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
