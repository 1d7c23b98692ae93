//! `musicc experiment`.

use std::path::PathBuf;

use itertools::Itertools;
use musicc_core::{Note, Watch, table::Columns};
use musicc_lab::{
    Runner, Unfinished,
    experiment::{self, Experiment},
    lab::Lab,
    spec::{Engine, Spec},
};
use musicc_report as report;
use musicc_report::Page;

use super::simulate::options;
use crate::{
    args::{OutputFolder, write_stdout},
    console,
};

/// Simulate, map, normalize and score, and write a report
///
/// By default this is the experiment of Figure 9 in the MUSiCC paper, on synthetic genomes. Options
/// override the spec. Run it again, even with an edited spec, to compute only what is new.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  musicc experiment -o out\n  \
    musicc experiment --genomes panel/ --reference others/ -o held-out\n  \
    musicc experiment out/spec.toml -o again")]
pub struct Args {
    /// The design, such as the spec.toml of an earlier run
    #[arg(value_name = "SPEC.toml")]
    spec: Option<PathBuf>,
    #[command(flatten)]
    folder: OutputFolder,
    /// Seed of all random draws [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Methods to score, separated by commas [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    methods: Vec<String>,
    /// Any key of a spec, as in --set 'community.cases.gained = 30'; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    #[command(flatten)]
    simulation: options::Overrides,
    #[command(flatten)]
    mapping: Mapping,
    #[command(flatten)]
    jobs: Jobs,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Mapping")]
struct Mapping {
    /// Folder of genomes, or index, to map to [default: the panel's own genomes]
    #[arg(long, value_name = "DIR_OR_INDEX")]
    reference: Option<PathBuf>,
    /// Map to synthetic relatives of the panel or, for real genomes, to half of the panel
    #[arg(long, conflicts_with = "reference")]
    held_out: bool,
    /// Mean share of residues at which synthetic relatives differ
    #[arg(long, value_name = "SHARE")]
    divergence: Option<f64>,
    /// Skip the opposite setting (held out, or in the reference), which takes about half the time
    #[arg(long)]
    no_comparison: bool,
    /// Use the slower search that finds more distant homologs
    #[arg(long)]
    sensitive: bool,
    /// Map every sample's reads, or map each genome once and draw the counts [default: reads]
    #[arg(long, value_name = "reads|counts")]
    engine: Option<Engine>,
    /// How many times the count engine's reads cover each genome [default: 16, or more if taxa shift]
    #[arg(long, value_name = "TIMES")]
    profile_coverage: Option<f64>,
}

#[derive(Debug, clap::Args)]
#[group(multiple = false)]
#[command(next_help_heading = "Separate jobs")]
struct Jobs {
    /// Only list the jobs; nothing is written
    #[arg(long)]
    list_jobs: bool,
    /// Only run this job; jobs may share the folder and run at the same time
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    job: Option<u32>,
    /// Only merge the finished jobs into the tables and the report
    #[arg(long)]
    merge: bool,
}

impl Args {
    fn spec(&self) -> musicc_core::Result<Spec> {
        let mut spec = self.spec.as_deref().map_or_else(|| Ok(Spec::default()), Spec::read)?;
        spec = self.set.iter().try_fold(spec, |spec, text| spec.with(text))?;
        self.simulation.apply(&mut spec.panel, &mut spec.community, &mut spec.sequencing);
        spec.seed = self.seed.unwrap_or(spec.seed);
        if !self.methods.is_empty() {
            spec.methods.clone_from(&self.methods);
        }
        let Mapping { reference, held_out, divergence, no_comparison, sensitive, .. } =
            &self.mapping;
        if reference.is_some() || *held_out {
            (spec.reference.path, spec.reference.held_out) = (reference.clone(), *held_out);
        }
        spec.reference.divergence = divergence.unwrap_or(spec.reference.divergence);
        spec.reference.compare &= !no_comparison;
        spec.mapper.sensitive |= sensitive;
        spec.engine = self.mapping.engine.unwrap_or(spec.engine);
        spec.profile_coverage = self.mapping.profile_coverage.or(spec.profile_coverage);
        Ok(spec)
    }
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let (spec, watcher) = (args.spec()?, console::watcher());
    let runner = Runner {
        force: args.folder.force,
        watch: Watch(&watcher),
        spec_file: args.spec.as_deref(),
        entries: &[Page::FILE_NAME, Page::FIGURE_FOLDER],
        ..Runner::new(&args.folder.output)
    };
    match (spec.lab.is_some(), &args.jobs) {
        (true, jobs) => run_lab(&Lab::new(&spec)?, &runner, jobs),
        (_, Jobs { list_jobs: true, .. }) => {
            list_jobs("sample", &experiment::jobs(&spec, &runner)?)
        }
        (_, &Jobs { job: Some(job), .. }) => {
            Ok(experiment::run_job(&spec, &runner, job as usize).map(console::notes)?)
        }
        (_, Jobs { merge: true, .. }) => present(experiment::merge(&spec, &runner)?),
        _ => present(experiment::run(&spec, &runner)?),
    }
}

fn present(run: Unfinished<Experiment>) -> anyhow::Result<()> {
    let (Experiment { evaluations, notes, .. }, report) = publish(run, report::experiment::page)?;
    console::notes(notes);
    console::notes(
        evaluations[0].fits.unscored().map(|(method, why)| Note::from(why.clone()).of(method)),
    );
    let table =
        evaluations.iter().map(|e| report::experiment::score_grid(e).plain_text()).join("\n");
    write_stdout(|out| {
        writeln!(out, "{table}* no unit; scaled by the best constant for each error")
    })?;
    console::say(format_args!("Report: {}", report.display()));
    fail_if_any(evaluations.iter().flat_map(|evaluation| evaluation.fits.failed()))
}

fn run_lab(lab: &Lab, runner: &Runner<'_>, jobs: &Jobs) -> anyhow::Result<()> {
    let run = match *jobs {
        Jobs { list_jobs: true, .. } => {
            return list_jobs("run", &lab.jobs().into_iter().map(|job| job.name).collect_vec());
        }
        Jobs { job: Some(job), .. } => return Ok(lab.run_job(runner, job as usize)?),
        Jobs { merge: true, .. } => lab.merge(runner)?,
        Jobs { .. } => lab.run(runner)?,
    };
    let (results, report) = publish(run, report::lab::page)?;
    console::remarks(results.notes());
    if let Some(grid) = report::lab::headline_grid(&results) {
        write_stdout(|out| out.write_all(grid.plain_text().as_bytes()))?;
    }
    console::say(format_args!("Report: {}", report.display()));
    fail_if_any(results.findings.iter().flat_map(|findings| &findings.failed))
}

/// Adds the report and finishes the folder. Gives the results, and the report's path.
fn publish<T>(run: Unfinished<T>, page: impl Fn(&T) -> Page) -> anyhow::Result<(T, PathBuf)> {
    let report = run.out.path().join(Page::FILE_NAME);
    page(&run.results).write(&run.out)?;
    Ok((run.finish()?, report))
}

fn list_jobs(kind: &str, names: &[String]) -> anyhow::Result<()> {
    let jobs = Columns::of((1_usize..).zip(names)).with("job", |job| job.0).with(kind, |job| job.1);
    Ok(write_stdout(|out| jobs.write(out))?)
}

fn fail_if_any<'a>(failed: impl Iterator<Item = &'a String>) -> anyhow::Result<()> {
    let failed = failed.unique().join(", ");
    anyhow::ensure!(failed.is_empty(), "{failed} failed; all other results were written");
    Ok(())
}
