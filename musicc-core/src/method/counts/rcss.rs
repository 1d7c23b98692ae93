//! Reversed cumulative sum scaling: N_j is the sum of the counts at or above sample j's median.
//!
//! Pereira et al. (2018), BMC Genomics 19:274. Their printed formula has 0.5 in place of the median.

use super::{matrix::Matrix, method};
use crate::{method::Method, stats::summary::median};

pub(super) const METHOD: Method =
    method("rcss", "Sum of the counts at or above the median", |evidence| {
        let counts = Matrix::of(evidence)?;
        Ok(counts.scaling(counts.map_samples(|_, column| {
            let mut all = column.clone();
            all.resize(column.len() + counts.zero_rows, 0.0);
            let median = median(&mut all);
            column.iter().map(|&count| if count >= median { count } else { 0.0 }).sum()
        })))
    });
