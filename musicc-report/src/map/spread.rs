//! How each measure is spread over the samples, and which samples lie outside.

use itertools::Itertools;
use musicc_core::table::pick;

use super::{
    GROUP_NAME, Overview, abridged,
    measured::{ENOUGH_SAMPLES, Measured},
};
use crate::{
    Axis, Colour, Figure, Grid, Layer, Page, Panel,
    format::{capitalized, counted},
};

/// More dots would only blacken the boxes and swell the file.
const MOST_DOTS: usize = 200;
/// About a screen.
const MOST_OUTLIERS: usize = 25;

/// What the measures mean and, for several samples, a panel of each.
pub fn measures(page: &mut Page, overview: &Overview<'_>) {
    let meaning = |m: &Measured| format!("{} {}", capitalized(m.measure.name), m.measure.meaning);
    page.section("Measures").list(overview.measures.iter().map(meaning));
    let count = overview.summaries.len();
    if count > 1 {
        let has_dots = count <= MOST_DOTS;
        let panels = overview.measures.iter().map(|measured| panel(overview, measured, has_dots));
        let dots = if has_dots { ", with a dot for each sample" } else { "" };
        let is_tested = overview.measures.iter().any(|measured| measured.gap.is_some());
        let test = if is_tested { " The p-values are of the Kruskal–Wallis test." } else { "" };
        let caption = format!(
            "Medians and quartiles{dots}. In brackets are the samples that have a value.{test}"
        );
        page.figure(Figure::new("measures", caption, panels).columns(2));
    }
}

fn panel(overview: &Overview<'_>, measured: &Measured, has_dots: bool) -> Panel {
    let (mut names, mut boxes, mut outliers) = (Vec::new(), Vec::new(), Vec::new());
    for (at, set) in overview.sets.iter().enumerate() {
        let values = pick(&measured.values, &set.samples);
        let known = values.iter().filter(|value| !value.is_nan()).count();
        names.push(format!("{} ({known})", abridged(set.name, GROUP_NAME)));
        let is_rest = at > 0 && !set.is_group;
        let colour = if is_rest { Colour::GREY } else { Colour::series(at) };
        boxes.push(
            Layer::boxplot(at as f64, 0.6, values).without_dots().horizontal().colour(colour),
        );
        let (odd, usual): (Vec<_>, Vec<_>) =
            set.samples.iter().partition(|&&sample| measured.outliers[sample].is_some());
        let dot = |sample: usize| (measured.values[sample], at as f64);
        boxes.extend(
            has_dots.then(|| Layer::points(usual.into_iter().map(dot)).colour(colour).size(0.7)),
        );
        outliers.extend(odd.into_iter().map(dot));
    }
    let outliers = (!outliers.is_empty())
        .then(|| Layer::points(outliers).colour(Colour::ACCENT).size(1.2).label("outlier"));
    let p = measured.gap.iter().map(|gap| format!("; {}", gap.evidence())).join("");
    Panel::new((measured.measure.axis)(), Axis::categories("", names))
        .title(capitalized(measured.measure.name))
        .note(format!("median {}{p}", measured.typical()))
        .layers(boxes.into_iter().chain(outliers))
}

/// The values that stand out, the farthest first.
pub fn outliers(page: &mut Page, overview: &Overview<'_>) {
    if overview.summaries.len() < ENOUGH_SAMPLES {
        return;
    }
    let found = overview.measures.iter().flat_map(|measured| {
        let outliers = measured.outliers.iter().enumerate();
        outliers.filter_map(move |(sample, &outlier)| Some((measured, sample, outlier?)))
    });
    let found = found.sorted_by(|a, b| b.2.fold.total_cmp(&a.2.fold)).collect_vec();
    let peers = match overview.grouping {
        Some(_) => format!("its group (or all samples, in a group of under {ENOUGH_SAMPLES})"),
        None => "all samples".to_owned(),
    };
    page.section("Outliers").text(format!(
        "A sample stands out if it is far from the median of {peers}, both in size and against \
         their spread. It stays in the tables."
    ));
    if found.is_empty() {
        page.text("No sample does.");
        return;
    }
    let grid = Grid::of(found.iter().copied().take(MOST_OUTLIERS))
        .with("Sample", |(_, sample, _)| &overview.summaries[sample].sample)
        .with("Stands out by", |(.., outlier)| outlier.sign)
        .with("Its value", |(m, sample, _)| (m.measure.show)(m.values[sample]))
        .with("Median", |(m, _, outlier)| (m.measure.show)(outlier.usual));
    page.table(grid.caption(match found.len() {
        ..=MOST_OUTLIERS => String::new(),
        all => format!("The {MOST_OUTLIERS} farthest of {all} values."),
    }));
    if found.len() > MOST_OUTLIERS {
        let by_sign = found.iter().into_group_map_by(|(.., outlier)| outlier.sign);
        for (sign, all) in by_sign.into_iter().sorted_by_key(|&(sign, _)| sign) {
            let mut names = all.iter().map(|&&(_, sample, _)| &overview.summaries[sample].sample);
            let heading = format!("{}: {}", capitalized(sign), counted(all.len(), "sample"));
            page.folded(heading, names.join(", "));
        }
    }
}
