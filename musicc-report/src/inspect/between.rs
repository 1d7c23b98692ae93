//! The sections that compare samples.

use itertools::Itertools;
use musicc_analysis::inspect::{GroupComparison, Grouping, Inspection, Pcoa};
use musicc_core::stats::summary::{known, quantile};

use super::spaced;
use crate::{Axis, Colour, Figure, Grid, Layer, Page, Panel, fixed, percent, significant};

const ABUNDANCE: &str = "Marker abundance (per 1,000)";
/// A marker has about a thousandth of a sample.
const PER: f64 = 1000.0;
/// More would touch each other at the page's width.
const MOST_BOXES: usize = 150;
/// Two or three rows of them fill a screen.
const MOST_PANELS: usize = 6;

/// Marker abundance by group and by sample: Figures 1 and 3 of the paper.
pub fn abundance(page: &mut Page, inspection: &Inspection) {
    page.section("Single-copy genes across samples").text(
        "Each marker gene has one copy per genome. Its share of a sample still falls as genomes \
         grow, and rises as fewer of the other genes can be annotated. A sample's marker abundance \
         is the median share of its markers.",
    );
    if !inspection.groups.is_empty() {
        let panels = inspection.groups.iter().take(MOST_PANELS).map(by_group);
        let caption =
            "Marker abundance by group, one dot per sample, with the Kruskal–Wallis test.";
        page.figure(Figure::new("groups", caption, panels).columns(inspection.groups.len().min(2)));
    }
    let (samples, abundance) = (inspection.samples().collect_vec(), inspection.marker_abundance());
    let grouping = inspection.groups.first().map(|comparison| &comparison.grouping);
    let group = |sample: usize| grouping.and_then(|grouping| grouping.of_sample[sample]);
    let order = (0..samples.len())
        .filter(|&sample| !abundance[sample].is_nan())
        .sorted_by(|&a, &b| group(a).cmp(&group(b)).then(abundance[a].total_cmp(&abundance[b])))
        .collect_vec();
    let shown = spaced(&order, MOST_BOXES);
    let markers = |sample: usize| {
        let (study, column) = samples[sample];
        known(study.markers.values.column(column).iter().map(|value| value * PER))
    };
    let layers = shown.iter().enumerate().map(|(x, &sample)| {
        let mut values = markers(sample);
        let [middle, low, high] = [0.5, 0.25, 0.75].map(|share| quantile(&mut values, share));
        in_group(Layer::intervals([(x as f64, middle, low, high)]), grouping, group(sample))
    });
    let names =
        shown.iter().map(|&sample| &samples[sample].0.relative.samples()[samples[sample].1]);
    let panel = Panel::new(Axis::categories("Sample", names), Axis::linear(ABUNDANCE).include(0.0));
    let caption = format!(
        "The median and quartiles of the markers in {} of {} usable samples.",
        shown.len(),
        order.len()
    );
    page.figure(Figure::new("samples", caption, [panel.layers(layers)]));
}

fn by_group(comparison: &GroupComparison) -> Panel {
    let GroupComparison { grouping, values, test } = comparison;
    let names =
        grouping.levels.iter().zip(values).map(|(level, v)| format!("{level} ({})", v.len()));
    let boxes = values.iter().enumerate().map(|(group, values)| {
        let values = values.iter().map(|value| value * PER);
        Layer::boxplot(group as f64, 0.6, values).horizontal().colour(Colour::series(group))
    });
    let (fold, p) = (fixed(comparison.fold(), 2), significant(test.p, 2));
    Panel::new(Axis::linear(ABUNDANCE), Axis::categories("Group", names))
        .title(&grouping.name)
        .note(format!("medians differ {fold}-fold; p = {p}"))
        .layers(boxes)
}

fn in_group(layer: Layer, grouping: Option<&Grouping>, group: Option<usize>) -> Layer {
    match (grouping, group) {
        (Some(grouping), Some(group)) => {
            layer.colour(Colour::series(group)).label(&grouping.levels[group])
        }
        (Some(_), None) => layer.colour(Colour::GREY).label("no group"),
        (None, _) => layer,
    }
}

/// Marker abundance against numeric metadata: Tables 1 and 2 and Figure 2 of the paper.
pub fn correlations(page: &mut Page, inspection: &Inspection) {
    if inspection.measures.is_empty() {
        return;
    }
    let (with_markers, between) = inspection.correlations.split_at(inspection.measures.len());
    let grid = Grid::of(with_markers)
        .with("Property", |c| &c.names[1])
        .with("Samples", |c| c.samples)
        .with("r", |c| fixed(c.plain.statistic, 2))
        .with("p", |c| significant(c.plain.p, 2))
        .with("Partial r", |c| fixed(c.partial.statistic, 2))
        .with("p", |c| significant(c.partial.p, 2));
    page.section("What marker abundance follows").table(grid.caption(
        "Pearson's correlation with marker abundance. The partial correlation holds the other \
         properties fixed, in the samples that have them all.",
    ));
    let abundance = inspection.marker_abundance();
    let measures = inspection.measures.iter().zip(with_markers);
    let strongest = measures.sorted_by(|a, b| a.1.plain.p.total_cmp(&b.1.plain.p));
    let panels = strongest.take(MOST_PANELS).map(|(measure, correlation)| {
        let points = measure.values.iter().zip(&abundance).map(|(&x, y)| (x, y * PER));
        Panel::new(Axis::linear(&measure.name), Axis::linear(ABUNDANCE))
            .note(format!("r = {}", fixed(correlation.plain.statistic, 2)))
            .layer(Layer::points(points))
    });
    let caption = "Marker abundance against the properties, strongest first.";
    page.figure(Figure::new("properties", caption, panels).columns(3));
    if !between.is_empty() {
        let grid = Grid::of(between)
            .with("Property", |c| &c.names[0])
            .with("Property", |c| &c.names[1])
            .with("Samples", |c| c.samples)
            .with("r", |c| fixed(c.plain.statistic, 2))
            .with("p", |c| significant(c.plain.p, 2));
        page.table(grid.caption("Correlations between the properties."));
    }
}

/// Principal coordinates before and after: Figures 8A and 8B of the paper.
pub fn ordination(page: &mut Page, inspection: &Inspection, unit: &str) {
    let Some(ordination) = &inspection.ordination else { return };
    let grouping = inspection.groups.first().map(|comparison| &comparison.grouping);
    let panel = |title: &str, pcoa: &Pcoa| {
        let [x, y] = [0, 1]
            .map(|i| Axis::linear(format!("PCo {} ({})", i + 1, percent(pcoa.explained[i], 0))));
        let groups = ordination.samples.iter().map(|&s| grouping.and_then(|g| g.of_sample[s]));
        let points = groups.zip(pcoa.points.iter().copied()).into_group_map();
        let layers = points.into_iter().sorted_by_key(|&(group, _)| group);
        Panel::new(x, y)
            .title(title)
            .layers(layers.map(|(group, points)| in_group(Layer::points(points), grouping, group)))
    };
    let after = ordination.after.iter().map(|pcoa| panel("Copy number (musicc)", pcoa));
    let panels = [panel("Relative abundance", &ordination.before)].into_iter().chain(after);
    let caption = format!(
        "Principal coordinates of Bray–Curtis dissimilarity over {} {unit}, for {} of {} usable samples.",
        ordination.features,
        ordination.samples.len(),
        ordination.usable
    );
    page.section("Samples before and after normalization")
        .figure(Figure::new("pcoa", caption, panels).columns(2));
    if grouping.is_some() {
        let groupings = inspection.groups.iter().map(|comparison| &comparison.grouping);
        let grid = Grid::of(groupings.map(|g| (&g.name, ordination.between(&g.of_sample))))
            .with("Grouping", |(name, _)| name)
            .with("Relative abundance", |(_, [before, _])| percent(before, 1))
            .with("Copy number", |(_, [_, after])| percent(after, 1))
            .caption("The share of the squared dissimilarity that lies between groups.");
        page.table(grid);
    }
}
