//! `musicc count`.

/// Turn another aligner's hits into KO tables
#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_: &Args) -> anyhow::Result<()> {
    anyhow::bail!("`musicc count` is not implemented")
}
