//! `musicc diff`.

/// Find features that differ between two groups
#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_: &Args) -> anyhow::Result<()> {
    anyhow::bail!("`musicc diff` is not implemented")
}
