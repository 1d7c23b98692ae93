//! The files of a genome, and how to tell them from an error page.

use memchr::memmem;

use super::Species;

#[derive(Debug, Clone, Copy)]
pub(super) enum Kind {
    Labels,
    Proteins,
    Genes,
    Dna,
}

impl Kind {
    /// In the order in which they are written, so that sequences never lie there without their labels.
    pub const ALL: [Self; 4] = [Self::Labels, Self::Proteins, Self::Genes, Self::Dna];
    pub const FOR_INDEX: [Self; 2] = [Self::Labels, Self::Proteins];

    /// The file's name, if it is not compressed.
    pub fn name(self, species: &Species) -> String {
        let suffix = match self {
            Self::Labels => "_eggNOG.tsv",
            Self::Proteins => ".faa",
            Self::Genes => ".gff",
            Self::Dna => ".fna",
        };
        format!("{}{suffix}", species.id)
    }

    /// Its size for each base of the genome, as in MGYG000000003 of the human gut.
    pub fn bytes_per_base(self, compressed: bool) -> f64 {
        let (plain, gzip) = match self {
            Self::Labels => (0.28, 0.07),
            Self::Proteins => (0.34, 0.19),
            Self::Genes => (1.28, 0.34),
            Self::Dna => (1.02, 0.30),
        };
        if compressed { gzip } else { plain }
    }

    /// Says what is wrong with this `text`, if it cannot be such a file.
    pub fn check(self, text: &[u8]) -> Result<(), String> {
        let holds = |word: &&str| memmem::find(text, word.as_bytes()).is_some();
        let (is_right, format) = match self {
            Self::Labels => (["\tKEGG_ko", "\tko:K"].iter().any(holds), "a table of KOs"),
            Self::Genes => (text.starts_with(b"##gff-version"), "GFF3"),
            Self::Dna | Self::Proteins => (text.starts_with(b">"), "FASTA"),
        };
        if is_right { Ok(()) } else { Err(format!("what came is not {format}")) }
    }
}
