//! The markers' relative abundance against sample properties, beside the MUSiCC paper's figures.

use musicc_core::stats::student::Estimate;
use musicc_lab::lab::{
    Results,
    analysis::{
        Measure,
        marker_bias::{METHOD, SampleProperties},
    },
};

use super::{trends::label, with_margin};
use crate::{Axis, Colour, Figure, Grid, Layer, Page, Panel, fixed};

/// Each correlation, with its value in stool samples in Tables 1 and 2 of Manor & Borenstein (2015).
const CORRELATIONS: [(&str, Measure, f64); 9] = [
    ("Markers and genome size", Measure::MarkersSizeR, -0.82),
    ("Markers and mappability", Measure::MarkersMappabilityR, -0.85),
    ("Markers and richness", Measure::MarkersRichnessR, 0.44),
    ("Markers and genome size, controlled", Measure::MarkersSizePartialR, -0.46),
    ("Markers and mappability, controlled", Measure::MarkersMappabilityPartialR, -0.58),
    ("Markers and richness, controlled", Measure::MarkersRichnessPartialR, 0.37),
    ("Genome size and mappability", Measure::SizeMappabilityR, 0.8),
    ("Genome size and richness", Measure::SizeRichnessR, -0.25),
    ("Mappability and richness", Measure::MappabilityRichnessR, -0.27),
];

/// Adds the verdict and the section, if the analysis was run.
pub(super) fn add(page: &mut Page, results: &Results<'_>) {
    let Some(grid) = grid(results) else { return };
    let level = |measure| results.summary(0, METHOD, measure).level;
    let effect = |name: &str, Estimate { mean, low, high, .. }| {
        let direction = if high < 0.0 {
            "falls with"
        } else if low > 0.0 {
            "rises with"
        } else {
            "shows no clear link to"
        };
        format!("{direction} {name} (r = {})", fixed(mean, 2))
    };
    let at = if results.lab.sweep.keys.is_empty() {
        String::new()
    } else {
        format!(" at {}", label(results, 0))
    };
    page.verdict(format!(
        "With the other two controlled{at}, the markers' relative abundance {}, {} and {}.",
        effect("genome size", level(Measure::MarkersSizePartialR)),
        effect("mappability", level(Measure::MarkersMappabilityPartialR)),
        effect("richness", level(Measure::MarkersRichnessPartialR)),
    ));
    let run = &results.findings[0];
    let panel = |title: &str, property: fn(&SampleProperties) -> f64, measure| {
        let points = run.samples.iter().map(|sample| (property(sample), 1e3 * sample.markers));
        Panel::new(Axis::linear(title), Axis::linear("Median marker abundance (‰)"))
            .note(format!("r = {}", fixed(run.value(METHOD, measure), 2)))
            .layer(Layer::points(points).colour(Colour::of_method(METHOD, &[])))
    };
    let panels = [
        panel("Average genome size (Mb)", |sample| sample.genome_mb, Measure::MarkersSizeR),
        panel("Mappability (0 to 1)", |sample| sample.mappability, Measure::MarkersMappabilityR),
        panel("Richness (genomes)", |sample| sample.richness, Measure::MarkersRichnessR),
    ];
    page.section("What biases relative abundance")
        .text("Every cell has about one copy of each marker, so differences in their relative abundance are spurious. Mappability is the cells' true mean protein identity to synthetic relatives or, with any other reference, the share of reads that hit it. In the paper's stool samples the three properties were linked; here richness is drawn independently of the other two.")
        .figure(Figure::new("marker-bias", format!("The samples of the first seed{at}, as in Figures 2 and S3 of the MUSiCC paper."), panels))
        .table(grid);
}

pub(super) fn grid(results: &Results<'_>) -> Option<Grid> {
    results.findings.iter().find(|findings| !findings.samples.is_empty())?;
    let sweep = &results.lab.sweep;
    let name = |at| if sweep.keys.is_empty() { "Simulated".to_owned() } else { label(results, at) };
    let grid = Grid::of(CORRELATIONS)
        .with("Correlation", |(title, ..)| title)
        .with("Paper (stool)", |(.., paper)| fixed(paper, 2))
        .with_each((0..sweep.points.len()).map(|at| (name(at), at)), |(_, measure, _), at| {
            with_margin(results.summary(at, METHOD, measure).level)
        });
    Some(grid.caption("Pearson's r: means over seeds ± the half-width of their 95% intervals. Controlled values are partial correlations, given the other two properties."))
}
