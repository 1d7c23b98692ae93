//! Rarefying: each sample keeps as many reads as the smallest has, drawn without replacement.
//!
//! Pereira et al. (2018), BMC Genomics 19:274.

use ndarray::ArrayViewMut2;

use super::{
    matrix::{Matrix, change_samples},
    trim::first_least,
};
use crate::{
    Cause, Error, Note, Result, Topic,
    method::{Evidence, Family, Fit, Method, Need, Transform},
    random,
};

pub(super) const METHOD: Method = Method::builtin(
    "rarefy",
    "Draws as many reads from each sample as the smallest has",
    Family::Counts,
    &[Need::Counts, Need::WholeCounts],
    fit,
);

/// A draw takes time by the root of the count, and no real sample comes near this.
const MAX_READS: f64 = 1e12;

fn fit(evidence: &Evidence<'_>) -> Result<Fit> {
    let counts = Matrix::of(evidence)?;
    let (table, samples) = (counts.table, counts.table.samples());
    if let Some(sample) = counts.totals.iter().position(|&total| total > MAX_READS) {
        let name = &samples[sample];
        let message =
            format!("sample {name} has more than rarefy's limit of {MAX_READS:e} reads; use total");
        return Err(Error::new(Cause::Limit, message));
    }
    let is_fraction = |count: f64| count > count as i64 as f64;
    let values = table.values();
    if let Some(at) = values.iter().position(|&count| is_fraction(count)) {
        let (row, sample) = (at / samples.len(), at % samples.len());
        let count = values[[row, sample]];
        return Err(Error::unsuitable(format!(
            "rarefy draws whole reads, but {} is {count} in sample {}, which is not an integer; use total, or give read counts",
            table.features()[row],
            samples[sample]
        )));
    }
    let smallest = first_least(counts.totals.iter().copied());
    let depth = counts.totals[smallest];
    let mut fit = Fit::transforming(Draw { rows: counts.rows, depth, seed: evidence.seed });
    let text = format!("rarefied to the {depth} reads of sample {}", samples[smallest]);
    fit.notes.push(Note::new(Topic::Method, text));
    Ok(fit)
}

#[derive(Debug)]
struct Draw {
    rows: Vec<usize>,
    depth: f64,
    seed: u64,
}

impl Transform for Draw {
    fn apply(&self, values: ArrayViewMut2<'_, f64>) {
        change_samples(values, &self.rows, |sample, column| {
            let stream = &mut random::stream(self.seed, "rarefy", &[sample as u64]);
            let (mut left, mut wanted) = (column.iter().sum::<f64>(), self.depth);
            for count in column {
                let kept = random::hypergeometric(stream, left, *count, wanted);
                (left, wanted, *count) = (left - *count, wanted - kept, kept);
            }
        });
    }
}
