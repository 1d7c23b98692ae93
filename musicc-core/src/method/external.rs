//! A user's own method, run as a command: counts in, factors or a table out.

mod command;
mod group;
mod output;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use command::Command;

use super::{Evidence, Fit, Method, Need, registry};
use crate::{Cause, Error, Result, Unit, io::Scratch};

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
    #[serde(default = "Command::default_timeout")]
    pub timeout: u64,
}

fn unitless() -> Unit {
    Unit::Unitless
}

impl External {
    /// A checked method whose result has no unit.
    pub fn new(name: &str, arguments: Vec<String>) -> Result<Self> {
        let (name, command) = (name.to_owned(), Command::try_from(arguments)?);
        let method = Self { name, command, unit: unitless(), timeout: Command::default_timeout() };
        method.check().map(|()| method)
    }

    /// Fails unless the name is new and can name a file, and the placeholders fit the contract.
    pub fn check(&self) -> Result<()> {
        registry::check_names([self.name.as_str()])?;
        self.command.check(&PLACEHOLDERS)?;
        let fault = if !self.command.uses("counts") && !self.command.uses("abundance") {
            "gets no input; put {counts} or {abundance} among its arguments"
        } else if self.command.uses("factors") == self.command.uses("table") {
            "needs one file to write; put either {factors} or {table} among its arguments"
        } else {
            return Ok(());
        };
        Err(Error::invalid(format!("the external method {:?} {fault}", self.name)))
    }

    /// The method that runs this command in `folder`, or else in the current one.
    pub fn method(self, folder: Option<PathBuf>) -> Method {
        let needs: &[Need] = match ["counts", "abundance"].map(|input| self.command.uses(input)) {
            [true, true] => &[Need::Counts, Need::Abundance],
            [false, true] => &[Need::Abundance],
            [_, false] => &[Need::Counts],
        };
        let (name, unit) = (self.name.clone(), self.unit);
        let fit = move |evidence: &Evidence<'_>| {
            let fit = self.fit(evidence, folder.as_deref());
            fit.map_err(
                |error| if error.is_of_command() { error } else { error.because(Cause::Command) },
            )
        };
        Method::new(name, needs, fit).giving(unit)
    }

    fn fit(&self, evidence: &Evidence<'_>, folder: Option<&Path>) -> Result<Fit> {
        let scratch = Scratch::new()?;
        let file = |name: &str| scratch.path(&format!("{name}.tsv"));
        for (name, table) in [("counts", evidence.counts), ("abundance", evidence.abundance)] {
            if let Some(table) = table.filter(|_| self.command.uses(name)) {
                scratch.write(&format!("{name}.tsv"), |out| table.write_tsv(out, "feature"))?;
            }
        }
        let values = PLACEHOLDERS.map(|name| match name {
            "seed" => (name, (evidence.seed % (1 << 31)).to_string().into()),
            _ => (name, file(name).into_os_string()),
        });
        self.command.run(&values, folder, self.timeout)?;

        let input = Need::Counts.of(evidence.counts.or(evidence.abundance))?;
        if self.command.uses("factors") {
            return output::factors(&file("factors"), input).map(Fit::scaling);
        }
        output::table(&file("table"), input).map(Fit::replacing)
    }
}
