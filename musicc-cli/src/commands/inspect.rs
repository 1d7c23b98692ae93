//! `musicc inspect`.

/// Check whether relative abundance can be trusted in a table
#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_: &Args) -> anyhow::Result<()> {
    anyhow::bail!("`musicc inspect` is not implemented")
}
