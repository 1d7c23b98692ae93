//! Sequence evolution, site by site.
//!
//! A site of rate class c changes with chance 1 − exp(−distance × rate of c), to residue b in
//! proportion to b's frequency × 2^(BLOSUM62 score ÷ 2). Frequencies lean with GC content.

use musicc_core::{genome::GeneticCode, random::Stream, stats::summary::mean};
use rand::RngExt;

use crate::dna::{BASES, gc_share};

/// The amino acids, in the order of [`Site::residue`].
pub(super) const RESIDUES: [u8; 20] = *b"ACDEFGHIKLMNPQRSTVWY";
/// Their rounded percentages in bacterial proteins.
const FREQUENCIES: [f64; 20] = [
    9.2, 1.1, 5.3, 6.3, 4.0, 7.3, 2.1, 6.5, 5.3, 10.2, 2.5, 3.9, 4.2, 3.8, 5.4, 6.0, 5.3, 7.1, 1.2,
    3.1,
];
/// Eight equally common rate classes, close to a gamma law of shape 0.8 and mean 1.
const SITE_RATES: [f64; 8] = [0.04, 0.16, 0.32, 0.53, 0.81, 1.2, 1.81, 3.13];
/// At 70% GC, alanine, whose codons start with G and C, weighs 1.8 times what it does at 50%.
const GC_LEAN: f64 = 6.0;
/// Silent changes for each unit of time.
const SILENT_RATE: f64 = 5.0;
/// Insertions and deletions for each substitution.
const INDELS: f64 = 0.012;

/// One codon: 5 bits for the residue, 3 for the rate class, and 8 that choose among synonyms.
#[derive(Debug, Clone, Copy)]
pub(super) struct Site(u16);

impl Site {
    pub fn residue(self) -> usize {
        usize::from(self.0 & 0x1f)
    }

    pub fn synonym(self) -> usize {
        usize::from(self.0 >> 8)
    }

    fn rate_class(self) -> usize {
        usize::from(self.0 >> 5 & 7)
    }
}

/// A table that turns a random byte into one of `choices`, each as often as its weight says.
pub(super) fn byte_table<T: Copy>(choices: impl IntoIterator<Item = (T, f64)>) -> [T; 256] {
    let (mut total, mut ends) = (0.0, Vec::new());
    for (choice, weight) in choices {
        total += weight;
        ends.push((choice, total));
    }
    std::array::from_fn(|byte| {
        ends[ends.partition_point(|&(_, end)| end <= (byte as f64 + 0.5) / 256.0 * total)].0
    })
}

/// The codons of a residue, as bases.
pub(super) fn codons(residue: u8) -> impl Iterator<Item = [u8; 3]> {
    let code = GeneticCode::Bacterial.amino_acids();
    triplets().zip(code).filter(move |&(_, coded)| coded == residue).map(|(codon, _)| codon)
}

/// All 64 triplets, in the order of [`GeneticCode::amino_acids`].
pub(super) fn triplets() -> impl Iterator<Item = [u8; 3]> {
    (0..64).map(|index| [index / 16, index / 4 % 4, index % 4].map(|base| BASES[base]))
}

/// Which residues arise in a genome of one GC content.
#[derive(Debug)]
pub(super) struct Substitutions {
    background: [u8; 256],
    /// By the residue that is replaced.
    replacements: [[u8; 256]; 32],
}

impl Substitutions {
    pub fn new(gc: f64) -> Self {
        let frequencies: [f64; RESIDUES.len()] = std::array::from_fn(|at| {
            let leads = Vec::from_iter(codons(RESIDUES[at]).map(|codon| gc_share(&codon[..2])));
            FREQUENCIES[at] * libm::exp(GC_LEAN * (gc - 0.5) * (mean(&leads) - 0.5))
        });
        let mut replacements = [[0; 256]; 32];
        for (row, from) in replacements.iter_mut().zip(RESIDUES) {
            let others = (0..).zip(RESIDUES).zip(&frequencies).filter(|&((_, to), _)| to != from);
            *row = byte_table(others.map(|((index, to), frequency)| {
                (index, frequency * libm::exp2(f64::from(bio::scores::blosum62(from, to)) / 2.0))
            }));
        }
        Self { background: byte_table((0..).zip(frequencies)), replacements }
    }

    pub fn random_sites(&self, count: usize, stream: &mut Stream) -> Vec<Site> {
        let site = |draw: u32| {
            Site(draw as u16 & !0x1f | u16::from(self.background[(draw >> 24) as usize]))
        };
        draws(count, stream).into_iter().map(site).collect()
    }
}

/// The share of residues that [`evolve`] changes over `distance`.
pub(super) fn expected_divergence(distance: f64) -> f64 {
    SITE_RATES.iter().map(|rate| chance(distance * rate)).sum::<f64>() / SITE_RATES.len() as f64
}

/// The chance of at least one event, when `expected` are expected.
pub(super) fn chance(expected: f64) -> f64 {
    -libm::expm1(-expected)
}

/// The sites after `distance` substitutions each, on average, and silent changes over `time`.
pub(super) fn evolve(
    sites: &[Site],
    distance: f64,
    time: f64,
    substitutions: &Substitutions,
    stream: &mut Stream,
) -> Vec<Site> {
    let threshold = |expected: f64| (chance(expected) * 65536.0) as u32;
    let (replaced, silent) =
        (SITE_RATES.map(|rate| threshold(distance * rate)), threshold(time * SILENT_RATE));
    let step = |(&site, draw): (&Site, u32)| {
        let (uniform, synonym, choice) =
            (draw & 0xffff, (draw >> 8) as u16 & 0xff00, (draw >> 24) as usize);
        let changed = u16::from(uniform < replaced[site.rate_class()]) * 0x1f
            + u16::from(uniform < silent) * 0xff00;
        let fresh = synonym | u16::from(substitutions.replacements[site.residue()][choice]);
        Site(site.0 & !changed | fresh & changed)
    };
    let mut sites: Vec<Site> = sites.iter().zip(draws(sites.len(), stream)).map(step).collect();
    let indels = INDELS * distance.min(2.0) * sites.len() as f64 + stream.random::<f64>();
    for _ in 0..indels as usize {
        let length = [1, 1, 1, 1, 2, 2, 3, 4, 8, 25][stream.random_range(0..10)];
        let at = stream.random_range(0..sites.len());
        if stream.random() {
            sites.splice(at..at, substitutions.random_sites(length, stream));
        } else if at + length < sites.len() && sites.len() > 40 + length {
            sites.drain(at..at + length);
        }
    }
    sites
}

fn draws(count: usize, stream: &mut Stream) -> Vec<u32> {
    let mut draws = vec![0; count];
    stream.fill(&mut draws[..]);
    draws
}
