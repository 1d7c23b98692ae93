//! The GLM with covariates and blocks, by Newton's method.
//!
//! Given the other coefficients, each block's baseline has a closed form, so blocks add nothing
//! to the cost of a step, however many there are.

use super::{Fit, f_test};
use crate::stats::{Test, design::Design, regression::LeastSquares};

/// A fit ends when it converges. This bounds one whose coefficient is on its way to infinity.
const MAX_STEPS: usize = 100;
/// A step that still fails at a billionth of its length has nothing left to gain.
const MAX_HALVINGS: usize = 30;

/// Fits one feature's `counts`, with one positive factor for each sample of the `design`.
/// The test is of all its terms, and the fold change that of the last.
pub fn adjusted(counts: &[f64], factors: &[f64], design: &Design) -> Fit {
    let total: f64 = counts.iter().sum();
    if total <= 0.0 || !design.separates_groups() {
        return Fit { fold_change: f64::NAN, test: Test::UNDEFINED };
    }
    let block_totals = design.block_sums(counts.iter().copied());
    let model = Model { counts, factors, design, block_totals, total };
    let columns = design.columns();
    let reduced = model.maximize(design.covariates(), Vec::new());
    let full = model.maximize(columns, reduced.coefficients);
    let cells = counts.iter().zip(&full.means).filter(|(_, mean)| **mean > 0.0);
    let pearson = cells.map(|(y, mean)| (y - mean) * (y - mean) / mean).sum();
    let df = [design.terms().len() as f64, design.residual_df()];
    Fit {
        fold_change: libm::exp(full.coefficients[columns.len() - 1]),
        test: f_test(reduced.deviance - full.deviance, pearson, df, total),
    }
}

struct Model<'a> {
    counts: &'a [f64],
    factors: &'a [f64],
    design: &'a Design,
    block_totals: Vec<f64>,
    total: f64,
}

struct State {
    coefficients: Vec<f64>,
    means: Vec<f64>,
    deviance: f64,
}

impl Model<'_> {
    fn maximize(&self, columns: &[Vec<f64>], mut start: Vec<f64>) -> State {
        start.resize(columns.len(), 0.0);
        let mut state = self.evaluate(columns, start);
        for _ in 0..MAX_STEPS {
            let step = self.newton_step(columns, &state.means);
            let better = std::iter::successors(Some(1.0), |length| Some(length / 2.0))
                .take(MAX_HALVINGS)
                .map(|length| {
                    let moved = state.coefficients.iter().zip(&step).map(|(b, s)| b + length * s);
                    self.evaluate(columns, moved.collect())
                })
                .find(|next| next.deviance <= state.deviance + 1e-14 * self.total);
            let Some(next) = better else { break };
            let gain = state.deviance - next.deviance;
            state = next;
            if gain <= 1e-10 * state.deviance + 1e-14 * self.total {
                break;
            }
        }
        state
    }

    fn evaluate(&self, columns: &[Vec<f64>], coefficients: Vec<f64>) -> State {
        let linear = |i: usize| columns.iter().zip(&coefficients).map(|(x, b)| x[i] * b).sum();
        let mut means: Vec<f64> =
            self.factors.iter().enumerate().map(|(i, f)| f * libm::exp(linear(i))).collect();
        let sums = self.design.block_sums(means.iter().copied());
        for (mean, &block) in means.iter_mut().zip(self.design.blocks()) {
            *mean *= self.block_totals[block] / sums[block];
        }
        // The means add up to the counts, which cancels the deviance's other term.
        let cells = self.counts.iter().zip(&means).filter(|(y, _)| **y > 0.0);
        let deviance = cells.map(|(y, mean)| 2.0 * y * libm::log(y / mean)).sum();
        State { coefficients, means, deviance }
    }

    fn newton_step(&self, columns: &[Vec<f64>], means: &[f64]) -> Vec<f64> {
        let roots: Vec<f64> = means.iter().map(|mean| mean.sqrt()).collect();
        let weighted = |column: &Vec<f64>| -> Vec<f64> {
            self.design.centre(column, means).iter().zip(&roots).map(|(x, w)| x * w).collect()
        };
        let residuals: Vec<f64> = itertools::izip!(self.counts, means, &roots)
            .map(|(y, mean, &root)| if root > 0.0 { (y - mean) / root } else { 0.0 })
            .collect();
        LeastSquares::new(&columns.iter().map(weighted).collect::<Vec<_>>())
            .coefficients(&residuals)
    }
}
