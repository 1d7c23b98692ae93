//! The `musicc` command line: arguments, progress and messages.

mod args;
mod commands;
mod console;
mod hint;
pub mod hosted;

use std::ffi::OsString;

use anyhow::Context;
use clap::Parser;

/// Runs a command as the job of this process. The first of the `arguments` is the program's name. The
/// status is 0 when done, 1 for bad input or a failure, and 2 for bad usage.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = commands::Cli::parse_from(commands::respell(arguments));
    let started = threads(cli.threads).build_global().context(NO_THREADS);
    let Err(error) = started.and_then(|()| cli.run()) else { return 0 };
    console::say(format_args!("error: {}", console::explain(&error)));
    if error.is::<args::Usage>() { 2 } else { 1 }
}

const NO_THREADS: &str = "cannot start the threads";

fn threads(count: Option<u16>) -> rayon::ThreadPoolBuilder {
    rayon::ThreadPoolBuilder::new().num_threads(count.map_or(0, usize::from))
}
