//! anvi'o's tables of gene calls, from `anvi-summarize` and `anvi-export-gene-calls`.

use std::path::Path;

use super::{
    Contig, Gene, GeneticCode, Protein, Strand,
    annotation::{Annotation, Attributes, Findings},
    fasta::{normalize_bases, normalize_residues},
    limits::{Intake, MAX_PROTEIN_BYTES, check_size},
};
use crate::{Result, io::Lines};

/// The `call_type` of a gene that codes for a protein.
const CODING: &str = "1";

struct Columns {
    sequence: usize,
    is_dna: bool,
    call_type: Option<usize>,
}

impl Columns {
    fn of(header: &str) -> Option<Self> {
        let find = |name| header.split('\t').position(|cell| cell == name);
        find("gene_callers_id").filter(|&place| place == 0)?;
        let dna = find("dna_sequence");
        let sequence = dna.or(find("aa_sequence"))?;
        Some(Self { sequence, is_dna: dna.is_some(), call_type: find("call_type") })
    }
}

/// An open table that holds its genes' sequences.
pub(super) struct GeneCalls {
    lines: Lines,
    columns: Columns,
}

impl GeneCalls {
    /// Opens a file if it is such a table. A pipe is left unread.
    pub fn open(path: &Path) -> Option<Self> {
        check_size(path, MAX_PROTEIN_BYTES).ok().filter(|()| path.is_file())?;
        let mut lines = Lines::open(path).ok()?;
        lines.advance().ok()?;
        Some(Self { columns: Columns::of(lines.text())?, lines })
    }

    /// The proteins, without labels. `code` is for genes that are given as DNA.
    pub fn proteins<R>(
        self,
        code: Option<GeneticCode>,
        intake: &Intake<'_, R>,
    ) -> Result<(Vec<Protein<R>>, Findings)> {
        let Self { mut lines, columns } = self;
        let (mut proteins, mut genes) = (Vec::new(), Annotation::new(code));
        while lines.advance()? {
            let cells: Vec<_> = lines.text().split('\t').map(str::trim).collect();
            let Some(&letters) = cells.get(columns.sequence) else {
                return Err(lines
                    .error("the row has fewer cells than the header; the file may be cut short"));
            };
            // Where no type is given, calls that are not whole codons are RNAs.
            if letters.is_empty()
                || columns.call_type.is_some_and(|at| cells.get(at) != Some(&CODING))
                || columns.is_dna && letters.len() % 3 != 0
            {
                continue;
            }
            let (id, length) = (cells[0].to_owned(), letters.len());
            if columns.is_dna {
                // Each gene is set on a contig of its own, so that the code is inferred as ever.
                let (contig, parts) = (genes.contigs.len(), Vec::from_iter(Some(0..length)));
                genes
                    .contigs
                    .push(Contig { name: id.clone(), bases: normalize_bases(letters.into()) });
                let (strand, code) = (Strand::Forward, GeneticCode::default());
                let gene = Gene { id, contig, strand, parts, phase: 0, code, kos: Vec::new() };
                genes.push(gene, Attributes::default())?;
            } else {
                let residues =
                    normalize_residues(&id, letters.into()).map_err(|e| lines.error(e))?;
                proteins.push(intake.take(Protein { id, residues, kos: Vec::new() })?);
            }
        }
        let (genome, _, findings) = genes.finish("")?;
        proteins.extend(intake.take_all(genome.proteome().proteins)?);
        Ok((proteins, findings))
    }
}
