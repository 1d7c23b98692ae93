//! The `musicc` command line, its experiment runner and its reports.
//!
//! [`experiment`] plans a run, runs its samples and merges them; [`lab`] repeats that over sweeps
//! and seeds; [`report`] draws the results. All start from a spec:
//!
//! ```
//! use musicc_cli::experiment::Spec;
//!
//! let spec = Spec::parse("[sequencing]\nreads = 1000", "example.toml".as_ref())?;
//! assert_eq!((spec.sequencing.reads, spec.community.samples), (1000, 20));
//! # Ok::<(), musicc_core::Error>(())
//! ```

mod args;
mod commands;
mod console;
pub mod experiment;
pub mod lab;
pub mod report;

use std::process::ExitCode;

use clap::Parser;

/// Runs the command in the process's arguments. The status is 0 when done, 1 for bad input or a
/// failure, and 2 for bad usage.
pub fn run() -> ExitCode {
    match commands::Cli::parse_from(commands::respell(std::env::args_os())).run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if error.downcast_ref().is_some_and(musicc_core::Error::is_closed_pipe) => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            console::say(format_args!("error: {error:#}"));
            ExitCode::from(if error.is::<args::Usage>() { 2 } else { 1 })
        }
    }
}
