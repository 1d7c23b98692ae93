//! A sample's depth, from its markers and from the genomes that it hit.
//!
//! The markers hold for any organism, but have under 2% of the reads. A genome that is in the
//! reference shows its depth on all its widespread genes, which have ten times as many. The two are
//! weighted by the inverse of their variances, and that of the second grows with the share of distant
//! hits. It is dropped if the markers contradict it.

use super::{member::Matched, scale::Scale};

/// What the genes' depth may err by, for each share of the hits that is distant or on no single genome.
const ERROR_OF_DISTANT: f64 = 2.5;
/// Up to this share of distant hits are strays from the genomes themselves, and count only once.
const STRAY: f64 = 0.005;
/// The prior odds that the genes' depth is wrong although hits are close, as when the reference
/// holds two incomplete genomes of one species.
const ODDS_OF_WRONG: f64 = 0.01;
/// What two sound depths differ by, beyond counting.
const LEEWAY: f64 = 0.02;
/// Reads on genes of uneven lengths vary this many times as much as their number does.
const UNEVEN: f64 = 1.5;

/// What the widespread genes and the markers got.
#[derive(Debug, Clone, Copy)]
pub(super) struct Widespread {
    /// Independent reads, on all and on the markers.
    pub reads: f64,
    pub marker_reads: f64,
    /// The share of them that are distant from their hits.
    pub distant: f64,
}

pub(super) fn combine(markers: Scale, matched: &Matched, genes: Widespread) -> Scale {
    if matched.gene_depth <= 0.0 {
        return markers;
    }
    let unknown = ERROR_OF_DISTANT * (genes.distant - STRAY).max(0.0)
        + genes.distant.min(STRAY)
        + matched.pooled;
    let variance = UNEVEN / genes.reads + unknown * unknown;
    let own = markers.relative_error * markers.relative_error;
    let gap = matched.gene_depth / matched.marker_depth - 1.0;
    // Markers that genomes have twice raise the pooled depth by more than their scatter shows.
    // Organisms that count for two genomes raise the other.
    let bias = matched.marker_depth / markers.depth - 1.0;
    let (too_high, doubled) = (bias.min(0.0), bias.max(0.0));
    let surprise = gap * gap / (UNEVEN / genes.marker_reads + LEEWAY * LEEWAY + unknown * unknown)
        + doubled * doubled / (own + LEEWAY * LEEWAY);
    let trust = 1.0 / (1.0 + ODDS_OF_WRONG * libm::exp(surprise / 2.0));
    let own_in_all = own + (too_high * too_high - unknown * unknown).max(0.0);
    let weight = trust * own_in_all / (own_in_all + variance);
    Scale {
        depth: markers.depth + weight * (matched.gene_depth - markers.depth),
        relative_error: ((1.0 - weight) * own + weight * variance.min(own)).sqrt(),
        ..markers
    }
}
