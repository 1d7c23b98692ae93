//! Keeps zeros from making findings in small studies.
//!
//! A feature that is in three samples of six has them all in one group by a chance of one in ten,
//! and its t is then large. How often that happens depends on the table. So the features that have
//! zeros are tested again under shuffled labels, and none of them gets a p-value below the share of
//! those tests that did as well. Where zeros are rare, one that follows the groups is still found.

use itertools::{Itertools, izip};
use musicc_core::{
    random,
    stats::{linear::Coefficient, moderation::Variance},
};
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::{ALPHA, Fitted, p_values, trusted};
use crate::diff::model::Model;

/// With more residual degrees of freedom, chance hardly ever splits the zeros from the rest.
const MOST_DF: f64 = 14.0;
/// Enough to see what would be a twentieth of a false finding.
const SHUFFLES: usize = 60;
/// The tail is judged at this many shuffles, which come from about five features of six samples.
const TAIL: usize = 30;
/// It is heavy if it holds this many times the shuffles that the p-values promise.
const HEAVY: f64 = 2.0;

pub fn is_small(model: &Model) -> bool {
    model.linear.design().residual_df() <= MOST_DF
}

/// One effect's p-values under shuffled labels.
pub struct Shuffled {
    /// Those below the intervals' level, ascending.
    small: Vec<f64>,
    all: usize,
    /// The share that a feature's own true groups add. They count only where the tail is heavy, or
    /// no lone feature could be found.
    own: f64,
}

impl Shuffled {
    /// One for each of the model's effects, or none if no feature is patchy. The shuffles follow the
    /// features' `ids`, and are the same in every run.
    pub fn new(
        model: &Model,
        ids: &[&str],
        fitted: &[Fitted],
        variances: &[Variance],
    ) -> Vec<Self> {
        let blocks = model.linear.design().blocks();
        let blocks = (0..blocks.len())
            .into_group_map_by(|&unit| blocks[unit])
            .into_values()
            .sorted()
            .collect_vec();
        let shuffles = |(id, fitted, variance): (&&str, &Fitted, &Variance)| {
            let Some(values) = &fitted.patchy else { return Vec::new() };
            let (stream, mut values) = (&mut random::stream(0, id, &[]), values.clone());
            let shuffle = |_| {
                for block in &blocks {
                    let mut own = block.iter().map(|&unit| values[unit]).collect_vec();
                    own.shuffle(stream);
                    block.iter().zip(own).for_each(|(&unit, value)| values[unit] = value);
                }
                let fit = model.linear.fit(&values)?;
                let value =
                    variance.value + (fit.variance - fitted.fit.variance) * fit.df / variance.df;
                let p = p_values(
                    model,
                    &fit,
                    trusted(&fit, Variance { value: value.max(0.0), ..*variance }),
                );
                // A shuffle that brings back the true groups is no evidence of chance.
                let is_same = |(a, b): (&Coefficient, &Coefficient)| {
                    (a.estimate.abs() - b.estimate.abs()).abs() <= 1e-9 * b.estimate.abs()
                };
                let same =
                    izip!(&fit.coefficients, &fitted.fit.coefficients).map(is_same).collect_vec();
                let overall = model.overall.iter().map(|_| same.contains(&true));
                Some(
                    izip!(p, overall.chain(same.clone()))
                        .map(|(p, same)| (!same).then_some(p))
                        .collect_vec(),
                )
            };
            (0..SHUFFLES).filter_map(shuffle).collect_vec()
        };
        let all: Vec<_> =
            (ids, fitted, variances).into_par_iter().flat_map_iter(shuffles).collect();
        let of_effect = |effect: usize| {
            let p = || all.iter().filter_map(|shuffle| shuffle[effect]);
            let small = p().filter(|&p| p < ALPHA).sorted_by(f64::total_cmp).collect_vec();
            let (others, features) = (p().count().max(1), all.len().div_ceil(SHUFFLES));
            let is_heavy = small.get(TAIL).is_some_and(|p| TAIL as f64 > HEAVY * p * others as f64);
            let own = all.len().saturating_sub(others) as f64 / (features * others) as f64;
            Self { small, all: others, own: if is_heavy { own } else { 0.0 } }
        };
        (0..all.first().map_or(0, Vec::len)).map(of_effect).collect()
    }

    /// `p`, or the share of the shuffles that did as well if that is more.
    pub fn at_least(&self, p: f64) -> f64 {
        p.max(self.own + self.small.partition_point(|&other| other <= p) as f64 / self.all as f64)
    }

    /// The p-value below which [`at_least`](Self::at_least) is below the intervals' level.
    pub fn level(&self) -> f64 {
        let allowed = (((ALPHA - self.own) * self.all as f64).ceil() as usize).saturating_sub(1);
        self.small.get(allowed).copied().unwrap_or(ALPHA)
    }
}
