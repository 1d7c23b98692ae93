//! The `musicc` command line: arguments, progress and messages.

mod args;
mod commands;
mod console;
mod hint;

use std::process::ExitCode;

use clap::Parser;

/// Runs the command in the process's arguments. The status is 0 when done, 1 for bad input or a
/// failure, and 2 for bad usage.
pub fn run() -> ExitCode {
    match commands::Cli::parse_from(commands::respell(std::env::args_os())).run() {
        Ok(()) => ExitCode::SUCCESS,

        Err(error) => {
            console::say(format_args!("error: {}", console::explain(&error)));
            ExitCode::from(if error.is::<args::Usage>() { 2 } else { 1 })
        }
    }
}
