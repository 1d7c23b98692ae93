//! Plots of measures with their intervals: along each swept key, or by method if there is none.

use itertools::Itertools;
use musicc_lab::{
    lab::{
        Results, Series,
        analysis::{Measure, TRUTH},
    },
    spec::Combine,
};

use super::{
    keys, shown,
    topic::{Plot, Topic},
};
use crate::{Axis, Colour, Figure, Layer, Panel};

/// Further lines of a large grid are only in the tables.
const MAX_FIGURES: usize = 12;
const MAX_COLUMNS: usize = 4;
/// Methods stand this share of the axis apart, so that their intervals do not hide each other.
const DODGE: f64 = 0.015;
const INTERVALS: &str = "Means over seeds, with 95% intervals.";

pub(super) fn figures<'a>(
    results: &'a Results<'_>,
    topic: &'a Topic,
) -> impl Iterator<Item = Figure> + 'a {
    let (sweep, methods) = (&results.lab.sweep, shown(results, topic));
    let lone = sweep.series.is_empty().then(|| {
        let panels = topic.plots(results).map(|plot| by_method(results, plot, &methods));
        Figure::new(topic.name, format!("{}. {INTERVALS}", topic.heading), panels)
    });
    let lines = sweep.series.iter().take(MAX_FIGURES).enumerate().map(move |(number, series)| {
        let fixed = sweep
            .settings(series.points[0])
            .enumerate()
            .filter(|&(key, _)| key != series.key && results.lab.design.combine == Combine::Grid);
        let fixed = fixed.map(|(_, setting)| format!(", at {setting}")).join("");
        let caption = format!(
            "{}, as {} varies{fixed}. {INTERVALS} Methods are set slightly apart sideways.",
            topic.heading, sweep.keys[series.key]
        );
        let panels = topic.plots(results).map(|plot| along(results, series, plot, &methods));
        Figure::new(&format!("{}-{}", topic.name, number + 1), caption, panels)
            .columns(columns(topic.plots(results).count()))
            .height(190.0)
    });
    lone.into_iter().chain(lines)
}

/// As few rows as will do, evenly filled.
fn columns(panels: usize) -> usize {
    panels.div_ceil(panels.div_ceil(MAX_COLUMNS)).max(2)
}

/// Power against the true FDR, in a panel for each point.
pub(super) fn power_and_fdr(results: &Results<'_>, topic: &Topic) -> Figure {
    let methods = shown(results, topic);
    let panel = |point: usize| {
        let layers = methods.iter().flat_map(|&method| {
            let mean = |measure| results.summary(point, method, measure).level.mean;
            let ends = |measure, at| {
                Layer::intervals([interval(results, point, method, measure, mean(at))])
            };
            let power = ends(Measure::Power, Measure::TrueFdr).label(method);
            let fdr = ends(Measure::TrueFdr, Measure::Power)
                .horizontal()
                .name(format!("{method}: true FDR"));
            [power, fdr].map(|layer| layer.colour(colour(results, method)))
        });
        Panel::new(Axis::linear("True FDR").include(0.0), Axis::linear("Power").range(0.0, 1.0))
            .title(label(results, point))
            .layer(Layer::vertical_rule(results.lab.design.fdr))
            .layers(layers)
    };
    let points = results.lab.sweep.points.len().min(MAX_FIGURES);
    let caption = format!(
        "Power against the true FDR; the dashed line is the FDR that was asked for. {INTERVALS} summary.tsv has any methods that are not shown."
    );
    Figure::new("power-fdr", caption, (0..points).map(panel)).share_x().columns(columns(points))
}

/// A point in few words. When keys are swept one at a time, only its own keys are named.
pub(super) fn label(results: &Results<'_>, point: usize) -> String {
    let sweep = &results.lab.sweep;
    let is_named = |key: usize| {
        results.lab.design.combine == Combine::Grid
            || sweep.series.iter().any(|series| series.key == key && series.points.contains(&point))
    };
    let word = |key: usize| {
        let name = sweep.keys[key].split_once('.').map_or(&*sweep.keys[key], |(_, name)| name);
        format!("{name} {}", sweep.points[point].values[key])
    };
    (0..sweep.keys.len()).filter(|&key| is_named(key)).map(word).join(", ")
}

/// The value that a measure should have, unless that is zero or unknown.
fn target(results: &Results<'_>, measure: Measure) -> Option<f64> {
    match measure {
        Measure::SlopeMean => Some(1.0),
        Measure::TrueFdr | Measure::ShuffledFdr => Some(results.lab.design.fdr),
        Measure::FalsePositiveRate => Some(0.05),
        _ => None,
    }
}

/// A mean and its interval at `x`, cut off at the values that the measure can take.
fn interval(
    results: &Results<'_>,
    point: usize,
    method: &str,
    measure: Measure,
    x: f64,
) -> (f64, f64, f64, f64) {
    let (least, most) = match measure {
        Measure::Power
        | Measure::TrueFdr
        | Measure::FalsePositiveRate
        | Measure::ShuffledFdr
        | Measure::F1
        | Measure::RareError => (0.0, 1.0),
        Measure::ChangeR | Measure::SpecificGeneR | Measure::CooccurrenceR => (-1.0, 1.0),
        _ => (0.0, f64::INFINITY),
    };
    let level = results.summary(point, method, measure).level;
    let end = |end: f64| if end.is_nan() { level.mean } else { end.clamp(least, most) };
    (x, level.mean, end(level.low), end(level.high))
}

fn by_method(results: &Results<'_>, plot: &Plot, methods: &[&str]) -> Panel {
    let rows = methods.iter().zip((0..).map(f64::from));
    let layers = rows.map(|(method, row)| {
        let layer = Layer::intervals([interval(results, 0, method, plot.measure, row)]);
        layer.horizontal().colour(colour(results, method)).name(*method)
    });
    Panel::new(Axis::linear(plot.title), Axis::categories("Method", methods))
        .layers(target(results, plot.measure).map(Layer::vertical_rule))
        .layers(layers)
}

fn colour(results: &Results<'_>, method: &str) -> Colour {
    let all = results.findings.iter().flat_map(|findings| &findings.measurements);
    let all = all.map(|m| m.method.as_str()).dedup().filter(|&name| name != TRUTH).unique();
    if method == TRUTH { Colour::INK } else { Colour::of_method(method, &all.collect_vec()) }
}

fn along(results: &Results<'_>, series: &Series, plot: &Plot, methods: &[&str]) -> Panel {
    let sweep = &results.lab.sweep;
    let key = keys::title(&sweep.keys[series.key]);
    let values = series.points.iter().map(|&point| &sweep.points[point].values[series.key]);
    let numbers: Option<Vec<f64>> = values.clone().map(|value| value.parse().ok()).collect();
    let places = numbers.clone().unwrap_or_else(|| (0..values.len()).map(|at| at as f64).collect());
    let (first, last) = places.iter().copied().minmax().into_option().unwrap_or_default();
    let is_log = first > 0.0 && last >= 20.0 * first;
    let axis = match numbers {
        None => {
            Axis::categories(key, values.map(|value| value.rsplit('/').next().unwrap_or(value)))
        }
        Some(_) if is_log => Axis::log(key),
        Some(_) => Axis::linear(key),
    };
    let dodged = |x: f64, place: usize| {
        let shift = DODGE * (place as f64 - (methods.len() - 1) as f64 / 2.0);
        if is_log { x * libm::pow(last / first, shift) } else { x + shift * (last - first) }
    };
    let layers = methods.iter().enumerate().flat_map(|(place, &method)| {
        let colour = colour(results, method);
        let intervals = series
            .points
            .iter()
            .zip(&places)
            .map(|(&point, &x)| interval(results, point, method, plot.measure, x));
        let intervals = intervals.sorted_by(|a, b| a.0.total_cmp(&b.0)).collect_vec();
        let line = Layer::line(intervals.iter().map(|&(x, mean, ..)| (x, mean))).label(method);
        [line, Layer::intervals(intervals).name(method)]
            .map(|layer| layer.colour(colour).set_apart(|x| dodged(x, place)))
    });
    Panel::new(axis, Axis::linear(plot.title))
        .layers(target(results, plot.measure).map(Layer::horizontal_rule))
        .layers(layers)
}
