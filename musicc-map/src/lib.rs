//! Fast translated search from metagenomic reads to KEGG ortholog copy numbers.
//!
//! An [`index::Index`] holds a reference. A [`mapper::Mapper`] runs the [`search`] on all cores and
//! sums a sample into a [`tally::Tally`], from which [`tally::Tables`] are made, and [`folder`]
//! does that for many, resumably. [`taxa`] divides a sample among the taxa of a [`taxonomy`].
//! [`tabular`] counts other aligners' hits in the same way, and [`dna`] assigns reads to whole
//! genomes.
//!
//! ```
//! use musicc_core::genome::{Protein, Proteome};
//! use musicc_map::index::Index;
//! use musicc_map::search::{Searcher, Settings};
//!
//! let residues = b"MAQVINTNSLSLITQNNINKNQSALSSSIERLSSGLRINSAKDDAAGQ".to_vec();
//! let flagellin = Protein { id: "fliC".into(), residues, kos: vec!["K02406".parse()?] };
//! let index = Index::build(&[Proteome { name: "genome".into(), proteins: vec![flagellin] }])?;
//!
//! let read = b"AGCAGCATCGAACGTCTGAGCAGCGGCCTGCGTATCAACAGCGCGAAAGATGATGCGGCGGGC";
//! let mut searcher = Searcher::new(&index, Settings::default());
//! let hit = searcher.search(&[read]).of(0)[0];
//! assert_eq!((index.protein_name(hit.protein), hit.identities), ("fliC", 21));
//! # Ok::<(), musicc_core::Error>(())
//! ```

pub mod alphabet;
pub mod calibrate;
pub mod dna;
pub mod download;
pub mod folder;
mod heap;
pub mod index;
pub mod input;
mod kernels;
pub mod mapper;
pub mod recovery;
pub mod search;
mod seeds;
pub mod tabular;
pub mod tally;
pub mod taxa;
pub mod taxonomy;

pub use heap::release_freed_memory;
