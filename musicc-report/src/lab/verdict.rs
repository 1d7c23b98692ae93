//! Which method does best on a topic. A winner is named only if the seeds bear it out.
//!
//! Methods are compared by their means over the sweep, paired by seed. One *beats* another if the
//! 95% interval of their difference leaves out zero, and the lead is not trifling.
//! A winner must beat every other method, so no correction for the number of comparisons is needed.

use itertools::Itertools;
use musicc_core::{
    stats::{distribution::f_upper, student::paired_difference, summary::mean},
    table::name_some,
};
use musicc_lab::lab::{
    Results,
    analysis::{Measure, TRUTH},
};

use super::topic::{Plot, Topic};
use crate::fixed;

/// A smaller lead makes no difference in practice, however steady it is over the seeds.
const MIN_LEAD: f64 = 0.005;
/// How rarely a sound test may be taken for a lax one on shuffled groups.
const BY_CHANCE: f64 = 0.01;

/// The methods' values of one measure.
struct Ranking<'a> {
    plot: &'a Plot,
    /// Each method with its value at each seed, the best first.
    methods: Vec<(&'a str, Vec<f64>)>,
}

impl<'a> Ranking<'a> {
    /// Ranks the methods that have the measure in every run.
    fn new(results: &'a Results<'_>, plot: &'a Plot) -> Self {
        let values = methods(results, plot.measure).map(|m| (m, results.by_seed(m, plot.measure)));
        let mut methods = values.filter(|(_, values)| !mean(values).is_nan()).collect_vec();
        let cost =
            |values: &[f64]| if plot.measure.is_merit() { -mean(values) } else { mean(values) };
        methods.sort_by(|a, b| cost(&a.1).total_cmp(&cost(&b.1)));
        Self { plot, methods }
    }

    fn values(&self, method: &str) -> Option<&[f64]> {
        self.methods.iter().find(|(name, _)| *name == method).map(|(_, values)| &values[..])
    }

    fn beats(&self, method: &str, other: &str) -> bool {
        self.values(method).zip(self.values(other)).is_some_and(|(own, others)| {
            let (more, less) =
                if self.plot.measure.is_merit() { (own, others) } else { (others, own) };
            let lead = paired_difference(more, less);
            lead.low > 0.0 && lead.mean >= MIN_LEAD
        })
    }
}

fn methods<'a>(results: &'a Results<'_>, measure: Measure) -> impl Iterator<Item = &'a str> {
    results.methods(measure).into_iter().filter(|&method| method != TRUTH)
}

/// The verdict on a topic, as a paragraph.
pub(super) fn of(results: &Results<'_>, topic: &Topic) -> String {
    let ranking = Ranking::new(results, &topic.plots[0]);
    let too_lax = if topic.has_tests() { too_lax(results) } else { Vec::new() };
    let mut text = format!("{}: {}", topic.heading, outcome(results, topic, &ranking, &too_lax));
    if !too_lax.is_empty() {
        let (level, names) = (results.lab.design.fdr, name_some(&too_lax));
        let place = if results.lab.sweep.points.len() > 1 { " at some point" } else { "" };
        text += &format!(" The true or shuffled FDR is clearly above {level}{place} for {names}.");
    }
    if let [(first, _), .., (last, _)] = ranking.methods[..]
        && ranking.beats(first, last)
    {
        text += &format!(" In last place is {last}.");
    }
    text
}

/// The methods in the order of their means, as a paragraph; none if no method has a rank.
pub(super) fn order(results: &Results<'_>, topic: &Topic) -> Option<String> {
    let ranking = Some(Ranking::new(results, &topic.plots[0])).filter(|r| !r.methods.is_empty())?;
    let listed = ranking.methods.iter().map(|(name, v)| format!("{name} {}", fixed(mean(v), 3)));
    let average = if results.lab.sweep.points.len() > 1 { " over the sweep" } else { "" };
    let mut text = format!("By mean {}{average}: {}.", words(ranking.plot), listed.format(", "));
    let all = topic.plots.iter().flat_map(|plot| methods(results, plot.measure)).unique();
    let unranked = all.filter(|method| ranking.values(method).is_none()).join(", ");
    if !unranked.is_empty() {
        text += &format!(" Not ranked, for want of a result in some runs: {unranked}.");
    }
    Some(text)
}

fn outcome(
    results: &Results<'_>,
    topic: &Topic,
    ranking: &Ranking<'_>,
    too_lax: &[&str],
) -> String {
    let measure = words(ranking.plot);
    let (lax, names): (Vec<_>, Vec<_>) =
        ranking.methods.iter().map(|&(name, _)| name).partition(|name| too_lax.contains(name));
    if !lax.is_empty() && names.len() < 2 {
        return "no winner, since fewer than two methods keep the FDR.".to_owned();
    }
    let keeping = if lax.is_empty() { "" } else { " that keeps the FDR" };
    let (first, others) = match names[..] {
        [] => {
            return format!("no winner, since no method has a result for {measure} in every run.");
        }
        [only] => return format!("no winner, since only {only} has a result in every run."),
        [first, ref others @ ..] => (first, others),
    };
    if results.lab.design.seeds == 1 {
        return "no winner, since one seed cannot tell methods apart.".to_owned();
    }
    let level_with = name_some(others.iter().filter(|other| !ranking.beats(first, other)));
    if !level_with.is_empty() {
        return format!(
            "no winner. The seeds do not show that {first} beats {level_with} in {measure}."
        );
    }
    for check in topic.checks.iter().map(|plot| Ranking::new(results, plot)) {
        if let Some((rival, _)) = check.methods.iter().find(|(rival, _)| check.beats(rival, first))
        {
            let other = words(check.plot);
            return format!(
                "no winner. {first} leads in {measure}, but {rival} beats it in {other}."
            );
        }
    }
    format!(
        "{first} does best; the seeds show that it beats every other method{keeping} in {measure}."
    )
}

/// The methods whose true or shuffled FDR the seeds show to be above the level that was asked for, at
/// any point.
fn too_lax<'a>(results: &'a Results<'_>) -> Vec<&'a str> {
    let level = results.lab.design.fdr;
    let is_lax = |method: &&str| {
        (0..results.lab.sweep.points.len()).any(|at| {
            let shuffled = results.summary(at, method, Measure::ShuffledFdr);
            let (runs, finding) =
                (shuffled.seeds as f64, (shuffled.level.mean * shuffled.seeds as f64).round());
            results.summary(at, method, Measure::TrueFdr).level.low > level
                || finding >= 1.0 && binomial_upper(finding, runs, level) < BY_CHANCE
        })
    };
    methods(results, Measure::TrueFdr).filter(is_lax).collect()
}

/// The chance of at least `hits` in so many `trials`, by its identity with the F distribution.
fn binomial_upper(hits: f64, trials: f64, chance: f64) -> f64 {
    let rest = trials - hits + 1.0;
    f_upper(hits * (1.0 - chance) / (rest * chance), 2.0 * rest, 2.0 * hits)
}

/// A measure's name within a sentence.
fn words(plot: &Plot) -> String {
    let name = plot.title.split(" (").next().unwrap_or(plot.title);
    if name.contains(' ') { name.to_lowercase() } else { name.to_owned() }
}
