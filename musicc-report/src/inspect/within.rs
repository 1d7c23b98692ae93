//! The sections that compare genes within samples.

use itertools::Itertools;
use musicc_analysis::inspect::{Inspection, Study};
use musicc_core::{method::marker::Diagnosis, stats::summary::median};
use ndarray::Array2;

use super::spaced;
use crate::{Axis, Figure, Grid, Layer, Page, Panel, fixed, percent};

/// The most samples or markers along a heat map, whose cells are then a few pixels wide.
const MOST_CELLS: usize = 120;
/// As many as were published.
const MOST_PROPERTIES: usize = 35;

/// The gene-length check of each table.
pub fn lengths(page: &mut Page, inspection: &Inspection) {
    let findings = inspection.studies.iter().map(|study| {
        let after = if study.is_divided { " after its division here," } else { "" };
        format!(
            "In {},{after} {}.",
            study.name,
            study.length_check.describe(study.relative.samples())
        )
    });
    let panels = inspection.studies.iter().map(|study| {
        Panel::new(Axis::log("Gene length (bases)"), Axis::log("Marker ÷ median marker"))
            .title(&study.name)
            .note(format!("slope {}", fixed(study.length_check.pooled.estimate, 2)))
            .layer(Layer::horizontal_rule(1.0))
            .layer(Layer::points(study.length_check.profile.iter().copied()))
    });
    let caption =
        "Each marker's mean over samples, against its length. A corrected table is level.";
    let columns = inspection.studies.len().clamp(2, 3);
    page.section("Gene length")
        .list(findings)
        .figure(Figure::new("lengths", caption, panels).columns(columns));
}

/// The markers' heat map and the model of their bias: Figures 4 and 5 of the paper.
pub fn bias(page: &mut Page, study: &Study, number: usize) {
    let usable = study.markers.usable().collect_vec();
    let samples = spaced(&usable, MOST_CELLS);
    let sample_axis =
        || Axis::categories("Sample", samples.iter().map(|&s| &study.relative.samples()[s]));

    let (ids, scaled) = (study.marker_ids().collect_vec(), study.markers.scaled());
    let typical = (0..ids.len())
        .map(|marker| median(&mut usable.iter().map(|&s| scaled[[marker, s]]).collect_vec()));
    let order = typical.enumerate().sorted_by(|a, b| b.1.total_cmp(&a.1)).map(|(marker, _)| marker);
    let markers = spaced(&order.collect_vec(), MOST_CELLS);
    let values = Array2::from_shape_fn((markers.len(), samples.len()), |(m, s)| {
        scaled[[markers[m], samples[s]]]
    });
    let panel =
        Panel::new(sample_axis(), Axis::categories("Marker", markers.iter().map(|&m| ids[m])))
            .layer(Layer::heat(values.view(), (0.0, 2.0)).label("Marker ÷ median marker"));
    let caption = format!(
        "Markers in {} of {} usable samples. All should be 1; a stripe is a bias of that gene.",
        samples.len(),
        usable.len()
    );
    page.section(format!("Gene-specific bias in {}", study.name))
        .figure(Figure::new(&format!("markers-{number}"), caption, [panel]).height(420.0));

    let Some(diagnosis) = &study.diagnosis else { return };
    page.text(format!("Over the whole table, {}.", diagnosis.held_out.describe()));
    let bars = samples.iter().enumerate().map(|(x, &s)| (x as f64, diagnosis.r_squared[s]));
    let lowest = samples.iter().map(|&s| diagnosis.r_squared[s]).fold(0.0, f64::min);
    let panel = Panel::new(sample_axis(), Axis::linear("Held-out R²").range(lowest.max(-1.0), 1.0))
        .layer(Layer::bars(bars));
    let caption = "The share of each sample's marker variance that the model predicts for markers it has not seen.";
    page.figure(Figure::new(&format!("r-squared-{number}"), caption, [panel]).height(200.0));

    let caption = "Each sample's model: the change in log abundance per standard deviation of a gene property.";
    let panel = weights(diagnosis, &samples, sample_axis());
    page.figure(Figure::new(&format!("weights-{number}"), caption, [panel]));
    let checks = diagnosis.checks.named();
    let checks = checks.map(|(name, share)| [name.to_owned(), percent(share, 0)]).collect_vec();
    if !checks.is_empty() {
        page.table(Grid::new(["Genes", "Disagreement removed"]).rows(checks).caption(
            "The model applied to genes that it never saw and that should agree; medians over samples.",
        ));
    }
}

fn weights(diagnosis: &Diagnosis, samples: &[usize], sample_axis: Axis) -> Panel {
    let size = |property: usize| {
        samples.iter().map(|&s| diagnosis.weights[[property, s]].abs()).sum::<f64>()
    };
    let order = (0..diagnosis.properties.len()).sorted_by(|&a, &b| size(b).total_cmp(&size(a)));
    let shown = order.take(MOST_PROPERTIES).collect_vec();
    let values = Array2::from_shape_fn((shown.len(), samples.len()), |(p, s)| {
        diagnosis.weights[[shown[p], samples[s]]]
    });
    let limit = values.fold(0.01, |most, weight| weight.abs().max(most));
    Panel::new(
        sample_axis,
        Axis::categories("Gene property", shown.iter().map(|&p| &diagnosis.properties[p])),
    )
    .layer(Layer::heat(values.view(), (-limit, limit)).label("Weight"))
}
