//! Writes genomes as FASTA and GFF3, and proteins as FASTA.

use std::io::{self, BufWriter, Write};

use flate2::{Compression, write::GzEncoder};
use itertools::Itertools;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use super::{GeneticCode, Genome, Proteome, Residues, Strand, ids};

const LINE_BASES: usize = 80;
/// What GFF3 reserves in ids.
const RESERVED: &AsciiSet = &CONTROLS.add(b'%').add(b';').add(b'=').add(b'&').add(b',').add(b' ');

impl Genome {
    /// Writes the content of `NAME.fna.gz`.
    pub fn write_fna_gz(&self, out: &mut dyn Write) -> io::Result<()> {
        gzip(out, |out| {
            for contig in &self.contigs {
                writeln!(out, ">{}", contig.name)?;
                for line in contig.bases.chunks(LINE_BASES) {
                    out.write_all(line)?;
                    out.write_all(b"\n")?;
                }
            }
            Ok(())
        })
    }

    /// Writes the content of `NAME.gff.gz`, with labels as `Dbxref=KEGG:K00001`.
    pub fn write_gff_gz(&self, out: &mut dyn Write) -> io::Result<()> {
        let encode = |text| utf8_percent_encode(text, RESERVED);
        gzip(out, |out| {
            writeln!(out, "##gff-version 3")?;
            for contig in &self.contigs {
                writeln!(
                    out,
                    "##sequence-region {} 1 {}",
                    encode(&contig.name),
                    contig.bases.len()
                )?;
            }
            for gene in &self.genes {
                let mut attributes = format!("ID={}", encode(&gene.id));
                if !gene.kos.is_empty() {
                    attributes += &format!(";Dbxref=KEGG:{}", gene.kos.iter().join(",KEGG:"));
                }
                if gene.code != GeneticCode::default() {
                    attributes += &format!(";transl_table={}", gene.code.table());
                }
                let contig = encode(&self.contigs[gene.contig].name);
                let strand = if gene.strand == Strand::Forward { '+' } else { '-' };
                let mut phase = usize::from(gene.phase);
                for part in &gene.parts {
                    let (start, end) = (part.start + 1, part.end);
                    writeln!(
                        out,
                        "{contig}\tmusicc\tCDS\t{start}\t{end}\t.\t{strand}\t{phase}\t{attributes}"
                    )?;
                    phase = (phase + 2 * part.len()) % 3;
                }
            }
            Ok(())
        })
    }
}

/// Writes proteins as FASTA, with their KOs in the headers, for other aligners to search.
///
/// An id that several proteins share is [`ids::qualified`] by its genome.
pub fn write_proteins<R: Residues>(
    out: &mut dyn Write,
    proteomes: &[Proteome<R>],
) -> io::Result<()> {
    let uses =
        proteomes.iter().flat_map(|proteome| &proteome.proteins).counts_by(|protein| &protein.id);
    for Proteome { name, proteins } in proteomes {
        for protein in proteins.iter().filter(|protein| protein.residues.length() > 0) {
            match uses[&protein.id] {
                1 => write!(out, ">{}", protein.id)?,
                _ => write!(out, ">{}", ids::qualified(name, &protein.id))?,
            }
            protein.kos.iter().try_for_each(|ko| write!(out, " ko:{ko}"))?;
            [b"\n", &protein.residues.letters().map_err(io::Error::other)?[..], b"\n"]
                .iter()
                .try_for_each(|bytes| out.write_all(bytes))?;
        }
    }
    Ok(())
}

fn gzip(
    out: &mut dyn Write,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    // Level 1 has fixed Huffman codes, which suit DNA badly; higher levels gain little on it.
    let mut buffer = BufWriter::with_capacity(1 << 16, GzEncoder::new(out, Compression::new(2)));
    content(&mut buffer)?;
    buffer.into_inner()?.finish().map(drop)
}
