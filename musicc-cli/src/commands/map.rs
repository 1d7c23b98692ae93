//! `musicc map`.

/// Map reads to KOs and copy numbers
#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_: &Args) -> anyhow::Result<()> {
    anyhow::bail!("`musicc map` is not implemented")
}
