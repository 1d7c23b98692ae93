//! `musicc-2015`: the `learn_model` mode of MUSiCC 1.0.4 (Manor & Borenstein 2015), seeded.
//!
//! Per sample, a lasso predicts marker abundance ÷ its mean from features standardized over the
//! markers. Its penalty is the mean, over five folds, of the best knot of a least-angle path.

use ndarray::{Array1, Array2, Axis};
use rayon::prelude::*;

use super::{
    design::Design,
    original::{Mode, Models, relative_to_mean},
};
use crate::{
    method::Method,
    random,
    stats::regression::{Centred, FOLDS, elastic_net::ElasticNet, folds, least_angle::LeastAngle},
};

pub(super) const METHOD: Method = super::method(
    "musicc-2015",
    "the published MUSiCC, with a model learned from each sample (learn_model)",
    |evidence| Mode::LearnModel.fit(evidence),
);

const LASSO: ElasticNet = ElasticNet { mix: 1.0, tolerance: 1e-7 };

pub(super) fn models(design: &Design<'_>, seed: u64) -> Models {
    let x = design.standardized_within(&design.marker_genes);
    let (centred, paths) = (Centred::new(x.view()), LeastAngle::new(x.view()));
    let learn = |(sample, name): (usize, &String)| {
        let y = relative_to_mean(design.marker_values.column(sample)) - 1.0;
        // Folds follow the name, so a sample's result does not depend on the rest of the table.
        let mut stream = random::stream(seed, &format!("musicc-2015 {name}"), &[]);
        let (mut penalty, mut r_squared) = (0.0, 0.0);
        for fold in folds(y.len(), 1, &mut stream) {
            let knot = paths.best_knot(y.view(), &fold);
            let total = y.select(Axis(0), &fold.test).var(0.0) * fold.test.len() as f64;
            penalty += knot.penalty / FOLDS as f64;
            r_squared += (1.0 - knot.error / total) / FOLDS as f64;
        }
        (LASSO.path(&centred, y.view(), &[penalty]).swap_remove(0), r_squared)
    };
    let (models, r_squared): (Vec<_>, _) =
        design.table.samples().par_iter().enumerate().map(learn).unzip();
    Models {
        weights: Array2::from_shape_fn((x.ncols(), models.len()), |(j, s)| models[s].weights[j]),
        intercepts: Array1::from_iter(models.iter().map(|model| model.intercept + 1.0)),
        r_squared: Some(r_squared),
    }
}
