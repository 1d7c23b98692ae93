//! `musicc experiment`.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use musicc_core::{Watch, table::Columns};
use musicc_lab::{
    experiment::{self, Options, Outcome, Stage},
    lab::Lab,
    spec::Spec,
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
/// override the spec. An interrupted run resumes from its finished samples.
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
    #[command(flatten)]
    simulation: options::Options,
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
}

#[derive(Debug, clap::Args)]
#[group(multiple = false)]
#[command(next_help_heading = "Separate jobs")]
struct Jobs {
    /// Only prepare the folder and list the jobs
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
        self.simulation.apply(&mut spec.panel, &mut spec.community, &mut spec.sequencing);
        spec.seed = self.seed.unwrap_or(spec.seed);
        if !self.methods.is_empty() {
            spec.methods.clone_from(&self.methods);
        }
        let Mapping { reference, held_out, divergence, no_comparison, sensitive } = &self.mapping;
        if reference.is_some() || *held_out {
            (spec.reference.path, spec.reference.held_out) = (reference.clone(), *held_out);
        }
        spec.reference.divergence = divergence.unwrap_or(spec.reference.divergence);
        spec.reference.compare &= !no_comparison;
        spec.mapper.sensitive |= sensitive;
        Ok(spec)
    }
}

impl Jobs {
    fn stage(&self) -> Stage {
        match *self {
            Self { list_jobs: true, .. } => Stage::Plan,
            Self { job: Some(job), .. } => Stage::Sample(job as usize - 1),
            Self { merge: true, .. } => Stage::Merge,
            Self { .. } => Stage::All,
        }
    }
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let (spec, stage, dir) = (args.spec()?, args.jobs.stage(), &args.folder.output);
    let (entries, watcher) = (&[Page::FILE_NAME, Page::FIGURE_FOLDER], console::watcher());
    let options = Options {
        force: args.folder.force,
        watch: Watch(&watcher),
        entries,
        spec_file: args.spec.as_deref(),
    };
    if let Some(design) = &spec.lab {
        return run_lab(&Lab::new(&spec, design, options.spec_file)?, dir, options, stage);
    }
    let outcome = experiment::run(&spec, dir, options, stage)?;
    let page = (!outcome.evaluations.is_empty()).then(|| report::experiment::page(&outcome));
    let Outcome { plan, evaluations, out } = outcome;
    if let Some(page) = page {
        page.write(&out)?;
        out.finish()?;
    }
    console::notes(&plan.notes);
    if stage == Stage::Plan {
        list_jobs("sample", plan.simulation.sample_names())?;
    }
    if let Some(requested) = evaluations.first() {
        console::remarks(requested.scores.iter().filter_map(|scored| {
            Some(format!("{}: {}", scored.method, scored.score.as_ref().err()?))
        }));
        let table = report::experiment::score_grid(&evaluations).plain_text();
        write_stdout(|out| {
            writeln!(out, "{table}* no unit; scaled by one constant for the error")
        })?;
        console::say(format_args!("Report: {}", dir.join(Page::FILE_NAME).display()));
    }
    fail_if_any(evaluations.iter().flat_map(|evaluation| &evaluation.failed))
}

fn run_lab(lab: &Lab, dir: &Path, options: Options<'_>, stage: Stage) -> anyhow::Result<()> {
    let results = lab.run(dir, options, stage)?;
    if stage == Stage::Plan {
        list_jobs("run", lab.jobs().into_iter().map(|job| job.name))?;
    }
    let Some((results, out)) = results else { return Ok(()) };
    report::lab::page(&results).write(&out)?;
    out.finish()?;
    console::remarks(results.notes());
    if let Some(grid) = report::lab::headline_grid(&results) {
        write_stdout(|out| out.write_all(grid.plain_text().as_bytes()))?;
    }
    console::say(format_args!("Report: {}", dir.join(Page::FILE_NAME).display()));
    fail_if_any(results.findings.iter().flat_map(|findings| &findings.failed))
}

fn list_jobs(kind: &str, names: impl IntoIterator<Item = String>) -> musicc_core::Result<()> {
    let names = Vec::from_iter(names);
    write_stdout(|out| {
        Columns::of(names.iter().zip(1_usize..))
            .with("job", |(_, job)| job)
            .with(kind, |(name, _)| name)
            .write(out)
    })
}

fn fail_if_any<'a>(failed: impl Iterator<Item = &'a String>) -> anyhow::Result<()> {
    let failed = failed.unique().join(", ");
    anyhow::ensure!(failed.is_empty(), "{failed} failed; all other results were written");
    Ok(())
}
