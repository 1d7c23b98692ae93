//! Gene lengths for tests, which need no exact ones.

use itertools::Itertools;
use musicc_core::{
    Note, Result, Table, Topic,
    markers::{GeneLengths, Located},
    method::marker::{Lengths, Settings},
    stats::summary::median,
};

/// The `lengths`, with their median for each feature that has none, and a note if there are such.
///
/// A length cancels in the feature's own test, so an unknown one is no reason to lose the feature.
/// Markers get no stand-in, since they set the scale.
pub fn complete_lengths(
    table: &Table,
    lengths: &Lengths,
    settings: &Settings,
) -> Result<(Lengths, Option<Note>)> {
    let kilobases = lengths.kilobases(table, settings)?.unwrap_or_default();
    let markers = Located::survey(table, settings.markers.as_deref()).rows;
    let unknown = kilobases.iter().positions(|length| length.is_nan());
    let unknown = unknown.filter(|row| !markers.contains(row)).collect_vec();
    if unknown.is_empty() {
        return Ok((lengths.clone(), None));
    }
    let bases =
        table.features().iter().cloned().zip(kilobases.iter().map(|length| length * 1000.0));
    let mut completed: GeneLengths = bases.filter(|(_, bases)| !bases.is_nan()).collect();
    let typical = median(&mut completed.values().copied().collect_vec());
    completed.extend(unknown.iter().map(|&row| (table.features()[row].clone(), typical)));
    let note = Note::new(
        Topic::Guessed,
        format!(
            "{} features have no known length and are given the median, {typical:.0} bases; that cancels in \
         their own tests, but not in their means or in sums",
            unknown.len()
        ),
    );
    Ok((Lengths::Given(completed), Some(note)))
}
