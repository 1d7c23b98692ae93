//! Whether the groups differ in what would confound a comparison of their genes.

use itertools::Itertools;

use super::{
    Overview, SAMPLE_NAME, abridged,
    measured::{Difference, ENOUGH_SAMPLES, Measured},
};
use crate::{
    Page,
    format::{capitalized, counted, enumerated},
};

/// Which measures differ by the metadata's `column`, in a paragraph.
pub fn verdict(overview: &Overview<'_>, column: &str) -> String {
    let kinds = [Difference::Clear, Difference::Possible, Difference::NotSeen];
    let [clear, possible, alike] = kinds.map(|kind| {
        let is_kind = |m: &&Measured| m.gap.as_ref().is_some_and(|gap| gap.difference == kind);
        let names = overview.measures.iter().filter(is_kind).map(|m| m.measure.name).collect_vec();
        (!names.is_empty()).then(|| enumerated(names))
    });
    let found = [("differ", clear), ("may differ", possible)].into_iter();
    let found =
        found.filter_map(|(verb, names)| Some(format!("{verb} in {}", names?))).join(", and ");
    let mut sentences = Vec::new();
    if !found.is_empty() {
        sentences.push(format!("The groups of {column} {found}. That can confound a comparison."));
    }
    if let Some(names) = alike {
        let subject =
            if found.is_empty() { format!("The groups of {column}") } else { "They".into() };
        let large =
            overview.sets.iter().filter(|s| s.is_group && s.samples.len() >= ENOUGH_SAMPLES);
        let doubt = if large.count() < 2 { ", but groups this small can hide one" } else { "" };
        sentences.push(format!("{subject} show no clear difference in {names}{doubt}."));
    }
    if sentences.is_empty() {
        sentences.push(format!("The samples have only one {column}, so no groups are compared."));
    }
    if let Some(rest) = overview.sets.iter().find(|set| !set.is_group) {
        let rest = counted(rest.samples.len(), "sample");
        sentences.push(format!("The metadata give no group for {rest}."));
    }
    sentences.join(" ")
}

/// The size of each difference, and what follows from it.
pub fn differences(page: &mut Page, overview: &Overview<'_>) {
    let describe = |measured: &Measured| {
        let gap = measured.gap.as_ref().filter(|gap| gap.difference != Difference::NotSeen)?;
        let measure = measured.measure;
        let [low, high] = gap.ends.map(|set| {
            let name = abridged(overview.sets[set].name, SAMPLE_NAME);
            format!("{} in {name}", (measure.show)(measured.medians[set]))
        });
        let (name, p) = (capitalized(measure.name), gap.evidence());
        Some(format!("{name}: a median of {low} against {high} ({p}). {}", measure.harm))
    };
    let items = overview.measures.iter().filter_map(describe).collect_vec();
    if !items.is_empty() {
        page.section("How the groups differ").list(items);
    }
}
