//! The subcommands, one file each.

mod classic;
mod completions;
mod count;
mod diff;
mod download;
mod experiment;
mod external;
mod index;
mod input;
mod inspect;
mod map;
mod markers;
mod merge;
mod modules;
mod normalize;
mod overview;
mod pathways;
mod resample;
mod score;
mod simulate;
mod synthesize;

pub use classic::respell;
pub use input::TableOptions;

use clap::{Parser, Subcommand};

/// Functional metagenomics: from reads to gene copy numbers, checked against known truth
#[derive(Debug, Parser)]
#[command(
    name = "musicc",
    version,
    max_term_width = 100,
    after_help = "Example:\n  musicc experiment -o out"
)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Threads to use; results do not depend on it [default: all cores]
    #[arg(long, global = true, value_name = "N", display_order = 900, value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
}

// Each command's help is the documentation of its `Args`.
#[derive(Debug, Subcommand)]
enum Command {
    Experiment(Box<experiment::Args>),
    Synthesize(Box<synthesize::Args>),
    Simulate(Box<simulate::Args>),
    Download(Box<download::Args>),
    Index(Box<index::Args>),
    Map(Box<map::Args>),
    Count(Box<count::Args>),
    Merge(Box<merge::Args>),
    Normalize(Box<normalize::Args>),
    Classic(Box<classic::Args>),
    Score(Box<score::Args>),
    Pathways(Box<pathways::Args>),
    Modules(Box<modules::Args>),
    Diff(Box<diff::Args>),
    Resample(Box<resample::Args>),
    Inspect(Box<inspect::Args>),
    Markers(Box<markers::Args>),
    Completions(Box<completions::Args>),
}

impl Cli {
    pub fn run(self) -> anyhow::Result<()> {
        match self.command {
            Command::Experiment(args) => experiment::run(&args),
            Command::Synthesize(args) => synthesize::run(&args),
            Command::Simulate(args) => simulate::run(&args),
            Command::Download(args) => download::run(&args),
            Command::Index(args) => index::run(&args),
            Command::Map(args) => map::run(&args),
            Command::Count(args) => count::run(&args),
            Command::Merge(args) => merge::run(&args),
            Command::Normalize(args) => normalize::run(&args),
            Command::Classic(args) => classic::run(&args),
            Command::Score(args) => score::run(&args),
            Command::Pathways(args) => pathways::run(&args),
            Command::Modules(args) => modules::run(&args),
            Command::Diff(args) => diff::run(&args),
            Command::Resample(args) => resample::run(&args),
            Command::Inspect(args) => inspect::run(&args),
            Command::Markers(args) => markers::run(&args),
            Command::Completions(args) => completions::run(&args),
        }
    }
}
