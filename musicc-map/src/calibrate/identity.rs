//! Hits by their identity.

/// Bin 0 holds perfect hits, and each later one five points of identity; the last is open-ended.
pub(crate) const BINS: usize = 15;
/// One or two residues of a short read, so finer bins would say no more.
const WIDTH: f64 = 0.05;
/// Differences up to this share are taken for sequencing errors.
const ERROR_ALLOWANCE: f64 = 0.04;

/// Perfect hits and those with a sequencing error lie in this many bins. Every search finds them.
pub(super) const CLOSE_BINS: usize = 2;
/// Below this mean divergence, the few distant hits on the markers are mostly strays.
const STRAY_DISTANCE: f64 = 0.01;

/// Hits up to this divergence, about 75% identity, are no sign of lost reads.
pub(super) const LOSS_ONSET: f64 = 0.22;

/// Abundance by bin of identity.
pub(super) type Histogram = [f64; BINS];

/// The bin of a hit with this share of identical residues.
pub(crate) fn bin(identity: f64) -> usize {
    // Rounds up, but leaves a share that lies on an edge but for rounding in the lower bin.
    (((1.0 - identity) / WIDTH + 0.999) as usize).min(BINS - 1)
}

/// The least identity in a bin, though the last takes all below too.
pub(crate) fn least_identity(bin: usize) -> f64 {
    (100.0 - bin as f64 * (100.0 * WIDTH)) / 100.0
}

/// The share of differing residues in the middle of a bin, less the allowance for errors.
fn divergence(bin: usize) -> f64 {
    ((bin as f64 - 0.5) * WIDTH - ERROR_ALLOWANCE).max(0.0)
}

pub(super) fn total(hits: &Histogram) -> f64 {
    hits.iter().sum()
}

pub(super) fn add(sum: &mut Histogram, hits: &Histogram, factor: f64) {
    sum.iter_mut().zip(hits).for_each(|(sum, hits)| *sum += factor * hits);
}

pub(super) fn pool<'a>(all: impl IntoIterator<Item = &'a Histogram>) -> Histogram {
    let mut pooled = Histogram::default();
    all.into_iter().for_each(|hits| add(&mut pooled, hits, 1.0));
    pooled
}

/// The mean over the hits of a function of their divergence; zero without hits.
pub(super) fn mean(hits: &Histogram, of: impl Fn(f64) -> f64) -> f64 {
    let sum: f64 = hits.iter().enumerate().map(|(bin, weight)| weight * of(divergence(bin))).sum();
    sum / total(hits).max(f64::MIN_POSITIVE)
}

pub(super) fn mean_divergence(hits: &Histogram) -> f64 {
    mean(hits, |divergence| divergence)
}

/// How far a sample lies from the reference, by the hits on its markers.
#[derive(Debug, Clone, Copy)]
pub(super) struct Distance {
    /// Their mean divergence.
    pub mean: f64,
    /// The same, weighted by divergence. Genomes that are in the reference do not dilute it, but it
    /// falls to 0 as they come to be all of the sample.
    pub of_unknown: f64,
}

pub(super) fn distance(hits: &[Histogram], markers: &[usize]) -> Distance {
    let pooled = pool(markers.iter().map(|&marker| &hits[marker]));
    let (first, second) = (mean_divergence(&pooled), mean(&pooled, |x| x * x));
    Distance { mean: first, of_unknown: second / first.max(STRAY_DISTANCE) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_error_in_a_read_is_no_divergence() {
        assert_eq!([1.0, 32.0 / 33.0, 0.9, 0.89, 0.0].map(bin), [0, 1, 2, 3, BINS - 1]);
        assert_eq!(divergence(bin(32.0 / 33.0)), 0.0);
        assert!((divergence(bin(0.72)) - 0.235).abs() < 1e-12);
    }
}
