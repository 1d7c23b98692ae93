//! `musicc experiment`.

/// Simulate, map, normalize and score, and write a report
#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_: &Args) -> anyhow::Result<()> {
    anyhow::bail!("`musicc experiment` is not implemented")
}
