//! Median: N_j is the median of sample j over the features that have a count in any sample.
//!
//! Pereira et al. (2018), BMC Genomics 19:274; edgeR's `upperquartile` with `p = 0.5`.

use super::{matrix::Matrix, method};
use crate::method::Method;

pub(super) const METHOD: Method = method("median", "Median of the counts", |evidence| {
    let counts = Matrix::of(evidence)?;
    let medians = counts.quantiles(0.5, 0);
    let remedy = "use a method for sparse counts: poscounts, tmmwsp or gmpr";
    counts.require_positive(&medians, "the median count is zero", remedy)?;
    Ok(counts.scaling(medians))
});
