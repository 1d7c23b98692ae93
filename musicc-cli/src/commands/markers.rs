//! `musicc markers`.

/// Derive marker genes and gene features from genomes
#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_: &Args) -> anyhow::Result<()> {
    anyhow::bail!("`musicc markers` is not implemented")
}
