//! Trimmed mean of M-values: N_j = 2^m × Σ_i Y_ij, where m is the precision-weighted mean of the
//! log ratios of sample j's shares to a reference sample's, without the outer 30% by ratio and 5%
//! by abundance.
//!
//! Robinson & Oshlack (2010), Genome Biology 11:R25; edgeR's `calcNormFactors`.

use libm::{exp2, log2};

use super::{
    matrix::Matrix,
    method,
    trim::{
        ABUNDANCE_TRIM, RATIO_TRIM, Ties, are_alike, first_least, richest_sample, trim, variance,
    },
    uq::upper_quartiles,
};
use crate::{
    Result,
    method::{Evidence, Fit, Method},
    stats::summary::{mean, median, those_with},
};

pub(super) const METHOD: Method = method("tmm", "Trimmed mean of log ratios (edgeR)", fit);

fn fit(evidence: &Evidence<'_>) -> Result<Fit> {
    let counts = Matrix::of(evidence)?;
    let chosen = reference_sample(&counts);
    let reference = Reference::new(&counts.column(chosen), counts.totals[chosen]);
    let divisors = counts.map_samples(|sample, column| {
        let total = counts.totals[sample];
        reference.log_ratio(column, total).map_or(f64::NAN, |m| exp2(m) * total)
    });
    let name = &counts.table.samples()[chosen];
    let cause = format!("no feature of tmm's reference sample {name} has a count");
    counts.require_positive(&divisors, &cause, "use tmmwsp or poscounts")?;
    Ok(counts.scaling(divisors))
}

/// The sample whose upper quartile, as a share of its total, is nearest the mean of them.
fn reference_sample(counts: &Matrix<'_>) -> usize {
    let mut shares = upper_quartiles(counts);
    shares.iter_mut().zip(&counts.totals).for_each(|(quartile, total)| *quartile /= total);
    if median(&mut shares.clone()) < 1e-20 {
        return richest_sample(counts);
    }
    let centre = mean(&shares);
    first_least(shares.iter().map(|share| (share - centre).abs()))
}

/// The features that have a count in the reference sample.
struct Reference(Vec<Feature>);

#[derive(Clone, Copy, Default)]
struct Feature {
    row: usize,
    share: f64,
    variance: f64,
}

impl Reference {
    fn new(column: &[f64], total: f64) -> Self {
        let present = column.iter().enumerate().filter(|(_, count)| **count > 0.0);
        let feature = |(row, &count): (usize, &f64)| Feature {
            row,
            share: count / total,
            variance: variance(count, total),
        };
        Self(present.map(feature).collect())
    }

    /// The trimmed mean, if the sample shares any feature with the reference.
    fn log_ratio(&self, column: Vec<f64>, total: f64) -> Option<f64> {
        let shared = those_with(self.0.iter().map(|&feature| (feature, column[feature.row] > 0.0)));
        if shared.is_empty() {
            return None;
        }
        let share = |feature: &Feature| column[feature.row] / total;
        let ratios: Vec<f64> = shared.iter().map(|f| share(f) / f.share).collect();
        if are_alike(&ratios) {
            return Some(0.0);
        }
        let products: Vec<f64> = shared.iter().map(|f| column[f.row] * f.share).collect();
        let abundance = |at: usize| (log2(share(&shared[at])) + log2(shared[at].share), 0.0);
        let mut keep = vec![true; shared.len()];
        trim(&ratios, RATIO_TRIM, Ties::Averaged, |at| (log2(ratios[at]), 0.0), &mut keep);
        trim(&products, ABUNDANCE_TRIM, Ties::Averaged, abundance, &mut keep);

        let (mut sum, mut weights) = (0.0, 0.0);
        for at in those_with(keep.into_iter().enumerate()) {
            let weight = 1.0 / (variance(column[shared[at].row], total) + shared[at].variance);
            sum += weight * log2(ratios[at]);
            weights += weight;
        }
        // Where ties leave nothing to average, edgeR makes no adjustment.
        Some(if weights > 0.0 { sum / weights } else { 0.0 })
    }
}
