//! `ags-true`: the true average genome size, Σ cell share × genome length.
//!
//! Only a simulation knows it. It is the best that any estimate of the size could do (Manor &
//! Borenstein 2015, Genome Biology 16:53, Figure S6A).

use super::Estimator;
use crate::{
    Unit,
    method::{Family, Method, Need},
};

pub(super) const METHOD: Method = Method::builtin(
    "ags-true",
    "Relative abundance times the true average genome size",
    Family::GenomeSize,
    &[Need::Abundance, Need::TrueGenomeSize],
    |evidence| ESTIMATOR.fit_relative(evidence),
);

pub(super) const DEPTH: Method = Method::builtin(
    "ags-true-depth",
    "Depth over genome equivalents, from the true average genome size",
    Family::GenomeSize,
    &[Need::Abundance, Need::TrueGenomeSize, Need::Sequencing],
    |evidence| ESTIMATOR.fit_depth(evidence),
)
.giving(Unit::CopyNumber);

const ESTIMATOR: Estimator = Estimator {
    name: "ags-true",
    is_calibrated: true,
    sizes: |evidence| Ok(Need::TrueGenomeSize.of(evidence.true_genome_sizes)?.to_vec()),
};
