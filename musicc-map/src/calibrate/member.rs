//! What each genome of the reference holds, and so what the hits on it say.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{learned::LARGEST, reference::Reference};
use crate::{
    index::partial::Pieces,
    tally::{GenomeSums, Role, gene_bases},
};

/// The share of its DNA that a genome's genes cover, and the relative standard deviation of that: if
/// its length is known, as is usual among bacteria and archaea, and if only its labelled genes are given.
const KNOWN_DEVIATION: f64 = 0.015;
const USUAL_CODING: [f64; 2] = [0.88, 0.045];
const LABELLED_CODING: [f64; 2] = [0.5, 0.2];
/// No annotator labels this share of a whole genome's residues.
const ALL_LABELLED: f64 = 0.95;

/// Copies are stored as digits of this base.
const RADIX: u32 = 36;

/// How complete a genome's labels are.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Labelled {
    Well,
    /// It had about this share of them, and got the others from its homologs.
    Filled(f64),
    /// It has about this share of them.
    Poorly(f64),
}

/// A genome, a catalogue, or a fragment.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Member {
    pub labelled: Labelled,
    /// Whether many of its genes are in pieces that nothing marks as such.
    pub has_unmarked_pieces: bool,
    /// The share of its DNA that its proteins cover, and the relative standard deviation of that.
    coding: [f64; 2],
    /// The length of its DNA, if that is known.
    pub bases: Option<u64>,
    /// Present for a single genome.
    genes: Option<Genes>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Genes {
    /// Its copies of all markers, and of the other widespread KOs.
    markers: f64,
    widespread: f64,
    /// The markers that it lacks, by their place among those of the reference.
    lacks: Vec<u8>,
    /// Its copies of each KO that has a role, as digits.
    copies: String,
}

impl Member {
    pub fn new(
        reference: &Reference<'_>,
        genome: u32,
        labelled: Labelled,
        bases: Option<u64>,
    ) -> Self {
        let proteins = || reference.genomes[genome as usize].iter().copied();
        let length = |protein| gene_bases(reference.index.protein_length(protein).into());
        let all: f64 = proteins().map(length).sum();
        let with_ko: f64 = proteins().filter(|&p| reference.is_labelled(p)).map(length).sum();
        let kept = all / (all + 3.0 * reference.index.left_out(genome).codons as f64).max(1.0);
        let [share, deviation] = match bases {
            Some(bases) => [all / bases.max(1) as f64, KNOWN_DEVIATION],
            None if with_ko * kept >= ALL_LABELLED * all => {
                [kept * LABELLED_CODING[0], LABELLED_CODING[1]]
            }
            None => [kept * USUAL_CODING[0], USUAL_CODING[1]],
        };
        let coding = [share.clamp(0.01, 1.0), deviation];
        let genes = reference.is_genome(genome).then(|| {
            let (markers, copies) = (reference.marker_copies(genome), reference.copies(proteins()));
            let widespread =
                copies.iter().filter(|&(&ko, _)| reference.roles[ko] == Role::Widespread);
            let digit = |ko| {
                let whole = copies.get(&ko).map_or(0.0, |copies| copies.round()) as u32;
                char::from_digit(whole.min(RADIX - 1), RADIX).expect("it is below the radix")
            };
            Genes {
                markers: markers.iter().sum(),
                widespread: widespread.map(|(_, copies)| copies).sum(),
                copies: Role::places(&reference.roles).map(digit).collect(),
                lacks: markers
                    .iter()
                    .positions(|&copies| copies == 0.0)
                    .map(|at| at as u8)
                    .collect(),
            }
        });
        let has_unmarked_pieces = reference.pieces[genome as usize] == Pieces::Unmarked;
        Self { labelled, has_unmarked_pieces, coding, bases, genes }
    }

    pub fn is_sound(&self) -> bool {
        let share = match self.labelled {
            Labelled::Well => 1.0,
            Labelled::Filled(share) | Labelled::Poorly(share) => share,
        };
        let genes = self.genes.iter().flat_map(|genes| [genes.markers, genes.widespread + 1.0]);
        (0.0..=1.0).contains(&share)
            && self.coding.into_iter().chain(genes).all(|value| (1e-3..=LARGEST).contains(&value))
    }
}

/// The members that a sample hit, on average. Depths are in fragments per kilobase.
#[derive(Debug, Clone)]
pub(super) struct Matched {
    /// The summed depth of the single genomes, each by the markers that it has, and by those and
    /// its widespread genes.
    pub marker_depth: f64,
    pub gene_depth: f64,
    /// What those depths would put on each KO that has a role.
    pub expected: Vec<f64>,
    /// For each marker, the share of the cells whose genome lacks it.
    pub lacking: Vec<f64>,
    /// The share of the hits that are on catalogues and fragments.
    pub pooled: f64,
    /// The shares of the labels that were filled in, and that are missing.
    pub filled: f64,
    pub missing: f64,
    /// The share of the hits that are on members with unmarked pieces of genes.
    pub unmarked: f64,
    /// As that of a [`Member`].
    pub coding: [f64; 2],
}

impl Matched {
    /// Hits whose genomes are unknown count as hits on a catalogue.
    pub fn new(members: &[Member], sums: &[GenomeSums], markers: usize) -> Self {
        let abundance = |sums: &GenomeSums| sums.markers.value() + sums.widespread.value();
        let total: f64 = sums.iter().map(abundance).sum();
        let mut matched = Self {
            marker_depth: 0.0,
            gene_depth: 0.0,
            expected: Vec::new(),
            lacking: vec![0.0; markers],
            pooled: 1.0,
            filled: 0.0,
            missing: 0.0,
            // Tallies without genomes may have hit any member.
            unmarked: f64::from(total == 0.0 && members.iter().any(|one| one.has_unmarked_pieces)),
            coding: if total > 0.0 { [0.0; 2] } else { USUAL_CODING },
        };
        for (member, sums) in members.iter().zip(sums).filter(|(_, sums)| abundance(sums) > 0.0) {
            let share = abundance(sums) / total;
            matched
                .coding
                .iter_mut()
                .zip(member.coding)
                .for_each(|(mean, own)| *mean += share * own);
            match member.labelled {
                Labelled::Well => {}
                Labelled::Filled(had) => matched.filled += share * (1.0 - had),
                Labelled::Poorly(has) => matched.missing += share * (1.0 - has),
            }
            matched.unmarked += share * f64::from(member.has_unmarked_pieces);
            let Some(genes) = &member.genes else { continue };
            let depth = abundance(sums) / (genes.markers + genes.widespread);
            matched.pooled -= share;
            matched.marker_depth += sums.markers.value() / genes.markers;
            matched.gene_depth += depth;
            matched.expected.resize(genes.copies.len(), 0.0);
            for (sum, digit) in matched.expected.iter_mut().zip(genes.copies.chars()) {
                *sum += depth * f64::from(digit.to_digit(RADIX).unwrap_or(0));
            }
            for &marker in &genes.lacks {
                matched
                    .lacking
                    .get_mut(usize::from(marker))
                    .into_iter()
                    .for_each(|sum| *sum += depth);
            }
        }
        let cells = matched.gene_depth / (1.0 - matched.pooled);
        matched.lacking.iter_mut().filter(|sum| **sum > 0.0).for_each(|sum| *sum /= cells);
        matched
    }
}
