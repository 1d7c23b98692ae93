//! The method that suits a table.

use musicc_core::{
    Error, Note, Remedy, Result, Table, Topic,
    markers::Verdict,
    method::{Input, Lengths, Method, registry},
};

/// The least share of whole and half numbers among a count table's values above zero. The rest may
/// come from reads that were split three or more ways.
const COUNT_LIKE: f64 = 0.8;
/// So many rows, spread over the table, are enough to tell.
const ROWS_JUDGED: usize = 500;
/// If a smaller share of a count table's samples detects the markers, too little would be left.
const USABLE: f64 = 1.0 / 3.0;
/// A few samples of a corrected table can show a slope of the markers down to this. Gene length
/// cancels in a test, so such a table is taken as it is, with a note.
const SLIGHTLY_OVERDIVIDED: f64 = -0.7;

/// Whether the values look like read counts.
pub fn holds_counts(table: &Table) -> bool {
    let values = table.values();
    let rows = values.outer_iter().step_by(values.nrows().div_ceil(ROWS_JUDGED).max(1));
    let (mut above_zero, mut count_like) = (0_usize, 0_usize);
    for value in rows.flatten().filter(|&&value| value > 0.0) {
        above_zero += 1;
        count_like += usize::from(2.0 * value == (2.0 * value) as i64 as f64);
    }
    count_like > 0 && count_like as f64 >= COUNT_LIKE * above_zero as f64
}

/// The method for a table when the user names none: one that gives copies per genome wherever the
/// markers allow it. Fails if none is clearly right. It may settle the `input`'s lengths.
pub fn default_method(table: &Table, input: &mut Input) -> Result<(&'static Method, Option<Note>)> {
    let by_markers = registry::find("marker-ratio")?;
    let fault = match input.settings.locate(table) {
        Err(_) => "the table has too few marker genes".to_owned(),
        Ok(_) if !matches!(input.lengths, Lengths::Unstated) => return Ok((by_markers, None)),
        Ok(markers) => {
            let (usable, all) = (markers.usable().count(), table.samples().len());
            if (usable as f64) < USABLE * all as f64 && holds_counts(table) {
                format!("only {usable} of the {all} samples have enough marker genes")
            } else if input.prepare(table, by_markers).is_ok() {
                return Ok((by_markers, None));
            } else {
                let check = input.settings.check_lengths(table)?;
                let is_slight = check.pooled.estimate > SLIGHTLY_OVERDIVIDED;
                if check.verdict == Verdict::DividedTwice && is_slight && !holds_counts(table) {
                    input.lengths = Lengths::AsIs;
                    return Ok((by_markers, None));
                }
                check.describe(table.samples())
            }
        }
    };
    let is_module = |id: &String| crate::modules::builtin_name(id).is_some();
    let (name, text) = if holds_counts(table) {
        (
            "tmm",
            format!("the changes are relative to the other features, and not per genome: {fault}"),
        )
    } else if table.features().iter().all(is_module) {
        ("none", "the rows are modules, and are taken to be normalized already".to_owned())
    } else {
        let message = format!(
            "no method is clearly right here: the values are not counts, and {fault}. Choose none if \
             the table is normalized already, or total for shares of each sample"
        );
        return Err(Error::unsuitable(message).remedy(Remedy::Method));
    };
    Ok((registry::find(name)?, Some(Note::new(Topic::Guessed, text).remedy(Remedy::Method))))
}
