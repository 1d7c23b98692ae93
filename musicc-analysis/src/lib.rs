//! Analyses of feature tables and genome collections.
//!
//! [`diff`] compares groups, [`resample`] compares normalizations, [`inspect`] asks whether relative
//! abundance can be trusted, [`pathways`] sums over [`gene_sets`], [`modules`] follows KEGG's
//! definitions, and [`markers`] derives marker genes from genomes.

pub mod diff;
pub mod gene_sets;
pub mod inspect;
pub mod markers;
pub mod modules;
pub mod pathways;
pub mod resample;
