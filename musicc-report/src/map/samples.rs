//! Each sample's reliability, and its numbers.

use itertools::Itertools;
use musicc_map::calibrate::Verdict;

use super::{GROUP_NAME, Overview, abridged};
use crate::{
    Grid, Page,
    format::{capitalized, counted},
    significant, thousands,
};

/// About two screens.
const MOST_ROWS: usize = 100;
/// More columns of groups would squeeze the reasons.
const MOST_COLUMNS: usize = 5;

/// The verdicts that occur, the best first. The report numbers them from 1.
fn verdicts(overview: &Overview<'_>) -> Vec<Verdict> {
    overview.summaries.iter().map(|summary| summary.estimate.verdict).sorted().dedup().collect()
}

/// How many samples have each verdict, and which if the table of samples cannot show them all.
pub fn reliability(page: &mut Page, overview: &Overview<'_>) {
    let (summaries, verdicts) = (overview.summaries, verdicts(overview));
    let having = |verdict| summaries.iter().filter(move |s| s.estimate.verdict == verdict);
    let has_columns = (2..=MOST_COLUMNS).contains(&overview.sets.len());
    let sets = overview.sets.iter().filter(|_| has_columns);
    let grid = Grid::of((1..).zip(verdicts.iter().copied()))
        .with("Reliability", |(_, verdict)| verdict.reliability())
        .with("Samples", |(_, verdict)| thousands(having(verdict).count() as u64))
        .with_each(sets.map(|set| (abridged(set.name, GROUP_NAME), set)), |(_, verdict), set| {
            let own = set.samples.iter().filter(|&&s| summaries[s].estimate.verdict == verdict);
            thousands(own.count() as u64)
        })
        .with("Reason", |(number, verdict)| {
            format!("({number}) {}.", capitalized(verdict.reason()))
        });
    page.section("Reliability").table(grid.caption("How far to trust the copy numbers, and why."));
    if summaries.len() > MOST_ROWS {
        for (number, &verdict) in (1..).zip(&verdicts) {
            let names = having(verdict).map(|summary| &summary.sample).collect_vec();
            let (word, count) =
                (capitalized(verdict.reliability()), counted(names.len(), "sample"));
            page.folded(format!("{word} ({number}): {count}"), names.iter().join(", "));
        }
    }
}

/// A row for each sample, those that need a look first.
pub fn table(page: &mut Page, overview: &Overview<'_>) {
    let (summaries, verdicts) = (overview.summaries, verdicts(overview));
    let verdict = |sample: usize| summaries[sample].estimate.verdict;
    let order = (0..summaries.len())
        .sorted_by_key(|&sample| (verdict(sample).gives_copy_numbers(), overview.is_fine(sample)));
    let group = overview.grouping.map(|grouping| (abridged(&grouping.name, GROUP_NAME), grouping));
    let equivalents = |sample: usize| summaries[sample].estimate.genome_equivalents;
    let has_equivalents = (0..summaries.len()).any(|sample| !equivalents(sample).is_nan());
    let measures = overview.measures.iter().map(|m| (capitalized(m.measure.name), m));
    let grid = Grid::of(order.take(MOST_ROWS))
        .with("Sample", |sample| &summaries[sample].sample)
        .with_each(group, |sample, grouping| {
            abridged(grouping.of_sample[sample].map_or("–", |g| &grouping.levels[g]), GROUP_NAME)
        })
        .with("Reliability", |sample| {
            let number = verdicts.partition_point(|&other| other <= verdict(sample));
            format!("{}\u{a0}({number})", verdict(sample).reliability())
        })
        .with_each(measures, |sample, measured| {
            let mark = if measured.outliers[sample].is_some() { "*" } else { "" };
            (measured.measure.show)(measured.values[sample]) + mark
        })
        .with_each(has_equivalents.then_some(("Genome equivalents", ())), |sample, ()| {
            significant(equivalents(sample), 3)
        });
    let rest = match summaries.len() {
        ..=MOST_ROWS => "summary.tsv has more columns".to_owned(),
        all => format!("These are {MOST_ROWS} of {}; summary.tsv has all", counted(all, "sample")),
    };
    let more = if has_equivalents {
        " Genome equivalents are the summed coverage of all genomes."
    } else {
        ""
    };
    page.section("Samples").table(grid.caption(format!(
        "Samples that need a look come first. A number in brackets is a reason under Reliability, a \
         star marks an outlier, and a dash is unknown.{more} {rest}."
    )));
}
