//! Relative abundance: length-corrected abundance ÷ its sum in the sample.
//!
//! This is the compositional baseline of Manor & Borenstein (2015), Genome Biology 16:53.

use super::{Evidence, Family, Fit, Method, Need};
use crate::{Error, Note, Result, Topic};

pub(super) const METHOD: Method = Method::builtin(
    "relative",
    "Length-corrected abundance divided by its sum",
    Family::Plain,
    &[Need::Abundance],
    fit,
);

fn fit(evidence: &Evidence<'_>) -> Result<Fit> {
    let table = Need::Abundance.of(evidence.abundance)?;
    let mut sums = vec![0.0; table.samples().len()];
    for row in table.values().rows() {
        for (sum, &value) in sums.iter_mut().zip(row) {
            *sum += if value.is_nan() { 0.0 } else { value };
        }
    }
    let mut notes = Vec::new();
    for (sum, sample) in sums.iter_mut().zip(table.samples()).filter(|(sum, _)| **sum <= 0.0) {
        *sum = f64::NAN;
        notes.push(Note::new(
            Topic::Missing,
            format!("sample {sample} holds no abundance, so it is NA"),
        ));
    }
    if notes.len() == sums.len() {
        return Err(Error::unsuitable("no sample holds any abundance; check the table"));
    }
    Ok(Fit { notes, ..Fit::scaling(sums) })
}
