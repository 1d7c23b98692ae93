//! Turns the gene-length check into a refusal or a note, with the remedies that fit.

use itertools::Itertools;

use super::{Lengths, Settings, lengths::divide_rows};
use crate::{Result, Table, markers::Verdict};

/// What speaks against taking the table as corrected for gene length.
pub(super) struct Objection {
    /// The cause and the remedies.
    pub text: String,
    /// Whether it rules out copy numbers.
    pub binding: bool,
}

/// Checks the markers as they will be once each row is divided by its `kilobases`.
pub(super) fn objection(
    table: &Table,
    lengths: &Lengths,
    kilobases: Option<&[f64]>,
    settings: &Settings,
) -> Result<Option<Objection>> {
    let Ok(located) = settings.locate(table) else { return Ok(None) };
    let mut markers = table.select(&located.rows, &(0..table.samples().len()).collect_vec())?;
    if let Some(kilobases) = kilobases {
        let before = lengths.check(table, &located, settings);
        if before.verdict == Verdict::Corrected {
            let finding = before.describe(table.samples());
            let text = format!(
                "{finding}, so --lengths would divide it twice; leave out --lengths, or use --lengths none"
            );
            return Ok(Some(Objection { text, binding: true }));
        }
        divide_rows(&mut markers, &located.rows.iter().map(|&row| kilobases[row]).collect_vec());
    }
    let Ok(located) = settings.locate(&markers) else {
        let text =
            "too few marker genes have a known length; give --lengths a file that covers them";
        return Ok(Some(Objection { text: text.to_owned(), binding: true }));
    };
    let check = lengths.check(&markers, &located, settings);
    let finding = check.describe(table.samples());
    let (text, binding) = match (&check.verdict, lengths) {
        (Verdict::Corrected, _) => return Ok(None),
        (_, Lengths::AsIs) => {
            (format!("{finding}; it was taken as it is, as --lengths none asks"), false)
        }
        (Verdict::Mixed(_), _) => (
            format!(
                "{finding}. Normalize each kind as its own table, the uncorrected one with \
                 --lengths FILE or --lengths builtin, or use the producer's TPM table for all; \
                 --lengths none takes the table as it is"
            ),
            true,
        ),
        (Verdict::DividedTwice, Lengths::Unstated) => (
            format!(
                "{finding}. Go back to the producer's TPM table, or to its counts with --lengths \
                 FILE or --lengths builtin; --lengths none takes the table as it is"
            ),
            true,
        ),
        (_, Lengths::Unstated) => (
            format!(
                "{finding}. If it holds read counts or shares of reads, add --lengths FILE (ids and \
                 lengths in bases) or --lengths builtin (mean KO lengths), or use the producer's \
                 TPM table. If you know that it is corrected, add --lengths none"
            ),
            true,
        ),
        (Verdict::DividedTwice, _) => (
            format!("after --lengths, {finding}. If it was corrected already, use --lengths none"),
            true,
        ),
        (verdict, _) => (
            format!("after --lengths, {finding}. Check that the lengths belong to these genes"),
            *verdict == Verdict::Uncorrected,
        ),
    };
    Ok(Some(Objection { text, binding }))
}
