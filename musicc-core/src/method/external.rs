//! A user's own method, run as a command: counts in, factors or a table out.

mod command;
mod normalizer;
mod output;

use std::{path::PathBuf, time::Duration};

use serde::{Deserialize, Serialize};

pub use command::Command;
pub use normalizer::Normalizer;

use crate::{
    Error, Result, Unit, io,
    method::{Adjustment, Estimate, Evidence, Fit, Need, registry},
};

const PLACEHOLDERS: [&str; 5] = ["counts", "abundance", "factors", "table", "seed"];

/// A method that another program computes.
///
/// | Placeholder | Becomes |
/// |---|---|
/// | `{counts}` | a TSV file of counts, features by samples |
/// | `{abundance}` | the same, corrected for gene length |
/// | `{factors}` | the file to write with each sample's name and divisor |
/// | `{table}` | the file to write with the normalized table, instead of `{factors}` |
/// | `{seed}` | a seed below 2³¹, which R accepts |
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct External {
    /// The name in results.
    pub name: String,
    /// The program and its arguments.
    pub command: Command,
    /// The unit of its result.
    #[serde(default = "unitless")]
    pub unit: Unit,
    /// The seconds after which one call is stopped.
    #[serde(default = "default_timeout")]
    pub timeout: u64,
    /// The folder to run in; the current one if absent.
    #[serde(skip)]
    pub folder: Option<PathBuf>,
}

/// Fails unless the name of an external command can also name a file.
pub fn check_name(name: &str) -> Result<()> {
    let is_plain = name.len() <= 64
        && name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    is_plain.then_some(()).ok_or_else(|| {
        Error::invalid(format!(
            "the external command {name:?} needs a name of at most 64 letters, digits, -, _ and ., \
             that starts with a letter or digit"
        ))
    })
}

fn unitless() -> Unit {
    Unit::Unitless
}

fn default_timeout() -> u64 {
    External::DEFAULT_TIMEOUT
}

impl External {
    /// The seconds that one call may take, unless stated.
    pub const DEFAULT_TIMEOUT: u64 = 600;

    /// A checked method whose result has no unit.
    pub fn new(name: &str, arguments: Vec<String>) -> Result<Self> {
        let (name, command) = (name.to_owned(), Command::try_from(arguments)?);
        let method =
            Self { name, command, unit: unitless(), timeout: default_timeout(), folder: None };
        method.check().map(|()| method)
    }

    /// Fails unless the name is new and can name a file, and the placeholders fit the contract.
    pub fn check(&self) -> Result<()> {
        let name = &self.name;
        check_name(name)?;
        self.command.check(&PLACEHOLDERS)?;
        let fault =
            if registry::find(name).is_ok() || name.eq_ignore_ascii_case(Normalizer::AsIs.name()) {
                "has the name of a built-in method; choose another"
            } else if !self.command.uses("counts") && !self.command.uses("abundance") {
                "gets no input; put {counts} or {abundance} among its arguments"
            } else if self.command.uses("factors") == self.command.uses("table") {
                "needs one file to write; put either {factors} or {table} among its arguments"
            } else {
                return Ok(());
            };
        Err(Error::invalid(format!("the external method {name:?} {fault}")))
    }

    /// Runs the command and reads its result.
    pub fn fit(&self, evidence: &Evidence<'_>) -> Result<Fit> {
        let dir = tempfile::tempdir().map_err(|e| Error::io(std::env::temp_dir(), "write", e))?;
        let file = |name: &str| dir.path().join(format!("{name}.tsv"));
        let inputs = [
            ("counts", Need::Counts, evidence.counts),
            ("abundance", Need::Abundance, evidence.abundance),
        ];
        for (name, need, table) in inputs.into_iter().filter(|input| self.command.uses(input.0)) {
            let table = need.of(table)?;
            io::write_atomic(&file(name), |out| table.write_tsv(out, "feature"))?;
        }
        let values = PLACEHOLDERS.map(|name| match name {
            "seed" => (name, (evidence.seed % (1 << 31)).to_string().into()),
            _ => (name, file(name).into_os_string()),
        });
        self.command.run(&values, self.folder.as_deref(), Duration::from_secs(self.timeout))?;

        let input = Need::Counts.of(evidence.counts.or(evidence.abundance))?;
        if self.command.uses("factors") {
            return output::factors(&file("factors"), input).map(Fit::scaling);
        }
        let adjustment = Adjustment::Replace(output::table(&file("table"), input)?);
        Ok(Fit { factors: None, adjustment, notes: Vec::new() })
    }

    /// Runs the command. Factors divide the abundance, or else the counts, as a built-in method's
    /// do. A table with a negative value is taken as log ratios.
    pub fn estimate(&self, evidence: &Evidence<'_>) -> Result<Estimate> {
        let fit = self.fit(evidence)?;
        let mut table = Need::Counts.of(evidence.abundance.or(evidence.counts))?.clone();
        fit.apply(&mut table);
        let unit = if table.values().iter().any(|&v| v < 0.0) { Unit::LogRatio } else { self.unit };
        Ok(Estimate { table: table.with_unit(unit), factors: fit.factors, notes: fit.notes })
    }
}
