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
        self.test(&self.deviations(&self.sums(counts)))
    }

    /// Fits each row of `counts`. Each step is taken for all rows before the next, since short
    /// loops let the processor work on several rows at once.
    pub fn fit_rows<'a>(&self, counts: impl Iterator<Item = &'a [f64]>) -> Vec<Fit> {
        let sums = Vec::from_iter(counts.map(|row| self.sums(row)));
        let deviations = Vec::from_iter(sums.iter().map(|sums| self.deviations(sums)));
        deviations.iter().map(|deviations| self.test(deviations)).collect()
    }

    #[inline]
    fn sums(&self, counts: &[f64]) -> [Sums; 2] {
        let of = |counts: &[f64], reciprocals: &[f64], exposure: f64| {
            let cells = counts.iter().zip(reciprocals);
            let (count, squares) =
                cells.fold((0.0, 0.0), |(sum, squares), (y, r)| (sum + y, squares + y * y * r));
            Sums { count, squares, rate: count / exposure }
        };
        let (controls, cases) = counts.split_at(self.controls);
        [
            of(controls, &self.reciprocals, self.exposures[0]),
            of(cases, &self.reciprocals[self.controls..], self.exposures[1]),
        ]
    }

    #[inline]
    fn deviations(&self, groups: &[Sums; 2]) -> Deviations {
        let total = groups[0].count + groups[1].count;
        let per_pooled_rate = (self.exposures[0] + self.exposures[1]) / total;
        let (mut explained, mut pearson) = (0.0, 0.0);
        for &Sums { count, squares, rate } in groups {
            if count > 0.0 {
                explained += 2.0 * count * libm::log(rate * per_pooled_rate);
                pearson += squares / rate - count;
            }
        }
        Deviations { explained, pearson, total, fold_change: groups[1].rate / groups[0].rate }
    }

    #[inline]
    fn test(&self, &Deviations { explained, pearson, total, fold_change }: &Deviations) -> Fit {
        let df = self.reciprocals.len() as f64 - 2.0;
        let test = if fold_change.is_nan() {
            Test::UNDEFINED
        } else {
            f_test(explained, pearson, [1.0, df], total)
        };
        Fit { fold_change, test }
    }
}

/// One feature in one group.
struct Sums {
    count: f64,
    /// Σ count² ÷ factor.
    squares: f64,
    rate: f64,
}

/// What a feature's F test is made from.
struct Deviations {
    explained: f64,
    pearson: f64,
    total: f64,
    fold_change: f64,
}

fn f_test(explained: f64, pearson: f64, [terms, df]: [f64; 2], total: f64) -> Test {
    let noise = NO_VARIANCE * total;
    if df <= 0.0 || pearson <= noise && explained <= noise {
        return Test::UNDEFINED;
    }
    let statistic = explained.max(0.0) / terms * if pearson > noise { df / pearson } else { 1.0 };
    Test { statistic, p: f_upper(statistic, terms, df) }
}
