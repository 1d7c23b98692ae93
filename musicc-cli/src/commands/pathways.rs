//! `musicc pathways`.

use std::path::{Path, PathBuf};

use musicc_analysis::{
    gene_sets::{GeneSets, Names},
    pathways::{Pathways, SumOptions},
};
use musicc_core::{
    Result, Table,
    io::{AtomicFile, Output},
    method::{Input, Lengths},
    table::Format,
};

use super::input::TableOptions;
use crate::{
    args::{OutputFile, share},
    console,
};

/// Sum KOs over pathways or other sets
///
/// Normalize the table first: sums keep its unit. A missing value makes its sample's sum missing,
/// unless the feature is missing in every sample.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:
  musicc pathways copy_number.tsv --sets ko_to_pathway.tsv --details coverage.tsv -o pathways.tsv")]
pub struct Args {
    /// Features by samples: TSV, CSV, xlsx or BIOM, compressed or not; a folder of `musicc map`; - for
    /// standard input
    table: PathBuf,
    /// The sets: KEGG's link output, GMT, two columns, one set per line, or a hierarchy in columns
    /// or as a BRITE file
    #[arg(long, value_name = "FILE")]
    sets: PathBuf,
    #[command(flatten)]
    sums: Sums,
    /// Divide by gene length first: a file of ids and lengths, builtin, or none [default: by the
    /// table's own lengths, unless it is corrected]
    #[arg(long, value_name = "FILE|builtin|none")]
    lengths: Option<PathBuf>,
    /// Also write each set's name, coverage, largest members and any reason to drop it to this file
    #[arg(long, value_name = "FILE")]
    details: Option<PathBuf>,
    #[command(flatten)]
    output: OutputFile,
    #[command(flatten)]
    reading: TableOptions,
}

/// How sets are summed and named.
#[derive(Debug, clap::Args)]
pub struct Sums {
    /// The level of a hierarchy of sets: its number from the top, or its column's name [default:
    /// the deepest]
    #[arg(long, requires = "sets")]
    pub level: Option<String>,
    /// Divide each feature evenly between its sets, instead of counting it whole in each
    #[arg(long, requires = "sets")]
    split: bool,
    /// Keep the sets with at least this share of their microbial members present, that is above
    /// zero in a tenth of the samples; 0 keeps host pathways too
    #[arg(long, value_name = "SHARE", requires = "sets", value_parser = share, default_value_t = SumOptions::default().min_coverage)]
    min_coverage: f64,
    /// Ids and names of sets or features, as in KEGG's list output; may be repeated
    #[arg(long, value_name = "FILE")]
    pub names: Vec<PathBuf>,
}

impl Sums {
    pub fn options(&self) -> SumOptions {
        SumOptions { split: self.split, min_coverage: self.min_coverage }
    }

    /// The sets of the file at `path` that `table` covers.
    pub fn pathways(&self, path: &Path, table: &Table, names: &Names) -> Result<Pathways> {
        let mut sets = GeneSets::read_level(path, table, self.level.as_deref())?;
        sets.name(names);
        Pathways::new(table, &sets, self.options())
    }
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let optional = args.sums.names.iter().chain(&args.reading.ko_map).chain(&args.lengths);
    let inputs: Vec<_> = optional.chain([&args.table, &args.sets]).collect();
    let details = args.details.as_deref();
    args.output.check(details.map(|path| (path, Output::Headed("pathway\tname\t"))), &inputs)?;
    let details = details.map(AtomicFile::create_text).transpose()?;

    let input =
        Input { lengths: Lengths::from_option(args.lengths.as_deref())?, ..Input::default() };
    let loaded = args.reading.read_normalized(&args.table, &input, false)?;
    console::notes(&loaded.notes);
    let loaded = input.abundance(loaded)?;
    let table = &loaded.table;
    console::notes(&loaded.notes);
    let names = Names::read(&args.sums.names)?;
    let pathways = args.sums.pathways(&args.sets, table, &names)?;
    console::notes(&pathways.notes);
    let sums = pathways.sum_with_strata(&loaded)?;
    let missing = sums.table.values().iter().filter(|sum| sum.is_nan()).count();
    console::remarks(
        (missing > 0).then(|| format!("sums that are NA because a member is: {missing}")),
    );

    if let Some(file) = details {
        file.fill(|out| pathways.write_details(out, table, &names))?;
    } else {
        console::remarks([
            "--details FILE lists every set, with its name, drivers and any reason to drop it",
        ]);
    }
    let format = args.output.output.as_deref().map(Format::for_path).unwrap_or_default();
    Ok(args.output.write(|out| sums.write(out, format))?)
}
