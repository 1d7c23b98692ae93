//! Small random genomes, to be written as the annotation tools write them.

use std::path::Path;

use itertools::Itertools;
use musicc_core::{
    genome::{Collection, GeneticCode, Proteome, read_proteomes},
    random::stream,
};
use rand::seq::IndexedRandom;

pub const GENES: usize = 4;
pub const GENE_BASES: usize = 300;
pub const GAP_BASES: usize = 30;

/// One contig of four genes on the forward strand, of which the last has no KO.
pub struct Invented {
    pub name: String,
    number: usize,
    pub dna: String,
}

/// A gene, as a line of a file needs it.
pub struct Call {
    /// From 1, as are the positions.
    pub number: usize,
    pub start: usize,
    pub end: usize,
    pub bases: String,
    pub protein: String,
    /// Empty if it has none.
    pub ko: String,
}

impl Invented {
    pub fn new(number: usize) -> Self {
        let mut random = stream(number as u64, "test", &[]);
        // Codons that do not start with T hold no stop.
        let mut codons = |bases: usize| -> String {
            let letters = [&b"ACG"[..], b"ACGT", b"ACGT"].into_iter().cycle().take(bases);
            letters.map(|letters| char::from(*letters.choose(&mut random).unwrap())).collect()
        };
        let gene = |_| format!("{}GTG{}TAA", codons(GAP_BASES), codons(GENE_BASES - 6));
        Self { name: format!("bin_{number}"), number, dna: (0..GENES).map(gene).collect() }
    }

    pub fn calls(&self) -> impl Iterator<Item = Call> {
        (1..=GENES).map(|number| {
            let end = number * (GAP_BASES + GENE_BASES);
            let bases = self.dna[end - GENE_BASES..end].to_owned();
            let body = GeneticCode::Bacterial.translate(&bases.as_bytes()[3..GENE_BASES - 3]);
            let protein = format!("M{}", String::from_utf8(body).unwrap());
            let ko =
                if number < GENES { format!("K{:04}{number}", self.number) } else { String::new() };
            Call { number, start: end - GENE_BASES + 1, end, bases, protein, ko }
        })
    }

    /// A line for each gene.
    pub fn lines(&self, line: impl Fn(&Call) -> String) -> String {
        self.calls().map(|call| line(&call) + "\n").collect()
    }

    pub fn fna(&self, header: &str) -> String {
        format!(">{header}\n{}\n", self.dna)
    }

    /// The proteins, each named by `prefix` and its number.
    pub fn faa(&self, prefix: &str) -> String {
        self.lines(|call| format!(">{prefix}{} a protein\n{}", call.number, call.protein))
    }

    pub fn ffn(&self, prefix: &str) -> String {
        self.lines(|call| format!(">{prefix}{}\n{}", call.number, call.bases))
    }

    pub fn labels(&self, prefix: &str) -> String {
        self.lines(|call| format!("{prefix}{}\t{}", call.number, call.ko))
    }

    pub fn gff(&self, contig: &str, attributes: impl Fn(&Call) -> String) -> String {
        let line = |call: &Call| {
            format!("{contig}\tx\tCDS\t{}\t{}\t.\t+\t0\t{}", call.start, call.end, attributes(call))
        };
        format!("##gff-version 3\n{}", self.lines(line))
    }

    pub fn genbank(&self, qualifiers: impl Fn(&Call) -> String) -> String {
        let features = self.lines(|call| {
            let qualifiers = qualifiers(call).replace('\n', &format!("\n{:21}", ""));
            format!("     CDS             {}..{}\n{:21}{qualifiers}", call.start, call.end, "")
        });
        format!(
            "LOCUS       c1  {} bp    DNA     linear   BCT 01-JAN-2020\nFEATURES             Location/Qualifiers\n{features}ORIGIN\n        1 {}\n//\n",
            self.dna.len(),
            self.dna
        )
    }

    /// What [`content`] gives for its proteome.
    pub fn expected(&self) -> Vec<String> {
        self.calls().map(|call| format!("{} {}", &call.protein[1..], call.ko)).collect()
    }
}

/// Each protein without its first residue, and its KOs.
pub fn content(proteome: &Proteome) -> Vec<String> {
    let proteins = proteome.proteins.iter();
    proteins
        .map(|p| format!("{} {}", p.residues[1..].escape_ascii(), p.kos.iter().join(",")))
        .collect()
}

/// Reads a folder or file, and checks that it gives just these genomes.
#[track_caller]
pub fn assert_reads(input: &Path, genomes: &[&Invented]) -> Collection<Proteome> {
    let read = read_proteomes(&[input.to_owned()], &[]).unwrap_or_else(|e| panic!("{e}"));
    let expected = genomes.iter().map(|genome| genome.expected()).collect_vec();
    assert_eq!(read.members.iter().map(content).collect_vec(), expected, "{}", input.display());
    read
}

pub fn notes<T>(read: &Collection<T>) -> String {
    read.notes.iter().join("\n")
}
