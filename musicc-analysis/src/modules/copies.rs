//! Brings a user's table to copies per genome, in which modules are measured.

use itertools::Itertools;
use musicc_core::{
    Cause, Error, Note, Remedy, Result, Table, Topic, Unit,
    markers::Located,
    method::{Input, Method, registry},
    stats::summary::{known, median},
    table::Loaded,
};

/// In most samples of copy numbers the median marker is within this factor of 1, whatever the
/// marker method.
const USUAL_SPREAD: f64 = 1.15;
/// In a shallow sample it may be nearly this far.
const WIDEST_SPREAD: f64 = 1.5;
/// Fewer marker rows than this say nothing about a table's scale.
const FEWEST_MARKERS: usize = 5;
/// Where the largest of some copy numbers lies. A few rows of a table of shares stay below it, and
/// counts or parts per million go above it.
const LARGEST_COPIES: std::ops::RangeInclusive<f64> = 0.01..=100.0;
/// Few KOs have more copies than this, so values whose median is above it are something else.
const USUAL_COPIES: f64 = 5.0;
/// Whole numbers are either counts or the copies of single genomes, where the median is 1 or 2.
const USUAL_WHOLE_COPIES: f64 = 3.0;

/// The table of a file in copies per genome, with notes on how it got there.
///
/// Without a `method`, copy numbers are taken as they are, and other values are normalized by
/// `musicc`. The method `none` states that they are copy numbers.
pub fn copy_numbers(
    loaded: Loaded,
    input: Input,
    method: Option<&Method>,
    seed: u64,
) -> Result<(Table, Vec<Note>)> {
    super::require_kos(&loaded.table)?;
    let as_it_is = |table: Table, notes| Ok((table.with_unit(Unit::CopyNumber), notes));
    let mut notes = Vec::new();
    let method = match method {
        Some(method) if method.name() == "none" && input.lengths.divides() => {
            let message = "copy numbers are not divided by gene length; leave out the lengths";
            return Err(Error::invalid(message).remedy(Remedy::Method));
        }
        Some(method) if method.name() == "none" => return as_it_is(loaded.table, notes),
        Some(method) if method.unit == Unit::CopyNumber => method,
        Some(method) => {
            let message =
                format!("{} gives no copies per genome; choose a marker method", method.name);
            return Err(Error::new(Cause::Unit(method.unit), message).remedy(Remedy::Method));
        }
        None if loaded.table.unit() == Unit::CopyNumber => return as_it_is(loaded.table, notes),
        None => {
            if let Some(note) = sign_of_copies(&loaded.table, &input) {
                return as_it_is(loaded.table, vec![note.remedy(Remedy::Method)]);
            }
            let text = "the values are not copies per genome, so they are normalized by musicc";
            notes.push(Note::new(Topic::Guessed, text).remedy(Remedy::Method));
            registry::find("musicc")?
        }
    };
    let (loaded, _) = input.normalize_file(loaded, method, seed).map_err(|error| {
        if error.cause != Cause::TooFewMarkers {
            return error;
        }
        let message = "modules are measured in copies per genome, and this table has too few marker \
                       genes to be normalized. Give the whole, unfiltered KO table, name other \
                       markers, or choose the method none if these are copy numbers";
        Error { message: message.into(), remedy: Some(Remedy::Markers), ..error }
    })?;
    Ok((loaded.table, [notes, loaded.notes].concat()))
}

/// What shows that the values are copy numbers, if anything does.
fn sign_of_copies(table: &Table, input: &Input) -> Option<Note> {
    if table.unit() != Unit::Unknown || input.lengths.divides() {
        return None;
    }
    let markers = Located::survey(table, input.settings.markers.as_deref());
    if markers.rows.len() < FEWEST_MARKERS {
        let text = "the table lacks the marker genes; its values could be copies per genome, and \
                    are taken as such";
        return could_be_copies(table).then(|| Note::new(Topic::Doubt, text));
    }
    // An incomplete genome lacks some markers, so the median may also be that of the others.
    let from_one = markers.values.columns().into_iter().filter_map(|sample| {
        let mut above_zero = sample.iter().copied().filter(|&value| value > 0.0).collect_vec();
        let medians = [median(&mut known(sample)), median(&mut above_zero)];
        let [all, found] = medians.map(|median| median.max(1.0 / median));
        (!above_zero.is_empty()).then(|| all.min(found))
    });
    let mut from_one = from_one.collect_vec();
    let are_one = from_one.iter().all(|&factor| factor < WIDEST_SPREAD)
        && median(&mut from_one) <= USUAL_SPREAD;
    let text = "the marker genes are at 1, so the values are taken as copies per genome";
    are_one.then(|| Note::new(Topic::Guessed, text))
}

/// Whether the values are of the size of copy numbers.
fn could_be_copies(table: &Table) -> bool {
    let mut values = table.values().iter().copied().filter(|&value| value > 0.0).collect_vec();
    let are_whole = values.iter().all(|value| value.fract() == 0.0);
    LARGEST_COPIES.contains(&values.iter().copied().fold(0.0, f64::max))
        && median(&mut values) <= if are_whole { USUAL_WHOLE_COPIES } else { USUAL_COPIES }
        && !holds_shares(table)
}

/// Whether every sample adds up to 1 or to 100, which a few rows of copy numbers may do by chance.
fn holds_shares(table: &Table) -> bool {
    let values = table.values();
    let sums = || values.columns().into_iter().map(|sample| known(sample).iter().sum::<f64>());
    values.nrows() >= 20
        && [1.0, 100.0].iter().any(|all| sums().all(|s| (s / all - 1.0).abs() < 0.01))
}
