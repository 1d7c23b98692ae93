//! Tells the gaps that an outer join leaves from missing values.
//!
//! Tools list only what they found, so tables joined from their files have gaps and not one zero.
//! Log ratios have no zero either, but their gaps are missing values.

use super::Grid;
use crate::{
    Note, Remedy, Topic,
    table::{Options, Reading},
};

/// NA is also written for values that are truly missing. It is a join's only if it is scattered
/// over this many rows, and over one row in this many.
const LEAST_ROWS: usize = 10;
const ONE_ROW_IN: usize = 20;

/// Reads the `missing` cells of `grid`, of which `empty` hold no text, as 0 or leaves them missing.
pub(super) fn settle(grid: &mut Grid, missing: usize, empty: usize, options: &Options) {
    if missing == 0 {
        return;
    }
    let (width, mut filled) = (grid.samples.len(), 0);
    if options.has(Reading::EmptyZero) {
        return grid
            .values
            .iter_mut()
            .filter(|value| value.is_nan())
            .for_each(|value| *value = 0.0);
    } else if !options.has(Reading::EmptyMissing)
        && options.log_base().is_none()
        && !grid.values.iter().any(|&value| value <= 0.0)
    {
        // No join leaves a whole row or sample blank.
        let is_known = |value: &f64| !value.is_nan();
        let samples: Vec<bool> =
            (0..width).map(|s| grid.values.iter().skip(s).step_by(width).any(is_known)).collect();
        let has_gap = |row: &[f64]| {
            row.iter().any(is_known)
                && row.iter().zip(&samples).any(|(v, &known)| known && v.is_nan())
        };
        let rows = grid.values.chunks(width).filter(|row| has_gap(row)).count();
        if empty == missing || rows >= LEAST_ROWS.max(grid.ids.len() / ONE_ROW_IN) {
            for row in grid.values.chunks_mut(width).filter(|row| has_gap(row)) {
                let gaps =
                    row.iter_mut().zip(&samples).filter(|(value, known)| **known && value.is_nan());
                filled += gaps.map(|(value, _)| *value = 0.0).count();
            }
        }
    }
    if filled > 0 {
        let text = format!(
            "empty or NA cells that count as 0, since no cell is 0, as after a join: {filled}"
        );
        grid.guessed(text, Remedy::EmptyCells);
    }
    if missing > filled {
        let text = format!(
            "cells that are empty or NA, and count as missing, not as 0: {}",
            missing - filled
        );
        grid.notes.push(Note::new(Topic::Missing, text).remedy(Remedy::EmptyCells));
    }
}
