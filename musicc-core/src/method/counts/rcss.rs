//! Reversed cumulative sum scaling: N_j is the sum of the counts at or above sample j's median.
//!
//! Pereira et al. (2018), BMC Genomics 19:274. Their printed formula has 0.5 in place of the median.

use ndarray::Zip;

use super::{matrix::Matrix, method};
use crate::method::Method;

pub(super) const METHOD: Method =
    method("rcss", "Sum of the counts at or above the median", |evidence| {
        let counts = Matrix::of(evidence)?;
        let (values, medians) = (counts.table.values(), counts.quantiles(0.5, counts.zero_rows));
        let mut sums = vec![0.0; medians.len()];
        for &row in &counts.rows {
            Zip::from(&mut sums)
                .and(values.row(row))
                .and(&medians)
                .for_each(|sum, &count, &median| *sum += if count >= median { count } else { 0.0 });
        }
        Ok(counts.scaling(sums))
    });
