//! Commands that run within another program, which takes their messages and can stop them.

use std::{ffi::OsString, iter::once, path::PathBuf, sync::Arc};

use anyhow::Context;
use clap::Parser;
use musicc_core::{
    Cause, Error,
    host::{self, Host},
    method::Input,
    table::{self, Loaded, Options},
};

use crate::{
    NO_THREADS,
    args::Usage,
    commands::{Cli, TableOptions, respell},
    console,
};

/// Runs the command in `arguments`, which lack the program's name, on threads of its own.
pub fn run(arguments: Vec<OsString>, host: Arc<dyn Host>) -> Result<(), Error> {
    match Cli::try_parse_from(respell(named(arguments))) {
        Ok(cli) => within(host, cli.threads, || cli.run()),
        Err(help) if !help.use_stderr() => {
            host.print(&help.to_string());
            Ok(())
        }
        Err(misuse) => Err(usage(&misuse)),
    }
}

#[derive(Parser)]
struct Read {
    #[arg(required = true)]
    tables: Vec<PathBuf>,
    #[command(flatten)]
    options: TableOptions,
    /// That musicc wrote the table, so that nothing needs a guess.
    #[arg(long, hide = true)]
    as_written: bool,
}

/// Reads the tables in `arguments`, with the options that every command has for that. Their values
/// may be on any scale.
pub fn read(arguments: Vec<OsString>, host: Arc<dyn Host>) -> Result<Loaded, Error> {
    let read = Read::try_parse_from(named(arguments)).map_err(|e| usage(&e))?;
    let Read { tables, options, as_written } = read;
    within(host, None, || {
        if as_written {
            return Ok(table::read_all(&tables, &Options::as_written())?);
        }
        let options = options.read_for(&tables, &Input::default())?;
        let options = Options { needs_abundances: false, allows_negatives: true, ..options };
        let loaded = table::read_all(&tables, &options)?;
        console::notes(&loaded.notes);
        Ok(loaded)
    })
}

/// Does any `job` on threads of the `host`. A fault's message is whole, as users read it.
pub fn within<T: Send>(
    host: Arc<dyn Host>,
    threads: Option<u16>,
    job: impl FnOnce() -> anyhow::Result<T> + Send,
) -> Result<T, Error> {
    let pool = crate::threads(threads).start_handler(move |_| host::enter(host.clone())).build();
    pool.context(NO_THREADS).and_then(|pool| pool.install(job)).map_err(|error| {
        let cause = if error.is::<Usage>() { Cause::Invalid } else { Cause::Command };
        let message = console::explain(&error);
        Error { message, ..error.downcast().unwrap_or_else(|_| Error::new(cause, "")) }
    })
}

fn named(arguments: Vec<OsString>) -> impl Iterator<Item = OsString> {
    once("musicc".into()).chain(arguments)
}

/// The fault, without the advice on how to call the program.
fn usage(error: &clap::Error) -> Error {
    let text = error.to_string();
    let parts =
        text.split("\n\n").filter(|part| !part.starts_with("Usage:") && !part.contains("--help"));
    let words = parts.flat_map(str::lines).filter(|line| !line.contains("as a value, use"));
    Error::invalid(Vec::from_iter(words.map(str::trim)).join(" ").trim_start_matches("error: "))
}
