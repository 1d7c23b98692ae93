//! The figures of one method's findings.

use itertools::Itertools;
use musicc_analysis::diff::{Contrast, Finding, Study, Tested, Variable};

use super::Findings;
use crate::{
    Axis, Colour, Figure, Layer, Panel,
    diff::{SIGNIFICANCE, significance_of, words},
    format::capitalized,
    significant,
};

/// The rows that are shown sample by sample.
const PANELS: usize = 9;
/// The letters that fit below a panel.
const LETTERS_ABREAST: usize = 32;
/// The share of a category's width that its boxes take.
const BOXES: f64 = 0.7;

/// The findings that are not significant, and those that favour each side: a label, a colour and a
/// test for each.
fn kinds(tested: &Tested, fdr: f64) -> [(String, Colour, impl Fn(&Finding) -> bool); 3] {
    let verb = if tested.term.change.is_some() { "rises more" } else { "higher" };
    let [low, high] = tested.term.labels.each_ref().map(|label| format!("{verb} in {label}"));
    [
        (format!("q ≥ {fdr}"), Colour::GREY, 0.0),
        (low, Colour::series(0), -1.0),
        (high, Colour::series(1), 1.0),
    ]
    .map(|(label, colour, sign)| {
        let own = move |f: &Finding| if f.q < fdr { f.log2_fold_change.signum() } else { 0.0 };
        (label, colour, move |found: &Finding| own(found) == sign)
    })
}

pub fn volcano(report: &Findings<'_>, term: usize) -> Figure {
    let (tested, fdr) = (&report.outcome.main().tests[term], report.study.settings.fdr);
    let layers = kinds(tested, fdr).into_iter().filter_map(|(label, colour, holds)| {
        let found = tested.findings.iter().filter(|found| !found.p.is_nan() && holds(found));
        let points =
            found.map(|found| (found.log2_fold_change, significance_of(found.p))).collect_vec();
        (!points.is_empty()).then(|| Layer::points(points).size(0.8).colour(colour).label(label))
    });
    let axes = [Axis::linear(words::effect(&tested.term)), Axis::linear(SIGNIFICANCE)];
    let [x, y] = axes.map(|axis| axis.include(0.0));
    let panel = Panel::new(x, y).layer(Layer::vertical_rule(0.0)).layers(layers);
    let caption =
        format!("All tested {}, {}.", words::units(report.study), words::question(&tested.term));
    Figure::new(&format!("volcano_{term}"), caption, [panel])
}

pub fn effects(report: &Findings<'_>, term: usize, rows: &[usize]) -> Figure {
    let (tested, fdr) = (&report.outcome.main().tests[term], report.study.settings.fdr);
    let change = |row: usize| tested.findings[row].log2_fold_change;
    let rows =
        rows.iter().copied().sorted_by(|&a, &b| change(b).total_cmp(&change(a))).collect_vec();
    let layers = kinds(tested, fdr).into_iter().filter_map(|(label, colour, holds)| {
        let found =
            rows.iter().map(|&row| &tested.findings[row]).zip(0..).filter(|(f, _)| holds(f));
        let bar = |(f, at): (&Finding, u32)| {
            (f64::from(at), f.log2_fold_change, f.interval[0], f.interval[1])
        };
        let bars = found.map(bar).collect_vec();
        (!bars.is_empty()).then(|| Layer::intervals(bars).horizontal().colour(colour).label(label))
    });
    let x = Axis::linear(words::effect(&tested.term)).include(0.0);
    let y = Axis::categories("", rows.iter().map(|&row| report.label(row))).with_long_names();
    let panel = Panel::new(x, y).layer(Layer::vertical_rule(0.0)).layers(layers);
    let caption = format!(
        "Effects with their 95% intervals, for the {} with the least p-values. Effects that are chosen \
         for being large tend to be overstated.",
        words::units(report.study)
    );
    Figure::new(&format!("effects_{term}"), caption, [panel])
}

pub fn samples(report: &Findings<'_>, rows: &[usize]) -> Figure {
    let level = report.outcome.main();
    let panel = |&row: &usize| {
        let values = level.data.table.values().row(row).to_vec();
        let q = level.tests[0].findings[row].q;
        by_design(&level.data.contrast, &values, Axis::linear(report.unit()).include(0.0))
            .title(report.label(row))
            .note(format!("q = {}", report.starred(q)))
    };
    let caption = format!(
        "Each sample's value, for the strongest findings {}. Any boxes hold the middle half; * marks q < {}. \
         Blocks and covariates are not taken out.",
        words::question(&level.tests[0].term),
        significant(report.study.settings.fdr, 1)
    );
    Figure::new("samples", caption, rows.iter().take(PANELS).map(panel)).columns(3)
}

pub fn depth(study: &Study) -> Option<Figure> {
    let depths = study.depths.as_ref()?;
    let axis = if depths.is_inferred { "Inferred reads" } else { "Reads in the table" };
    let range =
        depths.tested().into_iter().chain(depths.reads.clone()).filter(|&reads| reads > 0.0);
    let (least, most) = range.minmax().into_option()?;
    let panel = |reads: &[f64]| {
        by_design(&study.contrast, reads, Axis::log(axis).include(least).include(most))
    };
    let mut panels = vec![panel(&depths.reads).title("As sequenced")];
    panels.extend(depths.kept.as_ref().map(|_| panel(&depths.tested()).title("As tested")));
    let done =
        words::thinned(study).map_or("No sample was thinned".to_owned(), |text| capitalized(&text));
    let known = if depths.is_inferred {
        " Reads are inferred, roughly, from each sample's smallest values."
    } else {
        ""
    };
    Some(Figure::new("depth", format!("Sequencing depth. {done}.{known}"), panels).columns(2))
}

/// The samples' `values` against time if the study has one, coloured by group, or else against the
/// group.
fn by_design(contrast: &Contrast, values: &[f64], y: Axis) -> Panel {
    let request = &contrast.request;
    let (title, across) = request
        .time
        .as_ref()
        .zip(contrast.time.as_ref())
        .unwrap_or((&request.group, &contrast.group));
    let groups = match &contrast.group {
        Variable::Levels { names, of } => Some((names, of)),
        Variable::Numbers(_) => None,
    };
    let count = groups.map_or(1, |(names, _)| names.len());
    let members = |group: usize| {
        (0..values.len()).filter(move |&s| groups.is_none_or(|(_, of)| of[s] == group))
    };
    // Names that do not fit below their boxes go to the legend.
    let letters = |names: &[String]| {
        names.iter().map(|name| name.chars().count()).max().unwrap_or(0) * names.len()
    };
    let has_legend = contrast.time.is_some()
        || groups.is_some_and(|(names, _)| letters(names) > LETTERS_ABREAST);
    let styled = |layer: Layer, group: usize| match groups.filter(|_| has_legend) {
        Some((names, _)) => layer.colour(Colour::series(group)).label(&names[group]),
        None => layer.colour(Colour::series(group)),
    };
    match across {
        Variable::Numbers(numbers) => {
            let points = |group| {
                styled(Layer::points(members(group).map(|s| (numbers[s], values[s]))), group)
            };
            Panel::new(Axis::linear(title), y).layers((0..count).map(points))
        }
        Variable::Levels { names, of } => {
            let abreast = if contrast.time.is_some() { count } else { 1 };
            let width = BOXES / abreast as f64;
            let boxes =
                (0..names.len()).cartesian_product(0..count).filter_map(|(level, group)| {
                    let own =
                        members(group).filter(|&s| of[s] == level).map(|s| values[s]).collect_vec();
                    let x = level as f64 + ((group % abreast) as f64 + 0.5) * width - BOXES / 2.0;
                    (!own.is_empty())
                        .then(|| styled(Layer::boxplot(x, 0.85 * width, own).size(1.3), group))
                });
            let is_shown = contrast.time.is_some() || !has_legend;
            let labels = names.iter().map(|name| if is_shown { &**name } else { "" });
            Panel::new(Axis::categories(title, labels), y).layers(boxes)
        }
    }
}
