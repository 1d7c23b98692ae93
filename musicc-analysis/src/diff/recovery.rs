//! What is recovered when the controls come from another study (Manor & Borenstein 2015, Figure 8C).

use itertools::Itertools;
use musicc_core::{Error, Result, Table};
use ndarray::Array2;

use super::{Contrast, Finding, ranking};

/// The `other` study's samples beside the cases of `table`, whose columns are the `contrast`'s.
///
/// It keeps the rows of `table`. One that the other study lacks is missing in every sample, since
/// absence from a table may come from its database or filters.
pub(super) fn with_other_controls(
    table: &Table,
    contrast: &Contrast,
    other: &Table,
) -> Result<(Table, Contrast)> {
    let index = other.rows();
    let rows = table.features().iter().map(|id| index.get(id.as_str()).copied()).collect_vec();
    if rows.iter().all(Option::is_none) {
        return Err(Error::unsuitable("the two tables share no feature"));
    }
    let levels = contrast.two_levels().ok_or_else(|| Error::invalid("it needs two groups"))?;
    let cases = contrast.group.classes().into_iter().positions(|level| level == 1).collect_vec();
    let (controls, width) = (other.samples().len(), other.samples().len() + cases.len());
    let (ours, theirs) = (table.values(), other.values());
    let values = Array2::from_shape_fn((rows.len(), width), |(row, column)| match rows[row] {
        None => f64::NAN,
        Some(their_row) if column < controls => theirs[[their_row, column]],
        Some(_) => ours[[row, cases[column - controls]]],
    });
    let names = (other.samples().iter().map(|name| format!("{name} (other study)")))
        .chain(cases.iter().map(|&case| table.samples()[case].clone()));
    let joined = Table::new(table.features().to_vec(), names.collect(), values, table.unit())?;
    let is_case = (0..width).map(|column| column >= controls).collect_vec();
    Ok((joined, Contrast::of_groups(levels, &is_case)))
}

/// How many of the `original` associated rows are among as many of the most significant associated
/// rows `again`. The cap keeps a flood of differences between studies from counting as recovery.
pub(super) fn recovered(original: &[Finding], again: &[Finding], fdr: f64) -> usize {
    let count = original.iter().filter(|finding| finding.is_associated(fdr)).count();
    let best = ranking(again).into_iter().filter(|&row| again[row].is_associated(fdr)).take(count);
    best.filter(|&row| original[row].is_associated(fdr)).count()
}
