//! The default test: a linear model of each feature's log values, with limma's moderated t.

mod feature;
mod shuffles;

use itertools::{Itertools, izip};
use musicc_core::stats::{
    distribution::t_critical,
    linear::Fit,
    moderation::{Variance, moderate},
};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::{
    feature::{Fitted, Fitter},
    shuffles::Shuffled,
};
use super::{ALPHA, Effect, Observations};
use crate::diff::model::Model;

/// A variance of four degrees of freedom is this many times the true one once in 2,000.
const OUTLYING: f64 = 5.0;

pub(super) fn test(
    data: &Observations,
    model: &Model,
    is_tested: impl Fn(&[f64]) -> bool + Sync,
) -> Vec<Vec<Effect>> {
    let fitter = Fitter::new(data, model);
    let fitted = data.each_row(|values, row| is_tested(values).then(|| fitter.fit(values, row))?);
    let (rows, fitted): (Vec<_>, Vec<_>) =
        fitted.into_iter().enumerate().filter_map(|(row, fitted)| Some((row, fitted?))).unzip();
    let own = fitted.iter().map(|f| Variance { value: f.fit.variance, df: f.fit.df }).collect_vec();
    let variances = moderate(&own, &fitted.iter().map(|f| f.level).collect_vec());
    let ids = || rows.iter().map(|&row| &*data.table.features()[row]);
    let shuffled = [false, true].map(|has_zeros| {
        let alike = izip!(ids(), &fitted, &variances).filter(|(_, f, _)| f.is_shuffled(has_zeros));
        Shuffled::new(model, &alike.collect_vec(), has_zeros)
    });

    // Nearly all features share their degrees of freedom, and a critical value takes long to find.
    let levels =
        [ALPHA].into_iter().chain(shuffled.iter().flatten().map(Shuffled::level)).map(f64::to_bits);
    let dfs = variances.iter().map(|variance| variance.df.to_bits()).unique().collect_vec();
    let find = |[level, df]: [u64; 2]| t_critical(f64::from_bits(level), f64::from_bits(df));
    let keys = levels.unique().cartesian_product(dfs).map(<[u64; 2]>::from);
    let known: FxHashMap<_, _> = keys.map(|key| (key, find(key))).collect();
    let critical = |level: f64, df: f64| {
        let key = [level, df].map(f64::to_bits);
        known.get(&key).copied().unwrap_or_else(|| find(key))
    };

    let effects = |(fitted, &variance): (&Fitted, &Variance)| {
        let variance = trusted(&fitted.fit, variance);
        let mut effects =
            p_values(model, &fitted.fit, variance).into_iter().map(Effect::of_p).collect_vec();
        let shuffled = if fitted.response.is_empty() {
            &[][..]
        } else {
            &shuffled[usize::from(fitted.has_zeros)]
        };
        effects
            .iter_mut()
            .zip(shuffled)
            .for_each(|(effect, all)| effect.p = all.at_least(effect.p));
        let terms = effects.iter_mut().enumerate().skip(model.overall.iter().count());
        for ((at, effect), coefficient, rate) in
            izip!(terms, &fitted.fit.coefficients, &fitted.per_doubling)
        {
            let level = shuffled.get(at).map_or(ALPHA, Shuffled::level);
            let critical = critical(level, coefficient.df(variance.df));
            effect.estimate = coefficient.estimate / rate;
            effect.interval = coefficient.interval(variance.value, critical).map(|end| end / rate);
        }
        effects
    };
    let effects: Vec<_> = fitted.par_iter().zip(&variances).map(effects).collect();
    let mut all = vec![Vec::new(); data.table.features().len()];
    rows.into_iter().zip(effects).for_each(|(row, effects)| all[row] = effects);
    all
}

/// The `moderated` variance, unless the feature varies so much more that it is not one of the crowd.
fn trusted(fit: &Fit, moderated: Variance) -> Variance {
    let own = Variance { value: fit.variance, df: fit.df };
    if own.value > OUTLYING * moderated.value { own } else { moderated }
}

/// The p-value of any overall test, and then those of the terms.
fn p_values(model: &Model, fit: &Fit, Variance { value, df }: Variance) -> Vec<f64> {
    let overall = model.overall.iter().map(|_| fit.p(value, df));
    overall.chain(fit.coefficients.iter().map(|coefficient| coefficient.p(value, df))).collect()
}
