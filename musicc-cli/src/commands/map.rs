//! `musicc map`.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use musicc_core::{Error, Note, Result, Topic, Watch, io::is_stdin, table::Columns};
use musicc_map::{
    folder,
    index::Index,
    input::{self, Sample},
    search::Settings,
    tally::Tables,
};
use musicc_report::map::Source;

use super::overview::ReportOptions;
use crate::{
    args::{OutputFolder, Usage, write_stdout},
    console,
};

/// Map reads to KOs and copy numbers
///
/// Writes counts.tsv, abundance.tsv (per kilobase), copy_number.tsv with its 95% intervals,
/// lengths.tsv, summary.tsv, taxa.tsv (shares of the cells), by_taxon.tsv.gz (who carries each KO)
/// and report.html (which samples to trust). Run it again, with the same samples or more, to map
/// only what is new.
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  musicc map --index reference.idx reads/*.fastq.gz -o mapped",
    mut_arg("output", |output| output.required(false).required_unless_present("list"))
)]
pub struct Args {
    /// FASTA or FASTQ files, compressed or not, or - for standard input
    ///
    /// A sample is named by its file. Mates such as _R1 and _R2 are found, and lanes merge.
    #[arg(value_name = "READS", required_unless_present = "sheet", conflicts_with = "sheet")]
    reads: Vec<PathBuf>,
    /// Index from `musicc index`
    #[arg(long, value_name = "FILE", required_unless_present = "list")]
    index: Option<PathBuf>,
    /// Sample sheet with the columns sample, reads and, for pairs, mates
    #[arg(long, visible_alias = "sample-sheet", value_name = "FILE")]
    sheet: Option<PathBuf>,
    /// Name of the sample on standard input or, with --sheet, the one sample to map
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    sample: Option<String>,
    /// Files without a file of mates hold both reads of each pair in turn
    #[arg(long)]
    interleaved: bool,
    /// Search longer, to find more distant homologs
    #[arg(long)]
    sensitive: bool,
    /// Largest expected number of chance hits per read
    #[arg(long, value_name = "E", default_value_t = Settings::default().max_evalue, value_parser = evalue)]
    evalue: f64,
    /// Also list each read that got a KO
    #[arg(long, value_name = "FILE")]
    per_read: Option<PathBuf>,
    /// Only print each file and the sample that it belongs to
    #[arg(long, conflicts_with = "output")]
    list: bool,
    #[command(flatten)]
    out: Option<OutputFolder>,
    #[command(flatten)]
    report: ReportOptions,
}

pub fn evalue(text: &str) -> Result<f64, &'static str> {
    let value = text.parse().ok().filter(|value| (1e-100..=10.0).contains(value));
    value.ok_or("give a number from 1e-100 to 10")
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let (sheet, name) = (args.sheet.as_deref(), args.sample.as_deref());
    let samples = group(&args.reads, sheet, name, input::Kind::Reads, args.interleaved)?;
    let report = args.report.prepare(Source::Reads, || Ok(names(&samples)))?;
    let (Some(index_path), Some(out)) = (&args.index, &args.out) else {
        return Ok(write_stdout(|out| list(out, &samples))?);
    };
    let inputs = args.sheet.iter().chain(&args.report.metadata).chain([index_path]);
    let (index, inputs) = (Index::open(index_path)?, Vec::from_iter(inputs.cloned()));
    if !index.is_calibrated() {
        let text = "the index is of an older format, and is calibrated anew in each run; `musicc index OLD -o NEW` converts it";
        console::notes([Note::new(Topic::Method, text)]);
    }
    let settings = Settings { sensitive: args.sensitive, max_evalue: args.evalue };
    let to = out.destination(args.per_read.as_deref(), &inputs, &report);
    let watch = Watch(&console::watcher());
    let tables = folder::map(&index, &samples, (settings, args.interleaved), to, watch)?;
    announce(&tables, to.folder);
    Ok(())
}

pub fn names(samples: &[Sample]) -> Vec<String> {
    samples.iter().map(|sample| sample.name.clone()).collect()
}

/// Tells the user how the run went.
pub fn announce(tables: &Tables, folder: &Path) {
    let (reads, assigned) = (tables.summaries.iter())
        .fold((0.0, 0.0), |(reads, assigned), s| (reads + s.fragments, assigned + s.assigned));
    console::say(format_args!(
        "{:.1}% of {reads} reads in {} sample{} got a KO; the tables are in {}",
        100.0 * assigned / f64::max(reads, 1.0),
        tables.summaries.len(),
        if tables.summaries.len() == 1 { "" } else { "s" },
        folder.display()
    ));
    console::notes(tables.notes());
    console::say(format_args!("Report: {}", folder.join(folder::REPORT).display()));
}

fn list(out: &mut dyn Write, samples: &[Sample]) -> io::Result<()> {
    Columns::of(samples.iter().flat_map(|s| s.files().map(move |file| (&s.name, file))))
        .with("sample", |(name, _)| name)
        .with("file", |(_, file)| file.to_string_lossy())
        .write(out)
}

/// The samples of a sheet, or of files. `name` picks one of a sheet, or names that on standard
/// input, or else the only one.
pub fn group(
    files: &[PathBuf],
    sheet: Option<&Path>,
    name: Option<&str>,
    kind: input::Kind<'_>,
    interleaved: bool,
) -> anyhow::Result<Vec<Sample>> {
    let input::Grouped { mut samples, notes } = match sheet {
        Some(sheet) => input::read_sheet(sheet, kind)?,
        None => input::group(files, name, kind)?,
    };
    match (name, sheet, &mut samples[..]) {
        (Some(name), Some(sheet), _) => {
            samples.retain(|sample| sample.name == name);
            if samples.is_empty() {
                return Err(Error::invalid(format!("lists no sample {name:?}"))
                    .about(sheet)
                    .into());
            }
        }
        (Some(name), None, [only]) => name.clone_into(&mut only.name),
        (Some(_), None, _) if !files.iter().any(|path| is_stdin(path)) => {
            let message = "--sample names one sample, but the files make several";
            return Err(Usage(message.to_owned()).into());
        }
        _ => {}
    }
    console::notes(notes.into_iter().chain(input::doubts(&samples, kind, interleaved)?));
    Ok(samples)
}
