//! How samples come by their counts.

use std::str::FromStr;

use musicc_core::{
    Error, Result,
    method::{Method, Need},
};
use musicc_sim::Simulation;
use serde::{Deserialize, Serialize};

use super::Spec;

/// At this coverage, profiles of real genomes err by less than the counting noise of 10 million reads
/// from 10 genomes.
const DEFAULT_COVERAGE: f64 = 16.0;
/// At a coverage of 1, a profile's variance is about this share of that of counting as many reads,
/// as measured on real and synthetic genomes that are in the reference. Held out it can be
/// more, but there the mapping itself differs far more between genomes.
const PROFILE_VARIANCE: f64 = 0.025;
/// The share of the counting noise up to which profiles may shift a difference between groups. A test at
/// a level of 0.05 then rejects a true null at most 0.08 of the time.
const TOLERATED_SHIFT: f64 = 0.5;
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
    pub(crate) fn coverage(&self, simulation: &Simulation) -> f64 {
        let needed = || coverage_for_shifts(simulation).clamp(DEFAULT_COVERAGE, MAX_COVERAGE);
        self.profile_coverage.unwrap_or_else(needed)
    }

    /// Checks that the engine can do what the spec asks.
    pub(super) fn check_engine(&self) -> Result<()> {
        let coverage = self.profile_coverage.unwrap_or(DEFAULT_COVERAGE);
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

/// The coverage at which the profiles' errors make no false differences between cases and controls.
///
/// Each genome errs in its own way, so once taxa shift, the errors no longer cancel between the groups.
pub(crate) fn coverage_for_shifts(simulation: &Simulation) -> f64 {
    round_coverage(PROFILE_VARIANCE * simulation.shift_to_noise() / TOLERATED_SHIFT.powi(2))
}

/// The next power of two, so that most seeds need the same coverage and can share their profiles.
pub(crate) fn round_coverage(least: f64) -> f64 {
    libm::exp2(libm::log2(least).ceil())
}
