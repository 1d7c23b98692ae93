//! How MUSiCC 1.0.4 applies and scores its models.
//!
//! It predicts from features standardized over all genes, although it learns from features
//! standardized over the markers. That is kept, since these methods stand for the published one.

use itertools::Itertools;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2};

use super::{
    Checks,
    checks::SMALLEST_SET,
    correction::{Correction, Link},
    design::Design,
    musicc_2015, musicc_generic,
};
use crate::{
    Result, markers,
    method::{Evidence, Fit},
    stats::{
        regression::{product, r_squared},
        summary::{finite, mean, median},
    },
};

/// The original has no floor, and turns abundances negative when a prediction is.
const LEAST_DIVISOR: f64 = 0.05;

/// The original's kinds of correction.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// A model per sample, as in `musicc-2015`.
    LearnModel,
    /// The fixed model, as in `musicc-generic`.
    UseGeneric,
}

/// Linear models of abundance ÷ mean marker abundance: one per sample, or one for all.
pub(super) struct Models {
    /// Indexed `[[property, model]]`.
    pub weights: Array2<f64>,
    pub intercepts: Array1<f64>,
    /// Each sample's R² while its penalty was chosen.
    pub r_squared: Option<Vec<f64>>,
}

/// The original's median R² over samples. It standardizes features within each set of genes, and
/// scores the last two sets after it has corrected them.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Performance {
    /// On the markers; for a learned model, that of the best penalty of each fold.
    pub markers: f64,
    /// On the semi-markers.
    pub semi_markers: f64,
    /// On the co-occurring clusters.
    pub clusters: f64,
}

/// One of the original's corrections, learned from a table.
#[derive(Debug)]
pub struct Original<'a> {
    design: Design<'a>,
    correction: Correction,
    r_squared: Option<Vec<f64>>,
}

impl Mode {
    pub(super) fn fit(self, evidence: &Evidence<'_>) -> Result<Fit> {
        let original = Original::new(evidence, self)?;
        let checks = Checks::new(&original.design, &original.correction);
        let mut fit = original.into_fit(true);
        fit.notes.extend(checks.note());
        Ok(fit)
    }
}

impl<'a> Original<'a> {
    /// Learns or loads the models, and bounds each by its predictions for the markers.
    pub fn new(evidence: &Evidence<'a>, mode: Mode) -> Result<Self> {
        let (table, settings) = super::unpack(evidence)?;
        let design = Design::new(table, settings)?;
        design.require_features()?;
        let Models { weights, intercepts, r_squared } = match mode {
            Mode::LearnModel => musicc_2015::models(&design, evidence.seed),
            Mode::UseGeneric => musicc_generic::models(&design)?,
        };
        let mut correction = Correction {
            genes: design.genes.clone(),
            scores: design.standardized(&(0..design.features.values().nrows()).collect_vec()),
            bounds: Array1::from_elem(intercepts.len(), (f64::INFINITY, f64::NEG_INFINITY)),
            weights,
            intercepts,
            link: Link::Identity,
        };
        for &gene in &design.marker_genes {
            let predicted = correction.predict(gene);
            correction.bounds.zip_mut_with(&predicted, |(low, high), &divisor| {
                (*low, *high) = (low.min(divisor).max(LEAST_DIVISOR), high.max(divisor));
            });
        }
        Ok(Self { design, correction, r_squared })
    }

    /// The fit that corrects, and if `normalize` is set also divides by the markers' median.
    pub fn into_fit(self, normalize: bool) -> Fit {
        if normalize {
            return self.correction.normalizing(&self.design);
        }
        let medians = self.design.markers.medians();
        let ones = medians.iter().map(|m| if m.is_nan() { *m } else { 1.0 }).collect();
        self.correction.into_fit(&self.design, ones)
    }

    /// What the original prints for `-perf`.
    pub fn performance(&self) -> Performance {
        let design = &self.design;
        let of_set = |rows: Vec<usize>| {
            let (rows, genes): (Vec<_>, Vec<_>) =
                rows.into_iter().filter_map(|row| Some((row, design.genes[row]?))).unzip();
            self.scores(&genes, self.correction.corrected(design, &rows).view())
        };
        let of_sets =
            |sets: &[_]| median(&mut finite(design.rows_of(sets).into_iter().flat_map(of_set)));
        let markers = match &self.r_squared {
            Some(scores) => design.markers.usable().map(|sample| scores[sample]).collect(),
            None => self.scores(&design.marker_genes, design.marker_values.view()),
        };
        Performance {
            markers: median(&mut finite(markers)),
            semi_markers: of_sets(&[markers::semi()]),
            clusters: of_sets(&markers::clusters()),
        }
    }

    /// Each usable sample's R² on the `values` of some genes.
    fn scores(&self, genes: &[usize], values: ArrayView2<'_, f64>) -> Vec<f64> {
        if genes.len() < SMALLEST_SET {
            return Vec::new();
        }
        let x = self.design.standardized_within(genes);
        let predicted =
            product(x.view(), self.correction.weights.view()) + &self.correction.intercepts;
        let score = |sample: usize| {
            let model = sample.min(predicted.ncols() - 1);
            r_squared(relative_to_mean(values.column(sample)).view(), predicted.column(model))
        };
        self.design.markers.usable().map(score).collect()
    }
}

/// Values ÷ their mean; 1 where that is unknown.
pub(super) fn relative_to_mean(values: ArrayView1<'_, f64>) -> Array1<f64> {
    let centre = mean(&finite(values.iter().copied()));
    values.mapv(|value| Some(value / centre).filter(|ratio| ratio.is_finite()).unwrap_or(1.0))
}
