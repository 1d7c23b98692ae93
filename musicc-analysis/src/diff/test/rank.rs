//! Wilcoxon's tests of one feature.
//!
//! The effect is the fold change by which the cases must be divided for the test to see no
//! difference, and the interval holds those that it would not reject (Hodges & Lehmann 1963).

use std::{borrow::Cow, cell::RefCell, f64::consts::LN_2};

use itertools::{Itertools, izip};
use musicc_core::stats::{
    bisect,
    design::Design,
    linear::{Fit, Linear},
    rank::ranks,
    wilcoxon,
};

use super::{ALPHA, Effect, Observations, fold_change::plain_change};
use crate::diff::model::Model;

/// Effects are sought up to this many doublings over the term's range, to three decimals.
const LARGEST: f64 = 16.0;
const STEPS: usize = 17;
const PRECISION: f64 = 1000.0;

/// The form of Wilcoxon's test that suits a design.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    RankSum,
    SignedRank,
    Stratified,
    Linear,
}

impl Form {
    pub fn of(design: &Design) -> Self {
        if !design.covariates().is_empty() || design.two_groups().is_none() {
            return Self::Linear;
        } else if design.block_count() <= 1 {
            return Self::RankSum;
        }
        let blocks = split(design, &design.terms()[0]);
        if blocks.iter().flatten().all(|side| side.len() <= 1) {
            Self::SignedRank
        } else {
            Self::Stratified
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::RankSum => "Wilcoxon rank-sum test",
            Self::SignedRank => "Wilcoxon signed-rank test of the pairs",
            Self::Stratified => "Wilcoxon rank-sum test within blocks (van Elteren)",
            Self::Linear => "Wilcoxon test as a linear model of the ranks",
        }
    }
}

/// The p-value of two groups that do not overlap, or of pairs that all change one way.
pub(super) fn least_p(design: &Design) -> Option<f64> {
    let blocks = split(design, &(0..design.blocks().len()).map(|at| at as f64).collect_vec());
    match Form::of(design) {
        Form::RankSum => {
            let [control, case] = &blocks[0];
            let above = case.iter().map(|value| value + design.blocks().len() as f64).collect_vec();
            Some(wilcoxon::rank_sum(&above, control).p)
        }
        Form::SignedRank => {
            let pairs = blocks.iter().filter(|block| block.iter().all(|side| !side.is_empty()));
            Some(libm::exp2(1.0 - pairs.count() as f64))
        }
        _ => None,
    }
}

/// The controls' and the cases' values in each block, ascending.
fn split(design: &Design, values: &[f64]) -> Vec<[Vec<f64>; 2]> {
    let mut blocks = vec![[Vec::new(), Vec::new()]; design.block_count()];
    for (&value, &block, &term) in izip!(values, design.blocks(), &design.terms()[0]) {
        blocks[block][usize::from(term > 0.0)].push(value);
    }
    blocks.iter_mut().flatten().for_each(|side| side.sort_unstable_by(f64::total_cmp));
    blocks
}

/// Tests `values`, and estimates the effects. Without `sizes`, only their signs are right.
pub(super) fn test(data: &Observations, model: &Model, values: &[f64], sizes: bool) -> Vec<Effect> {
    let Some((values, linear)) = model.known(values) else { return Vec::new() };
    let least = values.iter().copied().fold(f64::INFINITY, f64::min);
    let is_rare = 2 * values.iter().filter(|&&value| value == least).count() > values.len();
    // Each of several groups has a study of its own, so at most one term is reported.
    let effects = model.reported().first().map(|_| {
        // Missing samples must not turn a slope into two groups.
        let form = match Form::of(model.linear.design()) {
            Form::Linear => Form::Linear,
            _ => Form::of(linear.design()),
        };
        let blocks =
            if form == Form::Linear { Vec::new() } else { split(linear.design(), &values) };
        let (linear, is_log) = (&*linear, data.is_log());
        let feature = Feature { values: &values, blocks, linear, form, is_rare, is_log };
        let (estimate, p) = feature.test(0.0);
        match (p.is_nan(), sizes) {
            (true, _) => Effect::NONE,
            (_, true) => feature.effect(p),
            (_, false) => Effect { estimate, ..Effect::of_p(p) },
        }
    });
    let overall = model.overall.iter().map(|_| {
        let fit = linear.fit(&ranks(&values).ranks);
        let p = |fit: &Fit| if is_rare { fit.p(fit.variance, fit.df) } else { fit.test().p };
        Effect::of_p(fit.as_ref().map_or(f64::NAN, p))
    });
    overall.chain(effects).collect()
}

struct Feature<'a> {
    values: &'a [f64],
    blocks: Vec<[Vec<f64>; 2]>,
    linear: &'a Linear,
    form: Form,
    /// Whether most values tie for the least, which defeats the normal approximation.
    is_rare: bool,
    is_log: bool,
}

impl Feature<'_> {
    /// The direction and the p-value once an effect of so many `doublings` is taken out.
    fn test(&self, doublings: f64) -> (f64, f64) {
        let factor = libm::exp2(-doublings);
        let less = |value: f64, amount: f64| match amount {
            _ if self.is_log => value - doublings * amount * LN_2,
            1.0 => value * factor,
            _ => value * libm::exp2(-doublings * amount),
        };
        let cases = |case: &[f64]| case.iter().map(|&value| less(value, 1.0)).collect_vec();
        let all_ranks = || {
            let amounts = &self.linear.design().terms()[0];
            let origin = amounts.iter().copied().fold(f64::INFINITY, f64::min);
            ranks(&izip!(self.values, amounts).map(|(&x, a)| less(x, a - origin)).collect_vec())
                .ranks
        };
        let (direction, p) = match self.form {
            Form::RankSum => {
                let [control, case] = &self.blocks[0];
                let test =
                    if self.is_rare { wilcoxon::rank_sum_of_rare } else { wilcoxon::rank_sum };
                let test = test(&cases(case), control);
                return (test.statistic - (case.len() * control.len()) as f64 / 2.0, test.p);
            }
            Form::SignedRank => {
                let pairs = self.blocks.iter().flat_map(|[control, case]| case.iter().zip(control));
                let differences =
                    pairs.map(|(&case, control)| less(case, 1.0) - control).collect_vec();
                let n = differences.iter().filter(|&&difference| difference != 0.0).count() as f64;
                let test = wilcoxon::signed_rank(&differences);
                return (test.statistic - n * (n + 1.0) / 4.0, test.p);
            }
            Form::Stratified => {
                let strata = self
                    .blocks
                    .iter()
                    .map(|[control, case]| (Cow::from(cases(case)), Cow::from(control)));
                let test = wilcoxon::stratified_rank_sum(&strata.collect_vec());
                (test.statistic, test.p)
            }
            Form::Linear => self.linear.fit(&all_ranks()).map_or((0.0, f64::NAN), |fit| {
                let coefficient = fit.coefficients[0];
                (coefficient.estimate, coefficient.plain_p(fit.variance, fit.df))
            }),
        };
        let relabelled = self.is_rare.then(|| self.linear.relabelling_p(&all_ranks())[0]);
        (direction, relabelled.filter(|&other| other > p).unwrap_or(p))
    }

    fn effect(&self, p: f64) -> Effect {
        let amounts = self.linear.design().terms()[0].iter().minmax().into_option();
        let range = amounts.map_or(1.0, |(low, high)| high - low);
        // The four searches start along the same path.
        let tried = RefCell::new(Vec::<(f64, (f64, f64))>::new());
        let search = |is_below: fn(f64, bool) -> bool| {
            let is_below = |at: f64| {
                let known = tried.borrow().iter().find(|(x, _)| *x == at).map(|(_, test)| *test);
                let (direction, p) = known.unwrap_or_else(|| self.test(at / range));
                tried.borrow_mut().push((at, (direction, p)));
                is_below(direction, p < ALPHA)
            };
            let found =
                (bisect((-LARGEST, LARGEST), STEPS, is_below) * PRECISION).round() / PRECISION;
            if found.abs() < LARGEST { found / range + 0.0 } else { f64::NAN }
        };
        let interval = [
            search(|direction, is_rejected| direction > 0.0 && is_rejected),
            search(|direction, is_rejected| !(direction < 0.0 && is_rejected)),
        ];
        let estimate = search(|d, _| d > 0.0).midpoint(search(|d, _| d >= 0.0));
        let within = |change: f64| {
            if change.is_nan() { change } else { change.max(interval[0]).min(interval[1]) }
        };
        Effect {
            estimate: if estimate.is_nan() { within(self.stand_in()) } else { estimate },
            interval,
            p,
        }
    }

    /// Where zeros decide the ranks, no fold change evens them. The ratio of the means then stands
    /// in, unless it points the other way.
    fn stand_in(&self) -> f64 {
        let weights = self.linear.weights(0);
        let side = |sign: f64| izip!(self.values, weights).filter(move |(_, w)| *w * sign > 1e-12);
        let sums = [-1.0, 1.0].map(|sign| side(sign).map(|(value, _)| value).sum());
        let change =
            plain_change(self.values, sums, [-1.0, 1.0].map(|sign| side(sign).count() as f64));
        let is_of_groups = self.linear.design().two_groups().is_some();
        if is_of_groups && change * self.test(0.0).0 >= 0.0 { change } else { f64::NAN }
    }
}
