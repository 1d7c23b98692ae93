//! The method and test that suit a table.

use musicc_core::{
    Error, Remedy, Result, Table, Unit,
    markers::Verdict,
    method::{Input, Lengths, Method, registry},
};

use super::TestKind;

/// The least share of whole and half numbers among a count table's values above zero. The rest may
/// come from reads that were split three or more ways.
const COUNT_LIKE: f64 = 0.8;

/// Whether the values look like read counts.
pub fn holds_counts(table: &Table) -> bool {
    let values = table.values();
    let above_zero = || values.iter().filter(|&&value| value > 0.0);
    let count_like = above_zero().filter(|&&value| (2.0 * value).fract() == 0.0).count();
    count_like > 0 && count_like as f64 >= COUNT_LIKE * above_zero().count() as f64
}

/// The method for a table when the user names none, with the reason. Fails if none is clearly right.
pub fn default_method(table: &Table, input: &Input) -> Result<(&'static Method, String)> {
    let (musicc, tmm) = (registry::find("musicc")?, registry::find("tmm")?);
    let check = input.settings.check_lengths(table).ok();
    let markers = check.as_ref().map_or_else(
        || "the table has too few marker genes".to_owned(),
        |check| check.describe(table.samples()),
    );
    // Stand-ins for most of the lengths would make no copy numbers.
    let strict = Input { fills_lengths: false, ..input.clone() };
    Ok(match check {
        Some(_) if !matches!(input.lengths, Lengths::Unstated) => {
            (musicc, "the table has marker genes, and its gene lengths were stated".to_owned())
        }
        Some(check) if check.verdict == Verdict::Corrected => {
            (musicc, format!("the markers show that {markers}"))
        }
        _ if holds_counts(table) => (tmm, format!("the values are counts, and {markers}")),
        _ if strict.prepare(table, musicc).is_ok() => {
            (musicc, "the table has marker genes, and its gene lengths are known".to_owned())
        }
        _ => {
            let message = format!(
                "no method is clearly right here: the values are not counts, and {markers}. Choose \
                 none if the table is normalized already, or total for shares of each sample"
            );
            return Err(Error::unsuitable(message).remedy(Remedy::Method));
        }
    })
}

/// The GLM for counts under count methods, as Pereira et al. (2018) advise, and else Wilcoxon.
pub fn default_test(table: &Table, methods: &[Method]) -> TestKind {
    let suits_glm = |method: &Method| !method.reads_abundance() && method.unit != Unit::LogRatio;
    if methods.iter().all(suits_glm) && holds_counts(table) {
        TestKind::Oglm
    } else {
        TestKind::Wilcoxon
    }
}
