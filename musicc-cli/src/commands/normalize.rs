//! `musicc normalize`.

/// Normalize a table; by default into copy numbers
#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_: &Args) -> anyhow::Result<()> {
    anyhow::bail!("`musicc normalize` is not implemented")
}
