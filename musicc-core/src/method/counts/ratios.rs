//! The median ratio to each feature's geometric mean, on which `rle` and `poscounts` rest.

use ndarray::ArrayView1;
use rayon::prelude::*;

use super::matrix::{Matrix, middle};

/// Each sample's median, over its positive counts, of count ÷ the feature's geometric mean.
///
/// A zero counts as 1 in the geometric mean. As in DESeq2, the median is taken of the logarithms.
pub(super) fn median_ratios(counts: &Matrix<'_>) -> Vec<f64> {
    let values = counts.table.values();
    let means: Vec<f64> = counts.rows.par_iter().map(|&r| geometric_mean(values.row(r))).collect();
    counts.map_samples(|_, mut ratios| {
        ratios.iter_mut().zip(&means).for_each(|(count, mean)| *count /= mean);
        ratios.retain(|&ratio| ratio > 0.0);
        middle(&mut ratios).map_or(f64::NAN, |(low, high)| low.sqrt() * high.sqrt())
    })
}

fn geometric_mean(counts: ArrayView1<'_, f64>) -> f64 {
    // A logarithm is taken only when the running product nears the ends of the range of floats.
    let (mut logs, mut product) = (0.0, 1.0);
    for &count in &counts {
        let next = product * if count > 0.0 { count } else { 1.0 };
        if (1e-300..1e300).contains(&next) || count == 0.0 {
            product = next;
        } else {
            logs += libm::log(product);
            product = count;
        }
    }
    libm::exp((logs + libm::log(product)) / counts.len() as f64)
}
