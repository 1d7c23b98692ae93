//! `musicc merge`.

use std::path::PathBuf;

use musicc_map::{folder, index::Index};
use musicc_report::map::Source;

use super::{map::announce, overview::ReportOptions};
use crate::{args::OutputFolder, console};

/// Merge separately mapped samples
///
/// The tables and the report are the same, byte for byte, as those of one `musicc map` over the
/// samples in this order.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  musicc merge --index reference.idx mapped/* -o merged")]
pub struct Args {
    /// Output folders of `musicc map`
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// The index that the samples were mapped to
    #[arg(long, value_name = "FILE")]
    index: PathBuf,
    /// Add up samples of the same name, such as lanes that were mapped apart
    #[arg(long)]
    sum: bool,
    #[command(flatten)]
    out: OutputFolder,
    #[command(flatten)]
    report: ReportOptions,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let report = args.report.prepare(Source::Reads, || folder::merged_names(&args.folders))?;
    let inputs = Vec::from_iter(args.report.metadata.iter().chain([&args.index]).cloned());
    let to = args.out.destination(None, &inputs, &report);
    let tables = folder::merge(&Index::open(&args.index)?, &args.folders, args.sum, to)?;
    announce(&tables, to.folder);
    console::notes(tables.note_on_taxa("an older release kept no genomes, and its search gave slightly other counts; map such samples again"));
    Ok(())
}
