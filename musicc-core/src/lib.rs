//! KO tables, annotated genomes, normalization and statistics for functional metagenomics.

pub mod analysis;
mod error;
pub mod gene_sets;
pub mod genome;
pub mod io;
mod ko;
pub mod markers;
pub mod metadata;
pub mod method;
pub mod random;
pub mod stats;
pub mod table;

pub use error::{Error, Result};
pub use ko::Ko;
pub use table::{Table, Unit};
