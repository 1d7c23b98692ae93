//! The files of a genome, and how to tell them from an error page or from a part of them.

use memchr::memmem;
use rustc_hash::FxHashSet;

use super::Species;

/// A whole file has at least this share of the bases, or of the proteins, that other files list for it.
const LEAST_SHARE: f64 = 0.98;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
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

    /// Says what is wrong with this `text`, if it cannot be the whole of such a file of the `species`.
    /// Proteins are compared with the ids of the `labelled` ones.
    pub fn check(self, text: &[u8], species: &Species, labelled: &[Vec<u8>]) -> Result<(), String> {
        let holds = |word: &&str| memmem::find(text, word.as_bytes()).is_some();
        let (is_right, format) = match self {
            Self::Labels => (["\tKEGG_ko", "\tko:K"].iter().any(holds), "a table of KOs"),
            Self::Genes => (text.starts_with(b"##gff-version"), "GFF3"),
            Self::Dna | Self::Proteins => (text.starts_with(b">"), "FASTA"),
        };
        if !is_right || holds(&"</html>") {
            return Err(format!("what came is not {format}"));
        }
        let reaches = |found: usize, due: f64| found as f64 >= LEAST_SHARE * due;
        let is_whole = match self {
            Self::Labels => ends_with_whole_line(text),
            Self::Genes => ends_with_whole_line(text) || holds(&"\n##FASTA"),
            Self::Dna => reaches(
                lines(text).filter(|line| !line.starts_with(b">")).map(<[u8]>::len).sum(),
                species.length,
            ),
            Self::Proteins => {
                let ids = lines(text).filter_map(|line| line.strip_prefix(b">"));
                let ids = FxHashSet::from_iter(ids.map(first_word));
                reaches(
                    labelled.iter().filter(|id| ids.contains(&id[..])).count(),
                    labelled.len() as f64,
                )
            }
        };
        if is_whole { Ok(()) } else { Err("what came is only a part of the file".to_owned()) }
    }
}

/// The ids of the proteins in a table of labels.
pub(super) fn labelled(text: &[u8]) -> Vec<Vec<u8>> {
    let rows = lines(text).skip(1).filter(|line| !line.is_empty() && !line.starts_with(b"#"));
    rows.map(|row| first_word(row).to_vec()).collect()
}

/// MGnify's tables of labels lack the last line break, so a row with all its cells is whole too.
pub(super) fn ends_with_whole_line(text: &[u8]) -> bool {
    let mut tabs = lines(text).map(|line| memchr::memchr_iter(b'\t', line).count());
    let header = tabs.find(|&tabs| tabs > 0);
    text.ends_with(b"\n") || header.is_some() && tabs.next_back() == header
}

fn lines(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    text.split(|&byte| byte == b'\n')
}

fn first_word(line: &[u8]) -> &[u8] {
    line.split(u8::is_ascii_whitespace).next().unwrap_or(line)
}
