//! Points out a column of numbers that describes the rows, but has a name that does not say so.
//!
//! Samples agree on which features are common, and such a column does not. Nor may a blank, so the
//! column is kept.

use itertools::Itertools;

use super::Grid;
use crate::{
    Note, Remedy, Topic,
    stats::{
        rank::ranks,
        summary::{finite, median, pearson},
    },
    table::{Options, name_some},
};

/// Annotations stand before or after the samples, so this many columns at each end are judged.
const AT_EACH_END: usize = 4;
/// With this many rows, a correlation has a standard error of 0.1 at most.
const LEAST_ROWS: usize = 100;
const MOST_ROWS: usize = 1000;
/// A column's best rank correlation with another is below the first, where the median is above the second.
const UNLIKE: f64 = 0.3;
const ALIKE: f64 = 0.7;

/// Names the columns that are plainly unlike the others.
pub(super) fn note(grid: &Grid, options: &Options) -> Option<Note> {
    let (height, width) = (grid.ids.len(), grid.samples.len());
    if height < LEAST_ROWS || !options.value_columns.is_empty() {
        return None;
    }
    let rows = (0..height).step_by(height.div_ceil(MOST_ROWS));
    let ranked = |column: usize| {
        // `max` turns a missing value into 0.
        let values = rows.clone().map(|row| grid.row(row)[column].max(0.0)).collect_vec();
        (&grid.samples[column], ranks(&values).ranks)
    };
    let ends = (0..width).filter(|&column| column.min(width - 1 - column) < AT_EACH_END);
    let columns = ends.map(ranked).collect_vec();
    let best = |(name, own): &(&String, Vec<f64>)| {
        let others = columns.iter().filter(|other| other.0 != *name);
        others.map(|other| pearson(own, &other.1)).fold(f64::NAN, f64::max)
    };
    let best = columns.iter().map(best).collect_vec();
    let unlike = columns.iter().zip(&best).filter(|(_, best)| **best < UNLIKE);
    let names = name_some(unlike.map(|(column, _)| column.0));
    (!names.is_empty() && median(&mut finite(&best)) > ALIKE).then(|| {
        let text = format!(
            "kept as samples, although their values do not follow the others' and may describe the rows: {names}"
        );
        Note::new(Topic::Doubt, text).remedy(Remedy::ValueColumns)
    })
}
