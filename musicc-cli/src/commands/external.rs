//! The options with which `diff` and `resample` take a user's own methods and tests.

use itertools::Itertools;
use musicc_analysis::diff::scored::ExternalTest;
use musicc_core::{
    Result,
    io::OutDir,
    method::{
        Method,
        external::{Command, External, Parameter, Parameters},
        registry,
    },
};

use crate::args::Usage;

/// Each combination of a command's parameters is a method of its own.
const MAX_COMBINATIONS: usize = 100;

#[derive(Debug, clap::Args)]
pub struct Externals {
    /// Add your own method, as 'NAME=PROGRAM ARGUMENTS'; may be repeated. It reads {counts} or
    /// {abundance}, writes {factors} or {table}, and may take {lengths}, {markers}, {properties} and
    /// {seed}. No shell runs it
    #[arg(long, value_name = "NAME=COMMAND", value_parser = parse)]
    external: Vec<Named>,
    /// Run each of your commands that has the placeholder {NAME} with each of these values; may be repeated
    #[arg(long, value_name = "NAME=VALUE,...", value_parser = parse_values)]
    parameter: Vec<(String, Vec<String>)>,
    /// Stop a call of one of your commands after this long
    #[arg(long, value_name = "SECONDS", default_value_t = Command::default_timeout(), value_parser = clap::value_parser!(u64).range(1..))]
    timeout: u64,
}

pub type Named = (String, Command);

pub fn parse(text: &str) -> Result<Named, String> {
    let (name, command) = text.split_once('=').ok_or("write it as 'NAME=PROGRAM ARGUMENTS'")?;
    let arguments = shlex::split(command).ok_or("a quote in the command is not closed")?;
    Ok((name.trim().to_owned(), Command::try_from(arguments).map_err(|cause| cause.to_string())?))
}

fn parse_values(text: &str) -> Result<(String, Vec<String>), String> {
    let (name, values) = text.split_once('=').ok_or("write it as NAME=VALUE,VALUE")?;
    let values = values.split(',').map(|value| value.trim().to_owned()).unique();
    Ok((name.trim().to_owned(), values.collect()))
}

/// The user's checked commands.
#[derive(Debug)]
pub struct Own {
    pub methods: Vec<External>,
    pub tests: Vec<ExternalTest>,
}

impl Externals {
    /// Its methods and these `tests`, once for each combination of their parameters.
    pub fn read(&self, tests: &[Named]) -> Result<Own, Usage> {
        let commands = || self.external.iter().chain(tests).map(|(_, command)| command);
        let names = || self.parameter.iter().map(|(name, _)| name);
        if let Some(name) = names().find(|name| !commands().any(|command| command.uses(name))) {
            return Err(Usage(format!(
                "--parameter {name}: no command has {{{name}}} among its arguments"
            )));
        } else if let Some(name) = names().duplicates().next() {
            return Err(Usage(format!(
                "--parameter {name} is given twice; list its values with commas"
            )));
        }
        let timeout = self.timeout;
        let methods =
            self.expand(&self.external)?.into_iter().map(|((name, command), parameters)| {
                External { name, command, unit: musicc_core::Unit::Unitless, timeout, parameters }
            });
        let tests = self.expand(tests)?.into_iter().map(|((name, command), parameters)| {
            ExternalTest { name, command, timeout, parameters }
        });
        let own = Own { methods: methods.collect(), tests: tests.collect() };
        own.check().map(|()| own).map_err(|cause| Usage(cause.to_string()))
    }

    /// A parameter with several values adds its name and value to the command's, or the value's place if
    /// no name can hold it.
    fn expand(&self, commands: &[Named]) -> Result<Vec<(Named, Parameters)>, Usage> {
        let mut all = Vec::new();
        for (name, command) in commands {
            let used = self.parameter.iter().filter(|(key, _)| command.uses(key)).collect_vec();
            let combinations = used.iter().map(|(_, values)| values).multi_cartesian_product();
            if combinations.clone().nth(MAX_COMBINATIONS).is_some() {
                return Err(Usage(format!(
                    "the parameters of {name} have over {MAX_COMBINATIONS} combinations; give fewer values"
                )));
            }
            for values in combinations {
                let (mut name, mut parameters) = (name.clone(), Parameters::default());
                for ((key, all), value) in used.iter().zip(values) {
                    let place = 1 + all.iter().position(|other| other == value).unwrap_or(0);
                    let is_plain = |value: &String| {
                        registry::check_names([&*format!("{name}-{key}-{value}")]).is_ok()
                    };
                    let label =
                        if all.iter().all(is_plain) { value.clone() } else { format!("no{place}") };
                    name.extend((all.len() > 1).then(|| format!("-{key}-{label}")));
                    parameters.0.insert(key.clone(), Parameter::Text(value.clone()));
                }
                all.push(((name, command.clone()), parameters));
            }
        }
        Ok(all)
    }
}

impl Own {
    fn check(&self) -> Result<()> {
        self.methods.iter().try_for_each(External::check)?;
        self.tests.iter().try_for_each(ExternalTest::check)?;
        let tests = self.tests.iter().map(|test| &*test.name);
        registry::check_names(self.methods.iter().map(|method| &*method.name).chain(tests))
    }

    /// Adds the checksums of their scripts to a run's manifest.
    pub fn record(&self, out: &mut OutDir) -> Result<()> {
        let tests = self.tests.iter().map(|test| &test.command);
        let mut commands = self.methods.iter().map(|method| &method.command).chain(tests);
        commands.try_for_each(|command| command.scripts(None).map(|sums| out.record(sums)))
    }

    /// The methods of these names, once each, and then the user's that are not among them.
    pub fn after(&self, names: &[String]) -> Result<Vec<Method>, Usage> {
        let own = self.methods.iter().map(|command| command.clone().method(None)).collect_vec();
        registry::choose(names, &own).map_err(|cause| Usage(cause.to_string()))
    }
}
