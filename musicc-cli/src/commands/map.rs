//! `musicc map`.

pub mod plan;

use std::{
    fs,
    io::{self, Write},
    path::{self, Path, PathBuf},
};

use musicc_core::{
    Error, Result,
    io::{Manifest, OutDir, Run, is_stdin, refuse_overwrite, write_atomic},
    table::Columns,
};
use musicc_map::{
    index::Index,
    input::{self, Reader, Sample},
    mapper::{Mapper, PerRead},
    search::Settings,
    tally::{Catalog, Profile, Tables, Tally},
};
use rayon::prelude::*;

use self::plan::{Plan, Planned, TALLIES, index_id};
use crate::{
    args::{OutputFolder, Usage, write_stdout},
    console,
};

/// Map reads to KOs and copy numbers
///
/// Writes counts.tsv, abundance.tsv (per kilobase), copy_number.tsv with its 95% intervals,
/// lengths.tsv and summary.tsv. Run the same command again to resume after the finished samples.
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
}

pub fn evalue(text: &str) -> Result<f64, &'static str> {
    let value = text.parse().ok().filter(|value| (1e-100..=10.0).contains(value));
    value.ok_or("give a number from 1e-100 to 10")
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let samples = samples(args)?;
    let (Some(index_path), Some(folder)) = (&args.index, &args.out) else {
        return Ok(write_stdout(|out| list(out, &samples))?);
    };
    let index = Index::open(index_path)?;
    let plan = Plan {
        index: index_id(&index),
        sensitive: args.sensitive,
        evalue: args.evalue,
        interleaved: args.interleaved,
        samples: samples.iter().map(Planned::new).collect::<Result<_>>()?,
    };
    let mut inputs: Vec<_> = samples.iter().flat_map(Sample::files).map(Path::to_owned).collect();
    inputs.extend(args.sheet.iter().chain([index_path]).cloned());
    let entries = [&Tables::FILES[..], &[TALLIES]].concat();
    if let Some(path) = &args.per_read {
        refuse_overwrite(path, &inputs)?;
        refuse_result_name(path, &folder.output)?;
    }
    let run = Run { command: "map", parameters: &plan, entries: &entries, inputs: &inputs };
    let retries = plan.retries(&folder.output);
    let out = OutDir::open(&folder.output, &run, folder.force || retries)?;
    let settings = Settings { sensitive: args.sensitive, max_evalue: args.evalue };
    let job = Job {
        mapper: Mapper::new(&index, settings),
        catalog: Catalog::of_index(&index)?,
        per_read: args.per_read.as_deref().map(PerRead::create).transpose()?,
        resumes: out.is_resumed() || retries,
        plan: &plan,
        out: &out,
    };
    let progress = console::progress("Mapping samples", samples.len() as u64);
    let profile = |(sample, planned)| job.profile(sample, planned).inspect(|_| progress.inc(1));
    // Samples run side by side, so that many threads need not wait on one decompressor. A list of
    // reads, and pipes that one program fills in turn, need them in order.
    let in_order = job.per_read.is_some() || plan.samples.iter().any(|s| s.modified.is_none());
    let profiles: Vec<Profile> = if in_order {
        samples.iter().zip(&plan.samples).map(profile).collect::<Result<_>>()?
    } else {
        samples.par_iter().zip(&plan.samples).with_max_len(1).map(profile).collect::<Result<_>>()?
    };
    progress.finish_and_clear();
    job.per_read.map(PerRead::commit).transpose()?;
    Ok(publish(&Tables::new(&job.catalog, &profiles)?, out)?)
}

/// Writes the tables, ends the run, and tells the user how it went.
pub fn publish(tables: &Tables, out: OutDir) -> Result<()> {
    tables.write(&out)?;
    let folder = out.path().to_owned();
    out.finish()?;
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
    Ok(())
}

fn samples(args: &Args) -> anyhow::Result<Vec<Sample>> {
    group(
        &args.reads,
        args.sheet.as_deref(),
        args.sample.as_deref(),
        input::Kind::Reads,
        args.interleaved,
    )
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
    console::notes(notes.into_iter().chain(input::doubts(&samples, kind, interleaved)));
    Ok(samples)
}

/// The list of reads may lie in the output folder, but not under the name of another result.
pub fn refuse_result_name(per_read: &Path, folder: &Path) -> Result<()> {
    let resolve = |path: &Path| fs::canonicalize(path).or_else(|_| path::absolute(path)).ok();
    let mut results = Tables::FILES.into_iter().chain([Manifest::FILE_NAME, TALLIES]);
    if results.any(|name| resolve(&folder.join(name)) == resolve(per_read)) {
        return Err(Error::in_file(per_read, "another result has this name; choose another"));
    }
    Ok(())
}

struct Job<'a> {
    mapper: Mapper<'a>,
    catalog: Catalog,
    per_read: Option<PerRead>,
    resumes: bool,
    plan: &'a Plan,
    out: &'a OutDir,
}

impl Job<'_> {
    fn profile(&self, sample: &Sample, planned: &Planned) -> Result<Profile> {
        let path = self.out.claim(&self.plan.tally_name(planned))?;
        let tally = match self.finished(&path, planned) {
            Some(tally) => {
                console::remarks([format_args!("{} is already mapped", sample.name)]);
                tally
            }
            None => {
                let reader = Reader::new(sample, self.plan.interleaved);
                let per_read = self.per_read.as_ref().map(|list| (list, sample.name.as_str()));
                let tally = self.mapper.map_files(reader, per_read)?;
                write_atomic(&path, |out| tally.write(out))?;
                tally
            }
        };
        Ok(Profile::new(&sample.name, &tally, &self.catalog))
    }

    /// The tally of an earlier attempt, if it is whole and the reads have not changed since.
    fn finished(&self, path: &Path, planned: &Planned) -> Option<Tally> {
        let saved = fs::metadata(path).ok()?.modified().ok()?;
        let usable = self.resumes && self.per_read.is_none() && planned.modified? < saved;
        usable.then(|| Tally::read(path, &self.catalog).ok())?
    }
}
