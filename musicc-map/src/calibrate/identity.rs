//! Hits by their identity.

/// Bin 0 holds perfect hits, and each later one five points of identity; the last is open-ended.
pub(crate) const BINS: usize = 15;
const WIDTH: f64 = 0.05;
/// Differences up to this share are taken for sequencing errors.
const ERROR_ALLOWANCE: f64 = 0.04;

/// Abundance by bin of identity.
pub(super) type Histogram = [f64; BINS];

/// The bin of a hit with this share of identical residues.
pub(crate) fn bin(identity: f64) -> usize {
    (((1.0 - identity) / WIDTH + 0.999) as usize).min(BINS - 1)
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

/// The means of the hits' divergence, its square and its cube; zero without hits.
pub(super) fn moments(hits: &Histogram) -> [f64; 3] {
    let mut sums = [0.0; 3];
    for (bin, &weight) in hits.iter().enumerate() {
        let x = divergence(bin);
        sums = [sums[0] + weight * x, sums[1] + weight * x * x, sums[2] + weight * x * x * x];
    }
    let total = total(hits).max(f64::MIN_POSITIVE);
    sums.map(|sum| sum / total)
}

/// A sample's distance from the reference: the mean divergence of the hits on its markers.
pub(super) fn distance(hits: &[Histogram], markers: &[usize]) -> f64 {
    let mut pooled = Histogram::default();
    markers.iter().for_each(|&marker| add(&mut pooled, &hits[marker], 1.0));
    moments(&pooled)[0]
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
