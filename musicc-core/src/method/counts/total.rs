//! Total count: N_j = Σ_i Y_ij.
//!
//! Pereira et al. (2018), BMC Genomics 19:274.

use super::{matrix::Matrix, method};
use crate::method::Method;

pub(super) const METHOD: Method = method("total", "Sum of the counts", |evidence| {
    let counts = Matrix::of(evidence)?;
    Ok(counts.scaling(counts.totals.clone()))
});
