//! The largest table that is read.

use crate::{Cause, Error, Result};

const MAX_ROWS: usize = 20_000_000;
pub(super) const MAX_COLUMNS: usize = 1_000_000;
/// 4 GB of values, or 25,000 KOs in 20,000 samples.
pub(super) const MAX_CELLS: usize = 500_000_000;

/// Fails if a table that has at least these rows and columns is past a limit.
pub(super) fn check(rows: usize, columns: usize) -> Result<()> {
    let (limit, what) = if rows > MAX_ROWS {
        (MAX_ROWS, "rows")
    } else if columns > MAX_COLUMNS {
        (MAX_COLUMNS, "columns")
    } else if rows.saturating_mul(columns) > MAX_CELLS {
        (MAX_CELLS, "cells")
    } else {
        return Ok(());
    };
    let millions = limit / 1_000_000;
    Err(Error::new(
        Cause::Limit,
        format!(
            "the table has more than the limit of {millions} million {what}; split or filter it"
        ),
    ))
}

/// Makes room in `values` for a table of this shape, within the limits and the memory at hand.
pub(super) fn reserve(values: &mut Vec<f64>, rows: usize, columns: usize) -> Result<()> {
    check(rows, columns)?;
    let more = (rows * columns).saturating_sub(values.len());
    values.try_reserve(more).or_else(|_| values.try_reserve_exact(more)).map_err(|_| {
        let message = format!(
            "there is not enough memory for {rows} × {columns} values; split or filter the table"
        );
        Error::new(Cause::Limit, message)
    })
}
