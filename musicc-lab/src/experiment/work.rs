//! The work on one setting's samples, by either engine.

use std::ops::Range;

use itertools::Itertools;
use musicc_core::{Note, Result, method::Identities};
use musicc_map::tally::{Tables, Tally};

use super::{Plan, Reference, counts::Counts, sample::Tallies};
use crate::spec::Engine;

pub(super) enum Work<'a> {
    /// One for each mapper, the built-in one first.
    Reads(Vec<Tallies<'a>>),
    Counts(Counts<'a>),
}

/// All samples side by side.
pub(super) struct Merged {
    /// The built-in mapper's.
    pub tables: Tables,
    /// Each external mapper's, or why it failed.
    pub of_mappers: Vec<Result<Tables>>,
    /// One for each sample of the count engine.
    pub profile_errors: Vec<f64>,
}

impl<'a> Work<'a> {
    pub fn new(plan: &'a Plan<'a>, reference: &'a Reference) -> Result<Self> {
        match plan.spec.engine {
            Engine::Reads => Tallies::all(plan, reference).map(Self::Reads),
            Engine::Counts => Counts::new(plan, reference).map(Self::Counts),
        }
    }

    /// Does the mapping that the `wanted` samples still need.
    pub fn map(&self, wanted: Range<usize>) -> Result<()> {
        match self {
            Self::Reads(all) => all.iter().try_for_each(|tallies| tallies.map(wanted.clone())),
            Self::Counts(counts) => counts.map(wanted),
        }
    }

    /// Fails unless every sample's mapping has been tried.
    pub fn check(&self) -> Result<()> {
        match self {
            Self::Reads(all) => all.iter().try_for_each(Tallies::check),
            Self::Counts(counts) => counts.check(),
        }
    }

    /// What the user should know of these profile errors.
    pub fn notes(&self, errors: &[f64]) -> Vec<Note> {
        if let Self::Counts(counts) = self { counts.notes(errors) } else { Vec::new() }
    }

    /// The built-in mapper's abundance by identity.
    pub fn identities(&self) -> Result<Identities> {
        let samples = match self {
            Self::Reads(all) => all[0].by_identity(),
            Self::Counts(counts) => counts.by_identity(),
        };
        samples.map(Tally::identities)
    }

    pub fn merge(&self) -> Result<Merged> {
        match self {
            Self::Reads(all) => {
                let mut of_mappers: Vec<_> = all.iter().map(Tallies::merge).try_collect()?;
                Ok(Merged { tables: of_mappers.remove(0)?, of_mappers, profile_errors: Vec::new() })
            }
            Self::Counts(counts) => {
                let (tables, profile_errors) = counts.merge()?;
                Ok(Merged { tables, of_mappers: Vec::new(), profile_errors })
            }
        }
    }
}
