//! Runs a method on all the evidence at hand.

use ndarray::Zip;
use rand::RngExt;

use super::{Adjustment, Evidence, Family, Fit, Method, Need};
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
    /// Fits the method to counts alone.
    pub fn fit_counts(&self, counts: &Table, seed: u64) -> Result<Fit> {
        (self.fit)(&Evidence { counts: Some(counts), seed, ..Evidence::default() })
    }

    /// Fits the method and applies it to a copy of the abundance, or else of the counts.
    ///
    /// Count methods are fitted on the counts, after seeded rounding if they need whole numbers.
    /// Those that replace counts have their new counts corrected for gene length as the abundance
    /// was. Log ratios are taken of the counts.
    pub fn estimate(&self, evidence: &Evidence<'_>) -> Result<Estimate> {
        let rounded = evidence
            .counts
            .filter(|_| self.needs.contains(&Need::WholeCounts))
            .map(|counts| round(counts, evidence.seed));
        let fit =
            (self.fit)(&Evidence { counts: rounded.as_ref().or(evidence.counts), ..*evidence })?;
        let replaces_counts =
            self.family == Family::Counts && !matches!(fit.adjustment, Adjustment::Scale);
        let mut table = match evidence.abundance {
            Some(abundance) if !replaces_counts => abundance.clone(),
            _ => rounded.map_or_else(|| Need::Counts.of(evidence.counts).cloned(), Ok)?,
        };
        fit.apply(&mut table);
        if let (Some(counts), Some(abundance)) = (evidence.counts, evidence.abundance)
            && replaces_counts
            && self.unit != Unit::LogRatio
        {
            correct_for_length(&mut table, counts, abundance);
        }
        Ok(Estimate { table: table.with_unit(self.unit), factors: fit.factors, notes: fit.notes })
    }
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
fn correct_for_length(new: &mut Table, counts: &Table, abundance: &Table) {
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
