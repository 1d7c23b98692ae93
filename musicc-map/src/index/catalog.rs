//! The small, named parts of an index.

use musicc_core::Ko;
use serde::{Deserialize, Serialize};

/// What the numbers in the protein entries stand for.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Catalog {
    pub genomes: Vec<String>,
    pub kos: Vec<Ko>,
    /// Each label's KOs, as positions in `kos`.
    pub labels: Vec<Vec<u32>>,
}
