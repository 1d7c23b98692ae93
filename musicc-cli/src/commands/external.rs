//! The options with which `diff` and `resample` take a user's own methods.

use itertools::Itertools;
use musicc_core::{
    io::OutDir,
    method::{
        Method,
        external::{Command, External},
        registry,
    },
};

use crate::args::Usage;

#[derive(Debug, clap::Args)]
pub struct Externals {
    /// Add your own method, as 'NAME=PROGRAM ARGUMENTS'; may be repeated. It reads {counts} or
    /// {abundance}, writes {factors} or {table}, and may take {seed}. No shell runs it
    #[arg(long, value_name = "NAME=COMMAND", value_parser = parse)]
    external: Vec<External>,
    /// Stop a call of an external method after this long
    #[arg(long, value_name = "SECONDS", default_value_t = Command::default_timeout(), requires = "external", value_parser = clap::value_parser!(u64).range(1..))]
    timeout: u64,
}

fn parse(text: &str) -> Result<External, String> {
    let (name, command) = text.split_once('=').ok_or("write it as 'NAME=PROGRAM ARGUMENTS'")?;
    let arguments = shlex::split(command).ok_or("a quote in the command is not closed")?;
    External::new(name.trim(), arguments).map_err(|cause| cause.to_string())
}

impl Externals {
    /// The user's commands.
    pub fn commands(&self) -> Vec<External> {
        let timed = |command: &External| External { timeout: self.timeout, ..command.clone() };
        self.external.iter().map(timed).collect()
    }

    /// Adds the checksums of their scripts to a run's manifest.
    pub fn record(&self, out: &mut OutDir) -> musicc_core::Result<()> {
        self.external
            .iter()
            .try_for_each(|own| own.command.scripts(None).map(|sums| out.record(sums)))
    }

    /// The methods of these names, once each, and then the user's that are not among them.
    pub fn after(&self, names: &[String]) -> Result<Vec<Method>, Usage> {
        let own = self.commands().into_iter().map(|command| command.method(None)).collect_vec();
        registry::choose(names, &own).map_err(|cause| Usage(cause.to_string()))
    }
}
