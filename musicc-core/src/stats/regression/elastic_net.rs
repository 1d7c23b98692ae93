//! The elastic net, by coordinate descent (Friedman, Hastie & Tibshirani 2010, J Stat Softw 33:1).
//!
//! It minimizes Σ(y − b − x·w)² ÷ 2n + λα Σ|w| + λ(1 − α) Σw² ÷ 2s. As in glmnet, s is the standard
//! deviation of y, so that the mix of the two penalties does not depend on y's unit.

use ndarray::{Array1, ArrayView1, ArrayView2, Axis};

use super::{Centred, Fold, add_scaled, combine};

/// The path runs from the penalty that selects nothing down to this share of it.
const PATH_END: f64 = 0.01;
/// Each penalty is then about four fifths of the one before.
const PATH_STEPS: usize = 20;
/// Descent ends at its tolerance; this only bounds the time on a degenerate design.
const MOST_SWEEPS: usize = 10_000;

/// A fitted linear model.
#[derive(Debug, Clone)]
pub struct Linear {
    pub intercept: f64,
    pub weights: Array1<f64>,
}

impl Linear {
    pub fn predict(&self, x: ArrayView1<'_, f64>) -> f64 {
        self.intercept + x.iter().zip(&self.weights).map(|(x, w)| x * w).sum::<f64>()
    }
}

/// The choices of a fit.
#[derive(Debug, Clone, Copy)]
pub struct ElasticNet {
    /// α: 1 for the lasso, towards 0 for ridge regression.
    pub mix: f64,
    /// Descent stops when no step changes the fit's variance by more than this share of y's.
    pub tolerance: f64,
}

impl ElasticNet {
    /// The model at each of the falling `penalties`.
    pub fn path(&self, x: &Centred, y: ArrayView1<'_, f64>, penalties: &[f64]) -> Vec<Linear> {
        let n = y.len() as f64;
        let (mean, variance) = (y.sum() / n, y.var(0.0));
        let mut gradient = (combine(y, x.values.view()) / n).to_vec();
        let mut weights = vec![0.0; gradient.len()];
        let mut models = Vec::with_capacity(penalties.len());
        for penalty in penalties {
            if variance > 0.0 {
                let (l1, l2) = (penalty * self.mix, penalty * (1.0 - self.mix) / variance.sqrt());
                for _ in 0..MOST_SWEEPS {
                    if sweep(x, l1, l2, &mut weights, &mut gradient) < self.tolerance * variance {
                        break;
                    }
                }
            }
            let mut model = Linear { intercept: 0.0, weights: weights.clone().into() };
            model.intercept = mean - model.predict(x.means.view());
            models.push(model);
        }
        models
    }

    /// The model whose penalty has the least error over `folds`.
    pub fn tuned(&self, x: ArrayView2<'_, f64>, y: ArrayView1<'_, f64>, folds: &[Fold]) -> Linear {
        let centred = Centred::new(x);
        let penalties = self.penalties(&centred, y);
        let mut errors = [0.0; PATH_STEPS];
        for Fold { train, test } in folds {
            let inner = Centred::new(x.select(Axis(0), train).view());
            let models = self.path(&inner, y.select(Axis(0), train).view(), &penalties);
            for (error, model) in errors.iter_mut().zip(models) {
                let misses = test.iter().map(|&i| y[i] - model.predict(x.row(i)));
                *error += misses.map(|miss| miss * miss).sum::<f64>();
            }
        }
        let best = (0..PATH_STEPS).min_by(|&a, &b| errors[a].total_cmp(&errors[b])).unwrap_or(0);
        self.path(&centred, y, &penalties[..=best]).swap_remove(best)
    }

    fn penalties(&self, x: &Centred, y: ArrayView1<'_, f64>) -> [f64; PATH_STEPS] {
        let steepest = combine(y, x.values.view()).fold(0.0, |most, g| g.abs().max(most));
        let first = steepest / y.len() as f64 / self.mix;
        std::array::from_fn(|i| first * libm::pow(PATH_END, i as f64 / (PATH_STEPS - 1) as f64))
    }
}

/// Updates each weight once, and returns the largest change in the fit's variance.
fn sweep(x: &Centred, l1: f64, l2: f64, weights: &mut [f64], gradient: &mut [f64]) -> f64 {
    let rows = x.covariances.as_slice().unwrap_or_default().chunks_exact(weights.len().max(1));
    let mut largest = 0.0_f64;
    for (j, (weight, covariances)) in weights.iter_mut().zip(rows).enumerate() {
        let pull = gradient[j] + covariances[j] * *weight;
        let excess = pull.abs() - l1;
        let is_selected = excess > 0.0 && covariances[j] > 1e-12;
        let new = if is_selected { excess.copysign(pull) / (covariances[j] + l2) } else { 0.0 };
        let step = new - std::mem::replace(weight, new);
        add_scaled(gradient, -step, covariances);
        largest = largest.max(covariances[j] * step * step);
    }
    largest
}

#[cfg(test)]
mod tests {
    use ndarray::s;

    use super::{
        super::{fixture, labelled_folds},
        *,
    };

    #[test]
    fn paths_and_tuned_models_match_glmnet() {
        let data = fixture("regression.tsv");
        let (y, x) = (data.column(1), data.slice(s![.., 2..]));
        let labels: Vec<_> = data.column(0).iter().map(|&fold| fold as usize - 1).collect();
        let folds: Vec<_> = labelled_folds(&labels).collect();
        for row in fixture("glmnet.tsv").rows() {
            let (is_tuned, penalty) = (row[0] == 1.0, row[2]);
            let net = ElasticNet { mix: row[1], tolerance: 1e-20 };
            let model = if is_tuned {
                net.tuned(x, y, &folds)
            } else {
                net.path(&Centred::new(x), y, &[penalty]).remove(0)
            };
            let ours = [model.intercept].into_iter().chain(model.weights);
            for (ours, theirs) in ours.zip(row.slice(s![3..])) {
                assert!((ours - theirs).abs() < 1e-6, "{ours} against {theirs} in {row}");
            }
        }
    }
}
