//! Intra-MUSiCC's change to a table: each gene is divided by the bias that its features predict,
//! and each sample then by its median marker.

use std::sync::Arc;

use ndarray::{Array1, Array2, ArrayView1, ArrayViewMut1, ArrayViewMut2, Zip};

use super::design::Design;
use crate::{
    Note, Topic,
    method::{Adjustment, Fit, Transform},
    stats::regression::combine,
};

/// What the linear model predicts.
#[derive(Debug, Clone, Copy)]
pub(super) enum Link {
    /// The divisor.
    Identity,
    /// Its logarithm.
    Log,
}

/// Linear models of bias: one per sample, or a single one for all samples.
#[derive(Debug)]
pub(super) struct Correction {
    /// Each table row's row in `scores`.
    pub genes: Vec<Option<usize>>,
    /// Standardized features, indexed `[[gene, property]]`.
    pub scores: Array2<f64>,
    /// Indexed `[[property, model]]`.
    pub weights: Array2<f64>,
    pub intercepts: Array1<f64>,
    /// The least and the greatest prediction that each model may make.
    pub bounds: Array1<(f64, f64)>,
    pub link: Link,
}

impl Correction {
    /// Each model's prediction for a gene, before it is bounded.
    pub fn predict(&self, gene: usize) -> Array1<f64> {
        combine(self.scores.row(gene), self.weights.view()) + &self.intercepts
    }

    /// Divides the values of a table row by its bias, if it has features.
    pub fn correct(&self, row: usize, mut values: ArrayViewMut1<'_, f64>) {
        let Some(gene) = self.genes[row] else { return };
        let mut divisors = self.predict(gene);
        divisors.zip_mut_with(&self.bounds, |divisor, &(low, high)| {
            let bounded = divisor.min(high).max(low);
            *divisor = match self.link {
                Link::Identity => bounded,
                Link::Log => libm::exp(bounded),
            };
        });
        values /= &divisors;
    }

    /// The corrected values of some rows of the table.
    pub fn corrected(&self, design: &Design<'_>, rows: &[usize]) -> Array2<f64> {
        let mut values = design.table.values().select(ndarray::Axis(0), rows);
        rows.iter().zip(values.rows_mut()).for_each(|(&row, values)| self.correct(row, values));
        values
    }

    /// The fit that corrects, and then divides by the corrected markers' median.
    pub fn normalizing(self, design: &Design<'_>) -> Fit {
        let mut markers = design.markers.clone();
        markers.values = self.corrected(design, &markers.rows);
        self.into_fit(design, markers.medians())
    }

    /// The fit that corrects, and then divides by `factors`.
    pub fn into_fit(self, design: &Design<'_>, factors: Vec<f64>) -> Fit {
        let mut notes = Vec::from_iter(design.markers.note(design.table.samples()));
        let without = self.genes.iter().filter(|gene| gene.is_none()).count();
        if without > 0 {
            notes.push(Note::new(Topic::Method, format!(
                "{without} of {} genes have no features and went uncorrected for gene-specific bias",
                self.genes.len()
            )));
        }
        let rule = Scaled { correction: self, factors: factors.clone() };
        Fit { factors: Some(factors), adjustment: Adjustment::Transform(Arc::new(rule)), notes }
    }
}

#[derive(Debug)]
struct Scaled {
    correction: Correction,
    factors: Vec<f64>,
}

impl Transform for Scaled {
    fn apply(&self, mut values: ArrayViewMut2<'_, f64>) {
        let factors = ArrayView1::from(&self.factors);
        Zip::indexed(values.rows_mut()).par_for_each(|row, mut values| {
            self.correction.correct(row, values.view_mut());
            values /= &factors;
        });
    }
}
