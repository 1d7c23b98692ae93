//! Genetic codes, after NCBI's translation tables.

/// A genetic code of bacteria and archaea.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum GeneticCode {
    /// Table 11, whose codons are those of the standard table 1.
    #[default]
    Bacterial,
    /// Table 4: TGA is tryptophan.
    Mycoplasma,
    /// Table 25: TGA is glycine.
    Gracilibacteria,
}

impl GeneticCode {
    /// The code with this NCBI table number, if it is supported.
    pub fn from_table(number: u32) -> Option<Self> {
        match number {
            1 | 11 => Some(Self::Bacterial),
            4 => Some(Self::Mycoplasma),
            25 => Some(Self::Gracilibacteria),
            _ => None,
        }
    }

    /// The NCBI table number.
    pub const fn table(self) -> u32 {
        match self {
            Self::Bacterial => 11,
            Self::Mycoplasma => 4,
            Self::Gracilibacteria => 25,
        }
    }

    /// The amino acid of each codon, `*` for stops, at `16·first + 4·second + third`, with the bases
    /// numbered by [`base_number`].
    pub const fn amino_acids(self) -> [u8; 64] {
        const TGA: usize = 16 * 3 + 4 * 2;
        let mut table = *b"KNKNTTTTRSRSIIMIQHQHPPPPRRRRLLLLEDEDAAAAGGGGVVVV*Y*YSSSS*CWCLFLF";
        table[TGA] = match self {
            Self::Bacterial => b'*',
            Self::Mycoplasma => b'W',
            Self::Gracilibacteria => b'G',
        };
        table
    }

    /// Translates whole codons from the first base. A codon with an unknown base gives `X`.
    pub fn translate(self, bases: &[u8]) -> Vec<u8> {
        let table = self.amino_acids();
        let residue = |codon: &[u8]| {
            let index = codon
                .iter()
                .fold(0, |index, &base| index * 4 + usize::from(BASE_NUMBERS[usize::from(base)]));
            table.get(index).copied().unwrap_or(b'X')
        };
        bases.chunks_exact(3).map(residue).collect()
    }
}

/// What [`BASE_NUMBERS`] holds for an unknown base. It is past the number of every codon.
pub const UNKNOWN_BASE: u8 = 64;

/// [`base_number`] of every byte, for loops that cannot afford a branch.
pub const BASE_NUMBERS: [u8; 256] = {
    let mut numbers = [UNKNOWN_BASE; 256];
    let mut byte = 0;
    while byte < 256 {
        if let Some(number) = base_number(byte as u8) {
            numbers[byte] = number;
        }
        byte += 1;
    }
    numbers
};

/// 0 to 3 for A, C, G and T (or U), in either case.
pub const fn base_number(base: u8) -> Option<u8> {
    match base.to_ascii_uppercase() {
        b'A' => Some(0),
        b'C' => Some(1),
        b'G' => Some(2),
        b'T' | b'U' => Some(3),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_codes_differ_only_in_tga() {
        let bases = b"ATGtggTGATAANNNGC";
        assert_eq!(GeneticCode::Bacterial.translate(bases), b"MW**X");
        assert_eq!(GeneticCode::Mycoplasma.translate(bases), b"MWW*X");
        assert_eq!(GeneticCode::Gracilibacteria.translate(bases), b"MWG*X");
    }
}
