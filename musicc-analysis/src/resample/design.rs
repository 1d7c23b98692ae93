//! What a benchmark varies.

use std::{fmt, str::FromStr};

use itertools::{Itertools, iproduct};
use musicc_core::{Cause, Error, Remedy, Result};
use serde::Serialize;

/// The most draws in a benchmark: settings × iterations.
const MAX_DRAWS: usize = 100_000;
/// The most combinations of group size, scenario and fold change.
const MAX_SETTINGS: usize = 200;
/// Beyond this, no gene keeps a read.
const MAX_FOLD: f64 = 1e6;

/// How many genes change, and in which group.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub enum Scenario {
    /// B: 10% of the genes, half in each group.
    Balanced,
    /// LU: 10% of the genes, three quarters in one group.
    LightlyUnbalanced,
    /// U: 10% of the genes, all in one group.
    Unbalanced,
    /// HU: 20% of the genes, all in one group.
    HeavilyUnbalanced,
    /// No gene changes.
    Null,
}

impl Scenario {
    const ALL: [Self; 5] = [
        Self::Balanced,
        Self::LightlyUnbalanced,
        Self::Unbalanced,
        Self::HeavilyUnbalanced,
        Self::Null,
    ];

    /// The share of the genes that change, and the share of those that are thinned in the second group.
    pub(super) fn shares(self) -> (f64, f64) {
        match self {
            Self::Balanced => (0.1, 0.5),
            Self::LightlyUnbalanced => (0.1, 0.75),
            Self::Unbalanced => (0.1, 1.0),
            Self::HeavilyUnbalanced => (0.2, 1.0),
            Self::Null => (0.0, 0.0),
        }
    }
}

impl fmt::Display for Scenario {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["B", "LU", "U", "HU", "null"][*self as usize])
    }
}

impl FromStr for Scenario {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_named = |scenario: &Self| scenario.to_string().eq_ignore_ascii_case(text.trim());
        Self::ALL
            .into_iter()
            .find(is_named)
            .ok_or_else(|| Error::invalid("choose from B, LU, U, HU and null"))
    }
}

/// The samples in the first and the second group, written `10` if equal and else as `10+5`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub struct GroupSize(pub u16, pub u16);

impl GroupSize {
    /// The samples in both groups.
    pub fn total(self) -> usize {
        usize::from(self.0) + usize::from(self.1)
    }

    /// The paper's 10 and 3, or as many as a table of `samples` allows.
    pub fn defaults(samples: usize) -> Vec<Self> {
        let most = (samples / 2).clamp(2, 10) as u16;
        [most, most.min(3)].into_iter().dedup().map(|size| Self(size, size)).collect()
    }
}

impl fmt::Display for GroupSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 == self.1 && !f.alternate() {
            write!(f, "{}", self.0)
        } else {
            write!(f, "{}+{}", self.0, self.1)
        }
    }
}

impl FromStr for GroupSize {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let size = |text: &str| text.trim().parse().ok().filter(|&size| size >= 2);
        let (first, second) = text.split_once('+').unwrap_or((text, text));
        (size(first).zip(size(second)).map(|(first, second)| Self(first, second)))
            .ok_or_else(|| Error::invalid("give a size from 2 to 65535, or two such as 10+5"))
    }
}

/// One combination of what is varied.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Setting {
    /// The sizes of the groups.
    pub group_size: GroupSize,
    /// The genes that change.
    pub scenario: Scenario,
    /// How many times fewer reads they keep.
    pub fold: f64,
}

/// The design of a benchmark. A setting's draws do not depend on what else is in the design.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct BenchmarkDesign {
    /// The sizes of the groups.
    pub group_sizes: Vec<GroupSize>,
    /// The scenarios.
    pub scenarios: Vec<Scenario>,
    /// The fold changes, each at least 1.
    pub folds: Vec<f64>,
    /// The draws for each setting.
    pub iterations: usize,
    /// The seed of all draws.
    pub seed: u64,
}

impl BenchmarkDesign {
    /// Each distinct combination, the scenario varying fastest. The null scenario has one fold, 1.
    pub fn settings(&self) -> Vec<Setting> {
        let folds = self.folds.iter().unique_by(|fold| fold.to_bits());
        iproduct!(self.group_sizes.iter().unique(), folds, self.scenarios.iter().unique())
            .map(|(&group_size, &fold, &scenario)| Setting {
                group_size,
                scenario,
                fold: if scenario == Scenario::Null { 1.0 } else { fold },
            })
            .unique_by(|setting| (setting.group_size, setting.scenario, setting.fold.to_bits()))
            .take(MAX_SETTINGS + 1)
            .collect()
    }

    /// Fails unless the design is within the limits and fits a table of so many `samples`.
    pub fn check(&self, samples: usize) -> Result<()> {
        let (settings, iterations) = (self.settings().len(), self.iterations);
        if let Some(size) = self.group_sizes.iter().find(|size| size.total() > samples) {
            let message = format!(
                "groups of {size:#} are drawn without replacement, but the table has only {samples} \
                 samples; choose smaller groups"
            );
            Err(Error::unsuitable(message).remedy(Remedy::GroupSize))
        } else if let Some(fold) = self.folds.iter().find(|f| !(1.0..=MAX_FOLD).contains(*f)) {
            Err(Error::invalid(format!("a fold change must be from 1 to {MAX_FOLD}, not {fold}")))
        } else if settings > MAX_SETTINGS {
            let message = format!(
                "the group sizes, scenarios and folds make more than the limit of {MAX_SETTINGS} settings"
            );
            Err(Error::new(Cause::Limit, message))
        } else if !(1..=MAX_DRAWS).contains(&settings.saturating_mul(iterations)) {
            let message = format!(
                "settings × iterations must be from 1 to the limit of {MAX_DRAWS}, not {settings} × {iterations}"
            );
            Err(Error::new(Cause::Limit, message))
        } else {
            Ok(())
        }
    }
}
