//! From a table as it was read to the evidence for a method, or to a refusal.

use itertools::Itertools;
use ndarray::{ArrayView1, Axis, Zip};

use super::{Lengths, Settings};
use crate::{
    Error, Result, Table, Unit,
    markers::Verdict,
    method::{Evidence, Family, Fit, Method, Need},
};

/// A user's table, made ready for some methods.
///
/// Count methods are fitted on the table as it was read. The others get it divided by gene length,
/// if lengths were given. Marker methods refuse it unless the markers then show it to be corrected.
#[derive(Debug, Clone)]
pub struct Input {
    counts: Option<Table>,
    abundance: Option<Table>,
    kilobases: Option<Vec<f64>>,
    settings: Settings,
    /// What the user should know.
    pub notes: Vec<String>,
}

impl Input {
    /// Prepares `table` for each of `methods`.
    pub fn new(
        table: Table,
        lengths: &Lengths,
        settings: Settings,
        methods: &[&Method],
    ) -> Result<Self> {
        for method in methods {
            if let Some(need) = Self::lacks(method) {
                return Err(Error::invalid(format!(
                    "{} cannot work from a table alone: it needs {}",
                    method.name,
                    need.describe()
                )));
            }
        }
        let needed = |need| methods.iter().any(|method| method.needs.contains(&need));
        let by_markers = methods.iter().any(|method| method.family == Family::Marker);
        if by_markers {
            settings.locate(&table)?;
        }
        let kilobases = lengths.kilobases(&table, &settings)?;
        let mut notes = Vec::from_iter(kilobases.as_deref().and_then(unknown_lengths));
        if needed(Need::Abundance) || kilobases.is_some() {
            match objection(&table, lengths, kilobases.as_deref(), &settings)? {
                Some(reason) if by_markers && reason.binding => {
                    return Err(Error::invalid(reason.text));
                }
                reason => notes.extend(reason.map(|reason| reason.text)),
            }
        }
        let (counts, mut abundance) = match (needed(Need::Counts), needed(Need::Abundance)) {
            (true, true) => (Some(table.clone()), Some(table)),
            (true, false) => (Some(table), None),
            (false, _) => (None, Some(table)),
        };
        if let (Some(table), Some(kilobases)) = (&mut abundance, &kilobases) {
            divide_rows(table, kilobases);
        }
        let abundance = abundance.map(|table| table.with_unit(Unit::Abundance));
        Ok(Self { counts, abundance, kilobases, settings, notes })
    }

    /// What `method` needs that no table can give, if anything.
    pub fn lacks(method: &Method) -> Option<Need> {
        let in_table = [Need::Counts, Need::WholeCounts, Need::Abundance];
        method.needs.iter().copied().find(|need| !in_table.contains(need))
    }

    /// The evidence for the methods that this was prepared for.
    pub fn evidence(&self, seed: u64) -> Evidence<'_> {
        Evidence {
            counts: self.counts.as_ref(),
            abundance: self.abundance.as_ref(),
            marker_settings: Some(&self.settings),
            seed,
            ..Evidence::default()
        }
    }

    /// The length in kilobases by which each row is divided, if lengths were given.
    pub fn kilobases(&self) -> Option<&[f64]> {
        self.kilobases.as_deref()
    }

    /// Fits one of the methods and applies it, without copying the table.
    pub fn normalize(self, method: &Method, seed: u64) -> Result<(Table, Fit)> {
        let fit = (method.fit)(&self.evidence(seed))?;
        let (table, kilobases) = if method.needs.contains(&Need::Abundance) {
            (Need::Abundance.of(self.abundance), None)
        } else {
            (Need::Counts.of(self.counts), self.kilobases)
        };
        let mut table = table?;
        fit.apply(&mut table);
        if let Some(kilobases) = kilobases {
            if method.unit == Unit::LogRatio {
                return Err(Error::invalid(format!(
                    "{} gives logarithms, which cannot be divided by gene length; leave out --lengths",
                    method.name
                )));
            }
            divide_rows(&mut table, &kilobases);
        }
        Ok((table.with_unit(method.unit), fit))
    }
}

fn divide_rows(table: &mut Table, divisors: &[f64]) {
    Zip::from(table.values_mut().axis_iter_mut(Axis(0)))
        .and(ArrayView1::from(divisors))
        .par_for_each(|mut row, &divisor| row /= divisor);
}

fn unknown_lengths(kilobases: &[f64]) -> Option<String> {
    let unknown = kilobases.iter().filter(|length| length.is_nan()).count();
    (unknown > 0).then(|| {
        format!("{unknown} of {} features have no known length and are NA", kilobases.len())
    })
}

/// What speaks against taking the table as corrected for gene length.
struct Objection {
    text: String,
    /// Whether it rules out copy numbers.
    binding: bool,
}

fn objection(
    table: &Table,
    lengths: &Lengths,
    kilobases: Option<&[f64]>,
    settings: &Settings,
) -> Result<Option<Objection>> {
    let Ok(located) = settings.locate(table) else { return Ok(None) };
    let mut markers = table.select(&located.rows, &(0..table.samples().len()).collect_vec())?;
    if let Some(kilobases) = kilobases {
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
            format!(
                "after --lengths, {finding}. It was probably corrected already: leave out \
                 --lengths, or use --lengths none"
            ),
            true,
        ),
        (verdict, _) => (
            format!("after --lengths, {finding}. Check that the lengths belong to these genes"),
            *verdict == Verdict::Uncorrected,
        ),
    };
    Ok(Some(Objection { text, binding }))
}
