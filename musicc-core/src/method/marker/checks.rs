//! Tests a correction on genes that no model was fitted to, as Manor & Borenstein (2015) do.

use itertools::Itertools;
use ndarray::{ArrayView2, Axis};

use super::{correction::Correction, design::Design};
use crate::{
    Note, Topic, markers,
    stats::summary::{cov, finite, mean, median},
};

/// The fewest genes of a set that are worth a variance.
pub(super) const SMALLEST_SET: usize = 5;

/// The share of the disagreement within sets of genes that a correction removes: the median over
/// samples, negative if it adds some, and NaN if the table lacks the genes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Checks {
    /// Of the squared coefficient of variation among the semi-markers.
    pub semi_markers: f64,
    /// Of the mean |a − b| ÷ (a + b) over pairs that share a cluster, semi-markers left out.
    pub pairs: f64,
    /// Of the squared coefficient of variation within a cluster, averaged over clusters.
    pub clusters: f64,
}

impl Checks {
    pub(super) fn new(design: &Design<'_>, correction: &Correction) -> Self {
        let removed = |rows: &[usize], disagreement: &dyn Fn(&[f64]) -> f64| {
            let by_sample = |values: ArrayView2<'_, f64>| {
                let columns = design.markers.usable().map(|sample| values.column(sample).to_vec());
                columns.map(|column| disagreement(&column)).collect_vec()
            };
            let before = by_sample(design.table.values().select(Axis(0), rows).view());
            let after = by_sample(correction.corrected(design, rows).view());
            median(&mut finite(
                before.iter().zip(after).map(|(before, after)| 1.0 - after / before),
            ))
        };
        let semi = design.rows_of(&[markers::semi()]).concat();
        let clusters = design.rows_of(&markers::clusters());

        let rows =
            clusters.concat().into_iter().filter(|row| !semi.contains(row)).unique().collect_vec();
        let members = |cluster: &Vec<usize>| {
            (0..rows.len()).filter(|&at| cluster.contains(&rows[at])).collect_vec()
        };
        let pairs =
            clusters.iter().flat_map(|cluster| members(cluster).into_iter().array_combinations());
        let pairs = pairs.unique().collect_vec();
        let pair_difference = |v: &[f64]| {
            mean(&finite(pairs.iter().map(|&[a, b]| (v[a] - v[b]).abs() / (v[a] + v[b]))))
        };
        Self {
            semi_markers: removed(&semi, &relative_variance),
            pairs: removed(&rows, &pair_difference),
            clusters: mean(&finite(clusters.iter().map(|rows| removed(rows, &relative_variance)))),
        }
    }

    /// Each check that could be made, by name.
    pub fn named(&self) -> impl Iterator<Item = (&'static str, f64)> {
        [
            ("semi-markers", self.semi_markers),
            ("co-occurring pairs", self.pairs),
            ("co-occurring clusters", self.clusters),
        ]
        .into_iter()
        .filter(|(_, share)| share.is_finite())
    }

    /// The checks as a note, if any could be made.
    pub(super) fn note(&self) -> Option<Note> {
        let shares =
            self.named().map(|(name, share)| format!("{name} {:.0}%", 100.0 * share)).join(", ");
        let text = format!("variation removed among genes that the model never saw: {shares}");
        (!shares.is_empty()).then(|| Note::new(Topic::Method, text))
    }
}

fn relative_variance(values: &[f64]) -> f64 {
    let known = finite(values);
    if known.len() < SMALLEST_SET { f64::NAN } else { cov(&known) * cov(&known) }
}
