//! `musicc merge`.

/// Merge separately mapped samples
#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_: &Args) -> anyhow::Result<()> {
    anyhow::bail!("`musicc merge` is not implemented")
}
