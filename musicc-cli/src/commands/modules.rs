//! `musicc modules`.

use std::path::{Path, PathBuf};

use itertools::chain;
use musicc_analysis::{
    gene_sets::Names,
    modules::{Modules, copy_numbers},
};
use musicc_core::{
    Result, Table,
    io::{AtomicFile, Output},
    method::registry,
    table::Format,
};

use super::{input::TableOptions, normalize::Genes};
use crate::{
    args::{OutputFile, Seed, check},
    console,
};

/// Work out KEGG modules, in copies per genome
///
/// A module has as many copies as its scarcest step, so nifH alone is no nitrogen fixation. Counts
/// and abundances are normalized first.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  musicc modules mapped/ -o modules.tsv
  musicc modules ko_tpm.tsv --completeness completeness.tsv --details details.tsv -o modules.tsv")]
pub struct Args {
    /// KOs by samples: TSV, CSV, xlsx or BIOM, compressed or not; a folder of `musicc map`; - for
    /// standard input
    table: PathBuf,
    /// Ids and definitions, or KEGG's flat-file entries [default: KEGG's modules, built in]
    #[arg(long, value_name = "FILE")]
    definitions: Option<PathBuf>,
    /// A marker method of `musicc normalize`, or none for copy numbers [default: none if the table
    /// holds copy numbers, else musicc]
    #[arg(long)]
    method: Option<String>,
    /// Also write the share of each module's steps that each sample has to this file
    #[arg(long, value_name = "FILE")]
    completeness: Option<PathBuf>,
    /// Also write each module's name, means and limiting KOs to this file
    #[arg(long, value_name = "FILE")]
    details: Option<PathBuf>,
    /// Ids and names of modules or KOs, in place of the built-in ones; may be repeated
    #[arg(long, value_name = "FILE")]
    names: Vec<PathBuf>,
    #[command(flatten)]
    genes: Genes,
    #[command(flatten)]
    output: OutputFile,
    #[command(flatten)]
    seed: Seed,
    #[command(flatten)]
    reading: TableOptions,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let method = args.method.as_deref().map(registry::find).transpose()?;
    let genes = args.genes.paths().into_iter().flatten();
    let inputs = chain!([&args.table], &args.definitions, &args.names, &args.reading.ko_map, genes);
    let outputs = chain!(
        [(args.output.path(), Output::Table)],
        args.completeness.as_deref().map(|path| (path, Output::Table)),
        args.details.as_deref().map(|path| (path, Output::Headed("module\tname\t"))),
    );
    check(&Vec::from_iter(outputs), &Vec::from_iter(inputs))?;
    let modules =
        args.definitions.as_deref().map_or_else(|| Ok(Modules::builtin()), Modules::read)?;
    let names = Names::read(&args.names)?;

    let input = args.genes.read()?;
    let wants_counts = method.is_some_and(|method| method.name() != "none");
    let loaded = args.reading.read_normalized(&args.table, &input, wants_counts)?;
    console::notes(&loaded.notes);
    let (table, notes) = copy_numbers(loaded, input, method, args.seed.seed)
        .map_err(|error| if error.file.is_some() { error } else { error.about(&args.table) })?;
    console::notes(&notes);
    let copies = modules.evaluate(&table)?;
    console::notes(modules.notes(&table, &copies));

    if args.completeness.is_some() || args.details.is_some() {
        let completeness = modules.completeness(&table)?;
        args.completeness.iter().try_for_each(|path| write(path, &completeness))?;
        if let Some(path) = &args.details {
            AtomicFile::create_text(path)?
                .fill(|out| modules.write_details(out, &table, [&copies, &completeness], &names))?;
        }
    }
    Ok(write(args.output.path(), &copies)?)
}

fn write(path: &Path, table: &Table) -> Result<()> {
    AtomicFile::create_text(path)?.fill(|out| table.write(out, Format::for_path(path), "module"))
}
