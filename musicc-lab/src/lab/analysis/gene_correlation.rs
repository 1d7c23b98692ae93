//! Genes that occur together in genomes should vary together over samples.
//!
//! After Manor & Borenstein (2015): for each gene, Pearson's correlation between its Jaccard
//! similarities to all other genes, over genomes, and its correlations with them, over samples.
//! With known truth, the correlations can also be compared with those of the true copy numbers.

use std::collections::BTreeMap;

use itertools::Itertools;
use musicc_core::{
    Ko, Table,
    score::changes::{agreement, varies},
    stats::{
        regression::dot,
        summary::{known, mean},
    },
};
use rayon::prelude::*;

use super::{Measure, Measurement, TRUTH, of_method, scored_tables};
use crate::experiment::Outcome;

/// More genes are thinned evenly to this many, since the work grows with their square.
const MAX_GENES: usize = 1000;

/// A value for each pair of genes.
type Matrix = Vec<Vec<f64>>;

pub(in crate::lab) fn measure(outcome: Outcome<'_>) -> Vec<Measurement> {
    let (genes, truth) = (genes(outcome), outcome.scorer.truth());
    let (similarities, true_correlations) =
        (jaccard(&genes, &outcome.samples.genomes), correlations(&genes, truth));
    let error =
        |x: &[f64], y: &[f64]| mean(&x.iter().zip(y).map(|(x, y)| (x - y).abs()).collect_vec());
    let measure = |(method, table)| {
        let found = correlations(&genes, table);
        let values = [
            (Measure::CooccurrenceR, mean_over_genes(&found, &similarities, agreement)),
            (Measure::CorrelationError, mean_over_genes(&found, &true_correlations, error)),
        ];
        of_method(method, values)
    };
    let truth = outcome.new_truth().map(|truth| (TRUTH, truth));
    scored_tables(outcome.fits).into_iter().chain(truth).flat_map(measure).collect()
}

/// The KOs that have reads in at least half of the samples, and whose true copy number varies.
fn genes(outcome: Outcome<'_>) -> Vec<&str> {
    let (truth, counts) = (outcome.scorer.truth(), outcome.counts);
    let rows = counts.rows();
    let is_seen = |ko: &str| {
        rows.get(ko).is_some_and(|&row| {
            2 * counts.values().row(row).iter().filter(|&&reads| reads >= 1.0).count()
                >= counts.samples().len()
        })
    };
    let values = truth.values();
    let genes = truth.features().iter().zip(values.rows());
    let genes = genes.filter(|(ko, copies)| is_seen(ko) && varies(&copies.to_vec()));
    let genes = genes.map(|(ko, _)| ko.as_str()).collect_vec();
    let kept = genes.len().min(MAX_GENES);
    (0..kept).map(|step| genes[step * genes.len() / kept]).collect()
}

fn jaccard(genes: &[&str], copies: &[BTreeMap<Ko, u32>]) -> Matrix {
    let presence = |ko: &&str| {
        let ko = Ko::parse(ko);
        copies.iter().map(|of| f64::from(ko.is_some_and(|ko| of.contains_key(&ko)))).collect()
    };
    let shared = products(&genes.iter().map(presence).collect_vec());
    let similarity =
        |a: usize, b: usize| shared[a][b] / (shared[a][a] + shared[b][b] - shared[a][b]);
    (0..genes.len()).map(|a| (0..genes.len()).map(|b| similarity(a, b)).collect()).collect()
}

/// Pearson's correlations over the samples that have values. A missing or constant row gives 0.
fn correlations(genes: &[&str], table: &Table) -> Matrix {
    let (rows, values) = (table.rows(), table.values());
    let samples = (0..values.ncols())
        .filter(|&sample| values.column(sample).iter().any(|value| !value.is_nan()))
        .collect_vec();
    let standardized = |ko: &&str| {
        let value = |&sample: &usize| rows.get(ko).map_or(f64::NAN, |&row| values[[row, sample]]);
        let row = samples.iter().map(value).collect_vec();
        if !varies(&row) || row.iter().any(|value| !value.is_finite()) {
            return vec![0.0; row.len()];
        }
        let centre = mean(&row);
        let row = row.iter().map(|value| value - centre).collect_vec();
        let norm = dot(&row, &row).sqrt();
        row.iter().map(|value| value / norm).collect()
    };
    products(&genes.iter().map(standardized).collect_vec())
}

fn products(rows: &[Vec<f64>]) -> Matrix {
    rows.par_iter().map(|a| rows.iter().map(|b| dot(a, b)).collect()).collect()
}

/// The mean over genes of `compare`, applied to a gene's two rows without the gene itself.
fn mean_over_genes(a: &Matrix, b: &Matrix, compare: impl Fn(&[f64], &[f64]) -> f64) -> f64 {
    let of_gene = |gene: usize| {
        let pairs = a[gene].iter().zip(&b[gene]).enumerate();
        let pairs = pairs.filter(|&(other, (x, y))| other != gene && !x.is_nan() && !y.is_nan());
        let (x, y): (Vec<f64>, Vec<f64>) = pairs.map(|(_, (&x, &y))| (x, y)).unzip();
        compare(&x, &y)
    };
    mean(&known((0..a.len()).map(of_gene)))
}

#[cfg(test)]
mod tests {
    use musicc_core::Unit;

    use super::*;

    #[test]
    fn correlations_skip_samples_without_values() {
        let names = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect();
        let values = ndarray::array![[1.0, f64::NAN, 2.0, 3.0], [1.0, f64::NAN, 3.0, 2.0]];
        let table =
            Table::new(names(&["x", "y"]), names(&["a", "b", "c", "d"]), values, Unit::Unitless)
                .unwrap();
        let found = correlations(&["x", "y", "absent"], &table);
        assert!((found[0][1] - 0.5).abs() < 1e-12 && found[0][2] == 0.0);
        assert!((mean_over_genes(&found, &found, |x, _| mean(x)) - 1.0 / 6.0).abs() < 1e-12);
    }
}
