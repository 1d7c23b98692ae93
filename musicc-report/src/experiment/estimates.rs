//! Estimates against the truth, as in the MUSiCC paper's Figures 9A, 9B and S6.

use itertools::Itertools;
use musicc_core::{
    method::{Family, registry},
    stats::summary::quantile,
};
use musicc_lab::experiment::{Evaluation, Experiment};

use super::{CALIBRATED, INTER, RELATIVE, label};
use crate::{Axis, Colour, Figure, Layer, Page, Panel, fixed};

const HOW_TO_READ: &str = "Each dot is one KO in one sample, and each line is a sample's slope. \
    The \
    dashed line is the truth. Methods without a unit (*) are divided by the constant that suits them. Dense \
    regions are thinned, so the dots overstate the spread; the few highest copy numbers lie \
    beyond the axes. truth.tsv and estimates/ hold every dot.";

/// The three methods that tell the story, in every setting.
pub fn add_overview(page: &mut Page, run: &Experiment, evaluations: &[Evaluation]) {
    let methods = [RELATIVE, INTER, CALIBRATED].into_iter();
    let methods =
        methods.filter(|&m| evaluations.iter().any(|e| e.score(m).is_some())).collect_vec();
    let panels = evaluations.iter().cartesian_product(&methods).map(|(evaluation, method)| {
        panel(run, evaluation, method, &format!("{}: ", label(evaluation)))
    });
    if !methods.is_empty() {
        let caption = format!("Estimated against true copy number. {HOW_TO_READ}");
        page.figure(Figure::new("overview", caption, panels).columns(methods.len().max(2)));
    }
}

/// Every method in the requested setting, by family.
pub fn add_all(page: &mut Page, run: &Experiment, evaluations: &[Evaluation]) {
    let Some(evaluation) = evaluations.first() else { return };
    page.section("Every method");
    page.text(format!("Reads were mapped to {}. {HOW_TO_READ}", evaluation.reference));
    let group = |method: &str| match registry::find(method).map(|method| method.family) {
        Ok(Family::Plain | Family::Marker) => "markers",
        Ok(Family::GenomeSize) => "genome-size",
        Ok(Family::Counts) => "counts",
        Ok(Family::Own) | Err(_) => "external",
    };
    for (name, caption) in [
        ("markers", "Relative abundance and marker genes."),
        ("genome-size", "Average genome size, applied to relative abundance or (-depth) to depth."),
        (
            "counts",
            "Count methods, fitted on the counts and applied to length-corrected abundance.",
        ),
        ("external", "External methods and mappers."),
    ] {
        let scored = evaluation.fits.scores.iter().filter(|scored| scored.score.is_ok());
        let panels = scored
            .filter(|scored| group(&scored.method) == name)
            .map(|scored| panel(run, evaluation, &scored.method, ""))
            .collect_vec();
        if !panels.is_empty() {
            page.figure(Figure::new(&format!("estimates-{name}"), caption, panels).columns(4));
        }
    }
}

fn panel(run: &Experiment, evaluation: &Evaluation, method: &str, prefix: &str) -> Panel {
    let truths = evaluation.scorer.truth().values();
    let mut present = truths.iter().copied().filter(|&truth| truth > 0.0).collect_vec();
    let end = quantile(&mut present, 0.995).ceil().max(2.0);
    let is_synthetic = run.spec.panel.genomes.is_none();
    let x = if is_synthetic { "True copies (synthetic)" } else { "True copies per genome" };
    let panel = Panel::new(
        Axis::linear(x).range(0.0, end),
        Axis::linear("Estimated copies").range(0.0, 1.3 * end),
    );
    let (Some(table), Some(score)) = (evaluation.fits.estimate(method), evaluation.score(method))
    else {
        return panel.title(format!("{prefix}{method}")).note("no estimates");
    };
    let sizes = &evaluation.samples.genome_sizes;
    // One colour bar serves all settings, whose samples may differ.
    let all_sizes = run.evaluations.iter().flat_map(|evaluation| &evaluation.samples.genome_sizes);
    let (low, high) = all_sizes.copied().minmax().into_option().unwrap_or_default();
    let of_sample = |layer: Layer, sample: usize| {
        let colour = Colour::gradient((sizes[sample] - low) / (high - low));
        layer.colour(colour).name(&evaluation.samples.communities[sample].name)
    };
    let dots = evaluation.scorer.pairs(table).into_iter().enumerate().map(|(sample, pairs)| {
        let points = pairs.into_iter().map(|(truth, estimate)| (truth, estimate / score.scale));
        of_sample(Layer::points(points), sample).size(0.85)
    });
    let lines = score.slopes.iter().enumerate().map(|(sample, slope)| {
        of_sample(Layer::line([(0.0, 0.0), (end, end * slope / score.scale)]), sample).size(0.5)
    });
    let bar = Layer::colour_bar("Average genome size (Mb)", (low / 1e6, high / 1e6));
    let cov = format!("CoV {}", fixed(score.slope_cov, 3));
    let (mark, note) = if score.unitless {
        (" *", format!("slope {cov}"))
    } else {
        ("", format!("slope {}, {cov}", fixed(score.slope_mean, 2)))
    };
    let panel = panel.title(format!("{prefix}{method}{mark}")).note(note);
    panel.layer(bar).layers(dots).layers(lines).layer(Layer::diagonal().colour(Colour::INK))
}
