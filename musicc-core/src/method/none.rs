//! `none`: N_j = 1, for a table that is normalized already.

use super::{Family, Fit, Method, Need};

pub(super) const METHOD: Method = Method::builtin(
    "none",
    "Leaves the values as they are",
    Family::Counts,
    &[Need::Counts],
    |e| Ok(Fit::scaling(vec![1.0; Need::Counts.of(e.counts)?.samples().len()])),
);
