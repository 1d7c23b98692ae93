//! Spurious variation of the flagellar pathway, as in the MUSiCC paper's Figure 9C.

use itertools::Itertools;
use musicc_core::{
    method::{Family, registry},
    score::subsets::{self, SUBSETS},
    stats::{
        Test,
        student::{f_test, t_test},
        summary::mean,
    },
};
use musicc_lab::experiment::{Evaluation, Experiment};

use super::{INTER, label};
use crate::{Axis, Colour, Figure, Grid, Layer, Page, Panel, fixed, significant};

pub fn add(page: &mut Page, run: &Experiment, evaluations: &[Evaluation]) {
    let samples = run.evaluations[0].samples.communities.len();
    let scored = evaluations.iter().flat_map(|evaluation| &evaluation.scores);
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
    if methods.contains(&INTER) {
        page.table(tests(run, evaluations, &methods));
    }
}

/// A method's pathway CoV in each subset.
pub fn covs(run: &Experiment, evaluation: &Evaluation, method: &str) -> Vec<f64> {
    let score = evaluation.score(method);
    score.map_or_else(Vec::new, |score| subsets::pathway_covs(score, run.spec.seed))
}

fn panel(run: &Experiment, evaluation: &Evaluation, methods: &[&str]) -> Panel {
    let boxes = (0..).map(f64::from).zip(methods).map(|(row, method)| {
        let (colour, family) = match registry::find(method).ok().map(|method| method.family) {
            Some(Family::Marker) => (0, "Marker genes"),
            Some(Family::GenomeSize) => (1, "Genome size"),
            Some(Family::Counts) => (2, "Counts"),
            Some(Family::Plain) => (3, "Relative abundance"),
            Some(Family::Own) | None => (6, "External"),
        };
        let layer = Layer::boxplot(row, 0.64, covs(run, evaluation, method));
        layer.horizontal().colour(Colour::series(colour)).label(family)
    });
    let whole = (0..).map(f64::from).zip(methods);
    let whole =
        whole.filter_map(|(row, method)| Some((evaluation.score(method)?.pathway_cov, row)));
    Panel::new(Axis::log("Pathway CoV"), Axis::categories("", methods))
        .title(label(evaluation))
        .layers(boxes)
        .layer(Layer::points(whole).colour(Colour::INK).label("All samples"))
}

fn tests(run: &Experiment, evaluations: &[Evaluation], methods: &[&str]) -> Grid {
    const COLUMNS: [&str; 3] = ["Mean CoV", "t-test p", "F-test p"];
    let row = |&method: &&str| {
        let cells = evaluations.iter().flat_map(|evaluation| {
            let [own, inter] = [method, INTER].map(|method| covs(run, evaluation, method));
            let p = |test: fn(&[f64], &[f64]) -> Test| {
                significant(if method == INTER { f64::NAN } else { test(&own, &inter).p }, 2)
            };
            [fixed(mean(&own), 3), p(t_test), p(f_test)]
        });
        [method.to_owned()].into_iter().chain(cells).collect_vec()
    };
    Grid::new(["Method"].into_iter().chain(evaluations.iter().flat_map(|_| COLUMNS)))
        .groups([("", 1)].into_iter().chain(evaluations.iter().map(|e| (label(e), COLUMNS.len()))))
        .rows(methods.iter().map(row))
        .highlight(methods.iter().position(|&method| method == INTER))
        .caption(
            "The paper's tests of each method against inter, both two-sided: Student's t-test for \
             the mean CoV of the subsets and the F-test for its variance. The subsets overlap, so \
             these p-values overstate the evidence; replicate seeds give a sound comparison.",
        )
}
