//! `gaas`: size = Σ r·t over reference genomes of length t, with cell shares r from DNA alignments.
//!
//! In the style of GAAS (Angly et al. 2009). The alignments and weights are those of
//! `musicc_map::dna`.

use super::Estimator;
use crate::{
    Unit,
    method::{Family, Method, Need},
};

pub(super) const METHOD: Method = Method::builtin(
    "gaas",
    "Relative abundance times a GAAS-style genome size",
    Family::GenomeSize,
    &[Need::Abundance, Need::AlignedGenomeSize],
    |evidence| ESTIMATOR.fit_relative(evidence),
);

pub(super) const DEPTH: Method = Method::builtin(
    "gaas-depth",
    "Depth over genome equivalents, from a GAAS-style genome size",
    Family::GenomeSize,
    &[Need::Abundance, Need::AlignedGenomeSize, Need::Sequencing],
    |evidence| ESTIMATOR.fit_depth(evidence),
)
.giving(Unit::CopyNumber);

pub(super) const ESTIMATOR: Estimator = Estimator {
    name: "gaas",
    is_calibrated: true,
    sizes: |evidence| Ok(Need::AlignedGenomeSize.of(evidence.aligned_genome_sizes)?.to_vec()),
};
