//! Spurious variation of the flagellar pathway, as in the MUSiCC paper's Figure 9C.

use itertools::Itertools;
use musicc_core::score::subsets::{self, SUBSETS};
use musicc_lab::experiment::{Evaluation, Experiment};

use super::label;
use crate::{Axis, Colour, Figure, Layer, Page, Panel};

pub fn add(page: &mut Page, run: &Experiment, evaluations: &[Evaluation]) {
    let samples = run.evaluations[0].samples.communities.len();
    let scored = evaluations.iter().flat_map(|evaluation| &evaluation.fits.scores);
    let methods = scored
        .filter(|scored| scored.score.as_ref().is_ok_and(|score| score.pathway_cov.is_finite()))
        .map(|scored| scored.method.as_str())
        .unique()
        .collect_vec();
    page.section("Flagellar pathway");
    let Some(size) = subsets::size(samples).filter(|_| !methods.is_empty()) else {
        page.text("This comparison needs at least three samples with flagellar genes.");
        return;
    };
    page.text(
        "A perfect method gives the same ratio of estimated to true pathway abundance in every \
         sample. Whatever variation is left would pass for biology in a real study.",
    );
    let caption = format!(
        "CoV of the pathway ratio in {SUBSETS} random subsets of {size} samples. Boxes span the \
         quartiles; the black dot is the CoV of all {samples} samples."
    );
    let panels = evaluations.iter().map(|evaluation| panel(run, evaluation, &methods));
    page.figure(Figure::new("pathway-cov", caption, panels).share_x());
}

fn panel(run: &Experiment, evaluation: &Evaluation, methods: &[&str]) -> Panel {
    let boxes = (0..).map(f64::from).zip(methods).filter_map(|(row, &method)| {
        let covs = subsets::pathway_covs(evaluation.score(method)?, run.spec.seed);
        Some(
            Layer::boxplot(row, 0.64, covs).horizontal().colour(Colour::of_method(method, methods)),
        )
    });
    let whole = (0..).map(f64::from).zip(methods);
    let whole =
        whole.filter_map(|(row, method)| Some((evaluation.score(method)?.pathway_cov, row)));
    Panel::new(Axis::log("Pathway CoV"), Axis::categories("Method", methods))
        .title(label(evaluation))
        .layers(boxes)
        .layer(Layer::points(whole).colour(Colour::INK).label("All samples"))
}
