//! The report of a lab.

mod design;
mod keys;
mod marker_bias;
mod topic;
mod trends;
mod verdict;

use itertools::Itertools;
use musicc_analysis::diff::TestKind;
use musicc_core::stats::student::Estimate;
use musicc_lab::lab::{Results, analysis::TRUTH};
use topic::{TOPICS, Topic};

use super::{Grid, Page, fixed};

/// More methods than this crowd a plot of lines.
const MAX_SHOWN: usize = 7;
/// But many of the user's own still get three built-in ones beside them, up to this many in all.
const MAX_WITH_OWN: usize = 12;
/// The built-in methods to show first when there are too many.
const PREFERRED: [&str; 6] = ["calibrated", "inter", "musicc", "relative", "ags-true-depth", "tmm"];

/// The report of a finished lab.
pub fn page(results: &Results<'_>) -> Page {
    let lab = results.lab;
    let (points, seeds) = (lab.sweep.points.len(), lab.design.seeds);
    let is_synthetic = lab.sweep.points.iter().all(|point| point.spec.panel.genomes.is_none());
    let subtitle = format!(
        "{} × {} on {} genomes, with known truth",
        count(points, "sweep point"),
        count(seeds, "seed"),
        if is_synthetic { "synthetic" } else { "annotated" }
    );
    let mut page = Page::new("musicc lab", subtitle);
    marker_bias::add(&mut page, results);
    for topic in topics(results) {
        page.verdict(verdict::of(results, topic)).section(topic.heading).text(topic.explanation);
        verdict::order(results, topic).into_iter().for_each(|order| _ = page.text(order));
        let trade_off = topic.has_tests().then(|| trends::power_and_fdr(results, topic));
        trade_off
            .into_iter()
            .chain(trends::figures(results, topic))
            .for_each(|figure| _ = page.figure(figure));
        page.table(grid(results, topic));
    }
    let failed = results.failed().join(", ");
    if !failed.is_empty() {
        page.verdict(format!("These external commands failed; the notes say why: {failed}."));
    }
    design::add(&mut page, results);
    page
}

/// The table of the report's first topic, for the terminal.
pub fn headline_grid(results: &Results<'_>) -> Option<Grid> {
    marker_bias::grid(results).or_else(|| topics(results).next().map(|topic| grid(results, topic)))
}

fn topics<'a>(results: &'a Results<'_>) -> impl Iterator<Item = &'static Topic> + 'a {
    TOPICS.iter().filter(|topic| topic.plots(results).next().is_some())
}

/// The topic's methods. Over a sweep, only the baseline, the user's own and the preferred ones.
fn shown<'a>(results: &'a Results<'_>, topic: &Topic) -> Vec<&'a str> {
    let all =
        topic.plots.iter().flat_map(|plot| results.methods(plot.measure)).unique().collect_vec();
    if results.lab.sweep.points.len() == 1 {
        return all;
    }
    let is_built_in = |name: &str| {
        let (method, test) = name.split_once('+').map_or((name, None), |(m, test)| (m, Some(test)));
        results.lab.base.methods.iter().any(|known| known == method)
            && test.is_none_or(|test| test.parse::<TestKind>().is_ok())
    };
    let rank = |&method: &&str| {
        let preference = PREFERRED
            .iter()
            .position(|&name| method.split('+').next() == Some(name))
            .unwrap_or(PREFERRED.len());
        (method != results.baseline(), is_built_in(method), preference)
    };
    let own = all.iter().filter(|&&name| name != TRUTH && !is_built_in(name)).count();
    let room = (own + 3).clamp(MAX_SHOWN, MAX_WITH_OWN) + usize::from(all.contains(&TRUTH));
    let kept = all.iter().copied().sorted_by_key(rank).take(room).collect_vec();
    all.into_iter().filter(|method| kept.contains(method)).collect()
}

fn grid(results: &Results<'_>, topic: &Topic) -> Grid {
    let (sweep, methods) = (&results.lab.sweep, shown(results, topic));
    let main = topic.plots(results).next().unwrap_or(&topic.plots[0]);
    let baseline = results.baseline();
    let label = |(point, method)| {
        if method == methods[0] { trends::label(results, point) } else { String::new() }
    };
    let level =
        |(point, method), measure| with_margin(results.summary(point, method, measure).level);
    let difference = |(point, method)| {
        let difference = results.summary(point, method, main.measure).difference;
        if method == baseline { String::new() } else { with_margin(difference) }
    };
    let grid = Grid::of((0..sweep.points.len()).cartesian_product(methods.iter().copied()));
    let grid = if sweep.keys.is_empty() { grid } else { grid.with("Point", label) };
    let caption = "Means over seeds ± the half-width of their 95% intervals. The last column is paired by seed.";
    grid.with("Method", |(_, method)| method)
        .with_each(topic.plots(results).map(|plot| (plot.title, plot.measure)), level)
        .with(format!("{} minus {baseline}'s", main.title), difference)
        .caption(caption)
}

fn with_margin(estimate: Estimate) -> String {
    let (mean, margin) = (fixed(estimate.mean, 3), estimate.high - estimate.mean);
    if margin.is_finite() { format!("{mean} ± {}", fixed(margin, 3)) } else { mean }
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
