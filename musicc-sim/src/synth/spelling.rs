//! Spells a lineage out as DNA, with a codon usage that gives it its GC content.

use musicc_core::{
    genome::{Contig, Gene, GeneticCode, Genome, Strand},
    random::{self, Stream},
    stats::bisect,
};
use rand::RngExt;

use super::{
    lineage::{Lineage, Operon},
    protein::{RESIDUES, byte_table, codons, triplets},
};
use crate::dna;

/// Non-coding DNA is poorer in G and C than the genome, by this much.
const SPACER_GC_DEFICIT: f64 = 0.05;
/// The share of genomes with a plasmid, and its share of their operons.
const PLASMID: (f64, f64) = (0.35, 0.03);

/// The triplet for each value of a site's synonym bits.
struct Usage {
    coding: Vec<[[u8; 3]; 256]>,
    stop: [[u8; 3]; 256],
    spacer: [[u8; 3]; 256],
}

pub(super) fn genome(name: String, lineage: &Lineage, stream: &mut Stream) -> Genome {
    let has_plasmid = stream.random_bool(PLASMID.0);
    let usage = Usage::fit(lineage, stream);
    let on_plasmid =
        if has_plasmid { (lineage.operons.len() as f64 * PLASMID.1) as usize } else { 0 };
    let (plasmid, chromosome) = lineage.operons.split_at(on_plasmid);
    let mut genome = Genome { name, contigs: Vec::new(), genes: Vec::new() };
    for (kind, operons) in [("chromosome", chromosome), ("plasmid", plasmid)] {
        if !operons.is_empty() {
            let mut bases = Vec::with_capacity(lineage.traits.length);
            for operon in operons {
                usage.spell(operon, &mut bases, &mut genome);
            }
            genome.contigs.push(Contig { name: format!("{}_{kind}", genome.name), bases });
        }
    }
    let missing = lineage.traits.length.saturating_sub(genome.length() as usize);
    genome.contigs[0].bases.extend(dna::random_bases(missing, lineage.traits.gc, stream));
    genome
}

impl Usage {
    /// Gives each codon a preference of the genome's own, then leans all towards or away from G and
    /// C until the genome has its GC content.
    fn fit(lineage: &Lineage, stream: &mut Stream) -> Self {
        let preferences = RESIDUES.map(|residue| {
            let preference = |codon| (codon, libm::exp(0.5 * random::normal(stream)));
            Vec::from_iter(codons(residue).map(preference))
        });
        let (mut residues, mut spacers) = ([0u32; 32], 0);
        for gene in lineage.operons.iter().flat_map(|operon| &operon.genes) {
            gene.protein.iter().for_each(|site| residues[site.residue()] += 1);
            spacers += gene.spacer.len();
        }
        let lean = |codon: [u8; 3], by: f64| libm::exp(3.0 * by * dna::gc_share(&codon));
        let leaning = |residue: usize, by: f64| {
            preferences[residue]
                .iter()
                .map(move |&(codon, weight)| (codon, weight * lean(codon, by)))
        };
        let gc = lineage.traits.gc;
        // Start and stop codons count as spacer here.
        let excess = |by: f64| {
            let coding = (0..RESIDUES.len()).map(|residue| {
                let (strong, all) =
                    leaning(residue, by).fold((0.0, 0.0), |(strong, all), (codon, weight)| {
                        (strong + weight * dna::gc_share(&codon), all + weight)
                    });
                f64::from(residues[residue]) * (strong / all - gc)
            });
            coding.sum::<f64>() - spacers as f64 * SPACER_GC_DEFICIT
        };
        let by = bisect((-6.0, 6.0), 20, |by| excess(by) < 0.0);
        let spacer_gc = gc - SPACER_GC_DEFICIT;
        let spacer_lean = libm::log(spacer_gc / (1.0 - spacer_gc));
        Self {
            coding: (0..RESIDUES.len()).map(|residue| byte_table(leaning(residue, by))).collect(),
            stop: byte_table(codons(b'*').map(|codon| (codon, lean(codon, by)))),
            spacer: byte_table(triplets().map(|triplet| (triplet, lean(triplet, spacer_lean)))),
        }
    }

    /// Appends the operon to `bases`, which will be the genome's next contig, and lists its genes.
    fn spell(&self, operon: &Operon, bases: &mut Vec<u8>, genome: &mut Genome) {
        let start = bases.len();
        let mut spans = Vec::with_capacity(operon.genes.len());
        for gene in &operon.genes {
            bases.extend(gene.spacer.iter().flat_map(|site| self.spacer[site.synonym()]));
            bases.truncate(bases.len() - gene.spacer.len() % 3);
            let first = bases.len();
            bases.extend(b"ATG");
            bases.extend(
                gene.protein.iter().flat_map(|site| self.coding[site.residue()][site.synonym()]),
            );
            bases.extend(self.stop[gene.spacer[0].synonym()]);
            spans.push((first..bases.len(), gene.ko));
        }
        if operon.strand == Strand::Reverse {
            dna::reverse_complement(&mut bases[start..]);
            let mirror = start + bases.len();
            spans.reverse();
            spans.iter_mut().for_each(|(span, _)| *span = mirror - span.end..mirror - span.start);
        }
        for (span, ko) in spans {
            genome.genes.push(Gene {
                id: format!("{}_{}", genome.name, genome.genes.len() + 1),
                contig: genome.contigs.len(),
                strand: operon.strand,
                parts: vec![span],
                phase: 0,
                code: GeneticCode::Bacterial,
                kos: ko.into_iter().collect(),
            });
        }
    }
}
