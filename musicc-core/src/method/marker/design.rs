//! Joins a table's rows to their gene features.

use ndarray::{Array2, Axis};

use super::Settings;
use crate::{
    Error, Ko, Remedy, Result, Table,
    markers::{Features, Located},
    stats::summary::mean,
};

/// A table with its markers and gene features: what a correction is learned from.
#[derive(Debug)]
pub(super) struct Design<'a> {
    pub table: &'a Table,
    pub markers: Located,
    pub features: &'a Features,
    /// Each table row's row among the features.
    pub genes: Vec<Option<usize>>,
    /// The feature rows of the markers that have one.
    pub marker_genes: Vec<usize>,
    /// Those markers' values, indexed `[[marker, sample]]`.
    pub marker_values: Array2<f64>,
}

impl<'a> Design<'a> {
    pub fn new(table: &'a Table, settings: &'a Settings) -> Result<Self> {
        let markers = settings.locate(table)?;
        let features = settings.features.as_ref().unwrap_or_else(|| Features::published());
        let genes: Vec<_> = table.features().iter().map(|id| features.row(id)).collect();
        let (rows, marker_genes): (Vec<_>, _) =
            markers.rows.iter().filter_map(|&row| Some((row, genes[row]?))).unzip();
        let marker_values = table.values().select(Axis(0), &rows);
        Ok(Self { table, markers, features, genes, marker_genes, marker_values })
    }

    /// Fails unless enough markers have features for a model to be tested on some of them.
    pub fn require_features(&self) -> Result<()> {
        const FEWEST: usize = 20;
        match self.marker_genes.len() {
            FEWEST.. => Ok(()),
            found => Err(Error::unsuitable(format!(
                "a correction needs gene features for {FEWEST} markers, and {found} have them; the \
                 built-in features cover KOs only"
            ))
            .remedy(Remedy::Features)),
        }
    }

    /// The features of all genes, in standard deviations from the mean of the `reference` genes.
    /// Missing values, and properties that do not vary, become 0.
    pub fn standardized(&self, reference: &[usize]) -> Array2<f64> {
        let mut scores = self.features.values().to_owned();
        for mut property in scores.columns_mut() {
            let known: Vec<_> =
                reference.iter().map(|&gene| property[gene]).filter(|v| !v.is_nan()).collect();
            let centre = mean(&known);
            let squares: Vec<_> = known.iter().map(|v| (v - centre) * (v - centre)).collect();
            let spread = mean(&squares).sqrt();
            let varies = spread > 1e-12 * centre.abs();
            property
                .mapv_inplace(|v| if varies && !v.is_nan() { (v - centre) / spread } else { 0.0 });
        }
        scores
    }

    /// The features of the `genes` alone, standardized over them.
    pub fn standardized_within(&self, genes: &[usize]) -> Array2<f64> {
        self.standardized(genes).select(Axis(0), genes)
    }

    /// The table's rows of each set of KOs, less the markers.
    pub fn rows_of(&self, sets: &[Vec<Ko>]) -> Vec<Vec<usize>> {
        let index = self.table.rows();
        let row = |ko: &Ko| index.get(ko.to_string().as_str()).copied();
        let is_unseen = |row: &usize| !self.markers.rows.contains(row);
        sets.iter().map(|set| set.iter().filter_map(row).filter(is_unseen).collect()).collect()
    }
}
