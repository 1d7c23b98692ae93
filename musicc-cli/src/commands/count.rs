//! `musicc count`.

use std::path::PathBuf;

use clap::ArgGroup;
use musicc_core::{
    Result,
    genome::{Labels, read_proteomes},
    io::Access,
};
use musicc_map::{
    folder::{Report, each_sample, publish},
    index::Index,
    input::{Kind, Sample},
    mapper::PerRead,
    tabular::{Columns, Counted, Counter, Settings, Subjects},
    tally::Profile,
};
use musicc_report::map::Source;
use serde_json::json;

use super::{
    map::{announce, evalue, group, names},
    overview::ReportOptions,
};
use crate::{
    args::{OutputFolder, Usage},
    console,
};

/// Turn another aligner's hits into KO tables
///
/// Reads the tabular output of DIAMOND, BLAST or MMseqs2, and writes the tables of `musicc map`. A
/// read goes to the proteins with its best bit score, split evenly between them.
#[derive(Debug, clap::Args)]
#[command(
    group = ArgGroup::new("reference").required(true).multiple(true),
    after_help = "Examples:\n  musicc count hits/*.m8 --index reference.idx -o counted\n  musicc count hits/*.m8 --ko-map kofam.txt --proteins genes.faa -o counted"
)]
pub struct Args {
    /// Files of hits, compressed or not, or - for standard input
    ///
    /// A sample is named by its file. Mates such as _R1 and _R2 are found, and lanes merge.
    #[arg(value_name = "HITS", required_unless_present = "sheet", conflicts_with = "sheet")]
    hits: Vec<PathBuf>,
    /// Sample sheet with the columns sample, hits and, for pairs, mates
    #[arg(long, visible_alias = "sample-sheet", value_name = "FILE")]
    sheet: Option<PathBuf>,
    /// Index of the proteins that were searched
    #[arg(long, value_name = "FILE", group = "reference", conflicts_with_all = ["ko_map", "proteins"])]
    index: Option<PathBuf>,
    /// The proteins' labels, in any form that `musicc index` reads; without --proteins, the hits
    /// need an slen column
    #[arg(long, value_name = "FILE", group = "reference")]
    ko_map: Option<PathBuf>,
    /// The proteins that were searched, or their genomes; may be repeated
    #[arg(long, value_name = "FILE", group = "reference")]
    proteins: Vec<PathBuf>,
    /// Names of the columns, as given to the aligner [default: the file's header, or std]
    #[arg(long, value_name = "NAMES")]
    columns: Option<String>,
    /// Ignore hits with a larger e-value
    #[arg(long, value_name = "E", default_value_t = Settings::default().max_evalue, value_parser = evalue)]
    evalue: f64,
    /// Name of the sample on standard input or, with --sheet, the one sample to count
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    sample: Option<String>,
    /// Files without a file of mates hold both reads of each pair, under different names
    #[arg(long)]
    interleaved: bool,
    /// Also list each read that got a KO
    #[arg(long, value_name = "FILE")]
    per_read: Option<PathBuf>,
    #[command(flatten)]
    out: OutputFolder,
    #[command(flatten)]
    report: ReportOptions,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let columns = args.columns.as_deref().map(str::parse::<Columns>).transpose();
    let columns = columns.map_err(|e| Usage(format!("--columns: {e}")))?;
    let settings = Settings { columns, max_evalue: args.evalue, is_interleaved: args.interleaved };
    let (sheet, kind) = (args.sheet.as_deref(), Kind::Hits(settings.columns.as_ref()));
    let samples = group(&args.hits, sheet, args.sample.as_deref(), kind, args.interleaved)?;
    let report = args.report.prepare(Source::Hits, || Ok(names(&samples)))?;
    let count = |subjects: &Subjects<'_>, files: &[PathBuf]| {
        count_samples(args, &samples, Counter { subjects, settings: &settings }, files, &report)
    };
    Ok(match (&args.index, &args.ko_map) {
        (Some(path), _) => count(&Subjects::of_index(&Index::open(path)?)?, args.index.as_slice()),
        (_, Some(path)) if args.proteins.is_empty() => {
            count(&Subjects::of_labels(&Labels::read(path)?), args.ko_map.as_slice())
        }
        _ => {
            let reference = read_proteomes(&args.proteins, args.ko_map.as_slice())?;
            console::notes(&reference.notes);
            count(&Subjects::of_proteomes(&reference.members), &reference.files)
        }
    }?)
}

fn count_samples(
    args: &Args,
    samples: &[Sample],
    counter: Counter<'_>,
    reference: &[PathBuf],
    report: Report<'_>,
) -> Result<()> {
    let identify = |sample: &Sample| Ok(format!("{} {:016x}", sample.name, sample.fingerprint()?));
    let parameters = json!({
        "samples": samples.iter().map(identify).collect::<Result<Vec<_>>>()?,
        "reference": format!("{:016x}", counter.subjects.checksum()),
        "columns": args.columns,
        "evalue": args.evalue,
        "interleaved": args.interleaved,
    });
    let inputs =
        Vec::from_iter(reference.iter().chain(&args.sheet).chain(&args.report.metadata).cloned());
    let to = args.out.destination(args.per_read.as_deref(), &inputs, report);
    let (out, per_read) = to.open("count", &parameters, samples, Access::new(to.force))?;
    let catalog = counter.subjects.catalog();
    let results = each_sample(samples, per_read.is_some(), |at| {
        let Counted { tally, notes } = counter.count(&samples[at], per_read.as_ref())?;
        Ok((Profile::with_taxa(&samples[at].name, &tally, catalog), notes))
    })?;
    let (profiles, notes): (Vec<_>, Vec<_>) = results.into_iter().unzip();
    console::notes(notes.iter().flatten());
    console::remarks(["read totals cover only the reads that the hits list"]);
    per_read.map(PerRead::commit).transpose()?;
    let tables = publish(catalog, &profiles, report, out)?;
    announce(&tables, to.folder);
    console::notes(tables.note_on_taxa("the hits lack identities; ask the aligner for pident"));
    Ok(())
}
