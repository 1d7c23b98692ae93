//! Keeps chance from making findings in small studies.
//!
//! A feature that is in three samples of six has them all in one group by a chance of one in ten,
//! and its t is then large. So is that of a feature with two levels. How often that happens depends
//! on the table. So the features are tested again under shuffled labels, and none gets a p-value
//! below the share of those tests that did as well. Features with zeros are held against each other.

use itertools::{Itertools, izip};
use musicc_core::{
    random,
    stats::{linear::Coefficient, moderation::Variance},
};
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::{ALPHA, Fitted, p_values, trusted};
use crate::diff::model::Model;

/// With more residual degrees of freedom, chance hardly ever splits a feature without zeros, and
/// one with zeros.
const MOST_DF: [f64; 2] = [6.0, 18.0];
/// The shuffles of each feature. The most show what would be a twentieth of a false finding, and
/// large tables get fewer, so that there are about this many in all.
const SHUFFLES: [usize; 2] = [10, 60];
const IN_ALL: usize = 100_000;
/// The tail is judged at this many shuffles.
const TAIL: usize = 30;
/// It is heavy if it holds this many times the shuffles that the p-values promise.
const HEAVY: f64 = 2.0;

/// Whether a model is small enough for the features without zeros, and for those with, to be shuffled.
pub fn applies(model: &Model) -> [bool; 2] {
    let df = model.linear.design().residual_df();
    MOST_DF.map(|most| df <= most)
}

/// One effect's p-values under shuffled labels.
pub struct Shuffled {
    /// Those below the intervals' level, ascending.
    small: Vec<f64>,
    all: usize,
    /// The share that a feature's own true groups add. They count only among features with zeros,
    /// and where the tail is heavy, or no lone feature could be found.
    own: f64,
}

impl Shuffled {
    /// One for each of the model's effects, from `features` that all have zeros or all have none.
    pub fn new(
        model: &Model,
        features: &[(&str, &Fitted, &Variance)],
        have_zeros: bool,
    ) -> Vec<Self> {
        let blocks = model.linear.design().blocks();
        let blocks = (0..blocks.len())
            .into_group_map_by(|&unit| blocks[unit])
            .into_values()
            .sorted()
            .collect_vec();
        let times = (IN_ALL / features.len().max(1)).clamp(SHUFFLES[0], SHUFFLES[1]);
        let effects = model.overall.iter().count() + model.terms.len();
        let all: Vec<f64> = (features.par_iter())
            .flat_map_iter(|&feature| shuffle(model, &blocks, feature, times))
            .collect();
        let of_effect = |effect: usize| {
            let p = || all.iter().skip(effect).step_by(effects).copied().filter(|p| !p.is_nan());
            let mut small = p().filter(|&p| p < ALPHA).sorted_by(f64::total_cmp).collect_vec();
            let others = p().count().max(1);
            let is_heavy = small.get(TAIL).is_some_and(|p| TAIL as f64 > HEAVY * p * others as f64);
            let own = (all.len() / effects).saturating_sub(others) as f64
                / (features.len() * others) as f64;
            if !is_heavy && !have_zeros {
                small.clear();
            }
            Self { small, all: others, own: if is_heavy && have_zeros { own } else { 0.0 } }
        };
        (0..effects).map(of_effect).collect()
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

/// The effects' p-values in each of so many shuffles within `blocks`, which follow the feature's id
/// and are the same in every run. One that brings back the true groups says nothing of chance, and
/// gives NaN.
fn shuffle(
    model: &Model,
    blocks: &[Vec<usize>],
    (id, fitted, variance): (&str, &Fitted, &Variance),
    times: usize,
) -> Vec<f64> {
    let (stream, mut values) = (&mut random::stream(0, id, &[]), fitted.response.clone());
    let (mut all, mut own) = (Vec::new(), Vec::new());
    for _ in 0..times {
        for block in blocks {
            own.extend(block.iter().map(|&unit| values[unit]));
            own.shuffle(stream);
            block.iter().zip(own.drain(..)).for_each(|(&unit, value)| values[unit] = value);
        }
        let Some(fit) = model.linear.fit(&values) else { continue };
        let value = variance.value + (fit.variance - fitted.fit.variance) * fit.df / variance.df;
        let p =
            p_values(model, &fit, trusted(&fit, Variance { value: value.max(0.0), ..*variance }));
        let is_same = |(a, b): (&Coefficient, &Coefficient)| {
            (a.estimate.abs() - b.estimate.abs()).abs() <= 1e-9 * b.estimate.abs()
        };
        let same = || izip!(&fit.coefficients, &fitted.fit.coefficients).map(is_same);
        let overall = model.overall.iter().map(|_| same().any(|same| same));
        all.extend(
            izip!(p, overall.chain(same())).map(|(p, same)| if same { f64::NAN } else { p }),
        );
    }
    all
}
