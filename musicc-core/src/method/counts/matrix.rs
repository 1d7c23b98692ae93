//! The checked counts on which every count method is fitted.

use ndarray::ArrayView2;

use crate::{
    Error, Result,
    method::{Evidence, Fit, Need},
    stats::summary::mean,
};

/// Counts that are not negative, with at least one in each sample.
pub(super) struct Matrix<'a> {
    pub values: ArrayView2<'a, f64>,
    pub samples: &'a [String],
    /// The rows that have no missing value and a count in some sample.
    pub rows: Vec<usize>,
    /// How many rows are zero in every sample.
    pub zero_rows: usize,
    /// Each sample's sum over `rows`.
    pub totals: Vec<f64>,
}

impl<'a> Matrix<'a> {
    pub fn of(evidence: &Evidence<'a>) -> Result<Self> {
        let table = Need::Counts.of(evidence.counts)?;
        let (values, samples) = (table.values(), table.samples());
        let (mut rows, mut zero_rows) = (Vec::new(), 0);
        let mut totals = ndarray::Array1::zeros(samples.len());
        for (index, row) in values.rows().into_iter().enumerate() {
            if row.fold(false, |negative, &value| negative | (value < 0.0)) {
                return Err(Error::invalid(format!(
                    "{} has a negative value, so these are not counts",
                    table.features()[index]
                )));
            }
            let sum = row.sum();
            if sum > 0.0 {
                rows.push(index);
                totals += &row;
            } else if sum == 0.0 {
                zero_rows += 1;
            }
        }
        let counts = Self { values, samples, rows, zero_rows, totals: totals.to_vec() };
        if counts.rows.is_empty() {
            return Err(Error::invalid(if counts.incomplete_rows() > 0 {
                "every feature with counts is NA in some sample; remove the samples that are NA, or write 0 where nothing was found"
            } else {
                "the table holds no counts"
            }));
        }
        counts.require_positive(&counts.totals, "there are no counts", "remove empty samples")?;
        Ok(counts)
    }

    fn incomplete_rows(&self) -> usize {
        self.values.nrows() - self.rows.len() - self.zero_rows
    }

    /// Fails, naming the samples, unless each one's `statistic` is a positive number.
    pub fn require_positive(&self, statistic: &[f64], cause: &str, remedy: &str) -> Result<()> {
        let failed = self.samples.iter().zip(statistic);
        let failed: Vec<_> =
            failed.filter(|(_, v)| !v.is_finite() || **v <= 0.0).map(|(name, _)| name).collect();
        let noun = match failed.len() {
            0 => return Ok(()),
            1 => "sample",
            _ => "samples",
        };
        let names = crate::table::name_some(failed);
        Err(Error::invalid(format!("{cause} in {noun} {names}; {remedy}")))
    }

    /// The fit whose factors are these positive `divisors`, scaled to a geometric mean of 1.
    pub fn scaling(&self, mut divisors: Vec<f64>) -> Fit {
        let logs: Vec<f64> = divisors.iter().map(|&divisor| libm::log(divisor)).collect();
        let centre = if let [only] = divisors[..] { only } else { libm::exp(mean(&logs)) };
        divisors.iter_mut().for_each(|divisor| *divisor /= centre);
        self.noted(Fit::scaling(divisors))
    }

    /// Adds what was left out of the fit to its notes.
    pub fn noted(&self, mut fit: Fit) -> Fit {
        let incomplete = self.incomplete_rows();
        if incomplete > 0 {
            fit.notes
                .push(format!("features left out of the fit because they hold NA: {incomplete}"));
        }
        fit
    }
}
