//! How closely the organisms behind a species' reads are related to it.
//!
//! One read says little: a third of the reads of a sister species match perfectly. But the identities
//! of all reads together are a mixture of known shapes, one for each degree of kinship, and the
//! weights of these are fitted by expectation maximization.

use super::placement::keep_shares;
use crate::{
    calibrate::{IDENTITY_BINS, identity_bin},
    tally::origins::{BANDS, band},
    taxonomy::Rank,
};

/// Fragments by the bin of their identity.
pub(super) type Histogram = [f64; IDENTITY_BINS];

/// One degree of kinship. A read's differing residues follow a negative binomial law.
#[derive(Clone, Copy)]
struct Degree {
    /// The mean share of residues that differ, sequencing errors included.
    divergence: f64,
    /// The law's shape: low if genes differ much in how conserved they are.
    evenness: f64,
}

/// The species itself, from its very genome read without errors to another strain. Only the one that
/// fits best takes part, since a mixture of them would pass for a sister species.
#[rustfmt::skip]
const OWN: [Degree; 7] = [
    Degree { divergence: 0.001, evenness: 10.0 },
    Degree { divergence: 0.004, evenness: 10.0 },
    Degree { divergence: 0.007, evenness: 10.0 },
    Degree { divergence: 0.011, evenness: 3.0 },
    Degree { divergence: 0.016, evenness: 2.0 },
    Degree { divergence: 0.022, evenness: 10.0 },
    Degree { divergence: 0.024, evenness: 2.5 },
];
/// Other organisms, as real genomes show them, and the lowest rank that such kin tend to share.
#[rustfmt::skip]
const KIN: [(Degree, Option<Rank>); 6] = [
    (Degree { divergence: 0.065, evenness: 0.9 },  Some(Rank::Genus)),
    (Degree { divergence: 0.11,  evenness: 1.6 },  Some(Rank::Genus)),
    (Degree { divergence: 0.17,  evenness: 2.5 },  Some(Rank::Genus)),
    (Degree { divergence: 0.25,  evenness: 4.0 },  Some(Rank::Family)),
    (Degree { divergence: 0.32,  evenness: 8.0 },  Some(Rank::Phylum)),
    (Degree { divergence: 0.42,  evenness: 30.0 }, None),
];
/// The first of [`KIN`], which are easily taken for the species itself.
const SISTERS: usize = 2;
/// A fit has the species and then its kin.
const PARTS: usize = 1 + KIN.len();

/// Fewer fragments than this show no shape.
const FEWEST_READS: f64 = 10.0;
/// A rank that gets less than this share of a band's reads is taken for noise of the fit.
const NOISE: f64 = 0.03;
/// A fit ends when a round moves less than this share of the reads, or after so many.
const TOLERANCE: f64 = 1e-4;
const MAX_ROUNDS: usize = 100;
/// The residues of a read of unknown length.
const USUAL_RESIDUES: f64 = 40.0;

impl Degree {
    /// The chance of each bin for a read of so many `residues`.
    fn shape(self, residues: f64) -> Histogram {
        let Self { divergence, evenness } = self;
        let (mean, mut shape, mut chance) = (divergence * residues, Histogram::default(), 1.0);
        for differing in (0..=residues as u32).map(f64::from) {
            // Reads differ in length, so a count may fall in a neighbouring bin.
            for length in [0.9 * residues, residues, 1.1 * residues] {
                shape[identity_bin(1.0 - differing / length)] += chance;
            }
            chance *= (differing + evenness) / (differing + 1.0) * mean / (mean + evenness);
        }
        let total: f64 = shape.iter().sum();
        shape.map(|chance| chance / total + f64::EPSILON)
    }
}

/// The shapes of all degrees, for reads of one length.
pub(super) struct Shapes {
    own: [Histogram; OWN.len()],
    kin: [Histogram; KIN.len()],
}

/// A mixture that was fitted to some reads.
struct Fit {
    shapes: [Histogram; PARTS],
    /// The reads of each part.
    weights: [f64; PARTS],
    /// The reads that it gives each bin.
    expected: Histogram,
}

impl Shapes {
    pub fn new(compared_bases: f64) -> Self {
        let residues =
            if compared_bases >= 3.0 { (compared_bases / 3.0).floor() } else { USUAL_RESIDUES };
        Self {
            own: OWN.map(|degree| degree.shape(residues)),
            kin: KIN.map(|(degree, _)| degree.shape(residues)),
        }
    }

    /// For each band, the ranks at which a species' `reads` can be placed, and the share of each.
    pub fn ranks(&self, reads: &Histogram) -> [Vec<(Option<Rank>, f64)>; BANDS] {
        if reads.iter().sum::<f64>() < FEWEST_READS {
            return std::array::from_fn(|_| vec![(None, 1.0)]);
        }
        let Fit { shapes, weights, expected } =
            self.with_species(reads).unwrap_or_else(|| self.fit(Histogram::default(), reads));
        std::array::from_fn(|of_band| {
            let mut ranks: Vec<(Option<Rank>, f64)> = Vec::new();
            let of_parts = [Some(Rank::Species)].into_iter().chain(KIN.map(|(_, rank)| rank));
            for (part, rank) in of_parts.enumerate() {
                let bins = (0..IDENTITY_BINS).filter(|&bin| band(bin) == of_band);
                let share = |bin: usize| weights[part] * shapes[part][bin] / expected[bin];
                let reads = bins.map(|bin| reads[bin] * share(bin)).sum();
                match ranks.last_mut().filter(|last| last.0 == rank) {
                    Some(last) => last.1 += reads,
                    None => ranks.push((rank, reads)),
                }
            }
            keep_shares(&mut ranks, NOISE);
            ranks
        })
    }

    /// The best fit that has the species itself, if it shows that the species is there.
    fn with_species(&self, reads: &Histogram) -> Option<Fit> {
        let close = reads.iter().enumerate().filter(|&(bin, _)| band(bin) == 0);
        if close.map(|(_, reads)| reads).sum::<f64>() < FEWEST_READS {
            return None;
        }
        let fits = self.own.iter().map(|&own| self.fit(own, reads)).map(|fit| {
            let terms = reads.iter().zip(fit.expected).map(|(n, mean)| n * libm::log(mean));
            (terms.sum::<f64>(), fit)
        });
        let (_, best) = fits.max_by(|a, b| a.0.total_cmp(&b.0))?;
        // The shapes are too rough to find a species beneath more reads of a sister.
        let sisters: f64 = best.weights[1..=SISTERS].iter().sum();
        (best.weights[0] >= sisters.max(FEWEST_READS)).then_some(best)
    }

    fn fit(&self, own: Histogram, reads: &Histogram) -> Fit {
        let shapes = std::array::from_fn(|part| if part == 0 { own } else { self.kin[part - 1] });
        let (mut fit, total) = (Fit::new(shapes, [1.0; PARTS]), reads.iter().sum::<f64>());
        for _ in 0..MAX_ROUNDS {
            let (mut weights, mut moved) = ([0.0; PARTS], 0.0);
            for bin in 0..IDENTITY_BINS {
                let ratio = reads[bin] / fit.expected[bin];
                for part in 0..PARTS {
                    weights[part] += fit.weights[part] * shapes[part][bin] * ratio;
                }
            }
            weights.iter().zip(fit.weights).for_each(|(new, old)| moved += (new - old).abs());
            fit = Fit::new(shapes, weights);
            if moved < TOLERANCE * total {
                break;
            }
        }
        fit
    }
}

impl Fit {
    fn new(shapes: [Histogram; PARTS], weights: [f64; PARTS]) -> Self {
        let mut expected = Histogram::default();
        for (shape, weight) in shapes.iter().zip(weights) {
            expected.iter_mut().zip(shape).for_each(|(sum, chance)| *sum += weight * chance);
        }
        Self { shapes, weights, expected }
    }
}
