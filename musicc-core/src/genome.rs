//! Annotated genomes, and the files that hold them.

mod annotation;
mod collection;
mod concatenated;
mod copies;
mod discover;
mod fasta;
pub mod flagellar;
mod genbank;
mod gene_calls;
mod genome_map;
mod gff;
mod headers;
pub mod ids;
mod labels;
mod limits;
mod member;
mod pooled;
mod prefixed;
mod reading;
mod remarks;
mod residues;
mod source;
pub mod translate;
mod unannotated;
mod write;

use std::{collections::BTreeMap, ops::Range};

use crate::Ko;
pub use collection::{Collection, list_genomes, read_genomes, read_proteomes};
pub use genome_map::GenomeMap;
pub use labels::Labels;
pub use limits::MAX_RESIDUES;
pub use reading::{HeaderKos, Reading};
pub use residues::{Residues, Spill, Spilled};
pub use translate::GeneticCode;
pub use write::write_proteins;

/// One organism's DNA and its protein-coding genes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Genome {
    /// The name, from the file name.
    pub name: String,
    /// Chromosomes, plasmids or assembly contigs.
    pub contigs: Vec<Contig>,
    /// Protein-coding genes, labelled or not.
    pub genes: Vec<Gene>,
}

/// One DNA sequence.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Contig {
    /// The id, up to the first space.
    pub name: String,
    /// Upper-case `ACGT`, and `N` for anything else.
    pub bases: Vec<u8>,
}

/// The strand that a gene is read from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Strand {
    /// As the contig is written.
    Forward,
    /// Its reverse complement.
    Reverse,
}

/// A protein-coding gene.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Gene {
    /// The id in the annotation.
    pub id: String,
    /// The index of its contig in [`Genome::contigs`].
    pub contig: usize,
    /// The strand.
    pub strand: Strand,
    /// The coding stretches in the order of translation: zero-based, half-open, within the contig.
    pub parts: Vec<Range<usize>>,
    /// Bases to skip before the first whole codon.
    pub phase: u8,
    /// The code to translate it with.
    pub code: GeneticCode,
    /// Its KOs, sorted and distinct; often none.
    pub kos: Vec<Ko>,
}

/// The proteins of one genome, or of one protein file: what an index is built from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Proteome<R = Vec<u8>> {
    /// The genome's name.
    pub name: String,
    /// Its proteins, labelled or not.
    pub proteins: Vec<Protein<R>>,
}

/// A protein and its labels.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Protein<R = Vec<u8>> {
    /// The id, up to the first space.
    pub id: String,
    /// Upper-case amino acids, without the final stop. The first is `X` if it is only a piece of its
    /// gene, which a contig's end has cut.
    pub residues: R,
    /// Its KOs, sorted and distinct; often none.
    pub kos: Vec<Ko>,
}

impl Protein {
    /// The same protein, marked if it `is_partial`. No search relies on a first residue, which tools
    /// write as `M` whatever its codon.
    fn partial_if(mut self, is_partial: bool) -> Self {
        self.residues
            .first_mut()
            .filter(|_| is_partial)
            .into_iter()
            .for_each(|first| *first = b'X');
        self
    }
}

impl Genome {
    /// The length in bases, over all contigs.
    pub fn length(&self) -> u64 {
        self.contigs.iter().map(|contig| contig.bases.len() as u64).sum()
    }

    /// How many genes carry each KO. A gene with several KOs counts whole for each.
    pub fn copy_numbers(&self) -> BTreeMap<Ko, u32> {
        let mut copies = BTreeMap::new();
        for &ko in self.genes.iter().flat_map(|gene| &gene.kos) {
            *copies.entry(ko).or_default() += 1;
        }
        copies
    }

    /// A gene's coding sequence, from its first whole codon.
    pub fn coding_bases(&self, gene: &Gene) -> Vec<u8> {
        let contig = &self.contigs[gene.contig].bases;
        let mut bases = Vec::new();
        for part in gene.parts.iter().map(|part| &contig[part.clone()]) {
            match gene.strand {
                Strand::Forward => bases.extend_from_slice(part),
                Strand::Reverse => bases.extend(bio::alphabets::dna::revcomp(part)),
            }
        }
        bases.drain(..bases.len().min(gene.phase.into()));
        bases
    }

    /// The genes' proteins.
    pub fn proteome(&self) -> Proteome {
        let protein = |gene: &Gene| {
            let bases = self.coding_bases(gene);
            let mut residues = gene.code.translate(&bases);
            let has_stop = residues.pop_if(|last| *last == b'*').is_some();
            let has_start = bases.get(1..3) == Some(b"TG");
            let [first, last] = self.ends_at_edge(gene);
            Protein { id: gene.id.clone(), residues, kos: gene.kos.clone() }
                .partial_if(first && !has_start || last && !has_stop)
        };
        Proteome { name: self.name.clone(), proteins: self.genes.iter().map(protein).collect() }
    }

    /// Whether a gene starts, and whether it ends, within a codon of its contig's end.
    fn ends_at_edge(&self, gene: &Gene) -> [bool; 2] {
        let [part] = &gene.parts[..] else { return [false; 2] };
        let (left, right) = (part.start < 3, part.end + 3 > self.contigs[gene.contig].bases.len());
        if gene.strand == Strand::Forward { [left, right] } else { [right, left] }
    }
}
