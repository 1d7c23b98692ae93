//! Analyses of tables and genome collections.

pub mod diff;
pub mod external;
pub mod gene_families;
pub mod inspect;
pub mod pathways;
pub mod read_accuracy;
pub mod resample;
pub mod score;
