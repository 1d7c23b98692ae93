//! Residue codes, and the reduced alphabets and scores defined on them.

use std::sync::LazyLock;

/// The amino acids, in the order of their codes.
pub const AMINO_ACIDS: &[u8; 20] = b"ARNDCQEGHILKMFPSTWYV";
/// The code of a residue that is not known.
pub const UNKNOWN: u8 = 20;
/// The code that no alignment crosses: a stop codon, or the end of a protein or read.
pub const WALL: u8 = 21;
/// How many codes there are.
pub(crate) const CODES: usize = 22;

/// Amino acid frequencies of Robinson & Robinson (1991), by code, as BLAST's statistics use them.
pub(crate) const BACKGROUND: [f64; 20] = [
    0.07805, 0.05129, 0.04487, 0.05364, 0.01925, 0.04264, 0.06295, 0.07377, 0.02199, 0.05142,
    0.09019, 0.05744, 0.02243, 0.03856, 0.05203, 0.07120, 0.05841, 0.01330, 0.03216, 0.06441,
];

/// A function of codes or codons, in the form that the kernels look up.
pub(crate) type Lookup = [u8; 64];

const BY_LETTER: [u8; 256] = {
    let mut table = [UNKNOWN; 256];
    let mut code = 0;
    while code < AMINO_ACIDS.len() {
        table[AMINO_ACIDS[code] as usize] = code as u8;
        table[AMINO_ACIDS[code].to_ascii_lowercase() as usize] = code as u8;
        code += 1;
    }
    table
};

/// The code of an amino acid's letter, in either case. Anything else is [`UNKNOWN`].
#[inline]
pub const fn encode(letter: u8) -> u8 {
    BY_LETTER[letter as usize]
}

/// Numbers the space-separated groups of amino acids from 0. Other codes get `rest`.
pub(crate) const fn grouping(mut groups: &[u8], rest: u8) -> Lookup {
    let (mut table, mut number) = ([rest; 64], 0);
    while let [letter, others @ ..] = groups {
        match *letter {
            b' ' => number += 1,
            letter => table[encode(letter) as usize] = number,
        }
        groups = others;
    }
    table
}

/// BLOSUM62 by code. An unknown residue scores −1 against everything, itself included.
pub(crate) static SCORES: LazyLock<[[i8; 32]; 32]> = LazyLock::new(|| {
    let score = |a: usize, b: usize| {
        Some(bio::scores::blosum62(*AMINO_ACIDS.get(a)?, *AMINO_ACIDS.get(b)?) as i8)
    };
    std::array::from_fn(|a| std::array::from_fn(|b| score(a, b).unwrap_or(-1)))
});
