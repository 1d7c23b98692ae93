//! `musicc merge`.

use std::{path::PathBuf, slice};

use musicc_map::{folder, index::Index};

use super::map::announce;
use crate::{args::OutputFolder, console};

/// Merge separately mapped samples
///
/// The tables are the same, byte for byte, as those of one `musicc map` over the samples in this
/// order.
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
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let to = args.out.destination(None, slice::from_ref(&args.index));
    let tables = folder::merge(&Index::open(&args.index)?, &args.folders, args.sum, to)?;
    announce(&tables, to.folder);
    console::notes(tables.note_on_taxa("an older release kept no genomes; map such samples again"));
    Ok(())
}
