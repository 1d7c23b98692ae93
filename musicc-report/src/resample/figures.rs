//! Figures 1 to 5, S3 and S4 of Pereira et al. (2018), for the user's table.

use itertools::Itertools;
use musicc_analysis::resample::{
    Benchmark, Diagnostics, FDR_LEVEL, Measure, MethodResults, QQ_POINTS, Setting,
};
use musicc_core::stats::summary::quantile;

use crate::{Axis, Colour, Figure, Layer, Panel};

fn title(setting: &Setting) -> String {
    format!("{}, {:#}, fold {}", setting.scenario, setting.group_size, setting.fold)
}

/// One measure's spread over the draws, in a panel for each of some settings.
pub fn boxes(benchmark: &Benchmark, settings: &[usize], measure: Measure) -> Figure {
    let (axis, rule, caption) = match measure {
        Measure::Tpr => (
            "True positive rate",
            None,
            "The true positive rate at a false positive rate of 0.01; higher is better (the paper's Figures 1, 2 and 3a).",
        ),
        Measure::Fpr => (
            "False positive rate",
            None,
            "The false positive rate at a true positive rate of 0.5; lower is better (the paper's Figure 3b).",
        ),
        Measure::EffectBias => (
            "Estimated ÷ true fold − 1",
            Some(0.0),
            "The bias of the changed genes' median fold change (the paper's Figure S4).",
        ),
        _ => (
            "True FDR",
            Some(FDR_LEVEL),
            "The true false discovery rate where Benjamini–Hochberg promises the dashed line (the paper's Figure 5).",
        ),
    };
    let panel = |&at: &usize| {
        let names = benchmark.results.iter().map(|result| result.name.as_str()).collect_vec();
        let boxes = benchmark.results.iter().enumerate().map(|(place, result)| {
            Layer::boxplot(place as f64, 0.7, result.values(at, measure))
                .horizontal()
                .size(0.5)
                .colour(Colour::of_method(names[place], &names))
        });
        Panel::new(Axis::linear(axis).include(0.0), Axis::categories("Method", &names))
            .title(title(&benchmark.settings[at]))
            .layers(rule.map(Layer::vertical_rule))
            .layers(boxes)
    };
    let scenarios = settings.iter().map(|&at| benchmark.settings[at].scenario).unique().count();
    let figure =
        Figure::new(&measure.name(), caption, settings.iter().map(panel)).columns(scenarios.max(2));
    // Small groups have false positive rates many times those of large ones.
    if measure == Measure::Fpr { figure } else { figure.share_x() }
}

/// Quantile–quantile plots of the unchanged genes' p-values, in the mildest and harshest scenario.
pub fn quantiles(benchmark: &Benchmark) -> Figure {
    let settings = &benchmark.settings;
    let alike = (0..settings.len()).filter(|&at| settings[at].group_size == settings[0].group_size);
    let harshness = |&at: &usize| {
        (settings[at].fold > 1.0, settings[at].scenario as usize, settings[at].fold.to_bits())
    };
    let ends = alike.minmax_by_key(harshness).into_option();
    let shown = ends.into_iter().flat_map(|(mild, harsh)| [mild, harsh]).dedup().collect_vec();
    let panel = |result: &MethodResults| {
        let axis = |title| Axis::linear(title).range(0.0, 1.0);
        let layers = shown.iter().enumerate().flat_map(|(series, &at)| {
            let point = |point: usize, share: f64| {
                let draws = result.draws[at].iter().flatten();
                quantile(&mut draws.map(|draw| draw.null_quantiles[point]).collect_vec(), share)
            };
            let uniform = || QQ_POINTS.into_iter().enumerate();
            let band = Layer::band(uniform().map(|(i, x)| (x, point(i, 0.05), point(i, 0.95))));
            let line = Layer::line(uniform().map(|(i, x)| (x, point(i, 0.5))));
            let (band, line) = (band.name(title(&settings[at])), line.label(title(&settings[at])));
            let colour = [Colour::INK, Colour::ACCENT][series];
            [band, line].map(|layer| layer.colour(colour))
        });
        let panel =
            Panel::new(axis("Uniform quantile"), axis("Observed p")).title(result.name.as_str());
        panel.layers(layers).layer(Layer::diagonal())
    };
    let caption = "The unchanged genes' p-values against the uniform distribution: the median draw, and a \
                   band of 90% of the draws. Below the diagonal, p-values are too small (the paper's Figure 4).";
    Figure::new("null_p", caption, benchmark.results.iter().map(panel)).columns(5)
}

/// The mean correlation between genes, before and after each method.
pub fn gene_correlation(raw: &Diagnostics, fitted: &[(&str, &Diagnostics)]) -> Figure {
    let bars = || [("raw counts", raw)].into_iter().chain(fitted.iter().copied());
    let methods = fitted.iter().map(|(name, _)| *name).collect_vec();
    let layers = bars().enumerate().map(|(at, (name, diagnostics))| {
        let colour = if at == 0 { Colour::GREY } else { Colour::of_method(name, &methods) };
        Layer::bars([(at as f64, diagnostics.gene_correlation)]).horizontal().colour(colour)
    });
    let y = Axis::categories("Method", bars().map(|(name, _)| name));
    let panel = Panel::new(Axis::linear("Mean correlation between genes"), y).layers(layers);
    let caption = "The mean Pearson correlation over all pairs of genes. Depth that a method leaves in, or \
                   noise that it adds to a whole sample, raises it (the paper's Figure S3).";
    Figure::new("gene_correlation", caption, [panel]).columns(2)
}
