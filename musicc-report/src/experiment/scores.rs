//! The score table.

use musicc_core::score::{MIN_TRUTH, Score, Scored};
use musicc_lab::experiment::Evaluation;

use super::{INTER, label};
use crate::{Grid, Page, fixed};

const COLUMNS: [&str; 7] =
    ["Slope", "Slope CoV", "Pathway CoV", "Error", "Rare error", "Fold error", "Change r"];

pub fn add(page: &mut Page, evaluations: &[Evaluation]) {
    let caption = format!(
        "Slope: estimate on true copy number, through the origin, averaged over samples; 1 is right. \
         CoV: standard deviation ÷ mean over samples; 0 is right. Pathway: summed estimate ÷ summed \
         truth of flagellar assembly. Error: median |estimate ÷ truth − 1| where the truth is at \
         least {MIN_TRUTH}. Rare error: mean |estimate − truth| ÷ the larger of the two, where the \
         truth is less, but above 0. Fold error: mean error of the KOs' log₂ fold changes. Change r: \
         mean correlation of a KO's estimates with its truth over the samples; 1 is right. * The \
         method has no unit, so it has no slope to judge, and each error is the least that any \
         constant gives it."
    );
    page.section("Scores");
    for (place, evaluation) in evaluations.iter().enumerate() {
        let is_last = place + 1 == evaluations.len();
        page.table(grid(evaluation).caption(if is_last { &caption } else { "" }));
    }
    page.list(evaluations.iter().flat_map(|evaluation| {
        evaluation.fits.scores.iter().filter_map(|scored| {
            let reason = scored.score.as_ref().err()?;
            Some(format!("{}: {} is without scores ({reason}).", label(evaluation), scored.method))
        })
    }));
}

/// Each method's main measures in one setting.
pub fn grid(evaluation: &Evaluation) -> Grid {
    let row = |Scored { method, score }: &Scored| {
        let score = score.as_ref().ok();
        let mark = if score.is_some_and(|score| score.unitless) { " *" } else { "" };
        [format!("{method}{mark}")].into_iter().chain(cells(score))
    };
    Grid::new(["Method"].into_iter().chain(COLUMNS))
        .groups([("", 1), (label(evaluation), COLUMNS.len())])
        .rows(evaluation.fits.scores.iter().map(row))
        .highlight(evaluation.fits.scores.iter().position(|scored| scored.method == INTER))
}

fn cells(score: Option<&Score>) -> [String; COLUMNS.len()] {
    let values = score.map_or([f64::NAN; COLUMNS.len()], |score| {
        let slope = if score.unitless { f64::NAN } else { score.slope_mean };
        [
            slope,
            score.slope_cov,
            score.pathway_cov,
            score.median_rel_error,
            score.rare_error,
            score.fold_error,
            score.change_r,
        ]
    });
    values.map(|value| fixed(value, 3))
}
