//! Figures 6, 7 and 8C of Manor & Borenstein (2015), for the user's study.

use itertools::Itertools;
use musicc_analysis::diff::{Outcome, Overlap, trend};

use super::{Comparison, SHOWN};
use crate::{
    Axis, Colour, Figure, Layer, Panel,
    diff::{SIGNIFICANCE, significance_of, words},
};

pub fn overlaps(comparison: &Comparison<'_>, overlaps: &[Overlap]) -> Figure {
    let (outcomes, shown) = (comparison.outcomes, &overlaps[..overlaps.len().min(SHOWN)]);
    let label = |Overlap { methods, rows }: &Overlap| {
        let names = methods.iter().map(|&at| outcomes[at].method.name()).join(" + ");
        let who = if methods.len() == outcomes.len() {
            "every method".to_owned()
        } else {
            format!("only {names}")
        };
        format!("{who}: {}", rows.len())
    };
    let bars = shown.iter().enumerate().map(|(at, overlap)| (at as f64, overlap.rows.len() as f64));
    let y = Axis::categories("", shown.iter().map(label));
    let panel =
        Panel::new(Axis::linear("Significant features"), y).layer(Layer::bars(bars).horizontal());
    let caption = "The significant features, by the methods that find them (as in the MUSiCC paper's Figure 6).";
    Figure::new("overlaps", caption, [panel])
}

pub fn fold_changes(comparison: &Comparison<'_>) -> Figure {
    let (first, fdr) = (&comparison.outcomes[0], comparison.study.settings.fdr);
    let panel = |other: &Outcome| {
        let axis = |o: &Outcome| Axis::linear(format!("log₂ fold change, {}", o.method.name()));
        let kinds = [
            (0, "neither", Colour::GREY),
            (2, "both", Colour::series(0)),
            (1, "only one", Colour::ACCENT),
        ];
        let layers = kinds.map(|(finders, label, colour)| {
            let pairs = first.features.findings().iter().zip(other.features.findings());
            let pairs =
                pairs.filter(|(a, b)| usize::from(a.q < fdr) + usize::from(b.q < fdr) == finders);
            Layer::points(pairs.map(|(a, b)| (a.log2_fold_change, b.log2_fold_change)))
                .size(0.6)
                .colour(colour)
                .label(label)
        });
        Panel::new(axis(first), axis(other)).layers(layers).layer(Layer::diagonal())
    };
    let caption = "Each feature's fold change under two methods, coloured by which of them find it significant.";
    let others = &comparison.outcomes[1..];
    Figure::new("fold_changes", caption, others.iter().map(panel)).columns(others.len().clamp(2, 3))
}

/// A bar for each method and each of `count` categories, down the side.
fn grouped_bars(
    comparison: &Comparison<'_>,
    count: usize,
    length: impl Fn(usize, usize) -> f64,
) -> Vec<Layer> {
    let width = 0.8 / comparison.outcomes.len() as f64;
    let layer = |(name, method)| {
        let bar = |at: usize| {
            let edge = at as f64 - 0.4 + method as f64 * width;
            ((0.0, edge), (length(at, method), edge + width))
        };
        Layer::blocks((0..count).map(bar)).colour(comparison.colour(method)).label(name)
    };
    comparison.methods().map(layer).collect()
}

pub fn significance(comparison: &Comparison<'_>, rows: &[usize]) -> Figure {
    let length = |at: usize, method: usize| {
        significance_of(comparison.outcomes[method].main().findings()[rows[at]].p.min(1.0))
    };
    let labels = rows.iter().map(|&row| comparison.label(row));
    let panel =
        Panel::new(Axis::linear(SIGNIFICANCE), Axis::categories("", labels).with_long_names())
            .layers(grouped_bars(comparison, rows.len(), length));
    let caption = format!(
        "The {} with the least p-values under any method (as in the MUSiCC paper's Figure 7A).",
        words::units(comparison.study)
    );
    Figure::new("significance", caption, [panel])
}

pub fn trends(comparison: &Comparison<'_>, rows: &[usize]) -> Figure {
    let study = comparison.study;
    let panel = |&row: &usize| {
        let layers = comparison.outcomes.iter().enumerate().flat_map(|(method, outcome)| {
            let points =
                trend(&outcome.main().data, row, study.settings.options, study.settings.seed);
            let points = || points.iter().copied();
            let errors = points()
                .map(|(x, y)| (x, y.mean, y.mean - y.standard_error, y.mean + y.standard_error));
            let line = Layer::line(points().map(|(x, y)| (x, y.mean))).label(outcome.method.name());
            [line, Layer::intervals(errors).size(0.6)]
                .map(|layer| layer.colour(comparison.colour(method)))
        });
        let [x, y] = ["Share of the samples", SIGNIFICANCE].map(|t| Axis::linear(t).include(0.0));
        Panel::new(x, y)
            .title(comparison.label(row))
            .layer(Layer::horizontal_rule(significance_of(0.05)))
            .layers(layers)
    };
    let caption = "Significance in random subsets of each group: mean and standard error, with p = 0.05 dashed \
                   (as in the MUSiCC paper's Figure 7C).";
    Figure::new("trend", caption, rows.iter().take(SHOWN).map(panel)).columns(3)
}

pub fn recovery(comparison: &Comparison<'_>) -> Figure {
    let others = &comparison.recoveries;
    let length = |at: usize, method: usize| match at.checked_sub(1) {
        None => comparison.associated(&comparison.outcomes[method]) as f64,
        Some(other) => others[other].counts[method].unwrap_or(0) as f64,
    };
    let labels = ["this study"].into_iter().chain(others.iter().map(|other| &*other.source));
    let units = words::units(comparison.study);
    let x = Axis::linear(format!("Associated {units} recovered"));
    let bars = grouped_bars(comparison, others.len() + 1, length);
    let panel = Panel::new(x, Axis::categories("", labels)).layers(bars);
    let caption = format!(
        "How many associated {units} are found again when another study supplies the controls. Only as many of the \
         most significant count as were found at first (as in the MUSiCC paper's Figure 8C)."
    );
    Figure::new("recovery", caption, [panel])
}
