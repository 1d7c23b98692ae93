//! `musicc classic`.

/// Do what run_musicc.py does
#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_: &Args) -> anyhow::Result<()> {
    anyhow::bail!("`musicc classic` is not implemented")
}
