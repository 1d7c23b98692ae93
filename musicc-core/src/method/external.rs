//! A user's own method, run as a command: counts in, factors or a table out.

mod call;
mod command;
mod group;
mod output;
mod parameters;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use call::Call;
pub use command::Command;
pub use parameters::{Parameter, Parameters};

use super::{Evidence, Fit, Method, Need, registry};
use crate::{Cause, Error, Result, Unit};

/// A method that another program computes.
///
/// | Placeholder | Becomes |
/// |---|---|
/// | `{counts}` | a TSV file of counts, features by samples |
/// | `{abundance}` | the same, corrected for gene length |
/// | `{copy_number}` | the mapper's copy numbers |
/// | `{lengths}`, `{markers}`, `{properties}` | what is known of the features |
/// | `{totals}`, `{identities}` | each sample's reads, and its abundance by the identity of the hits |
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
    /// Its own placeholders.
    #[serde(default, skip_serializing_if = "Parameters::is_empty")]
    pub parameters: Parameters,
}

fn unitless() -> Unit {
    Unit::Unitless
}

impl External {
    /// Fails unless the name is new and can name a file, and the placeholders fit the contract.
    pub fn check(&self) -> Result<()> {
        registry::check_names([self.name.as_str()])?;
        self.parameters
            .check(&self.command, &[&Call::INPUTS[..], &["factors", "table"]].concat())?;
        let fault = if self.needs().is_empty() {
            "gets no input; put {counts} or {abundance} among its arguments"
        } else if self.command.uses("factors") == self.command.uses("table")
// Which of them a function gives shows only when it returns.
&& self.command.function().is_none()
        {
            "needs one file to write; put either {factors} or {table} among its arguments"
        } else {
            return Ok(());
        };
        Err(Error::invalid(format!("the external method {:?} {fault}", self.name)))
    }

    /// The method that runs this command in `folder`, or else in the current one.
    pub fn method(self, folder: Option<PathBuf>) -> Method {
        let (name, needs, unit) = (self.name.clone(), self.needs(), self.unit);
        let fit =
            move |evidence: &Evidence<'_>| of_command(|| self.fit(evidence, folder.as_deref()));
        Method::new(name, needs, fit).giving(unit)
    }

    /// A command that sees gene lengths in any form is taken to correct for them.
    fn needs(&self) -> &'static [Need] {
        let uses = |input: &&str| self.command.uses(input);
        let is_corrected = ["abundance", "copy_number", "identities"].iter().any(uses);
        match (uses(&"counts"), is_corrected) {
            (true, false) if !uses(&"lengths") => &[Need::Counts],
            (true, _) => &[Need::Counts, Need::Abundance],
            (false, true) => &[Need::Abundance],
            (false, false) => &[],
        }
    }

    fn fit(&self, evidence: &Evidence<'_>, folder: Option<&Path>) -> Result<Fit> {
        let call = Call::new(&self.command, &self.parameters, evidence)?;
        let input = Need::Counts.of(evidence.counts.or(evidence.abundance))?;
        call.run(&["factors", "table"], folder, self.timeout, |written, sheet| match written {
            "factors" => output::factors(sheet, input).map(Fit::scaling),
            _ => output::table(sheet, input).map(Fit::replacing),
        })
    }
}

/// Does the `work` around an external command. Any fault in it is the command's.
pub fn of_command<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    work()
        .map_err(|error| if error.is_of_command() { error } else { error.because(Cause::Command) })
}
