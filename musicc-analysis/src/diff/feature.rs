//! The test and fold change of one feature.

use std::{borrow::Cow, f64::consts::LN_2};

use itertools::{Itertools, izip};
use musicc_core::{
    Unit,
    stats::{design::Design, oglm, rank::ranks, summary::median, wilcoxon},
};

use super::{Finding, Observations, TestKind, TestOptions};
use crate::pathways::prevalence;

/// Values that span less than this share of their size differ only by rounding.
const ROUNDING: f64 = 1e-12;
/// An adjusted log₂ fold change this far from the plain one is on its way to infinity.
const DIVERGED: f64 = 12.0;

/// Tests a row in some of the `samples`, which ascend. The q-value is left missing.
pub(super) fn test(
    data: &Observations,
    row: usize,
    samples: &[usize],
    options: TestOptions,
) -> Finding {
    let cells = data.table.values();
    let known = samples.iter().copied().filter(|&s| cells[[row, s]].is_finite()).collect_vec();
    let design = if known.len() == cells.ncols() {
        Cow::Borrowed(&data.design)
    } else {
        Cow::Owned(data.design.select(&known))
    };
    let factors = data.factors.as_ref().filter(|_| options.test == TestKind::Oglm);
    let feature = Feature {
        values: known.iter().map(|&s| cells[[row, s]]).collect(),
        weights: known.iter().map(|&s| factors.map_or(1.0, |factors| factors[s])).collect(),
        design: &design,
    };
    let (means, is_log) = (feature.means(), data.table.unit() == Unit::LogRatio);
    // Among log ratios, it is the zeros that are missing.
    let prevalence = if is_log {
        known.len() as f64 / samples.len() as f64
    } else {
        prevalence(&feature.values)
    };
    let is_tested = prevalence >= options.min_prevalence && feature.varies();
    let (log2_fold_change, p) = if is_log {
        (design.linear_test(&feature.values).0 / LN_2, f64::NAN)
    } else {
        let glm = feature.glm();
        (feature.log2_fold_change(glm.fold_change), glm.test.p)
    };
    let p = match options.test {
        _ if !is_tested => f64::NAN,
        TestKind::Oglm => p,
        TestKind::Wilcoxon => feature.rank_p(),
    };
    let medians = feature.by_group(&feature.values).map(|mut group| median(&mut group));
    Finding { log2_fold_change, p, q: f64::NAN, means, medians, prevalence }
}

/// The form of Wilcoxon's test that suits a design.
#[derive(Clone, Copy)]
pub(super) enum RankTest {
    RankSum,
    SignedRank,
    Stratified,
    Linear,
}

impl RankTest {
    pub fn of(design: &Design) -> Self {
        if !design.covariates().is_empty() {
            return Self::Linear;
        } else if design.block_count() <= 1 {
            return Self::RankSum;
        }
        let sizes = split(design, design.blocks()).into_iter().map(|block| block.map(|g| g.len()));
        if sizes.flatten().all(|size| size <= 1) { Self::SignedRank } else { Self::Stratified }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::RankSum => "Wilcoxon rank-sum test",
            Self::SignedRank => "Wilcoxon signed-rank test of the pairs",
            Self::Stratified => "Wilcoxon rank-sum test within blocks (van Elteren)",
            Self::Linear => "Wilcoxon test with covariates (a linear model of the ranks)",
        }
    }
}

/// The controls' and the cases' values in each block.
fn split<T: Copy>(design: &Design, values: &[T]) -> Vec<[Vec<T>; 2]> {
    let mut blocks = vec![[Vec::new(), Vec::new()]; design.block_count()];
    for (&value, &block, &is_case) in izip!(values, design.blocks(), design.is_case()) {
        blocks[block][usize::from(is_case)].push(value);
    }
    blocks
}

struct Feature<'a> {
    values: Vec<f64>,
    weights: Vec<f64>,
    design: &'a Design,
}

impl Feature<'_> {
    fn by_group(&self, values: &[f64]) -> [Vec<f64>; 2] {
        let samples = || values.iter().zip(self.design.is_case());
        [false, true].map(|case| samples().filter(|(_, c)| **c == case).map(|(v, _)| *v).collect())
    }

    fn sums(&self, values: &[f64]) -> [f64; 2] {
        self.by_group(values).map(|group| group.iter().sum())
    }

    fn counts(&self) -> Vec<f64> {
        self.values.iter().zip(&self.weights).map(|(value, weight)| value * weight).collect()
    }

    fn means(&self) -> [f64; 2] {
        let (counts, weights) = (self.sums(&self.counts()), self.sums(&self.weights));
        [counts[0] / weights[0], counts[1] / weights[1]]
    }

    fn varies(&self) -> bool {
        let range = self.values.iter().minmax().into_option();
        range.is_some_and(|(low, high)| high - low > ROUNDING * high.abs())
    }

    fn is_adjusted(&self) -> bool {
        self.design.block_count() > 1 || !self.design.covariates().is_empty()
    }

    fn glm(&self) -> oglm::Fit {
        if self.is_adjusted() {
            return oglm::adjusted(&self.counts(), &self.weights, self.design);
        }
        let weights = self.by_group(&self.weights);
        oglm::TwoGroups::new(&weights.concat(), weights[0].len())
            .fit(&self.by_group(&self.counts()).concat())
    }

    /// log₂ of the model's fold change, or a finite stand-in where that is 0 or infinite.
    fn log2_fold_change(&self, fitted: f64) -> f64 {
        let (counts, weights) = (self.counts(), self.sums(&self.weights));
        let least = counts.iter().copied().filter(|&count| count > 0.0).fold(f64::NAN, f64::min);
        if least.is_nan() || weights.contains(&0.0) {
            return f64::NAN;
        }
        let sums = self.sums(&counts);
        let [control, case] = [0, 1].map(|group| sums[group].max(least / 2.0) / weights[group]);
        let (fitted, plain) = (libm::log2(fitted), libm::log2(case / control));
        if !sums.contains(&0.0) && (fitted - plain).abs() < DIVERGED { fitted } else { plain }
    }

    fn rank_p(&self) -> f64 {
        let blocks = split(self.design, &self.values);
        let test = match RankTest::of(self.design) {
            RankTest::RankSum => wilcoxon::rank_sum(&blocks[0][1], &blocks[0][0]),
            RankTest::SignedRank => {
                let pairs = blocks.iter().flat_map(|[control, case]| case.iter().zip(control));
                wilcoxon::signed_rank(&pairs.map(|(case, control)| case - control).collect_vec())
            }
            RankTest::Stratified => {
                let strata = blocks.into_iter().map(|[control, case]| (case, control));
                wilcoxon::stratified_rank_sum(&strata.collect_vec())
            }
            RankTest::Linear => self.design.linear_test(&ranks(&self.values).ranks).1,
        };
        test.p
    }
}
