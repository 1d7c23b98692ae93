//! The options with which `diff` and `resample` take a user's own methods.

use itertools::Itertools;
use musicc_core::method::external::{External, Normalizer};

use crate::args::Usage;

#[derive(Debug, clap::Args)]
pub struct Externals {
    /// Add your own method, as 'NAME=PROGRAM ARGUMENTS'; may be repeated. It reads {counts} or
    /// {abundance}, writes {factors} or {table}, and may take {seed}. No shell runs it
    #[arg(long, value_name = "NAME=COMMAND", value_parser = parse)]
    external: Vec<External>,
    /// Stop a call of an external method after this long
    #[arg(long, value_name = "SECONDS", default_value_t = External::DEFAULT_TIMEOUT, requires = "external", value_parser = clap::value_parser!(u64).range(1..))]
    timeout: u64,
}

fn parse(text: &str) -> Result<External, String> {
    let (name, command) = text.split_once('=').ok_or("write it as 'NAME=PROGRAM ARGUMENTS'")?;
    let arguments = shlex::split(command).ok_or("a quote in the command is not closed")?;
    External::new(name.trim(), arguments).map_err(|cause| cause.to_string())
}

impl Externals {
    /// The user's methods.
    pub fn methods(&self) -> Result<Vec<External>, Usage> {
        if let Some(twin) = self.external.iter().duplicates_by(|m| m.name.to_lowercase()).next() {
            return Err(Usage(format!(
                "two external methods are named {:?}; rename one",
                twin.name
            )));
        }
        Ok(self
            .external
            .iter()
            .map(|method| External { timeout: self.timeout, ..method.clone() })
            .collect())
    }

    /// The methods of these names, once each, and then the user's that are not among them.
    pub fn after(&self, names: &[String]) -> Result<Vec<Normalizer>, Usage> {
        let own = self.methods()?.into_iter().map(Normalizer::External).collect_vec();
        let find = |name: &String| match own.iter().find(|method| method.name() == name.trim()) {
            Some(method) => Ok(method.clone()),
            None => Normalizer::find(name.trim()).map_err(|cause| Usage(cause.to_string())),
        };
        let named: Vec<Normalizer> = names.iter().map(find).try_collect()?;
        Ok(named.into_iter().chain(own).unique_by(|method| method.name().to_owned()).collect())
    }
}
