//! `raes`: size in megabases = (21.2 + 4230·L^−0.733) ÷ x.
//!
//! L is the read length. The marker density x is the sum, over the reads on 35 markers, of read
//! length ÷ gene length, per sequenced megabase. In the style of Raes et al. (2007), as Manor &
//! Borenstein (2015) applied it. The constants were fitted to another aligner, so the size is
//! proportional to the true one, not calibrated.

use super::Estimator;
use crate::{
    Result,
    markers::{self, Located},
    method::{Evidence, Family, Method, Need, Sequencing},
};

/// What newer releases of KEGG call the marker K01409.
const RENAMED_MARKER: &str = "K25706";

pub(super) const METHOD: Method = Method::builtin(
    "raes",
    "Relative abundance times a Raes-style genome size",
    Family::GenomeSize,
    &[Need::Abundance, Need::Sequencing],
    |evidence| ESTIMATOR.fit_relative(evidence),
);

pub(super) const DEPTH: Method = Method::builtin(
    "raes-depth",
    "Depth over genome equivalents, from a Raes-style genome size",
    Family::GenomeSize,
    &[Need::Abundance, Need::Sequencing],
    |evidence| ESTIMATOR.fit_depth(evidence),
);

pub(super) const ESTIMATOR: Estimator = Estimator { name: "raes", is_calibrated: false, sizes };

fn sizes(evidence: &Evidence<'_>) -> Result<Vec<f64>> {
    let ids: Vec<_> =
        markers::raes().into_iter().map(String::from).chain([RENAMED_MARKER.into()]).collect();
    let markers = Located::survey(Need::Abundance.of(evidence.abundance)?, Some(&ids));
    let size = |(sample, &Sequencing { reads, read_length, .. }): (usize, &Sequencing)| {
        let reads_per_kilobase: f64 = markers.values.column(sample).iter().sum();
        let megabases = reads as f64 * read_length / 1e6;
        let density = reads_per_kilobase / 1000.0 * read_length / megabases;
        let constant = 21.2 + 4230.0 * libm::pow(read_length, -0.733);
        if density > 0.0 { 1e6 * constant / density } else { f64::NAN }
    };
    Ok(Need::Sequencing.of(evidence.sequencing)?.iter().enumerate().map(size).collect())
}
