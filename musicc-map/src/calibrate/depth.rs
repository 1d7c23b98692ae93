//! A sample's depth, from its markers and from the genomes that it hit.
//!
//! The markers hold for any organism, but have under 2% of the reads. A genome that is in the
//! reference shows its depth on all its widespread genes, which have ten times as many. The two are
//! weighted by the inverse of their variances, and that of the second grows with the share of distant
//! hits. It is dropped if the markers contradict it, and leaves out the KOs that were gained or lost.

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

/// A KO was gained or lost if it is this many standard deviations from what its genomes should give. The
/// deviation is that of counting, and this share of its value.
const CHANGED: (f64, f64) = (3.0, 0.05);
/// Leaving out those KOs moves the depth, and so what the others should give.
const ROUNDS: usize = 3;

/// The hits on one of the widespread KOs or markers, in fragments per kilobase.
#[derive(Debug, Clone, Copy)]
pub(super) struct Gene {
    pub found: f64,
    pub per_read: f64,
}

/// What the widespread genes and the markers got.
#[derive(Debug, Clone)]
pub(super) struct Widespread {
    pub each: Vec<Gene>,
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
    let gene_depth = matched.gene_depth * without_changed(&genes.each, &matched.expected);
    let gap = gene_depth / matched.marker_depth - 1.0;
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
        depth: markers.depth + weight * (gene_depth - markers.depth),
        relative_error: ((1.0 - weight) * own + weight * variance.min(own)).sqrt(),
        ..markers
    }
}

/// The factor by which the depth changes if only the KOs count that have about what is `expected`.
fn without_changed(genes: &[Gene], expected: &[f64]) -> f64 {
    let ratio = |counts: &dyn Fn(&Gene, f64) -> bool| {
        let counted = genes.iter().zip(expected).filter(|(gene, due)| counts(gene, **due));
        let (found, due) =
            counted.fold((0.0, 0.0), |sums, (gene, due)| (sums.0 + gene.found, sums.1 + due));
        Some(found / due).filter(|ratio: &f64| ratio.is_normal())
    };
    let Some(of_all) = ratio(&|_, _| true) else { return 1.0 };
    let of_usual = (0..ROUNDS).fold(of_all, |last, _| {
        let is_usual = |gene: &Gene, due: f64| {
            let (reads, due) = (gene.found / gene.per_read, last * due / gene.per_read);
            // The square root of a count has a standard deviation of a half.
            let deviation = (1.0 + CHANGED.1 * CHANGED.1 * due).sqrt() / 2.0;
            (reads.sqrt() - due.sqrt()).abs() <= CHANGED.0 * deviation
        };
        ratio(&is_usual).unwrap_or(last)
    });
    of_usual / of_all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gained_and_lost_kos_do_not_move_the_depth() {
        let expected = Vec::from_iter((0..100).map(|ko| f64::from(100 + ko)));
        for (changed, fold) in [(0, 1.0), (10, 2.0), (5, 8.0), (20, 0.3)] {
            let found = |ko: usize| expected[ko] * if ko < changed { fold } else { 1.0 };
            let genes = Vec::from_iter((0..100).map(|ko| Gene { found: found(ko), per_read: 0.5 }));
            let depth = (0..100).map(found).sum::<f64>() / expected.iter().sum::<f64>();
            assert!((depth * without_changed(&genes, &expected) - 1.0).abs() < 1e-9, "{fold}");
        }
        assert_eq!(without_changed(&[Gene { found: 0.0, per_read: 1.0 }], &[0.0]), 1.0);
    }
}
