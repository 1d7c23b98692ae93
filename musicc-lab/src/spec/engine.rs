//! How samples come by their counts.

use std::str::FromStr;

use musicc_core::{
    Error, Result,
    method::{Method, Need},
};
use serde::{Deserialize, Serialize};

use super::Spec;

/// At this coverage, profiles of real genomes err by less than the counting noise of 10 million reads
/// from 10 genomes.
const DEFAULT_COVERAGE: f64 = 16.0;
/// Ten reads of 100 bases at every place.
pub(crate) const MAX_COVERAGE: f64 = 1024.0;

/// How samples come by their counts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Engine {
    /// Each sample's reads are made and mapped.
    #[default]
    Reads,
    /// Each genome is mapped once, and samples are drawn from what its reads become.
    Counts,
}

impl Engine {
    pub(super) fn is_default(&self) -> bool {
        *self == Self::default()
    }

    /// Whether it has the evidence that a method needs.
    pub(crate) fn serves(self, method: &Method) -> bool {
        self == Self::Reads || !method.needs.contains(&Need::AlignedGenomeSize)
    }
}

impl FromStr for Engine {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let fault =
            |_| Error::invalid(format!("there is no engine {name:?}; choose reads or counts"));
        toml::Value::from(name).try_into().map_err(fault)
    }
}

impl Spec {
    /// How many times the reads of a genome's profile cover it.
    pub(crate) fn coverage(&self) -> f64 {
        self.profile_coverage.unwrap_or(DEFAULT_COVERAGE)
    }

    /// Checks that the engine can do what the spec asks.
    pub(super) fn check_engine(&self) -> Result<()> {
        let coverage = self.coverage();
        if !(1.0..=MAX_COVERAGE).contains(&coverage) {
            return Err(Error::invalid(format!(
                "`profile_coverage` is {coverage}; choose a value from 1 to {MAX_COVERAGE}"
            )));
        }
        match self.external_mapper.first() {
            Some(mapper) if self.engine == Engine::Counts => Err(Error::invalid(format!(
                "the external mapper {:?} needs each sample's reads, which the count engine does \
                 not make; remove it, or set `engine` to \"reads\"",
                mapper.name
            ))),
            _ => Ok(()),
        }
    }
}
