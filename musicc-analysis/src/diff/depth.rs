//! Evens out sequencing depth where it differs with what is tested.
//!
//! A shallow sample has more zeros and more noise, which no normalization undoes, and every test
//! takes that for a difference. So the deeper samples are thinned: each read is kept by chance.

mod inferred;
mod matching;
mod read_sizes;

use itertools::Itertools;
use musicc_core::{
    Table,
    markers::Located,
    random::{self, Stream},
    stats::summary::known,
};
use ndarray::{Array1, Axis, Zip, parallel::prelude::*};
use rand::RngExt;

use self::inferred::Inferred;
pub(super) use self::read_sizes::{ReadSizes, RowReads};
use super::Contrast;

/// No real count comes near this, and a draw needs a whole number.
const MAX_READS: f64 = 1e15;

/// How deep a study's samples are.
#[derive(Debug, Clone, PartialEq)]
pub struct Depths {
    /// Each sample's reads in the table, before any thinning.
    pub reads: Vec<f64>,
    /// Whether they are inferred from the table's smallest values.
    pub is_inferred: bool,
    /// The share of its reads that each sample kept, if they were thinned.
    pub kept: Option<Vec<f64>>,
    /// Each feature's reads in all samples, after any thinning.
    pub(super) of_features: Vec<f64>,
}

/// What [`Depths::even`] works on.
pub(super) struct Values<'a> {
    /// The study's table.
    pub table: &'a mut Table,
    /// Whether it holds read counts.
    pub is_counts: bool,
    /// Copy numbers that were made of those counts.
    pub copies: Option<&'a mut Table>,
    /// The markers, if the question is about copies per genome. Their reads are the depth then.
    pub markers: Option<Located>,
}

impl Depths {
    /// Thins the `values` with this `seed` if their depth differs with the `contrast`. Without a
    /// seed, it only measures. Gives nothing for a table that does not show its depths.
    pub(super) fn even(values: Values<'_>, contrast: &Contrast, seed: Option<u64>) -> Option<Self> {
        let Values { table, is_counts, copies, markers } = values;
        let inferred = if is_counts { None } else { Some(Inferred::new(table)?) };
        let per_read = |sample: usize| inferred.as_ref().map_or(1.0, |i| i.of_samples[sample]);
        let totals = sums(table, Axis(0));
        let reads = (0..totals.len()).map(|s| totals[s] / per_read(s)).collect_vec();
        let depth = |sample: usize| match &markers {
            _ if copies
                .as_ref()
                .is_some_and(|c| c.values().column(sample).iter().all(|v| v.is_nan())) =>
            {
                f64::NAN
            }
            Some(markers) if !markers.is_usable(sample) => f64::NAN,
            Some(markers) => {
                known(markers.values.column(sample)).iter().sum::<f64>() / per_read(sample)
            }
            None => reads[sample],
        };
        let kept = seed
            .and_then(|_| matching::shares(contrast, &(0..reads.len()).map(depth).collect_vec()))
            .filter(|kept| inferred.as_ref().is_none_or(|inferred| inferred.bears_out(kept)));
        let of_features = match kept.as_ref().zip(seed) {
            Some((kept, seed)) => thin(table, copies, inferred.as_ref(), kept, seed),
            None if is_counts => sums(table, Axis(1)).to_vec(),
            None => Vec::new(),
        };
        Some(Self { reads, is_inferred: !is_counts, kept, of_features })
    }

    /// Each sample's reads as they are tested.
    pub fn tested(&self) -> Vec<f64> {
        let kept = |sample: usize| self.kept.as_ref().map_or(1.0, |kept| kept[sample]);
        self.reads.iter().enumerate().map(|(sample, reads)| reads * kept(sample)).collect()
    }
}

/// The sums along an axis, without missing values.
fn sums(table: &Table, along: Axis) -> Array1<f64> {
    let add = |sum: f64, value: f64| if value.is_nan() { sum } else { sum + value };
    if along == Axis(1) {
        return Zip::from(table.values().rows())
            .par_map_collect(|row| row.iter().copied().fold(0.0, add));
    }
    table.values().fold_axis(along, 0.0, |&sum, &value| add(sum, value))
}

/// Keeps a share of each sample's reads, and gives each feature's reads that are left. Counts become
/// smaller, while other values keep their scale. The draws follow the names of the features and
/// samples, so the table's order does not matter.
fn thin(
    table: &mut Table,
    copies: Option<&mut Table>,
    inferred: Option<&Inferred>,
    kept: &[f64],
    seed: u64,
) -> Vec<f64> {
    let order = (0..kept.len()).sorted_by_key(|&s| &table.samples()[s]).collect_vec();
    let purposes = table.features().iter().map(|id| format!("thin {id}")).collect_vec();
    let per_read = inferred.map(|inferred| inferred.of_features(table, kept));
    let mut copies = copies.map(Table::values_mut);
    let mut copy_rows = copies.iter_mut().flat_map(|copies| copies.outer_iter_mut());
    let mut values = table.values_mut();
    let rows = values.outer_iter_mut().map(|row| (row, copy_rows.next())).collect_vec();
    let thin_row = rows.into_par_iter().enumerate().map(|(row, (mut values, mut copies))| {
        let (stream, mut total) = (&mut random::stream(seed, &purposes[row], &[]), 0.0);
        for &sample in &order {
            let (value, share) = (values[sample], kept[sample]);
            if value.is_nan() || value == 0.0 {
                continue;
            }
            let reads = inferred.zip(per_read.as_ref()).map_or(value, |(inferred, per_read)| {
                value / (per_read[row] * inferred.of_samples[sample])
            });
            let left = match inferred {
                _ if share >= 1.0 => reads,
                // Inferred reads are no whole number, but those that are left should be.
                Some(_) => draw(stream, reads.ceil(), share * reads / reads.ceil()),
                None => draw(stream, reads, share),
            };
            let change = left / reads / share;
            values[sample] = if inferred.is_some() { value * change } else { left };
            copies.iter_mut().for_each(|copies| copies[sample] *= change);
            total += left;
        }
        total
    });
    thin_row.collect()
}

/// The reads that are left of a count. A part of a read, which ties give, stays or goes whole.
fn draw(stream: &mut Stream, reads: f64, share: f64) -> f64 {
    if reads > MAX_READS {
        return reads * share;
    }
    let part = reads.fract();
    let part = if part > 0.0 && stream.random::<f64>() < share { part } else { 0.0 };
    random::binomial(stream, reads as u64, share) as f64 + part
}
