//! Tests each feature of a normalized table.

mod fold_change;
mod glm;
mod moderated;
mod presence;
mod rank;
mod scale;

use std::{borrow::Cow, fmt, str::FromStr};

use itertools::Itertools;
use musicc_core::{
    Cause, Error, Remedy, Result, Table, Unit,
    stats::{
        correction::Correction,
        regression::dot,
        summary::{mean, median},
    },
    table::pick,
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Contrast, Finding, Term, Tested, depth::ReadSizes, model::Model, scored::Answers};
use crate::pathways::prevalence;

/// Values that span less than this share of their size differ only by rounding.
const ROUNDING: f64 = 1e-12;
/// One less the intervals' level.
pub(super) const ALPHA: f64 = 0.05;

/// A test of abundance.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TestKind {
    /// A linear model of log values, with variances moderated across features.
    #[default]
    Moderated,
    /// The over-dispersed Poisson GLM, with the log factors as offset.
    Oglm,
    /// Wilcoxon's rank-sum test, or its form for pairs, blocks or covariates.
    Wilcoxon,
}

impl fmt::Display for TestKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Moderated => "moderated",
            Self::Oglm => "oglm",
            Self::Wilcoxon => "wilcoxon",
        })
    }
}

impl FromStr for TestKind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        [Self::Moderated, Self::Oglm, Self::Wilcoxon]
            .into_iter()
            .find(|test| test.to_string().eq_ignore_ascii_case(text))
            .ok_or_else(|| Error::invalid("choose moderated, oglm or wilcoxon"))
    }
}

/// How features are tested.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize)]
pub struct TestOptions {
    /// The test.
    pub test: TestKind,
    /// The correction for multiple testing.
    pub correction: Correction,
    /// A feature that is above zero in a smaller share of the samples is not tested.
    pub min_prevalence: f64,
}

/// What a test says of one term in one feature.
#[derive(Debug, Clone, Copy)]
struct Effect {
    estimate: f64,
    interval: [f64; 2],
    p: f64,
}

impl Effect {
    const NONE: Self = Self::of_p(f64::NAN);

    const fn of_p(p: f64) -> Self {
        Self { estimate: f64::NAN, interval: [f64::NAN; 2], p }
    }
}

/// Normalized values with their design, ready to be tested.
#[derive(Debug, Clone)]
pub struct Observations {
    /// The normalized table, without the samples that have no values.
    pub table: Table,
    /// The design of its samples.
    pub contrast: Contrast,
    /// The divisors that made it, if any. The GLM models value × factor.
    factors: Option<Vec<f64>>,
    pub(super) read_sizes: Option<ReadSizes>,
    /// Whether zeros mean the same in all groups. Thinning by inferred reads is too rough for that.
    pub(super) shows_presence: bool,
    models: Vec<Model>,
}

impl Observations {
    /// A `table` of the `contrast`'s samples, and the `factors` by which they were divided. Fails if
    /// too few samples have values.
    pub fn new(table: Table, factors: Option<Vec<f64>>, contrast: &Contrast) -> Result<Self> {
        let values = table.values();
        let usable = values.columns().into_iter().positions(|v| v.iter().any(|v| v.is_finite()));
        let usable = usable.collect_vec();
        let table = table.keep_samples(&usable);
        let (contrast, factors) =
            (contrast.select(&usable), factors.map(|all| pick(&all, &usable)));
        Ok(Self {
            table,
            factors,
            read_sizes: None,
            shows_presence: true,
            models: contrast.models()?,
            contrast,
        })
    }

    /// Other rows of the same samples, such as sums of these.
    pub(super) fn with_rows(&self, table: Table) -> Self {
        let (contrast, factors) = (self.contrast.clone(), self.factors.clone());
        Self {
            table,
            contrast,
            factors,
            read_sizes: None,
            shows_presence: true,
            models: self.models.clone(),
        }
    }

    /// The test in words, in the form that it takes in this design.
    pub fn describe(&self, test: TestKind) -> &'static str {
        match test {
            TestKind::Moderated => "moderated t test of log values",
            TestKind::Oglm => "over-dispersed Poisson GLM, F test",
            TestKind::Wilcoxon => rank::Form::of(&self.models[0].linear.design().focus(0)).name(),
        }
    }

    /// Tests each feature for each term, or only overall if there are more than two groups. Missing
    /// values are left out feature by feature.
    pub fn test(&self, options: TestOptions) -> Result<Vec<Tested>> {
        let mut all = Vec::new();
        for model in &self.models {
            let effects = self.effects(model, options, |_| true)?;
            let presence = self.each_row(|row, _| presence::test(self, model, row));
            for (at, term) in model.overall.iter().chain(model.reported()).enumerate() {
                let p = |effects: &Vec<Effect>| effects.get(at).map_or(f64::NAN, |effect| effect.p);
                let presence_p =
                    presence.iter().map(|p| *p.get(at).unwrap_or(&f64::NAN)).collect_vec();
                let q = options.correction.adjust(&effects.iter().map(p).collect_vec());
                let presence_q = options.correction.adjust(&presence_p);
                let findings = self.each_row(|values, row| {
                    let effect = effects[row].get(at).unwrap_or(&Effect::NONE);
                    let sides = self.summaries(values, term, options.test);
                    Finding {
                        log2_fold_change: effect.estimate,
                        interval: effect.interval,
                        p: effect.p,
                        q: q[row],
                        means: sides.map(|side| side.mean),
                        medians: sides.map(|side| side.median),
                        prevalence: self.prevalence(values),
                        prevalences: sides.map(|side| side.prevalence),
                        presence_p: presence_p[row],
                        presence_q: presence_q[row],
                    }
                });
                let samples = self.table.samples();
                let effect = at.checked_sub(model.overall.iter().len());
                let weights = effect.into_iter().flat_map(|at| model.weights(at, samples.len()));
                let weights = samples.iter().cloned().zip(weights).collect();
                all.push(Tested { term: term.clone(), findings, weights });
            }
        }
        Ok(all)
    }

    /// Each feature's effect and p-value in the first term, which is faster. Outside the rows that
    /// `need_size`, only the sign of an effect may be right.
    pub fn answers(
        &self,
        options: TestOptions,
        need_size: impl Fn(usize) -> bool + Sync,
    ) -> Result<Answers> {
        let effects = self.effects(&self.models[0], options, need_size)?;
        let first = effects.iter().map(|effects| effects.first().unwrap_or(&Effect::NONE));
        let (log2_fold_changes, p) = first.map(|effect| (effect.estimate, effect.p)).unzip();
        Ok(Answers { log2_fold_changes, p, q: None })
    }

    /// The least p-value that the rank test can give, where that is simple to tell.
    pub(super) fn least_rank_p(&self) -> Option<f64> {
        rank::least_p(self.models[0].linear.design())
    }

    /// One row in some of the samples.
    pub(super) fn part(&self, row: usize, samples: &[usize]) -> Result<Self> {
        let factors = self.factors.as_ref().map(|factors| pick(factors, samples));
        Self::new(self.table.select(&[row], samples)?, factors, &self.contrast.select(samples))
    }

    /// Each row's effects: that of any overall test, then the terms'. An untested row has none.
    fn effects(
        &self,
        model: &Model,
        options: TestOptions,
        need_size: impl Fn(usize) -> bool + Sync,
    ) -> Result<Vec<Vec<Effect>>> {
        if options.test == TestKind::Oglm && self.is_log() {
            let message = "the GLM cannot test log ratios; choose another test";
            return Err(Error::new(Cause::Unit(Unit::LogRatio), message).remedy(Remedy::Test));
        } else if options.test != TestKind::Moderated && model.change.is_some() {
            let message = format!("{} cannot test group × time", options.test);
            return Err(Error::invalid(message).remedy(Remedy::Test));
        }
        let is_tested = |values: &[f64]| {
            let mut known = values.iter().filter(|value| value.is_finite());
            let first = known.next().unwrap_or(&0.0);
            known.any(|value| (value - first).abs() > ROUNDING * value.abs().max(first.abs()))
                && (options.min_prevalence == 0.0
                    || self.prevalence(values) >= options.min_prevalence)
        };
        let each = |test: &(dyn Fn(&[f64], usize) -> Vec<Effect> + Sync)| {
            self.each_row(
                |values, row| if is_tested(values) { test(values, row) } else { Vec::new() },
            )
        };
        Ok(match options.test {
            TestKind::Moderated => moderated::test(self, model, is_tested),
            TestKind::Oglm => each(&|values, _| glm::test(self, model, values)),
            TestKind::Wilcoxon => {
                each(&|values, row| rank::test(self, model, values, need_size(row)))
            }
        })
    }

    fn each_row<T: Send>(&self, work: impl Fn(&[f64], usize) -> T + Sync) -> Vec<T> {
        let values = self.table.values();
        let of_row = |row: usize| {
            let cells = values.row(row);
            work(&cells.to_slice().map_or_else(|| Cow::Owned(cells.to_vec()), Cow::Borrowed), row)
        };
        (0..values.nrows()).into_par_iter().map(of_row).collect()
    }

    fn is_log(&self) -> bool {
        self.table.unit() == Unit::LogRatio
    }

    /// Among log ratios, it is the zeros that are missing.
    fn prevalence(&self, values: &[f64]) -> f64 {
        if self.is_log() {
            values.iter().filter(|value| value.is_finite()).count() as f64 / values.len() as f64
        } else {
            prevalence(values)
        }
    }

    fn summaries(&self, values: &[f64], term: &Term, test: TestKind) -> [Summary; 2] {
        let factors = self.factors.as_ref().filter(|_| test == TestKind::Oglm);
        term.sides.each_ref().map(|side| {
            let mut own = pick(values, side);
            let prevalence = self.prevalence(&own);
            own.retain(|value| value.is_finite());
            let mean = factors.map_or(mean(&own), |factors| {
                let weights = side.iter().filter(|&&s| values[s].is_finite()).map(|&s| factors[s]);
                dot(&own, &weights.clone().collect_vec()) / weights.sum::<f64>()
            });
            Summary { mean, median: median(&mut own), prevalence }
        })
    }
}

#[derive(Clone, Copy)]
struct Summary {
    mean: f64,
    median: f64,
    prevalence: f64,
}
