//! Fits a method and applies it. Every method of every command passes through here.

use ndarray::{Array2, Zip};
use rand::RngExt;

use super::{Adjustment, Evidence, Fit, Method, Need, Rule};
use crate::{Note, Result, Table, Unit, random};

/// A method's result.
#[derive(Debug, Clone)]
pub struct Estimate {
    /// The normalized table, in the method's unit.
    pub table: Table,
    /// Each sample's divisor, if the method has one.
    pub factors: Option<Vec<f64>>,
    /// What the user should know.
    pub notes: Vec<Note>,
}

impl Method {
    /// Learns the adjustment. Fails if the evidence is missing or in the wrong unit.
    pub fn fit(&self, evidence: &Evidence<'_>) -> Result<Fit> {
        let table = evidence.check(self)?;
        let fit = match &self.rule {
            Rule::Function(fit) => fit(evidence),
            Rule::Closure(fit) => fit(evidence),
        }?;
        fit.check(table).map(|()| fit)
    }

    /// Fits the method, and applies it to a copy of the table that it read.
    ///
    /// What comes of counts is then corrected for gene length as the abundance is, unless it is log
    /// ratios or a whole new table of abundance or copy numbers. Counts that ties have split are
    /// rounded at random for a method that needs whole ones.
    pub fn estimate(&self, evidence: &Evidence<'_>) -> Result<Estimate> {
        let rounded = (evidence.counts)
            .filter(|counts| counts.unit() == Unit::Counts)
            .filter(|_| self.needs.contains(&Need::WholeCounts))
            .map(|counts| round(counts, evidence.seed));
        let counts = rounded.as_ref().or(evidence.counts);
        let fit = self.fit(&Evidence { counts, ..*evidence })?;
        let table = if self.changes_counts(&fit, evidence) { counts } else { evidence.abundance };
        Ok(self.apply(fit, Need::Counts.of(table)?.clone(), evidence))
    }

    /// Dividing by a factor and by length can be done in either order, so abundance serves for it.
    fn changes_counts(&self, fit: &Fit, evidence: &Evidence<'_>) -> bool {
        let scales = matches!(fit.adjustment, Adjustment::Scale);
        evidence.abundance.is_none() || !(self.reads_abundance() || scales)
    }

    /// Applies `fit` in place. Of the `evidence`, only what tells gene lengths is used.
    pub(super) fn apply(&self, fit: Fit, mut table: Table, evidence: &Evidence<'_>) -> Estimate {
        fit.apply(&mut table);
        let (unit, is_final) = match &fit.adjustment {
            Adjustment::Replace(new) if new.iter().any(|&value| value < 0.0) => {
                (Unit::LogRatio, true)
            }
            Adjustment::Replace(_) => (self.unit, self.unit != Unit::Unitless),
            _ => (self.unit, self.unit == Unit::LogRatio),
        };
        if !is_final && !self.reads_abundance() && self.changes_counts(&fit, evidence) {
            match (evidence.kilobases, evidence.counts.zip(evidence.abundance)) {
                (Some(kilobases), _) => divide(&mut table, kilobases),
                (_, Some((counts, abundance))) => correct_like(&mut table, counts, abundance),
                _ => {}
            }
        }
        Estimate { table: table.with_unit(unit), factors: fit.factors, notes: fit.notes }
    }
}

/// Divides each cell by its own divisor, or by its row's if there is one column of them.
pub(super) fn divide(table: &mut Table, divisors: &Array2<f64>) {
    Zip::from(table.values_mut().rows_mut())
        .and(divisors.rows())
        .par_for_each(|mut row, divisors| row /= &divisors);
}

/// Rounds each count up with a probability equal to its fraction, which keeps its expectation.
fn round(counts: &Table, seed: u64) -> Table {
    let mut rounded = counts.clone();
    for (mut column, sample) in rounded.values_mut().columns_mut().into_iter().zip(0..) {
        let mut stream = random::stream(seed, "round counts", &[sample]);
        for count in column.iter_mut().filter(|count| count.fract() > 0.0) {
            *count = count.floor() + f64::from(stream.random::<f64>() < count.fract());
        }
    }
    rounded
}

/// Multiplies each new count by its cell's abundance per read, or its row's if it had no reads.
fn correct_like(new: &mut Table, counts: &Table, abundance: &Table) {
    // Counts that came back unchanged give the abundance itself, to the last bit.
    if new.values() == counts.values() {
        return new.values_mut().assign(&abundance.values());
    }
    let per_read = |abundance: f64, reads: f64| (reads > 0.0).then(|| abundance / reads);
    Zip::from(new.values_mut().rows_mut())
        .and(counts.values().rows())
        .and(abundance.values().rows())
        .for_each(|new, counts, abundance| {
            let pooled = per_read(abundance.iter().sum(), counts.iter().sum()).unwrap_or(0.0);
            Zip::from(new).and(counts).and(abundance).for_each(|new, &reads, &abundance| {
                *new *= per_read(abundance, reads).unwrap_or(pooled);
            });
        });
}
