//! `musicc synthesize`.

/// Write the synthetic genomes
#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_: &Args) -> anyhow::Result<()> {
    anyhow::bail!("`musicc synthesize` is not implemented")
}
