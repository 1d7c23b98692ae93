//! Upper quartile: N_j is the 75th percentile of sample j over the features that have a count in
//! any sample.
//!
//! Bullard et al. (2010), BMC Bioinformatics 11:94; edgeR's `upperquartile`.

use super::{matrix::Matrix, method};
use crate::method::Method;

pub(super) const METHOD: Method = method("uq", "Upper quartile of the counts", |evidence| {
    let counts = Matrix::of(evidence)?;
    let quartiles = upper_quartiles(&counts);
    let remedy = "use a method for sparse counts: poscounts, tmmwsp or gmpr";
    counts.require_positive(&quartiles, "the upper quartile of the counts is zero", remedy)?;
    Ok(counts.scaling(quartiles))
});

pub(super) fn upper_quartiles(counts: &Matrix<'_>) -> Vec<f64> {
    counts.quantiles(0.75, 0)
}
