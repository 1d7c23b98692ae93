//! Centred log ratio: ln Y_ij − mean_i ln Y_ij.
//!
//! Aitchison (1982), Journal of the Royal Statistical Society B 44:139. No pseudocount is added: a
//! zero becomes NA and stays out of the mean, as in the robust form of Martino et al. (2019),
//! mSystems 4:e00016-19.

use ndarray::{ArrayViewMut2, aview1};

use super::{matrix::Matrix, method};
use crate::{
    Note, Result, Topic, Unit,
    method::{Evidence, Fit, Method, Transform},
};

pub(super) const METHOD: Method =
    method("clr", "Centred log ratio; zeros become NA", fit).giving(Unit::LogRatio);

fn fit(evidence: &Evidence<'_>) -> Result<Fit> {
    let counts = Matrix::of(evidence)?;
    let zeros =
        counts.table.values().fold(0_usize, |zeros, &count| zeros + usize::from(count == 0.0));
    let mut fit = Fit::transforming(Centre);
    if zeros > 0 {
        fit.notes.push(Note::new(Topic::Missing, format!(
            "zeros have no logarithm and clr adds no pseudocount, so each sample is centred on its other counts; cells that became NA: {zeros}"
        )));
    }
    Ok(fit)
}

#[derive(Debug)]
struct Centre;

impl Transform for Centre {
    fn apply(&self, mut values: ArrayViewMut2<'_, f64>) {
        values.par_mapv_inplace(|count| if count > 0.0 { libm::log(count) } else { f64::NAN });
        let mut sums = vec![(0.0, 0.0); values.ncols()];
        for row in values.rows() {
            for ((sum, terms), log) in sums.iter_mut().zip(row).filter(|(_, log)| !log.is_nan()) {
                *sum += log;
                *terms += 1.0;
            }
        }
        values -= &aview1(&sums.iter().map(|(sum, terms)| sum / terms).collect::<Vec<f64>>());
    }
}
