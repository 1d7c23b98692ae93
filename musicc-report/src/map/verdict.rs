//! The sentences that open the report.

use itertools::Itertools;
use musicc_core::{Note, table::name_some};

use super::{Overview, SAMPLE_NAME, abridged, groups};
use crate::{
    format::{capitalized, counted, enumerated},
    thousands,
};

/// How many samples are fine, which are not and why, and how the groups differ. The `doubts` name
/// the samples whose copy numbers call for care, the worst last.
pub fn paragraphs(overview: &Overview<'_>, doubts: &[Note]) -> Vec<String> {
    let mut paragraphs = vec![headline(overview)];
    paragraphs.extend(doubts.iter().rev().map(|doubt| capitalized(&doubt.text) + "."));
    paragraphs.extend(outliers(overview));
    paragraphs.push(match overview.grouping {
        Some(grouping) => groups::verdict(overview, &grouping.name),
        None => typical(overview),
    });
    paragraphs
}

fn headline(overview: &Overview<'_>) -> String {
    let all = overview.summaries.len();
    let fine = (0..all).filter(|&sample| overview.is_fine(sample)).count();
    let (samples, verb) = (counted(all, "sample"), if fine == 1 { "is" } else { "are" });
    let every = if all == 2 { "Both samples".to_owned() } else { format!("All {samples}") };
    match (fine, all) {
        (1, 1) => "The sample is fine.".to_owned(),
        (0, 1) => "The sample needs a look.".to_owned(),
        (0, _) => format!("{every} need a look."),
        _ if fine == all => format!("{every} are fine."),
        _ => {
            let [fine, rest] = [fine, all - fine].map(|count| thousands(count as u64));
            format!("{fine} of {samples} {verb} fine; look at the other {rest}.")
        }
    }
}

fn outliers(overview: &Overview<'_>) -> Option<String> {
    let named = overview.summaries.iter().enumerate().filter_map(|(sample, summary)| {
        let signs = overview.signs(sample).join(", ");
        (!signs.is_empty()).then(|| format!("{} ({signs})", abridged(&summary.sample, SAMPLE_NAME)))
    });
    let named = name_some(named);
    (!named.is_empty()).then(|| format!("Unlike the other samples: {named}."))
}

fn typical(overview: &Overview<'_>) -> String {
    let values =
        overview.measures.iter().map(|m| format!("a {} of {}", m.measure.name, m.typical()));
    let lead = if overview.summaries.len() == 1 { "It has" } else { "The median sample has" };
    format!("{lead} {}.", enumerated(values))
}
