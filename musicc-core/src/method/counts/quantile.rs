//! Quantile normalization: the count of each rank in a sample becomes the median, over the samples,
//! of the counts of that rank.
//!
//! Pereira et al. (2018), BMC Genomics 19:274. Ties are ranked at random, and of two middle values
//! one is drawn, so counts stay whole. A feature that is zero in every sample stays zero.

use ndarray::ArrayViewMut2;
use rand::{RngExt, seq::SliceRandom};
use rayon::prelude::*;

use super::{
    matrix::{Matrix, at_rank, change_samples, middle},
    method,
};
use crate::{
    Result,
    method::{Evidence, Fit, Method, Transform},
    random,
    stats::sort::{sort, sort_by_bits},
};

pub(super) const METHOD: Method =
    method("quantile", "Gives every sample the median distribution", fit);

fn fit(evidence: &Evidence<'_>) -> Result<Fit> {
    let counts = Matrix::of(evidence)?;
    let (samples, ranks) = (counts.positives(), counts.rows.len());
    let middle_at = |values: &mut Vec<f64>, rank| {
        values.clear();
        values.extend(samples.iter().map(|positives| at_rank(positives, rank, ranks)));
        middle(values)
    };
    let middles: Vec<_> = (0..ranks).into_par_iter().map_init(Vec::new, middle_at).collect();
    let mut stream = random::stream(evidence.seed, "quantile reference", &[]);
    let mut reference: Vec<f64> = middles
        .into_iter()
        .flatten()
        .map(|(low, high)| if stream.random() { low } else { high })
        .collect();
    // The draws can put neighbouring ranks out of order.
    sort(&mut reference);
    Ok(Fit::transforming(Ranks { rows: counts.rows, reference, seed: evidence.seed }))
}

#[derive(Debug)]
struct Ranks {
    rows: Vec<usize>,
    /// The value of each rank.
    reference: Vec<f64>,
    seed: u64,
}

impl Transform for Ranks {
    fn apply(&self, values: ArrayViewMut2<'_, f64>) {
        change_samples(values, &self.rows, |sample, column| {
            let mut stream = random::stream(self.seed, "quantile ties", &[sample as u64]);
            let mut order: Vec<(u64, usize)> =
                column.iter().map(|c| c.to_bits() << 1).zip(0..).collect();
            order.shuffle(&mut stream);
            sort_by_bits(&mut order, |&(count, _)| count);
            order.iter().zip(&self.reference).for_each(|(&(_, row), &value)| column[row] = value);
        });
    }
}
