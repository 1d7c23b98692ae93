//! `gaas`: size = Σ r·t over reference genomes of length t, with cell shares r from DNA alignments.
//!
//! In the style of GAAS (Angly et al. 2009). The alignments and weights are those of
//! `musicc_map::dna`.

use super::Estimator;
use crate::{
    Unit,
    method::{Family, Method, Need},
};

pub(super) const METHOD: Method = Method {
    name: "gaas",
    summary: "Relative abundance times a GAAS-style genome size",
    family: Family::GenomeSize,
    needs: &[Need::Abundance, Need::AlignedGenomeSize],
    unit: Unit::Unitless,
    fit: |evidence| ESTIMATOR.fit_relative(evidence),
};

pub(super) const DEPTH: Method = Method {
    name: "gaas-depth",
    summary: "Depth over genome equivalents, from a GAAS-style genome size",
    needs: &[Need::Abundance, Need::AlignedGenomeSize, Need::Sequencing],
    unit: Unit::CopyNumber,
    fit: |evidence| ESTIMATOR.fit_depth(evidence),
    ..METHOD
};

pub(super) const ESTIMATOR: Estimator = Estimator {
    name: "gaas",
    is_calibrated: true,
    sizes: |evidence| Ok(Need::AlignedGenomeSize.of(evidence.aligned_genome_sizes)?.to_vec()),
};
