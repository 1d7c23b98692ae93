//! How much a frame looks like part of a gene.
//!
//! The score is the log odds, in eighths of a nat, that a piece is the read's gene rather than that
//! the read has none. It has a term for each amino acid and for each codon's third base, and these
//! change with the read's GC content. They are from a multinomial logistic regression on 101-base
//! stretches of 60 bacterial and archaeal genomes.

use musicc_core::genome::GeneticCode;

use crate::alphabet::{Lookup, encode};

/// Keeps the terms above zero, since the kernels sum unsigned bytes.
pub(super) const BIAS: i16 = 32;
/// What a stop within the read takes off: genes rarely end there, wrong frames often.
pub(super) const STOP_PENALTY: i16 = 15;

/// What having no gene scores. It is below 0, since an unusual gene is worth more than the search costs.
pub(super) const NO_GENE: i16 = -16;

const UNITS_PER_NAT: f64 = 8.0;
/// In nats, by residue code: the term at 50% GC, and what 20 points more add to it.
#[rustfmt::skip]
const RESIDUES: [[f64; 20]; 2] = [
    [0.20, -0.34, 0.25, 0.55, -0.66, 0.03, 0.66, 0.20, -0.30, 0.39,
     0.18, 0.28, 0.52, 0.16, -0.20, -0.12, 0.06, 0.06, 0.53, 0.24],
    [-0.20, -0.13, 0.11, -0.11, 0.07, -0.10, -0.07, -0.39, -0.07, 0.25,
     0.09, 0.12, -0.22, 0.27, -0.18, -0.07, -0.05, -0.30, 0.51, -0.02],
];
/// The same addition for a G or C at a codon's third base; one at another takes off half of it.
const THIRD_BASE: f64 = 0.27;
/// The term of a whole piece: at 50% GC, for 20 points more, and for 20 points either way.
const PIECE: [f64; 3] = [-3.28, 2.25, 1.52];
/// Reads are told apart by GC content in steps of a twentieth, within these bounds.
const TWENTIETHS: (usize, usize) = (5, 15);

/// The terms for reads of one GC content.
#[derive(Debug)]
pub(super) struct Terms {
    /// By a codon of the forward strand, plus [`BIAS`]: as it reads there, and on the other strand.
    pub codons: [Lookup; 2],
    pub piece: i16,
}

#[derive(Debug)]
pub(super) struct Coding {
    by_gc: Vec<Terms>,
    /// For peptides, whose table is by residue code.
    pub peptides: Terms,
}

impl Coding {
    pub fn new() -> Self {
        let biased = |nats: f64| ((UNITS_PER_NAT * nats).round() as i16 + BIAS) as u8;
        let of_residue = |code: usize, lean: f64| {
            RESIDUES[0].get(code).map_or(0.0, |even| even + lean * RESIDUES[1][code])
        };
        let piece = |lean: f64| {
            (UNITS_PER_NAT * (PIECE[0] + lean * PIECE[1] + lean.abs() * PIECE[2])).round() as i16
        };
        let code = GeneticCode::Bacterial.amino_acids().map(encode);
        let terms = |twentieths: usize| {
            let lean = (twentieths as f64 - 10.0) / 4.0;
            let forward: Lookup = std::array::from_fn(|codon| {
                let [first, second, third] =
                    [16, 4, 1].map(|at| f64::from(is_gc((codon / at) as u8)));
                let bases = lean * THIRD_BASE * (third - (first + second) / 2.0);
                biased(of_residue(code[codon].into(), lean) + bases)
            });
            Terms { codons: [forward, opposite(&forward)], piece: piece(lean) }
        };
        let residues = std::array::from_fn(|code| biased(of_residue(code, 0.0)));
        let peptides = Terms { codons: [residues; 2], piece: piece(0.0) };
        Self { by_gc: (TWENTIETHS.0..=TWENTIETHS.1).map(terms).collect(), peptides }
    }

    #[inline(always)]
    pub fn of_read(&self, gc_twentieths: usize) -> &Terms {
        &self.by_gc[gc_twentieths.clamp(TWENTIETHS.0, TWENTIETHS.1) - TWENTIETHS.0]
    }
}

/// 1 if the lowest two bits number a C or a G, else 0.
#[inline(always)]
pub(super) fn is_gc(base: u8) -> u8 {
    (base ^ base >> 1) & 1
}

/// A table by codon, as one by the codon's reverse complement.
pub(super) fn opposite(table: &Lookup) -> Lookup {
    std::array::from_fn(|codon| table[63 - (codon % 4 * 16 + codon / 4 % 4 * 4 + codon / 16)])
}
