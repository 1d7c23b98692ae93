//! Average genome size from reads aligned to genomes, in the style of GAAS.
//!
//! A read gives each genome that it aligns to a weight ∝ 2^S ÷ t, for the bit score S of its best
//! alignment there and the genome's length t; the weights sum to 1. A genome's cell share r is
//! ∝ Σ weights ÷ t, and the average size is Σ r·t.
//!
//! After Angly et al. (2009), as Manor & Borenstein (2015) used it: match +1, mismatch −3,
//! e-value 0.001. Alignments here are ungapped and start from sampled 16-mers.
//!
//! ```
//! use musicc_core::genome::{Contig, Genome};
//! use musicc_map::dna;
//!
//! let bases = b"ATGGCTAAAGAAGATAATATTGAAATGCAAGGTACCGTTCTTGAAACGTTGCCTAATACCATGTTCCGCGTAGAG".to_vec();
//! let contigs = vec![Contig { name: "c".into(), bases: bases.clone() }];
//! let index = dna::Index::build(&[Genome { name: "g".into(), contigs, genes: vec![] }])?;
//! let mut tally = index.tally();
//! index.aligner().align(&[&bases[..]], &mut tally);
//! assert_eq!(index.average_size(&tally), 75.0);
//! # Ok::<(), musicc_core::Error>(())
//! ```

mod aligner;
mod index;
mod packed;
mod tally;

pub use aligner::Aligner;
pub use index::Index;
pub use tally::Tally;

/// How many of a sample's reads are worth aligning, if they come in random order.
///
/// Genome lengths vary with a CoV of about 0.4, so these leave a standard error of about 0.2%.
pub const ENOUGH_READS: u64 = 50_000;

#[cfg(test)]
mod tests;
