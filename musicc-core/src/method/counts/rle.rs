//! Relative log expression: N_j = median_i Y_ij ÷ (Π_k Y_ik)^(1/n), over the features that have a
//! count in every sample.
//!
//! Anders & Huber (2010), Genome Biology 11:R106; DESeq2's `estimateSizeFactorsForMatrix`.

use super::{matrix::Matrix, method, ratios::median_ratios};
use crate::{
    Error, Note, Result, Topic,
    method::{Evidence, Fit, Method},
};

pub(super) const METHOD: Method = method("rle", "Median ratio to the geometric mean (DESeq2)", fit);

fn fit(evidence: &Evidence<'_>) -> Result<Fit> {
    let mut counts = Matrix::of(evidence)?;
    let (values, features) = (counts.table.values(), counts.rows.len());
    counts.retain_rows(|row| values.row(row).iter().all(|&count| count > 0.0));
    let complete = counts.rows.len();
    if complete == 0 {
        return Err(Error::unsuitable(
            "every feature is zero in some sample, so rle has no geometric means; use poscounts",
        ));
    }
    let mut fit = counts.scaling(median_ratios(&counts));
    if 20 * complete < features {
        fit.notes.push(Note::new(Topic::Doubt, format!(
            "rle rests on the {complete} of {features} features that have no zero; poscounts uses them all"
        )));
    }
    Ok(fit)
}
