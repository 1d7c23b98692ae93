//! Infers reads from a table of abundances, whose smallest values stand for single reads.

use itertools::{Itertools, izip};
use musicc_core::{
    Table,
    stats::summary::{known, median, quantile},
};
use ndarray::{ArrayView1, ArrayView2, Axis, parallel::prelude::*};

/// A sample's single read is this quantile of its values above zero, which ignores a few strays.
const SINGLE_READ: f64 = 0.01;
/// In a smaller table, the smallest values say more about its features than about depth.
const FEWEST_FEATURES: usize = 300;
/// A gene that is this much shorter than the typical one is rare. A larger least value is more
/// likely several reads.
const SHORTEST: f64 = 6.0;
/// Columns that share a line of the cache.
const COLUMNS_AT_ONCE: usize = 8;

/// What the smallest values of a table say.
pub(super) struct Inferred {
    /// The value of a single read in each sample, on one of the longer genes.
    pub of_samples: Vec<f64>,
    /// The features above zero in each sample.
    detected: Vec<usize>,
}

impl Inferred {
    /// Gives nothing for a table that is small or has no zeros, as it shows no limit of detection.
    pub fn new(table: &Table) -> Option<Self> {
        let values = table.values();
        if values.nrows() < FEWEST_FEATURES || !values.iter().any(|&value| value == 0.0) {
            return None;
        }
        let of_columns = |columns: ArrayView2<'_, f64>| {
            let mut above_zero = vec![Vec::new(); columns.ncols()];
            for row in columns.rows() {
                izip!(&mut above_zero, row)
                    .filter(|(_, x)| **x > 0.0)
                    .for_each(|(all, &x)| all.push(x));
            }
            above_zero.iter_mut().map(|all| (quantile(all, SINGLE_READ), all.len())).collect_vec()
        };
        let chunks = values.axis_chunks_iter(Axis(1), COLUMNS_AT_ONCE).into_par_iter();
        let (of_samples, detected) =
            chunks.map(of_columns).collect::<Vec<_>>().into_iter().flatten().unzip();
        Some(Self { of_samples, detected })
    }

    /// Whether the samples that would be thinned detect more features, as deeper ones must.
    pub fn bears_out(&self, kept: &[f64]) -> bool {
        let mean = |weight: fn(f64) -> f64| {
            let parts = izip!(kept, &self.detected).filter(|(_, detected)| **detected > 0);
            let parts =
                parts.map(|(&kept, &detected)| (weight(kept), weight(kept) * detected as f64));
            let (weights, sum) =
                parts.fold((0.0, 0.0), |all, part| (all.0 + part.0, all.1 + part.1));
            sum / weights
        };
        mean(|kept| 1.0 - kept) > mean(|kept| kept)
    }

    /// The value of a single read on each feature, as a multiple of its sample's. It differs with
    /// gene length, and is taken from the shallow samples, which the others are to resemble.
    pub fn of_features(&self, table: &Table, kept: &[f64]) -> Vec<f64> {
        let (shallow, deep): (Vec<_>, Vec<_>) = (0..kept.len()).partition(|&s| kept[s] >= 0.5);
        let both = |values| [&shallow, &deep].map(|samples| self.single_read(values, samples));
        let singles: Vec<_> = table.values().outer_iter().into_par_iter().map(both).collect();
        let typical = median(&mut known(singles.iter().map(|[shallow, _]| shallow))).max(1.0);
        // Deep samples have fewer single reads, so their smallest values are on another scale.
        let scale = median(&mut known(singles.iter().map(|[shallow, deep]| shallow / deep)));
        let best = |&[shallow, deep]: &[f64; 2]| {
            let guesses = [shallow, deep * scale];
            let guess = guesses.into_iter().find(|guess| !guess.is_nan()).unwrap_or(typical);
            guess.min(SHORTEST * typical)
        };
        singles.iter().map(best).collect()
    }

    /// The median of a feature's least values in these `samples`, if some of them miss it. Those are
    /// then most likely single reads.
    fn single_read(&self, values: ArrayView1<'_, f64>, samples: &[usize]) -> f64 {
        let sizes = samples.iter().map(|&sample| values[sample] / self.of_samples[sample]);
        let mut above_zero = sizes.clone().filter(|&size| size > 0.0).collect_vec();
        let least = above_zero.iter().copied().fold(f64::NAN, f64::min);
        above_zero.retain(|&size| size < 2.0 * least);
        if sizes.into_iter().any(|size| size == 0.0) { median(&mut above_zero) } else { f64::NAN }
    }
}
