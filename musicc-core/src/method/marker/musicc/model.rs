//! Learns the bias of `musicc`, and tests it on held-out markers.

use ndarray::{Array1, Array2, ArrayView1, Axis};
use rayon::prelude::*;

use super::HeldOut;
use crate::{
    method::marker::{
        correction::{Correction, Link},
        design::Design,
    },
    random,
    stats::{
        regression::{
            Fold, column_means,
            elastic_net::{ElasticNet, Linear},
            folds, product, ridge,
        },
        summary::{finite, mean, median},
    },
};

const NET: ElasticNet = ElasticNet { mix: 0.5, tolerance: 1e-5 };
/// Splits are repeated so that the seed has little say in the decision or the penalty.
const REPEATS: usize = 5;
/// Features and pooled abundance are clipped at this many standard deviations.
const CLIP: f64 = 3.0;
/// A normal distribution's standard deviation ÷ its median absolute deviation.
const MAD_TO_SD: f64 = 1.4826;
/// The most by which a marker in one sample counts as departing from the pool.
const LARGEST_FOLD: f64 = 4.0;

/// The markers' features and log abundance, ready for regression.
pub(super) struct Model<'a> {
    design: &'a Design<'a>,
    seed: u64,
    /// The features of all genes, centred on the markers.
    scores: Array2<f64>,
    /// The markers' rows of `scores`.
    x: Array2<f64>,
    /// The markers' pooled log abundance, centred.
    pooled: Array1<f64>,
    /// Log of a sample's value ÷ the pool's, indexed `[[marker, sample]]`; 0 where unknown.
    departures: Array2<f64>,
}

impl<'a> Model<'a> {
    pub fn new(design: &'a Design<'a>, seed: u64) -> Self {
        let mut scores = design.standardized(&design.marker_genes).clamp(-CLIP, CLIP);
        scores -= &column_means(scores.select(Axis(0), &design.marker_genes).view());
        let x = scores.select(Axis(0), &design.marker_genes);

        // Averaging before the logarithm keeps the few reads of short genes from looking like bias.
        let copies = &design.marker_values / &Array1::from(design.markers.medians());
        let pool = copies.map_axis(Axis(1), |marker| mean(&finite(marker)));
        let bounded_log = |ratio: f64| libm::log(ratio.clamp(1.0 / LARGEST_FOLD, LARGEST_FOLD));
        let departures = (copies / pool.view().insert_axis(Axis(1)))
            .mapv(|ratio| if ratio.is_nan() { 0.0 } else { bounded_log(ratio) });
        Self { design, seed, scores, x, pooled: robust_logs(pool.view()), departures }
    }

    /// The pooled model's test by nested cross-validation.
    pub fn held_out(&self) -> HeldOut {
        let errors = self.over_outer_folds(|fold, model| {
            let misses = fold.test.iter().map(|&i| self.pooled[i] - model.predict(self.x.row(i)));
            misses.map(|miss| miss * miss).sum::<f64>()
        });
        let error = errors.iter().sum::<f64>() / (REPEATS * self.pooled.len()) as f64;
        let variance = self.pooled.var(0.0);
        let r_squared = if variance > 1e-20 { 1.0 - error / variance } else { 0.0 };
        HeldOut { r_squared, bias: (variance - error).max(0.0).sqrt() }
    }

    /// Each sample's R² when both parts of its model are learned without the markers they predict.
    pub fn sample_r_squared(&self) -> Vec<f64> {
        let observed = &self.departures + &self.pooled.view().insert_axis(Axis(1));
        let errors = self.over_outer_folds(|Fold { train, test }, model| {
            let centre = column_means(self.x.select(Axis(0), train).view());
            let x = self.x.select(Axis(0), test) - centre;
            let predicted = product(x.view(), self.weights(train, model).view())
                + column_means(observed.select(Axis(0), train).view());
            (observed.select(Axis(0), test) - predicted).pow2().sum_axis(Axis(0))
        });
        let total = errors.iter().fold(Array1::<f64>::zeros(observed.ncols()), |sum, e| sum + e);
        let error = total / (REPEATS * self.pooled.len()) as f64;
        (1.0 - error / observed.var_axis(Axis(0), 0.0)).to_vec()
    }

    /// The correction learned from all markers. It never exceeds the bias seen in the pool.
    pub fn correction(&self) -> Correction {
        let all: Vec<_> = (0..self.pooled.len()).collect();
        let folds =
            folds(all.len(), REPEATS, &mut random::stream(self.seed, "musicc penalty", &[]));
        let weights = self.weights(&all, &NET.tuned(self.x.view(), self.pooled.view(), &folds));
        let bounds = self.pooled.fold((0.0, 0.0), |(low, high), y| (y.min(low), y.max(high)));
        Correction {
            genes: self.design.genes.clone(),
            scores: self.scores.clone(),
            intercepts: Array1::zeros(weights.ncols()),
            bounds: Array1::from_elem(weights.ncols(), bounds),
            weights,
            link: Link::Log,
        }
    }

    /// The `pooled` weights plus each sample's own, learned from some of the markers.
    fn weights(&self, markers: &[usize], pooled: &Linear) -> Array2<f64> {
        let (x, y) = (self.x.select(Axis(0), markers), self.departures.select(Axis(0), markers));
        ridge::weights(x.view(), y.view()) + pooled.weights.view().insert_axis(Axis(1))
    }

    /// Runs `test` on each outer fold with the pooled model that was tuned within its training part.
    fn over_outer_folds<T: Send>(&self, test: impl Fn(&Fold, &Linear) -> T + Sync) -> Vec<T> {
        let stream = |unit: &[u64]| random::stream(self.seed, "musicc folds", unit);
        let run = |(index, fold): (usize, &Fold)| {
            let inner = folds(fold.train.len(), 1, &mut stream(&[index as u64]));
            let (x, y) =
                (self.x.select(Axis(0), &fold.train), self.pooled.select(Axis(0), &fold.train));
            test(fold, &NET.tuned(x.view(), y.view(), &inner))
        };
        let outer = folds(self.pooled.len(), REPEATS, &mut stream(&[]));
        outer.par_iter().enumerate().map(run).collect()
    }
}

/// Centred logarithms, clipped so that a few absent or duplicated markers cannot steer the model.
fn robust_logs(values: ArrayView1<'_, f64>) -> Array1<f64> {
    let logs = values.mapv(libm::log);
    let centre = median(&mut finite(logs.iter().copied()));
    let spread = MAD_TO_SD * median(&mut finite(logs.iter().map(|log| (log - centre).abs())));
    let limit = CLIP * spread;
    let clipped =
        logs.mapv(|log| if log.is_nan() { 0.0 } else { (log - centre).min(limit).max(-limit) });
    &clipped - clipped.sum() / clipped.len() as f64
}
