//! `musicc normalize`.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser};
use musicc_core::{
    Result,
    io::Output,
    markers,
    method::{Input, Lengths, marker::Settings, registry},
    table::{self, Columns, Format},
};

use super::input::TableOptions;
use crate::{
    args::{OutputFile, Seed, Usage, check},
    console,
};

/// Normalize a table; by default into average copy numbers per genome
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  musicc normalize ko_tpm.tsv -o copy_number.tsv
  musicc normalize ko_counts.tsv --lengths lengths.tsv -o copy_number.tsv
  musicc normalize salmon/*/quant.sf --ko-map genes.emapper.annotations -o copy_number.tsv
  musicc normalize counts.tsv --method tmm --factors factors.tsv -o tmm.csv")]
pub struct Args {
    /// Features by samples: TSV, CSV, xlsx or BIOM, compressed or not; a folder of `musicc map`; - for
    /// standard input. Several are joined by feature
    #[arg(required = true, value_name = "TABLE")]
    tables: Vec<PathBuf>,
    /// How to normalize
    #[arg(long, default_value = "musicc", ignore_case = true, value_parser = method_names())]
    method: String,
    #[command(flatten)]
    genes: Genes,
    /// Also write each sample's divisor to this file
    #[arg(long, value_name = "FILE")]
    factors: Option<PathBuf>,
    #[command(flatten)]
    output: OutputFile,
    /// Format of the result [default: by the name given to -o, else tsv]
    #[arg(long, ignore_case = true, value_parser = ["tsv", "csv", "biom"])]
    format: Option<String>,
    #[command(flatten)]
    seed: Seed,
    #[command(flatten)]
    reading: TableOptions,
}

/// What the user knows about the table's genes.
#[derive(Debug, clap::Args)]
pub struct Genes {
    /// Divide by gene length first: a file of ids and lengths, or builtin for usual KO lengths.
    /// none takes the table as corrected [default: as the markers show]
    #[arg(long, value_name = "FILE|builtin|none")]
    lengths: Option<PathBuf>,
    /// Single-copy marker genes, one id per line [default: 76 KOs, or 35 COGs]
    #[arg(long, value_name = "FILE")]
    markers: Option<PathBuf>,
    /// Numeric properties of genes, from which bias is learned [default: 35 of 3,912 KOs]
    #[arg(long, value_name = "FILE")]
    features: Option<PathBuf>,
}

impl Genes {
    pub fn read(&self) -> Result<Input> {
        let settings = Settings {
            markers: self.markers.as_deref().map(markers::read_list).transpose()?,
            features: self.features.as_deref().map(markers::read_features).transpose()?,
        };
        let lengths = Lengths::from_option(self.lengths.as_deref())?;
        Ok(Input { lengths, settings, ..Input::default() })
    }

    /// The values of the options, any of which may name a file.
    pub fn paths(&self) -> [Option<&PathBuf>; 3] {
        [&self.lengths, &self.markers, &self.features].map(Option::as_ref)
    }
}

/// Methods that need more than a table stay out of the help, and explain themselves when chosen.
fn method_names() -> PossibleValuesParser {
    PossibleValuesParser::new(registry::all().chain(registry::find("none")).map(|method| {
        PossibleValue::new(method.name()).help(method.summary).hide(Input::lacks(method).is_some())
    }))
}

/// The format that an option names, such as `csv`.
pub fn format_named(name: &str) -> Format {
    Format::for_path(Path::new(&format!(".{name}")))
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let method = registry::find(&args.method)?;
    let optional = args.genes.paths().into_iter().flatten().chain(&args.reading.ko_map);
    let inputs: Vec<_> = optional.chain(&args.tables).collect();
    let factors = args.factors.as_deref().map(|path| (path, Output::Headed("sample\tfactor")));
    args.output.check(factors, &inputs)?;

    let input = args.genes.read()?;
    let loaded = table::read_all(&args.tables, &args.reading.read_for(&args.tables, &input)?)?;
    if args.tables.len() > 1 {
        check(&[(args.output.path(), Output::Joined(loaded.table.samples()))], &inputs)?;
    }
    console::notes(&loaded.notes);
    let (loaded, factors) = input.normalize_file(loaded, method, args.seed.seed)?;
    console::notes(&loaded.notes);

    if args.factors.is_some() {
        let factors = factors.ok_or_else(|| {
            Usage(format!("{} has no single divisor per sample; leave out --factors", method.name))
        })?;
        let file = OutputFile { output: args.factors.clone() };
        let columns = Columns::of(loaded.table.samples().iter().zip(factors))
            .with("sample", |(name, _)| name)
            .with("factor", |(_, factor)| factor);
        file.write(|out| columns.write(out))?;
    }
    let format = args.format.as_deref().map(format_named);
    let format = format.or(args.output.output.as_deref().map(Format::for_path));
    Ok(args.output.write(|out| loaded.write(out, format.unwrap_or_default()))?)
}
