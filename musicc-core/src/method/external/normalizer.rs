//! Built-in and external methods under one type.

use super::External;
use crate::{
    Result, Table,
    method::{
        Estimate, Evidence, Family, Method, Need,
        marker::{Input, Lengths, Settings},
        registry,
    },
};

/// A normalization that `diff` or `resample` compares.
#[derive(Debug, Clone)]
pub enum Normalizer {
    /// A method of the registry.
    Builtin(&'static Method),
    /// The user's own.
    External(External),
    /// None, for a table that is normalized already.
    AsIs,
}

impl Normalizer {
    /// The built-in method of this name, or `none`.
    pub fn find(name: &str) -> Result<Self> {
        if name.eq_ignore_ascii_case(Self::AsIs.name()) {
            return Ok(Self::AsIs);
        }
        registry::find(name).map(Self::Builtin)
    }

    /// The name in results.
    pub fn name(&self) -> &str {
        match self {
            Self::Builtin(method) => method.name,
            Self::External(method) => &method.name,
            Self::AsIs => "none",
        }
    }

    /// Whether it is the user's own.
    pub fn is_external(&self) -> bool {
        matches!(self, Self::External(_))
    }

    /// Whether it scales by marker genes.
    pub fn uses_markers(&self) -> bool {
        matches!(self, Self::Builtin(method) if method.family == Family::Marker)
    }

    /// Whether it reads values that are corrected for gene length.
    pub fn uses_abundance(&self) -> bool {
        match self {
            Self::Builtin(method) => method.needs.contains(&Need::Abundance),
            Self::External(method) => method.command.uses("abundance"),
            Self::AsIs => false,
        }
    }

    /// Normalizes a user's table, with the checks of `musicc normalize`.
    pub fn normalize(
        &self,
        table: &Table,
        lengths: &Lengths,
        settings: &Settings,
        seed: u64,
    ) -> Result<Estimate> {
        if let Self::Builtin(method) = self {
            let mut input = Input::new(table.clone(), lengths, settings.clone(), &[method])?;
            let mut notes = std::mem::take(&mut input.notes);
            let (table, fit) = input.normalize(method, seed)?;
            notes.extend(fit.notes);
            return Ok(Estimate { table, factors: fit.factors, notes });
        }
        let input = Input::new(table.clone(), lengths, settings.clone(), &[])?;
        let evidence = Evidence { counts: Some(table), ..input.evidence(seed) };
        match self {
            Self::External(method) => method.estimate(&evidence),
            _ => {
                let table = evidence.abundance.unwrap_or(table).clone();
                Ok(Estimate { table, factors: None, notes: input.notes })
            }
        }
    }
}
