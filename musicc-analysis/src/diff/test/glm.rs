//! The over-dispersed Poisson GLM of one feature.

use itertools::Itertools;
use musicc_core::{
    stats::{design::Design, distribution::t_critical, oglm},
    table::pick,
};

use super::{ALPHA, Effect, Observations, fold_change::plain_change};
use crate::diff::{Term, model::Model};

/// A log₂ fold change beyond this is on its way to infinity.
const DIVERGED: f64 = 12.0;

/// Tests normalized `values`. The samples of a subject are added up.
pub(super) fn test(data: &Observations, model: &Model, values: &[f64]) -> Vec<Effect> {
    let factor = |sample: usize| data.factors.as_ref().map_or(1.0, |factors| factors[sample]);
    let known = |sample: &usize| values[*sample].is_finite();
    let pool = |samples: &mut dyn Iterator<Item = usize>| {
        let parts = samples.filter(known).map(|s| (values[s] * factor(s), factor(s)));
        parts.fold((0.0, 0.0), |sum, part| (sum.0 + part.0, sum.1 + part.1))
    };
    let (counts, factors): (Vec<_>, Vec<_>) = match &model.units {
        Some(units) => units.iter().map(|unit| pool(&mut unit.iter().map(|part| part.0))).unzip(),
        None => (0..values.len()).map(|sample| pool(&mut [sample].into_iter())).unzip(),
    };
    let usable = factors.iter().positions(|&factor| factor > 0.0).collect_vec();
    let selected = (usable.len() < counts.len()).then(|| model.linear.design().select(&usable));
    let design = selected.as_ref().unwrap_or(model.linear.design());
    let (counts, factors) = (pick(&counts, &usable), pick(&factors, &usable));
    let critical = selected.as_ref().map_or(model.critical, |d| t_critical(ALPHA, d.residual_df()));

    let effect = |term: &Term| {
        let fit = fit(&counts, &factors, design);
        let mut estimate = libm::log2(fit.fold_change);
        let [a, b] = term.sides.each_ref().map(|side| pool(&mut side.iter().copied()));
        if estimate.abs() > DIVERGED || a.0.min(b.0) == 0.0 && term.is_of_groups() {
            let plain = plain_change(&counts, [a.0, b.0], [a.1, b.1]);
            let is_stand_in = term.is_of_groups() && plain * estimate > 0.0;
            estimate = if is_stand_in { plain } else { estimate.clamp(-DIVERGED, DIVERGED) };
        }
        // The standard error that the F test implies, so that the interval agrees with it.
        let margin = critical * estimate.abs() / fit.test.statistic.sqrt();
        Effect { estimate, interval: [estimate - margin, estimate + margin], p: fit.test.p }
    };
    let overall = model.overall.iter().map(|_| Effect::of_p(fit(&counts, &factors, design).test.p));
    overall.chain(model.reported().iter().map(effect)).collect()
}

fn fit(counts: &[f64], factors: &[f64], design: &Design) -> oglm::Fit {
    let Some(is_case) = design.two_groups().filter(|_| !design.is_adjusted()) else {
        return oglm::adjusted(counts, factors, design);
    };
    let (cases, mut order): (Vec<_>, Vec<_>) = (0..counts.len()).partition(|&at| is_case[at]);
    let controls = order.len();
    order.extend(cases);
    oglm::TwoGroups::new(&pick(factors, &order), controls).fit(&pick(counts, &order))
}
