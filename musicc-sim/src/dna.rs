//! Small operations on bases.

use musicc_core::{
    genome::{Contig, Genome},
    random::Stream,
};
use rand::RngExt;

/// The bases in the order of [`musicc_core::genome::translate::base_number`].
pub(crate) const BASES: [u8; 4] = *b"ACGT";

/// Turns upper-case bases into their other strand. Unlike a table look-up, this form vectorizes.
pub(crate) fn reverse_complement(bases: &mut [u8]) {
    bases.reverse();
    for base in bases {
        let weak = u8::from((*base == b'A') | (*base == b'T'));
        *base ^= (weak * (b'A' ^ b'T')) | (u8::from(is_gc(*base)) * (b'C' ^ b'G'));
    }
}

pub(crate) fn is_gc(base: u8) -> bool {
    (base == b'C') | (base == b'G')
}

/// The share of G and C.
pub(crate) fn gc_share(bases: &[u8]) -> f64 {
    bases.iter().map(|&base| u64::from(is_gc(base))).sum::<u64>() as f64 / bases.len().max(1) as f64
}

/// Independent bases, of which a share `gc` are G or C.
pub(crate) fn random_bases(length: usize, gc: f64, stream: &mut Stream) -> Vec<u8> {
    let strong = (gc * 128.0).round() as u8;
    let mut bases = vec![0; length];
    stream.fill(&mut bases[..]);
    for base in &mut bases {
        *base = b"ATCG"[usize::from(*base & 1) + 2 * usize::from(*base >> 1 < strong)];
    }
    bases
}

/// Brings a genome up to `length` with a contig of gene-free DNA of its own GC content.
pub(crate) fn pad(genome: &mut Genome, length: u64, stream: &mut Stream) {
    let (present, contigs) = (genome.length(), &mut genome.contigs);
    if length > present {
        let strong: f64 = contigs.iter().map(|c| gc_share(&c.bases) * c.bases.len() as f64).sum();
        let bases = random_bases((length - present) as usize, strong / present as f64, stream);
        contigs.push(Contig { name: format!("padding_{}", contigs.len() + 1), bases });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_other_strand_matches_bio() {
        let mut bases = *b"AACGTNNGT";
        let expected = bio::alphabets::dna::revcomp(bases);
        reverse_complement(&mut bases);
        assert_eq!(bases[..], expected);
    }
}
