//! Sweeps, replicates and case–control designs.

use serde::{Deserialize, Serialize};

/// The `[lab]` table of a spec, which makes many experiments of one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Design {}
