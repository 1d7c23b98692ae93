//! Reads what an external method wrote, matching samples and features by name.

use itertools::Itertools;
use ndarray::Array2;
use rustc_hash::FxHashMap;

use crate::{
    Error, Result, Table,
    table::{Sheet, name_some},
};

/// Each sample's divisor, from lines that start with its name and end with a positive number or NA.
pub(super) fn factors(sheet: &Sheet, input: &Table) -> Result<Vec<f64>> {
    let names = sheet.rows.iter().map(|row| &row.cells[0]);
    let factor = |at: usize| {
        let row = &sheet.rows[at];
        match sheet.number(row, (row.cells.len() - 1).max(1))? {
            factor if factor <= 0.0 => Err(sheet.error(row, "a factor must be above zero")),
            factor => Ok(factor),
        }
    };
    let factors: Vec<f64> = find_samples(names, input)?.into_iter().map(factor).try_collect()?;
    if factors.iter().all(|factor| factor.is_nan()) {
        return Err(Error::invalid("no sample has a factor after its name"));
    }
    Ok(factors)
}

/// The values in the order of `input`; NaN for a feature that was left out.
pub(super) fn table(sheet: &Sheet, input: &Table) -> Result<Array2<f64>> {
    let columns = find_samples(sheet.rows[0].cells.iter().skip(1), input)?;
    let mut unseen = input.rows();
    let mut values = Array2::from_elem(input.values().dim(), f64::NAN);
    for row in &sheet.rows[1..] {
        let id = &row.cells[0];
        let at = unseen.remove(id.as_str()).ok_or_else(|| {
            sheet.error(row, format!("{id:?} is repeated, or is no feature of the input"))
        })?;
        for (value, column) in values.row_mut(at).iter_mut().zip(&columns) {
            *value = sheet.number(row, column + 1)?;
        }
    }
    if values.iter().all(|value| value.is_nan()) {
        return Err(Error::invalid("it holds no values"));
    }
    Ok(values)
}

/// Where each sample of `input` stands among `names`.
fn find_samples<'a>(names: impl Iterator<Item = &'a String>, input: &Table) -> Result<Vec<usize>> {
    let found: FxHashMap<&str, usize> = names.map(String::as_str).zip(0..).collect();
    let (places, absent): (Vec<usize>, Vec<_>) =
        input.samples().iter().map(|s| found.get(s.as_str()).copied().ok_or(s)).partition_result();
    if absent.is_empty() {
        return Ok(places);
    }
    Err(Error::invalid(format!(
        "it lacks the samples {}; keep their names as they are (in R, check.names = FALSE)",
        name_some(absent)
    )))
}
