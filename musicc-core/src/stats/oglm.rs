//! The over-dispersed Poisson GLM (Pereira et al. 2018, BMC Genomics 19:274):
//!
//! log E(count) = baseline + effect · is_case + log factor, with variance φ · E(count).
//!
//! F is the deviance that the effect explains ÷ φ, and φ is Pearson's χ² ÷ the residual degrees of
//! freedom, as in R's `anova(glm(family = quasipoisson), test = "F")`. Where a model fits exactly,
//! R returns rounding noise. Here, counts that the baseline alone fits have no test, and counts
//! that the effect fits, such as those of pairs whose cases are all zero, take φ = 1.

mod adjusted;

pub use adjusted::adjusted;

use super::{Test, distribution::f_upper};

/// A χ² or deviance below this share of the total count is rounding noise.
const NO_VARIANCE: f64 = 1e-12;

/// One feature's fit.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Fit {
    /// The rate in cases ÷ the rate in controls; 0 or infinite if a group has no counts.
    pub fold_change: f64,
    /// The F test of the effect.
    pub test: Test,
}

/// The model without covariates, which has a closed form: a group's rate is Σ counts ÷ Σ factors.
///
/// ```
/// use musicc_core::stats::oglm::TwoGroups;
/// let fit = TwoGroups::new(&[1.0, 1.0, 2.0, 2.0], 2).fit(&[9.0, 11.0, 57.0, 63.0]);
/// assert!(fit.fold_change == 3.0 && fit.test.p < 0.01);
/// ```
#[derive(Debug, Clone)]
pub struct TwoGroups {
    reciprocals: Vec<f64>,
    controls: usize,
    exposures: [f64; 2],
}

impl TwoGroups {
    /// The model for samples with these positive `factors`, of which the first `controls` are the
    /// controls and the rest the cases.
    pub fn new(factors: &[f64], controls: usize) -> Self {
        Self {
            reciprocals: factors.iter().map(|factor| 1.0 / factor).collect(),
            controls,
            exposures: [factors[..controls].iter().sum(), factors[controls..].iter().sum()],
        }
    }

    /// Fits one feature's `counts`, which are in the order of the factors.
    pub fn fit(&self, counts: &[f64]) -> Fit {
        let groups = [0..self.controls, self.controls..counts.len()];
        let sums = groups.map(|group| {
            let cells = counts[group.clone()].iter().zip(&self.reciprocals[group]);
            cells.fold((0.0, 0.0), |(sum, squares), (y, r)| (sum + y, squares + y * y * r))
        });
        let total = sums[0].0 + sums[1].0;
        let rates = [0, 1].map(|group| sums[group].0 / self.exposures[group]);
        let per_pooled_rate = (self.exposures[0] + self.exposures[1]) / total;
        let (mut explained, mut pearson) = (0.0, 0.0);
        for ((sum, squares), rate) in sums.into_iter().zip(rates) {
            if sum > 0.0 {
                explained += 2.0 * sum * libm::log(rate * per_pooled_rate);
                pearson += squares / rate - sum;
            }
        }
        let fold_change = rates[1] / rates[0];
        let df = counts.len() as f64 - 2.0;
        let test = if fold_change.is_nan() {
            Test::UNDEFINED
        } else {
            f_test(explained, pearson, [1.0, df], total)
        };
        Fit { fold_change, test }
    }
}

fn f_test(explained: f64, pearson: f64, [terms, df]: [f64; 2], total: f64) -> Test {
    let noise = NO_VARIANCE * total;
    if df <= 0.0 || pearson <= noise && explained <= noise {
        return Test::UNDEFINED;
    }
    let statistic = explained.max(0.0) / terms * if pearson > noise { df / pearson } else { 1.0 };
    Test { statistic, p: f_upper(statistic, terms, df) }
}
