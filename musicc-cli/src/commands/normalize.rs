//! `musicc normalize`.

use std::path::PathBuf;

use musicc_core::{
    method::{
        marker::{Input, Lengths, Settings},
        registry,
    },
    table,
};

use crate::{
    args::{OutputFile, Seed},
    console,
};

/// Normalize a table; by default into copy numbers
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Table of features by samples, or - for standard input
    table: PathBuf,
    /// Normalization method
    #[arg(long, default_value = "inter")]
    method: String,
    /// Gene lengths to divide by
    #[arg(long, value_name = "FILE|builtin|none")]
    lengths: Option<PathBuf>,
    #[command(flatten)]
    seed: Seed,
    #[command(flatten)]
    output: OutputFile,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let method = registry::find(&args.method)?;
    let lengths = Lengths::from_option(args.lengths.as_deref())?;
    let loaded = table::read(&args.table)?;
    console::notes(&loaded.notes);
    let input = Input::new(loaded.table, &lengths, Settings::default(), &[method])?;
    console::notes(&input.notes);
    let (table, fit) = input.normalize(method, args.seed.seed)?;
    console::notes(&fit.notes);
    Ok(args.output.write([&args.table], |out| table.write_tsv(out, "feature"))?)
}
