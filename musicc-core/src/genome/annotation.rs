//! What GFF3 and GenBank share: the meaning of a gene's attributes, and the checks on a genome.

use super::{Contig, Gene, GeneticCode, Genome};
use crate::{Error, Ko, Remedy, Result};

/// Attributes whose every KO is a label.
pub(super) const KO_KEYS: [&str; 9] =
    ["ko", "kos", "ko_id", "kegg", "kegg_id", "kegg_ko", "kegg_orthology", "em_kegg_ko", "kofam"];
/// What marks a KO as a label in other attributes, where `K01234` may be an accession or a strain.
const KO_PREFIXES: [&str; 4] = ["ko:", "kegg:", "kofam:", "kegg.orthology:"];
/// Attributes by which label files name a gene.
const ID_KEYS: [&str; 4] = ["locus_tag", "protein_id", "old_locus_tag", "transcript_id"];
/// How many times over a genome's genes may cover it.
pub(super) const MAX_COVERAGE: usize = 20;
/// How many genes are translated to check a genome.
const GENES_CHECKED: usize = 200;
/// One gene in this many may be unreadable. More than that points to a damaged or a wrong file.
const GENES_PER_ODD_GENE: usize = 100;

/// What a feature's attributes or qualifiers say.
#[derive(Debug, Clone, Default)]
pub(super) struct Attributes {
    /// Names by which label files may know the gene.
    pub aliases: Vec<String>,
    pub kos: Vec<Ko>,
    /// The stated code, or why it cannot be used.
    pub code: Option<Result<GeneticCode>>,
    pub is_pseudogene: bool,
}

impl Attributes {
    /// Takes in one attribute. A flag has an empty value.
    pub fn add(&mut self, key: &str, value: &str) {
        let is = |names: &[&str]| names.iter().any(|name| key.eq_ignore_ascii_case(name));
        if is(&ID_KEYS) {
            self.aliases.extend(value.split(',').map(unwrap_lines));
        } else if is(&["transl_table"]) {
            self.code = Some(genetic_code(value));
        } else if is(&["pseudo", "pseudogene"]) {
            self.is_pseudogene |= !value.eq_ignore_ascii_case("false");
        } else if is(&KO_KEYS) {
            self.kos.extend(Ko::find_all(value));
        } else {
            self.kos.extend(prefixed_kos(value));
        }
    }

    /// Adds what the enclosing feature, or another piece of the same one, says.
    pub fn inherit(&mut self, other: &Self) {
        self.aliases.extend_from_slice(&other.aliases);
        self.kos.extend_from_slice(&other.kos);
        self.code = self.code.take().or_else(|| other.code.clone());
        self.is_pseudogene |= other.is_pseudogene;
    }
}

/// An id without the line breaks at which GenBank wraps a long one.
pub(super) fn unwrap_lines(id: &str) -> String {
    id.lines().map(str::trim).collect()
}

/// The KOs in lists that open with one of [`KO_PREFIXES`], as in `KEGG:K00001,K00002`.
fn prefixed_kos(text: &str) -> impl Iterator<Item = Ko> {
    let opens_list = |before: &[u8]| {
        KO_PREFIXES.iter().any(|prefix| {
            let start = before.len().saturating_sub(prefix.len());
            before[start..].eq_ignore_ascii_case(prefix.as_bytes())
        })
    };
    text.match_indices(':').filter(move |&(at, _)| opens_list(&text.as_bytes()[..=at])).flat_map(
        |(at, _)| {
            text[at + 1..]
                .trim_start()
                .split(|c: char| !c.is_ascii_alphanumeric())
                .map_while(Ko::parse)
        },
    )
}

/// The code with the NCBI table number in `text`.
pub(super) fn genetic_code(text: &str) -> Result<GeneticCode> {
    text.trim().parse().ok().and_then(GeneticCode::from_table).ok_or_else(|| {
        Error::unsuitable(format!(
            "genetic code {text:?} is not one of the supported tables 1, 4, 11 and 25"
        ))
        .remedy(Remedy::GeneticCode)
    })
}

/// A genome as read, before files of labels are joined to it.
#[derive(Debug, Default)]
pub(super) struct Annotation {
    pub contigs: Vec<Contig>,
    genes: Vec<Gene>,
    aliases: Vec<Vec<String>>,
    /// The caller's code for genes that state no supported one.
    fallback_code: Option<GeneticCode>,
    states_code: bool,
    findings: Findings,
}

/// What a user may want to know about a genome's genes.
#[derive(Debug, Default)]
pub(super) struct Findings {
    /// How many were left out.
    pub pseudogenes: usize,
    /// How many could not be read, and the fault of the first.
    pub odd_genes: Option<(usize, Error)>,
    /// Whether no code was stated and the genes read through TGA.
    pub inferred_table_4: bool,
    /// Whether most genes hold stop codons, as when an annotation is of another assembly.
    pub out_of_frame: bool,
}

impl Annotation {
    pub fn new(fallback_code: Option<GeneticCode>) -> Self {
        Self { fallback_code, ..Self::default() }
    }

    /// Adds a gene, unless it is a pseudogene. Its KOs and code are taken from `attributes`.
    pub fn push(&mut self, gene: Gene, attributes: Attributes) -> Result<()> {
        let Attributes { aliases, mut kos, code, is_pseudogene } = attributes;
        if is_pseudogene {
            self.findings.pseudogenes += 1;
            return Ok(());
        }
        let code = match code {
            Some(Ok(code)) => Some(code),
            Some(Err(fault)) => Some(self.fallback_code.ok_or(fault)?),
            None => self.fallback_code,
        };
        kos.sort_unstable();
        kos.dedup();
        self.states_code |= code.is_some();
        self.genes.push(Gene { kos, code: code.unwrap_or_default(), ..gene });
        self.aliases.push(aliases);
        Ok(())
    }

    /// Counts a gene that cannot be read.
    pub fn leave_out(&mut self, fault: Error) {
        self.findings.odd_genes.get_or_insert((0, fault)).0 += 1;
    }

    /// Whether the genes cover the DNA many times over, as no real annotation does.
    pub fn is_overfull(&self) -> bool {
        let coding: usize =
            self.genes.iter().flat_map(|gene| &gene.parts).map(|part| part.len()).sum();
        coding > MAX_COVERAGE * self.contigs.iter().map(|contig| contig.bases.len()).sum::<usize>()
    }

    /// The genome, each gene's other names, and what the checks found.
    pub fn finish(self, name: &str) -> Result<(Genome, Vec<Vec<String>>, Findings)> {
        let readable = self.genes.len();
        if let Some((odd, first)) = &self.findings.odd_genes
            && *odd > readable.div_ceil(GENES_PER_ODD_GENE).max(2).min(readable)
        {
            let message =
                format!("{} ({odd} of {} genes cannot be read)", first.message, odd + readable);
            return Err(Error { message, ..first.clone() });
        }
        let mut genome = Genome { name: name.to_owned(), contigs: self.contigs, genes: self.genes };
        let broken = broken_share(&genome, None);
        // Sequencing errors and selenoproteins break a few genes; a recoded TGA breaks most.
        let inferred_table_4 = !self.states_code
            && broken > 0.2
            && broken_share(&genome, Some(GeneticCode::Mycoplasma)) < broken / 4.0;
        if inferred_table_4 {
            genome.genes.iter_mut().for_each(|gene| gene.code = GeneticCode::Mycoplasma);
        }
        let out_of_frame = broken > 0.5 && !inferred_table_4;
        Ok((genome, self.aliases, Findings { inferred_table_4, out_of_frame, ..self.findings }))
    }
}

/// The share of evenly spaced genes with a stop before their end, under `code` or else their own.
fn broken_share(genome: &Genome, code: Option<GeneticCode>) -> f64 {
    let sample = genome.genes.iter().step_by(genome.genes.len() / GENES_CHECKED + 1);
    let checked = sample.len();
    let broken = sample.filter(|gene| {
        let residues = code.unwrap_or(gene.code).translate(&genome.coding_bases(gene));
        residues.split_last().is_some_and(|(_, body)| body.contains(&b'*'))
    });
    broken.count() as f64 / checked.max(1) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ko_is_a_label_only_where_it_is_called_one() {
        let kos = |key, value| {
            let mut attributes = Attributes::default();
            attributes.add(key, value);
            attributes.kos.iter().map(|ko| ko.number()).collect::<Vec<_>>()
        };
        assert_eq!(kos("Dbxref", "EC:1.1.1.1,KEGG:K00001,K00002,GenBank:K00003"), [1, 2]);
        assert_eq!(kos("KEGG", "ko:K00001,ko:K00004"), [1, 4]);
        assert_eq!(kos("note", "catalase; KO: K03781"), [3781]);
        assert!(kos("product", "antigen of strain K01234").is_empty());
    }
}
