//! `musicc resample`.

/// Compare normalizations on a count table by resampling
#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_: &Args) -> anyhow::Result<()> {
    anyhow::bail!("`musicc resample` is not implemented")
}
