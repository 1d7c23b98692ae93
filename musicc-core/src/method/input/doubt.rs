//! What speaks against taking a table as corrected for gene length, and what would help.

use itertools::Itertools;
use ndarray::{Array2, Axis};

use super::{Input, Lengths, lengths::builtin_cover};
use crate::{
    Remedy, Result, Table,
    markers::{LengthCheck, Located, Verdict},
    method::estimate::divide,
};

pub(super) struct Doubt {
    pub text: String,
    pub remedy: Remedy,
    /// Whether it rules out copy numbers.
    pub is_binding: bool,
}

/// Checks the markers again, as they will be once they are divided by their `kilobases`.
pub(super) fn find(
    table: &Table,
    (located, before): (&Located, LengthCheck),
    lengths: &Lengths,
    kilobases: Option<&Array2<f64>>,
    input: &Input,
) -> Result<Option<Doubt>> {
    let doubt = |text, remedy, is_binding| Ok(Some(Doubt { text, remedy, is_binding }));
    let mut check = before;
    if let Some(kilobases) = kilobases {
        if check.verdict == Verdict::Corrected {
            let finding = check.describe(table.samples());
            let text =
                format!("{finding}, so these lengths would divide it twice; leave out the lengths");
            return doubt(text, Remedy::AsIs, true);
        }
        let mut markers = table.select(&located.rows, &(0..table.samples().len()).collect_vec())?;
        divide(&mut markers, &kilobases.select(Axis(0), &located.rows));
        let Ok(located) = input.settings.locate(&markers) else {
            let text = "too few marker genes have a known length".to_owned();
            return doubt(text, Remedy::OwnLengths, true);
        };
        check = lengths.check(&markers, &located, &input.settings);
    }
    let finding = check.describe(table.samples());
    let any_lengths =
        if builtin_cover(table, input) { Remedy::Lengths } else { Remedy::OwnLengths };
    match (&check.verdict, lengths) {
        (Verdict::Corrected, _) => Ok(None),
        (_, Lengths::AsIs) => {
            doubt(format!("{finding}; it was taken as it is"), any_lengths, false)
        }
        (Verdict::Mixed(_), _) => doubt(
            format!(
                "{finding}. Normalize each kind as its own table, or use the producer's TPM table for all"
            ),
            any_lengths,
            true,
        ),
        (Verdict::RnaCounts, Lengths::Unstated) => doubt(
            format!("{finding}. For RNA, choose relative abundance or a count method"),
            Remedy::AsIs,
            true,
        ),
        (Verdict::DividedTwice, Lengths::Unstated) => doubt(
            format!(
                "{finding}. For RNA, choose relative abundance or a count method. If a TPM or RPK \
                 table was divided by length again, use it as it was before"
            ),
            Remedy::AsIs,
            true,
        ),
        (_, Lengths::Unstated) => doubt(
            format!(
                "{finding}. If it holds read counts or shares of reads, give gene lengths, or use \
                 the producer's TPM table"
            ),
            any_lengths,
            true,
        ),
        (verdict, _) => doubt(
            format!("after the division, {finding}. Check that the lengths belong to these genes"),
            Remedy::OwnLengths,
            *verdict != Verdict::Unclear,
        ),
    }
}
