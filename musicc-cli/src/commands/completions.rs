//! `musicc completions`.

use clap::CommandFactory;

use crate::args::write_stdout;

/// Print a shell completion script
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  musicc completions bash > musicc.bash")]
pub struct Args {
    /// The shell to write it for
    shell: clap_complete::Shell,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    // The generator panics if it cannot write, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut super::Cli::command(), "musicc", &mut script);
    Ok(write_stdout(|out| out.write_all(&script))?)
}
