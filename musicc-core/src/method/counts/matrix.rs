//! The checked counts on which every count method is fitted.

use std::borrow::Cow;

use ndarray::{Array1, ArrayView2, ArrayViewMut2, Axis, Zip};
use rayon::prelude::*;

use super::Memo;
use crate::{
    Error, Result, Table,
    method::{Evidence, Fit, Need},
    stats::{
        sort::sort,
        summary::{interpolate, mean, quantile, those_with},
    },
    table::{name_some, number},
};

/// Tables are stored row by row, so columns are copied out this many at a time.
const COLUMNS_PER_COPY: usize = 16;

/// Counts that are not negative, with at least one in each sample.
pub(super) struct Matrix<'a> {
    pub table: &'a Table,
    /// The rows that have a count in some sample.
    pub rows: Vec<usize>,
    /// How many rows are zero in every sample. Any others are NA in every sample.
    pub zero_rows: usize,
    /// Each sample's sum.
    pub totals: Vec<f64>,
    memo: Option<&'a Memo<'a>>,
}

impl<'a> Matrix<'a> {
    pub fn of(evidence: &Evidence<'a>) -> Result<Self> {
        let table = Need::Counts.of(evidence.counts)?;
        let memo = evidence.memo.filter(|memo| std::ptr::eq(memo.table(), table));
        let Some(Memo { checked, .. }) = memo else { return Self::check(table) };
        let check = || Self::check(table).map(|own| (own.rows, own.zero_rows, own.totals));
        let (rows, zero_rows, totals) = checked.get_or_init(check).clone()?;
        Ok(Self { table, rows, zero_rows, totals, memo })
    }

    fn check(table: &'a Table) -> Result<Self> {
        let (mut rows, mut zero_rows) = (Vec::new(), 0);
        let mut totals = Array1::zeros(table.samples().len());
        let mut lost = totals.clone();
        for (index, row) in table.values().rows().into_iter().enumerate() {
            if row.fold(true, |all, &value| all & (value >= 0.0)) {
                Zip::from(&mut totals).and(&mut lost).and(row).for_each(add_exactly);
                if row.iter().any(|&value| value > 0.0) {
                    rows.push(index);
                } else {
                    zero_rows += 1;
                }
            } else if !row.iter().all(|value| value.is_nan()) {
                let at = row.iter().take_while(|&&value| value >= 0.0).count();
                return Err(Error::unsuitable(format!(
                    "{} is {} in sample {}, which is no count; write 0 where nothing was found, or remove the sample",
                    table.features()[index],
                    number(row[at]),
                    table.samples()[at]
                )));
            }
        }
        if rows.is_empty() {
            return Err(Error::unsuitable(
                "the table holds no counts; check that it is the right one",
            ));
        }
        let counts = Self { table, rows, zero_rows, totals: (totals + lost).to_vec(), memo: None };
        let remedy = "remove empty samples, which no method can normalize";
        counts.require_positive(&counts.totals, "there are no counts", remedy)?;
        Ok(counts)
    }

    /// Keeps those of the [`rows`](Self::rows) that are `wanted`.
    pub fn retain_rows(&mut self, wanted: impl Fn(usize) -> bool) {
        self.rows.retain(|&row| wanted(row));
        self.memo = None;
    }

    /// One sample's counts in [`rows`](Self::rows).
    pub fn column(&self, sample: usize) -> Vec<f64> {
        let values = self.table.values();
        self.rows.iter().map(|&row| values[[row, sample]]).collect()
    }

    /// Runs `statistic` in parallel on each sample's number and a copy of its [`column`](Self::column).
    pub fn map_samples<T: Send>(&self, statistic: impl Fn(usize, Vec<f64>) -> T + Sync) -> Vec<T> {
        let values = self.table.values();
        let blocks = values.axis_chunks_iter(Axis(1), COLUMNS_PER_COPY).into_par_iter().enumerate();
        let statistic = &statistic;
        blocks
            .flat_map_iter(|(block, values)| {
                let columns = copy_columns(values, &self.rows).into_iter();
                columns.zip(block * COLUMNS_PER_COPY..).map(move |(c, sample)| statistic(sample, c))
            })
            .collect()
    }

    /// Each sample's positive counts, ascending.
    pub fn positives(&self) -> Cow<'a, [Vec<f64>]> {
        let all = || {
            self.map_samples(|_, column| {
                let mut positive = those_with(column.into_iter().map(|count| (count, count > 0.0)));
                positive.shrink_to_fit();
                sort(&mut positive);
                positive
            })
        };
        match self.memo {
            Some(memo) => Cow::Borrowed(memo.positives.get_or_init(all)),
            None => Cow::Owned(all()),
        }
    }

    /// Each sample's quantile over its [`rows`](Self::rows) and `zeros` more zeros.
    pub fn quantiles(&self, share: f64, zeros: usize) -> Vec<f64> {
        let count = self.rows.len() + zeros;
        if self.memo.is_none() {
            // A sort pays only if other methods use it too.
            return self.map_samples(|_, mut column| {
                column.resize(count, 0.0);
                quantile(&mut column, share)
            });
        }
        let of = |positives: &Vec<f64>| {
            interpolate(count, share, |rank| {
                [rank, (rank + 1).min(count - 1)].map(|rank| at_rank(positives, rank, count))
            })
        };
        self.positives().iter().map(of).collect()
    }

    /// Fails, naming the samples, unless each one's `statistic` is a positive number.
    pub fn require_positive(&self, statistic: &[f64], cause: &str, remedy: &str) -> Result<()> {
        let failed = self.table.samples().iter().zip(statistic);
        let failed: Vec<_> =
            failed.filter(|(_, v)| !v.is_finite() || **v <= 0.0).map(|(name, _)| name).collect();
        let noun = match failed.len() {
            0 => return Ok(()),
            1 => "sample",
            _ => "samples",
        };
        let names = name_some(failed);
        Err(Error::unsuitable(format!("{cause} in {noun} {names}; {remedy}")))
    }

    /// The fit whose factors are these positive `divisors`, scaled to a geometric mean of 1.
    pub fn scaling(&self, mut divisors: Vec<f64>) -> Fit {
        let logs: Vec<f64> = divisors.iter().map(|&divisor| libm::log(divisor)).collect();
        let centre = if let [only] = divisors[..] { only } else { libm::exp(mean(&logs)) };
        divisors.iter_mut().for_each(|divisor| *divisor /= centre);
        Fit::scaling(divisors)
    }
}

/// The value of a `rank` among `count` values, of which all but the ascending `positives` are zero.
pub(super) fn at_rank(positives: &[f64], rank: usize, count: usize) -> f64 {
    (rank + positives.len()).checked_sub(count).map_or(0.0, |at| positives[at])
}

/// Adds `count` to `sum`, and what rounding drops to `lost`. R sums in extended precision, and on
/// tied fractions the last bit of a total decides what TMM trims.
fn add_exactly(sum: &mut f64, lost: &mut f64, &count: &f64) {
    let next = *sum + count;
    let added = next - *sum;
    *lost += (*sum - (next - added)) + (count - added);
    *sum = next;
}

/// Lets `change` rewrite, in parallel, each sample's values in `rows`. It gets the sample's number.
pub(super) fn change_samples(
    mut values: ArrayViewMut2<'_, f64>,
    rows: &[usize],
    change: impl Fn(usize, &mut [f64]) + Sync,
) {
    let blocks = values.axis_chunks_iter_mut(Axis(1), COLUMNS_PER_COPY).into_par_iter();
    blocks.enumerate().for_each(|(block, mut values)| {
        let mut columns = copy_columns(values.view(), rows);
        columns
            .iter_mut()
            .zip(block * COLUMNS_PER_COPY..)
            .for_each(|(c, sample)| change(sample, c));
        for (at, &row) in rows.iter().enumerate() {
            values.row_mut(row).iter_mut().zip(&columns).for_each(|(v, column)| *v = column[at]);
        }
    });
}

fn copy_columns(values: ArrayView2<'_, f64>, rows: &[usize]) -> Vec<Vec<f64>> {
    let mut columns: Vec<_> = (0..values.ncols()).map(|_| Vec::with_capacity(rows.len())).collect();
    // A stretch of rows stays in the cache while each column takes its part.
    for rows in rows.chunks(64) {
        for (column, source) in columns.iter_mut().zip(values.columns()) {
            column.extend(rows.iter().map(|&row| source[row]));
        }
    }
    columns
}

/// The two middle ones, equal if their number is odd, of values that are not negative.
pub(super) fn middle(values: &mut [f64]) -> Option<(f64, f64)> {
    let count = values.len();
    let bits = bytemuck::cast_slice_mut::<f64, i64>(values);
    let (below, &mut high, _) = (count > 0).then(|| bits.select_nth_unstable(count / 2))?;
    let low = if count.is_multiple_of(2) { *below.iter().max()? } else { high };
    Some((bytemuck::cast(low), bytemuck::cast(high)))
}
