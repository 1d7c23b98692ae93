//! Two groups of samples, with the blocks and covariates to adjust for.

use super::{
    Test,
    distribution::f_upper,
    regression::{LeastSquares, dot},
};

/// The predictors of a two-group comparison. Each block has its own baseline.
#[derive(Debug, Clone)]
pub struct Design {
    is_case: Vec<bool>,
    blocks: Vec<usize>,
    block_count: usize,
    /// The covariates and, last, the group, each centred within blocks.
    columns: Vec<Vec<f64>>,
    covariates: LeastSquares,
}

impl Design {
    /// A design with, for each sample, its group, the number of its block if there are blocks, and
    /// a value in each covariate.
    pub fn new(is_case: Vec<bool>, blocks: Option<&[usize]>, covariates: &[Vec<f64>]) -> Self {
        let labels = blocks.map_or_else(|| vec![0; is_case.len()], <[_]>::to_vec);
        let mut distinct = labels.clone();
        distinct.sort_unstable();
        distinct.dedup();
        let group: Vec<f64> = is_case.iter().map(|&case| f64::from(case)).collect();
        let mut design = Self {
            is_case,
            blocks: labels.iter().map(|label| distinct.partition_point(|d| d < label)).collect(),
            block_count: distinct.len(),
            columns: Vec::new(),
            covariates: LeastSquares::default(),
        };
        let ones = vec![1.0; group.len()];
        design.columns =
            covariates.iter().chain([&group]).map(|column| design.centre(column, &ones)).collect();
        design.covariates = LeastSquares::new(&design.columns[..covariates.len()]);
        design
    }

    /// The design of some of the samples.
    pub fn select(&self, samples: &[usize]) -> Self {
        fn pick<T: Copy>(values: &[T], at: &[usize]) -> Vec<T> {
            at.iter().map(|&i| values[i]).collect()
        }
        let covariates: Vec<_> = self.covariates().iter().map(|x| pick(x, samples)).collect();
        Self::new(pick(&self.is_case, samples), Some(&pick(&self.blocks, samples)), &covariates)
    }

    /// Whether each sample is a case.
    pub fn is_case(&self) -> &[bool] {
        &self.is_case
    }

    /// Each sample's block, from 0 and without gaps.
    pub fn blocks(&self) -> &[usize] {
        &self.blocks
    }

    /// The number of blocks, which is 1 in a design without them.
    pub fn block_count(&self) -> usize {
        self.block_count
    }

    /// The covariates, centred within blocks.
    pub fn covariates(&self) -> &[Vec<f64>] {
        &self.columns[..self.columns.len() - 1]
    }

    /// Whether the group's effect can be told from those of the blocks and covariates.
    pub fn separates_groups(&self) -> bool {
        !self.covariates.explains(self.group())
    }

    /// The samples less the coefficients, the group's included.
    pub fn residual_df(&self) -> f64 {
        self.blocks.len() as f64 - (self.block_count + self.covariates.rank() + 1) as f64
    }

    /// The F test of the group in a linear model of `y`, as R's `anova(lm(y ~ block + … + group))`,
    /// and the group's coefficient.
    pub fn linear_test(&self, y: &[f64]) -> (f64, Test) {
        if !self.separates_groups() {
            return (f64::NAN, Test::UNDEFINED);
        }
        let y = self.centre(y, &vec![1.0; y.len()]);
        let (left, group) =
            (self.covariates.residuals(&y), self.covariates.residuals(self.group()));
        let effect = dot(&left, &group) / dot(&group, &group);
        if self.covariates.explains(&y) {
            return (effect, Test::UNDEFINED);
        }
        let explained = effect * dot(&left, &group);
        let statistic = explained * self.residual_df() / (dot(&left, &left) - explained).max(0.0);
        (effect, Test { statistic, p: f_upper(statistic, 1.0, self.residual_df()) })
    }

    fn group(&self) -> &[f64] {
        &self.columns[self.columns.len() - 1]
    }

    pub(super) fn columns(&self) -> &[Vec<f64>] {
        &self.columns
    }

    pub(super) fn block_sums(&self, values: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; self.block_count];
        self.blocks.iter().zip(values).for_each(|(&block, value)| sums[block] += value);
        sums
    }

    /// Each value less the weighted mean of its block; exactly 0 where a block's values are equal.
    pub(super) fn centre(&self, values: &[f64], weights: &[f64]) -> Vec<f64> {
        let mut origins = vec![None; self.block_count];
        let mut centred: Vec<f64> = itertools::izip!(values, weights, &self.blocks)
            .map(
                |(&x, &w, &block)| if w > 0.0 { x - *origins[block].get_or_insert(x) } else { 0.0 },
            )
            .collect();
        let products: Vec<f64> = centred.iter().zip(weights).map(|(x, w)| x * w).collect();
        let (sums, totals) = (self.block_sums(&products), self.block_sums(weights));
        for (x, &block) in centred.iter_mut().zip(&self.blocks).filter(|(_, b)| totals[**b] > 0.0) {
            *x -= sums[block] / totals[block];
        }
        centred
    }
}
