//! What is tested among some samples, with the blocks and covariates to adjust for.

use super::regression::LeastSquares;
use crate::table::pick;

/// The predictors of a comparison. Each block has its own baseline.
#[derive(Debug, Clone)]
pub struct Design {
    /// The tested predictors as they were given.
    terms: Vec<Vec<f64>>,
    blocks: Vec<usize>,
    block_count: usize,
    /// The covariates and then the terms, each centred within blocks.
    columns: Vec<Vec<f64>>,
}

impl Design {
    /// Two groups: for each sample its group, the number of its block if there are blocks, and a
    /// value in each covariate.
    pub fn new(is_case: Vec<bool>, blocks: Option<&[usize]>, covariates: &[Vec<f64>]) -> Self {
        Self::of_terms(vec![is_case.into_iter().map(f64::from).collect()], blocks, covariates)
    }

    /// One or more `terms` to test, each a number for every sample, such as 1 for a group.
    pub fn of_terms(
        terms: Vec<Vec<f64>>,
        blocks: Option<&[usize]>,
        covariates: &[Vec<f64>],
    ) -> Self {
        let ones = vec![1.0; terms[0].len()];
        let labels = blocks.map_or_else(|| vec![0; ones.len()], <[_]>::to_vec);
        let mut distinct = labels.clone();
        distinct.sort_unstable();
        distinct.dedup();
        let mut design = Self {
            terms,
            blocks: labels.iter().map(|label| distinct.partition_point(|d| d < label)).collect(),
            block_count: distinct.len(),
            columns: Vec::new(),
        };
        let columns = covariates.iter().chain(&design.terms);
        design.columns = columns.map(|column| design.centre(column, &ones)).collect();
        design
    }

    /// The design of some of the samples.
    pub fn select(&self, samples: &[usize]) -> Self {
        let each = |columns: &[Vec<f64>]| columns.iter().map(|x| pick(x, samples)).collect();
        let covariates: Vec<_> = each(self.covariates());
        Self::of_terms(each(&self.terms), Some(&pick(&self.blocks, samples)), &covariates)
    }

    /// The same model with only one term tested. The others become covariates.
    pub fn focus(&self, term: usize) -> Self {
        let mut columns = self.columns.clone();
        columns[self.covariates().len() + term..].rotate_left(1);
        Self { terms: vec![self.terms[term].clone()], columns, ..self.clone() }
    }

    /// The tested predictors.
    pub fn terms(&self) -> &[Vec<f64>] {
        &self.terms
    }

    /// Whether each sample is a case, if all that is tested is two groups.
    pub fn two_groups(&self) -> Option<Vec<bool>> {
        let [term] = &self.terms[..] else { return None };
        term.iter().map(|&x| (x == 0.0 || x == 1.0).then_some(x == 1.0)).collect()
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
        &self.columns[..self.columns.len() - self.terms.len()]
    }

    /// Whether there are blocks or covariates.
    pub fn is_adjusted(&self) -> bool {
        self.block_count > 1 || !self.covariates().is_empty()
    }

    /// Whether each term's effect can be told from those of all other predictors.
    pub fn separates_groups(&self) -> bool {
        let rank = |columns| LeastSquares::new(columns).rank();
        rank(&self.columns) == rank(self.covariates()) + self.terms.len()
    }

    /// The samples less the coefficients, the terms' included.
    pub fn residual_df(&self) -> f64 {
        let coefficients = self.block_count + LeastSquares::new(&self.columns).rank();
        self.blocks.len() as f64 - coefficients as f64
    }

    pub(super) fn columns(&self) -> &[Vec<f64>] {
        &self.columns
    }

    pub(super) fn block_sums(&self, values: impl IntoIterator<Item = f64>) -> Vec<f64> {
        if self.block_count == 1 {
            return vec![values.into_iter().sum()];
        }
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
        let mut means = self.block_sums(centred.iter().zip(weights).map(|(x, w)| x * w));
        for (mean, total) in means.iter_mut().zip(self.block_sums(weights.iter().copied())) {
            *mean = if total > 0.0 { *mean / total } else { 0.0 };
        }
        centred.iter_mut().zip(&self.blocks).for_each(|(x, &block)| *x -= means[block]);
        centred
    }
}
