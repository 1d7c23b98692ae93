//! The `[lab]` table of a spec.

use itertools::Itertools;
use musicc_analysis::diff::{TestKind, scored::Tests};
use musicc_core::{Cause, Error, Result};
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use super::Spec;

/// Months of computing, at the size of a real study.
const MAX_RUNS: usize = 10_000;
/// The tables of a spec whose keys can be swept.
const SWEPT_TABLES: [&str; 5] = ["panel", "community", "sequencing", "reference", "mapper"];
/// The lists of the user's own commands, whose parameters can be swept.
pub(crate) const COMMAND_LISTS: [&str; 3] = ["external", "external_mapper", "external_test"];
/// The keys outside those tables that can be swept.
const SWEPT_KEYS: [&str; 2] = ["engine", "profile_coverage"];

/// What makes many experiments of one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Design {
    /// Replicates of each point, with the spec's seed and those that follow it.
    pub seeds: usize,
    /// How the values of several swept keys make points.
    pub combine: Combine,
    /// The method that the others are compared with, seed by seed. By default `inter`, or the first.
    pub baseline: Option<String>,
    /// The level of false discoveries at which cases are tested against controls.
    pub fdr: f64,
    /// The tests of `diff` that each method's table gets. By default, that of `diff`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tests: Vec<TestKind>,
    /// They leave out the KOs that are above zero in a smaller share of the samples.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_prevalence: Option<f64>,
    /// At so many of the first seeds, the tests also run on shuffled groups. By default at all if there
    /// are several tests, and else at none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shuffles: Option<usize>,
    /// What to measure besides the scores.
    pub analyses: Vec<Analysis>,
    /// The values of each swept key, such as `sequencing.reads`.
    pub sweep: Table,
}

/// How the values of several swept keys make points.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Combine {
    /// Every combination.
    Grid,
    /// One key at a time, with the others as the spec has them.
    Each,
}

/// An analysis of the MUSiCC paper that a spec can ask for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Analysis {
    /// What moves the markers' relative abundance.
    MarkerBias,
    /// Whether the genes of one genome follow its share of the cells.
    SpecificGenes,
    /// Whether genes that occur together vary together.
    GeneCorrelation,
}

impl Default for Design {
    fn default() -> Self {
        Self {
            seeds: 3,
            combine: Combine::Grid,
            baseline: None,
            fdr: 0.05,
            tests: Vec::new(),
            min_prevalence: None,
            shuffles: None,
            analyses: Vec::new(),
            sweep: Table::new(),
        }
    }
}

impl Design {
    /// Gives each swept key its dotted name.
    pub(super) fn flatten(&mut self) -> Result<()> {
        flatten("", &std::mem::take(&mut self.sweep), &mut self.sweep)
    }

    /// The checked design in its one spelling.
    pub(super) fn resolve(&self, base: &Spec) -> Result<Self> {
        if !(self.fdr > 0.0 && self.fdr < 1.0) {
            return Err(Error::invalid(format!(
                "`lab.fdr` is {}; give a share between 0 and 1",
                self.fdr
            )));
        }
        if let Some(share) = self.min_prevalence.filter(|share| !(0.0..=1.0).contains(share)) {
            let message = format!("`lab.min_prevalence` is {share}; give a share from 0 to 1");
            return Err(Error::invalid(message));
        }
        let analyses = self.analyses.iter().copied().unique().collect();
        let default = self.tests.is_empty().then(TestKind::default);
        let tests = self.tests.iter().copied().unique().chain(default).collect();
        let mut design = Self { analyses, tests, ..self.clone() };
        design.baseline = Some(design.baseline(base)?);
        design.flatten()?;
        let counts = design.swept().map(|(_, values)| values.len());
        let points = match self.combine {
            Combine::Grid => counts.fold(1, usize::saturating_mul),
            Combine::Each => counts.sum::<usize>().max(1),
        };
        if !(1..=MAX_RUNS).contains(&points.saturating_mul(self.seeds)) {
            return Err(Error::new(
                Cause::Limit,
                format!(
                    "{points} sweep points × {} `lab.seeds` must make from 1 to {MAX_RUNS} runs",
                    self.seeds
                ),
            ));
        }
        Ok(design)
    }

    /// The design as the run `spec` sees it, whose seed is the lab's `replicate`th, counted from 0.
    pub(crate) fn of_run(&self, spec: &Spec, replicate: u64) -> Self {
        let compares_tests = self.tests.len() + spec.external_test.len() > 1;
        let is_shuffled = self.shuffles.map_or(compares_tests, |first| replicate < first as u64);
        Self { shuffles: Some(is_shuffled.into()), ..self.clone() }
    }

    /// Each swept key of a resolved design, with its values.
    pub(crate) fn swept(&self) -> impl Iterator<Item = (&str, &[Value])> {
        self.sweep.iter().filter_map(|(key, values)| Some((key.as_str(), &values.as_array()?[..])))
    }

    fn baseline(&self, base: &Spec) -> Result<String> {
        let methods = base.method_names().collect_vec();
        let tests = Tests { built_in: &self.tests, external: &base.external_test };
        let procedures = tests.procedures(&methods.iter().map(String::as_str).collect_vec());
        let methods = procedures.into_iter().map(|procedure| procedure.name).collect_vec();
        let find = |name: &str| methods.iter().find(|method| method.eq_ignore_ascii_case(name));
        let found =
            self.baseline.as_deref().map_or_else(|| find("inter").or(methods.first()), find);
        found.cloned().ok_or_else(|| {
            Error::invalid(format!(
                "`lab.baseline` is {:?}, which is not run; choose from {}",
                self.baseline.as_deref().unwrap_or_default(),
                methods.join(", ")
            ))
        })
    }
}

/// Adds the lists of `table` to `flat` by their dotted keys. TOML nests a dotted key unless it is
/// quoted, and both spellings mean the same here.
fn flatten(prefix: &str, table: &Table, flat: &mut Table) -> Result<()> {
    for (name, value) in table {
        let key = format!("{prefix}{name}");
        let fault =
            |cause: &str| Err(Error::invalid(format!("`lab.sweep` cannot vary `{key}`: {cause}")));
        let values = match value {
            Value::Table(inner) => {
                flatten(&format!("{key}."), inner, flat)?;
                continue;
            }
            Value::Array(values)
                if !values.is_empty() && !values.iter().any(|v| v.is_array() || v.is_table()) =>
            {
                values
            }
            _ => return fault("give a list of single values, such as [1, 2]"),
        };
        let table = key.split_once('.').map_or("", |(table, _)| table);
        if !SWEPT_TABLES.contains(&table)
            && !COMMAND_LISTS.contains(&table)
            && !SWEPT_KEYS.contains(&key.as_str())
        {
            return fault(&format!(
                "name a key of {} in full, such as `sequencing.reads`, or one of {}, or a parameter, such as `external.NAME.PARAMETER`",
                SWEPT_TABLES.join(", "),
                SWEPT_KEYS.join(", ")
            ));
        }
        if flat.insert(key.clone(), Value::Array(values.clone())).is_some() {
            return fault("it is listed twice");
        }
    }
    Ok(())
}
