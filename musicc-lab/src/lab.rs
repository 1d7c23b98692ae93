//! The lab: many experiments from one spec, over sweeps and replicate seeds.
//!
//! Each sweep point and seed is a *run*: an ordinary experiment in a folder of its own, which is
//! then reduced to a few measures. Merging reads only those, so one process and separate jobs give
//! the same bytes.

pub mod analysis;
mod design;
mod findings;

mod results;
mod sweep;

use std::path::{Path, PathBuf};

use itertools::Itertools;
use musicc_core::{
    Error, Result,
    genome::read_genomes,
    io::{Manifest, OutDir},
};

pub use design::{Combine, Design};
pub use findings::Findings;
pub use results::{Results, Summary};
pub use sweep::{Point, Series, Sweep};

use crate::{
    experiment::{
        self, Options, Stage,
        identity::{Checksums, Identity, checksums, mapper_files},
    },
    spec::Spec,
};

const RUNS: &str = "runs";
const MEASURES: &str = "measures";
const RESULTS: &str = "results.tsv";
const SUMMARY: &str = "summary.tsv";

/// A checked lab spec, expanded into its runs.
#[derive(Debug)]
pub struct Lab {
    /// The resolved spec, without its `[lab]` table.
    pub base: Spec,
    /// That table.
    pub design: Design,
    /// The sweep's points.
    pub sweep: Sweep,
    inputs: Checksums,
}

/// One experiment of a lab.
#[derive(Debug, Clone)]
pub struct Job {
    /// The name of its folder in `runs/`.
    pub name: String,
    /// The index of its sweep point.
    pub point: usize,
    /// Its seed.
    pub seed: u64,
}

impl Lab {
    /// Checks every run of `design` over `spec`. Swept paths start at the folder of `spec_file`.
    pub fn new(spec: &Spec, design: &Design, spec_file: Option<&Path>) -> Result<Self> {
        let mut base = Spec { lab: None, ..spec.clone() }.resolve()?;
        base.reference.compare = false;
        let design =
            design.resolve(&base, spec_file.and_then(Path::parent).unwrap_or(Path::new("")))?;
        let sweep = Sweep::new(&base, &design)?;
        let inputs = checksums(input_files(&base, &sweep)?)?;
        Ok(Self { base, design, sweep, inputs })
    }

    /// The runs: each point's seeds in turn. All points have the same seeds.
    pub fn jobs(&self) -> Vec<Job> {
        let digits = self.sweep.points.len().to_string().len();
        let job = |(point, replicate): (usize, usize)| {
            let seed = self.base.seed.wrapping_add(replicate as u64);
            Job { name: format!("point-{:0digits$}-seed-{seed}", point + 1), point, seed }
        };
        itertools::iproduct!(0..self.sweep.points.len(), 0..self.design.seeds).map(job).collect()
    }

    /// Does one stage in the folder `dir`. [`Stage::Sample`] stands for the job at that index.
    pub fn run(
        &self,
        dir: &Path,
        options: Options<'_>,
        stage: Stage,
    ) -> Result<Option<(Results<'_>, OutDir)>> {
        let jobs = self.jobs();
        let wanted = match stage {
            Stage::All => 0..jobs.len(),
            Stage::Plan | Stage::Merge => 0..0,
            Stage::Sample(job) if job < jobs.len() => job..job + 1,
            Stage::Sample(job) => {
                return Err(Error::invalid(format!(
                    "there is no job {}; this lab has jobs 1 to {}",
                    job + 1,
                    jobs.len()
                )));
            }
        };
        let spec = Spec { lab: Some(self.design.clone()), ..self.base.clone() };
        let identity = Identity { spec: &spec, inputs: &self.inputs };
        let out = identity.claim(dir, &[RUNS, MEASURES, RESULTS, SUMMARY], options)?;
        for number in wanted {
            let job = &jobs[number];
            // What an external command does may have changed, or it may no longer fail.
            let is_final = self.base.external.is_empty() && self.base.external_mapper.is_empty();
            let is_done =
                is_final && self.saved(job, &out)?.is_some() && self.folder(job, &out).is_dir();
            let name = format!("Run {} of {}: {}", number + 1, jobs.len(), self.describe(job));
            options.watch.start(name, u64::from(!is_done), u64::from(is_done))?;
            if !is_done {
                self.run_job(job, &out, options)?;
            }
        }
        if !matches!(stage, Stage::All | Stage::Merge) {
            return Ok(None);
        }
        let findings = jobs.iter().enumerate().map(|(number, job)| self.collect(number, job, &out));
        let results = Results::new(self, findings.collect::<Result<_>>()?);
        out.write(RESULTS, |w| results.write(w))?;
        out.write(SUMMARY, |w| results.write_summary(w))?;
        Ok(Some((results, out)))
    }

    /// A job's settings in words.
    pub fn describe(&self, job: &Job) -> String {
        let settings = self.sweep.settings(job.point).chain([format!("seed {}", job.seed)]);
        itertools::join(settings, ", ")
    }

    fn run_job(&self, job: &Job, out: &OutDir, options: Options<'_>) -> Result<()> {
        let options = Options { spec_file: None, ..options };
        let outcome =
            experiment::run(&self.spec(job), &self.folder(job, out), options, Stage::All)?;
        Findings::new(&outcome, &self.design, self.fingerprint(job)?)?
            .save(&out.claim(&measures_file(job))?)?;
        outcome.out.finish()
    }

    /// A finished job's findings. Its files join the lab's manifest, so that `--force` clears them.
    fn collect(&self, number: usize, job: &Job, out: &OutDir) -> Result<Findings> {
        let findings = self.saved(job, out)?.ok_or_else(|| {
            Error::in_file(
                out.path(),
                format!("job {} ({}) is not finished; run it with --job {0}", number + 1, job.name),
            )
        })?;
        out.claim(&measures_file(job))?;
        let folder = self.folder(job, out);
        let files =
            Manifest::read(&folder).into_iter().flat_map(|manifest| manifest.checksums.into_keys());
        for file in
            files.chain([Manifest::FILE_NAME.to_owned()]).filter(|file| folder.join(file).is_file())
        {
            out.claim(&format!("{RUNS}/{}/{file}", job.name))?;
        }
        Ok(findings)
    }

    fn saved(&self, job: &Job, out: &OutDir) -> Result<Option<Findings>> {
        Ok(Findings::load(&out.path().join(measures_file(job)), &self.fingerprint(job)?))
    }

    fn spec(&self, job: &Job) -> Spec {
        Spec { seed: job.seed, ..self.sweep.points[job.point].spec.clone() }
    }

    fn folder(&self, job: &Job, out: &OutDir) -> PathBuf {
        out.path().join(RUNS).join(&job.name)
    }

    /// Identifies all that decides a job's findings: those with another fingerprint are never used.
    fn fingerprint(&self, job: &Job) -> Result<String> {
        let spec = Spec { lab: Some(self.design.clone()), ..self.spec(job) };
        Identity { spec: &spec, inputs: &self.inputs }.fingerprint()
    }
}

/// The files that any run reads.
fn input_files(base: &Spec, sweep: &Sweep) -> Result<Vec<PathBuf>> {
    let specs = sweep.points.iter().map(|point| &point.spec);
    let paths = specs
        .flat_map(|spec| [&spec.panel.genomes, &spec.community.abundances, &spec.reference.path]);
    let mut files: Vec<_> = mapper_files(base).collect();
    for path in paths.flatten().unique() {
        files.extend(if path.is_dir() { read_genomes(path)?.files } else { vec![path.clone()] });
    }
    Ok(files)
}

fn measures_file(job: &Job) -> String {
    format!("{MEASURES}/{}.json", job.name)
}
