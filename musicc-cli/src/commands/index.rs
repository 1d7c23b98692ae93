//! `musicc index`.

/// Build a protein index from genomes or proteins
#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_: &Args) -> anyhow::Result<()> {
    anyhow::bail!("`musicc index` is not implemented")
}
