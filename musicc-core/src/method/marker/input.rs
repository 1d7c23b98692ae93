//! From a table as it was read to the evidence for a method, or to a refusal.

use super::{Lengths, Settings, lengths::divide_rows, objection::objection};
use crate::{
    Error, Note, Result, Table, Topic, Unit,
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
    pub notes: Vec<Note>,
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
                reason => notes.extend(reason.map(|reason| Note::new(Topic::Doubt, reason.text))),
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

fn unknown_lengths(kilobases: &[f64]) -> Option<Note> {
    let unknown = kilobases.iter().filter(|length| length.is_nan()).count();
    (unknown > 0).then(|| {
        Note::new(
            Topic::Missing,
            format!("{unknown} of {} features have no known length and are NA", kilobases.len()),
        )
    })
}
