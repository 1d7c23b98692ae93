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
            codon
                .iter()
                .try_fold(0, |index, &base| Some(index * 4 + usize::from(base_number(base)?)))
                .map_or(b'X', |index| table[index])
        };
        bases.chunks_exact(3).map(residue).collect()
    }
}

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
