//! The score table.

use itertools::Itertools;
use musicc_core::score::{MIN_TRUTH, Score};
use musicc_lab::experiment::Evaluation;

use super::{INTER, label};
use crate::{Grid, Page, fixed};

const COLUMNS: [&str; 4] = ["Slope", "Slope CoV", "Pathway CoV", "Error"];

pub fn add(page: &mut Page, evaluations: &[Evaluation]) {
    let caption = format!(
        "Slope: estimate on true copy number, through the origin, averaged over samples; 1 is right. \
         CoV: standard deviation ÷ mean over samples; 0 is right. Pathway: summed estimate ÷ summed \
         truth of flagellar assembly. Error: median |estimate ÷ truth − 1| where the truth is at \
         least {MIN_TRUTH}. * The method has no unit, so it has no slope to judge, and its table was \
         divided by its mean slope before measuring the error."
    );
    page.section("Scores").table(grid(evaluations).caption(caption));
    page.list(evaluations.iter().flat_map(|evaluation| {
        evaluation.scores.iter().filter_map(|scored| {
            let reason = scored.score.as_ref().err()?;
            Some(format!("{}: {} is without scores ({reason}).", label(evaluation), scored.method))
        })
    }));
}

/// Each method's main measures, one group of columns for each setting.
pub fn grid(evaluations: &[Evaluation]) -> Grid {
    let methods = evaluations.iter().flat_map(|e| &e.scores).map(|s| s.method.as_str());
    let methods: Vec<_> = methods.unique().collect();
    let row = |&method: &&str| {
        let scores = || evaluations.iter().map(|evaluation| evaluation.score(method));
        let mark = if scores().flatten().any(|score| score.unitless) { " *" } else { "" };
        [format!("{method}{mark}")].into_iter().chain(scores().flat_map(cells)).collect_vec()
    };
    Grid::new(["Method"].into_iter().chain(evaluations.iter().flat_map(|_| COLUMNS)))
        .groups([("", 1)].into_iter().chain(evaluations.iter().map(|e| (label(e), COLUMNS.len()))))
        .rows(methods.iter().map(row))
        .highlight(methods.iter().position(|&method| method == INTER))
}

fn cells(score: Option<&Score>) -> [String; 4] {
    let values = score.map_or([f64::NAN; 4], |score| {
        let slope = if score.unitless { f64::NAN } else { score.slope_mean };
        [slope, score.slope_cov, score.pathway_cov, score.median_rel_error]
    });
    values.map(|value| fixed(value, 3))
}
