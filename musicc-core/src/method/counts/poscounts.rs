//! Relative log expression for sparse counts: N_j = median_{i: Y_ij > 0} Y_ij ÷ g_i, where g_i is
//! the n-th root of the product of feature i's positive counts.
//!
//! DESeq2's `estimateSizeFactorsForMatrix(type = "poscounts")`; Love et al. (2014), Genome Biology
//! 15:550.

use super::{matrix::Matrix, method, ratios::median_ratios};
use crate::method::Method;

pub(super) const METHOD: Method =
    method("poscounts", "Median ratio over the positive counts (DESeq2)", |evidence| {
        let counts = Matrix::of(evidence)?;
        Ok(counts.scaling(median_ratios(&counts)))
    });
