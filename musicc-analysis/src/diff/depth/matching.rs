//! How far to thin each sample, so that all groups have the same distribution of depths.

use itertools::Itertools;
use libm::{exp, log};
use musicc_core::stats::summary::median;

use crate::diff::{Contrast, Variable, model::Model};

/// Depth differs with a term below this p-value. A difference by chance is within what the tests of
/// the features allow for.
const LEVEL: f64 = 0.05;
/// A smaller sum of squares of log depth, explained by the terms, moves no feature's t by more than
/// a third. Twelve samples against twelve reach it at a ratio of 1.5.
const LEAST_EXPLAINED: f64 = 1.0;

/// The share of its reads that each sample keeps, if the `depths` differ with the contrast in level
/// or in spread. A sample without a depth takes no part.
///
/// Within each block, a sample is brought down to the least depth that any group has at its quantile.
pub(super) fn shares(contrast: &Contrast, depths: &[f64]) -> Option<Vec<f64>> {
    let usable = depths.iter().positions(|&depth| depth > 0.0).collect_vec();
    let contrast = contrast.select(&usable);
    let logs = usable.iter().map(|&sample| log(depths[sample])).collect_vec();
    let middle = median(&mut logs.clone());
    let spread = logs.iter().map(|log| (log - middle).abs()).collect_vec();
    let differs = |(model, values): (&Model, &Vec<f64>)| {
        let fit = model.linear.fit(&model.combine(values));
        fit.is_some_and(|fit| fit.test().p < LEVEL && fit.explained > LEAST_EXPLAINED)
    };
    if !contrast.models().ok()?.iter().cartesian_product([&logs, &spread]).any(differs) {
        return None;
    }

    let (groups, times) = (contrast.group.classes(), contrast.time.as_ref().map(Variable::classes));
    let blocks = contrast.crossed_blocks();
    let by_depth = (0..logs.len()).sorted_by(|&a, &b| logs[a].total_cmp(&logs[b]));
    let mut shares = vec![1.0; depths.len()];
    for block in by_depth.into_group_map_by(|&at| blocks.map(|blocks| blocks[at])).into_values() {
        let class = |&at: &usize| (groups[at], times.as_ref().map(|times| times[at]));
        let classes = block.into_iter().into_group_map_by(class).into_values().collect_vec();
        let at_quantile = |class: &Vec<usize>, share: f64| {
            let place = (share * class.len() as f64 - 0.5).clamp(0.0, class.len() as f64 - 1.0);
            let [low, high] =
                [place.floor(), place.ceil()].map(|place| logs[class[place as usize]]);
            low + (high - low) * place.fract()
        };
        for (own, class) in classes.iter().enumerate() {
            for (rank, &at) in class.iter().enumerate() {
                let share = (rank as f64 + 0.5) / class.len() as f64;
                let others = classes.iter().enumerate().filter(|(other, _)| *other != own);
                let least =
                    others.map(|(_, class)| at_quantile(class, share)).fold(logs[at], f64::min);
                shares[usable[at]] = exp(least - logs[at]);
            }
        }
    }
    Some(shares)
}
