//! `musicc simulate`.

/// Simulate reads with known truth
#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_: &Args) -> anyhow::Result<()> {
    anyhow::bail!("`musicc simulate` is not implemented")
}
