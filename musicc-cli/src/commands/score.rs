//! `musicc score`.

/// Compare estimates with the truth
#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_: &Args) -> anyhow::Result<()> {
    anyhow::bail!("`musicc score` is not implemented")
}
