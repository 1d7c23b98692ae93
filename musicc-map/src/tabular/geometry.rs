//! The read length, and how far past a gene's ends the aligner still finds reads.
//!
//! `map` counts a read for the gene that covers its middle, so a gene of g bases collects reads
//! from g positions. Other aligners also report reads that only reach into a gene, which favours
//! short genes, and more so with longer reads. A gene then collects reads from g + overhang
//! positions, and the hits themselves show the overhang:
//! reads whose middle is outside their gene ÷ Σ 1/g over those whose middle is inside.

use musicc_core::stats::summary::quantile;

use super::reader::{Hit, Read};
use crate::tally::gene_bases;

/// How many of a file's first reads are measured.
pub(super) const MEASURED_READS: usize = 200_000;
/// Fewer reads than this say too little about the overhang, which is then taken as zero.
const FEWEST_READS: usize = 1000;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Geometry {
    /// The usual read length in bases, from how far alignments reach; NaN without their spans.
    read_length: f64,
    /// Bases to add to each gene's length.
    pub overhang: f64,
}

impl Geometry {
    pub fn measure(reads: &[Read<'_>]) -> Self {
        let aligned = || reads.iter().filter_map(|read| Some((read, read.hits.first()?)));
        let mut reaches: Vec<_> =
            aligned().map(|(_, hit)| reach(hit)).filter(|reach| !reach.is_nan()).collect();
        // Alignments stop short of the read's end by up to two bases of frame, or at a mismatch.
        let mut geometry = Self { read_length: quantile(&mut reaches, 0.9), overhang: 0.0 };
        let (mut measured, mut outside, mut density) = (0, 0.0, 0.0);
        for (read, hit) in aligned() {
            let Some(middle) = middle_in_gene(hit, geometry.length_of(read)) else { continue };
            let bases = gene_bases(hit.subject.residues);
            measured += 1;
            if (0.0..bases).contains(&middle) {
                density += 1.0 / bases;
            } else {
                outside += 1.0;
            }
        }
        if measured >= FEWEST_READS {
            geometry.overhang = f64::min(outside / density, geometry.read_length);
        }
        geometry
    }

    /// A read's length in bases, stated or estimated.
    pub fn length_of(&self, read: &Read<'_>) -> f64 {
        if read.length.is_nan() {
            read.hits.iter().map(reach).fold(self.read_length, f64::max)
        } else {
            read.length
        }
    }
}

fn reach(hit: &Hit<'_>) -> f64 {
    hit.query_span[0].max(hit.query_span[1])
}

/// The offset of the read's middle from the start of the gene, if the search was translated.
fn middle_in_gene(hit: &Hit<'_>, read_length: f64) -> Option<f64> {
    let ([first_base, last_base], [first_residue, last_residue]) =
        (hit.query_span, hit.subject_span);
    let is_translated = (last_base - first_base).abs() > 2.0 * (last_residue - first_residue);
    let along = ((read_length + 1.0) / 2.0 - first_base) * (last_base - first_base).signum();
    is_translated.then_some(3.0 * (first_residue - 1.0) + along)
}
