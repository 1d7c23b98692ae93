//! `musicc pathways`.

/// Sum KOs over pathways
#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_: &Args) -> anyhow::Result<()> {
    anyhow::bail!("`musicc pathways` is not implemented")
}
