//! Tests whether a feature is above zero more often on one side.

use itertools::Itertools;
use musicc_core::stats::{correction::Correction, fisher};

use super::Observations;
use crate::diff::model::Model;

/// A feature must be present in this many samples and absent in as many.
const LEAST_OF_EACH: usize = 3;

/// The p-values, in the order of the model's effects; none if the feature is not tested.
///
/// Two plain groups get Fisher's exact test. Other designs get the test of a linear model under
/// relabelling, which is Cochran, Mantel and Haenszel's in blocks and McNemar's in pairs, with an
/// allowance for skewness. The overall p-value is Simes's.
pub(super) fn test(data: &Observations, model: &Model, values: &[f64]) -> Vec<f64> {
    let count = |holds: fn(&&f64) -> bool| values.iter().filter(holds).count();
    // A change in presence has no scale on which groups that start apart could be compared.
    if data.is_log()
        || !data.shows_presence
        || model.change.is_some()
        || count(|&&x| x == 0.0).min(count(|&&x| x > 0.0)) < LEAST_OF_EACH
    {
        return Vec::new();
    }
    let design = model.linear.design();
    let p = if model.units.is_none() && !design.is_adjusted() && model.terms[0].is_of_groups() {
        let exact = model.terms.iter().map(|term| {
            let count = |holds: fn(f64) -> bool| {
                term.sides.each_ref().map(|side| side.iter().filter(|&&s| holds(values[s])).count())
            };
            fisher::exact(count(|x| x > 0.0), count(f64::is_finite))
        });
        exact.collect_vec()
    } else {
        let present = values.iter().map(|&x| if x > 0.0 { 1.0 } else { x }).collect_vec();
        let Some((present, linear)) = model.known(&present) else { return Vec::new() };
        linear.relabelling_p(&present)
    };
    let simes = model
        .overall
        .iter()
        .map(|_| Correction::Bh.adjust(&p).into_iter().fold(f64::NAN, f64::min));
    simes.chain(p.iter().copied()).collect()
}
