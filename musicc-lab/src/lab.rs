//! The lab: many experiments from one spec, over sweeps and replicate seeds.
//!
//! Each sweep point and seed is a *run*: an ordinary experiment in a folder of its own, which is
//! then reduced to a few measures. Merging reads only those, so one process and separate jobs give
//! the same bytes. All runs share one store.
//!
//! The user's own methods and tests are added to the finished run, and measured apart from it. What
//! they do may have changed at any time, so they are done anew, while the rest is done once.

pub mod analysis;
mod findings;
mod results;
mod saved;
mod sweep;

use std::fs;

use itertools::Itertools;
use musicc_core::{Cause, Error, Remedy, Result, io::OutDir};

use crate::bench::{MEASURES, RUNS};

pub use findings::Findings;
pub(crate) use findings::Part;
pub use results::{Results, Summary};
pub use saved::SavedRun;
pub use sweep::{Point, Series, Sweep};

use crate::{
    Runner, Spec, Unfinished,
    bench::{Bench, STORE},
    experiment::{self, Addition},
    runner::{Claim, Stage},
    spec::{Design, Setting},
};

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
    /// Checks every run of the spec. Without a `[lab]` table, it has the default replicates.
    pub fn new(spec: &Spec) -> Result<Self> {
        let mut base =
            Spec { lab: Some(spec.lab.clone().unwrap_or_default()), ..spec.clone() }.resolve()?;
        let design = base.lab.take().unwrap_or_default();
        let sweep = Sweep::new(&base, &design)?;
        let has_cases = sweep.points.iter().any(|point| point.spec.community.cases.is_some());
        if let Some(test) = base.external_test.first().filter(|_| !has_cases) {
            return Err(Error::invalid(format!(
                "the external test {:?} has no groups to compare; add `[community.cases]`",
                test.name
            )));
        }
        Ok(Self { sweep, base, design })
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

    /// Does every run that is not yet done, and merges them.
    pub fn run(&self, runner: &Runner<'_>) -> Result<Unfinished<Results<'_>>> {
        let bench = Bench::new(&self.whole(), runner, Stage::All)?;
        let out = self.run_stage(&bench, Stage::All)?;
        self.write(&bench, self.findings(&bench)?, out)
    }

    /// Does the run of this number, counted from 1. Such jobs may share the folder and run at once.
    pub fn run_job(&self, runner: &Runner<'_>, job: usize) -> Result<()> {
        self.run_stage(&Bench::new(&self.whole(), runner, Stage::Job(job))?, Stage::Job(job))
            .map(drop)
    }

    /// Merges the runs. Every job must be done.
    pub fn merge(&self, runner: &Runner<'_>) -> Result<Unfinished<Results<'_>>> {
        let bench = Bench::new(&self.whole(), runner, Stage::Merge)?;
        self.write(&bench, self.findings(&bench)?, self.run_stage(&bench, Stage::Merge)?)
    }

    fn run_stage(&self, bench: &Bench<'_>, stage: Stage) -> Result<OutDir> {
        let (jobs, runner, whole) = (self.jobs(), bench.runner, self.whole());
        let wanted = stage.among(jobs.len())?;
        let dir = runner.folder;
        // Claiming the folder for an edited spec removes its results, so faults must show before that.
        for job in jobs[wanted.clone()].iter().unique_by(|job| job.point) {
            let at = self.sweep.settings(job.point).join(", ");
            experiment::check(bench, &self.spec(job)).map_err(|error| {
                if at.is_empty() {
                    error
                } else {
                    error.after(format_args!("`lab.sweep` at {at}: "))
                }
            })?;
        }
        let claim =
            Claim { dir, results: &[RESULTS, SUMMARY], stores: &[STORE, RUNS, MEASURES], stage };
        let out = runner.claim(&whole, &bench.inputs, &claim)?;
        // Runs on one reference follow each other, so that its index is built once.
        let reference = |&at: &usize| {
            bench.index_key(&self.spec(&jobs[at]), Setting::requested(&self.spec(&jobs[at])))
        };
        for at in wanted.into_group_map_by(reference).into_values().sorted().flatten() {
            let job = &jobs[at];
            let settings =
                self.sweep.settings(job.point).chain([format!("seed {}", job.seed)]).join(", ");
            self.run_one(
                bench,
                job,
                format!("Run {} of {}: {settings}", at + 1, jobs.len()),
                &out,
            )?;
        }
        Ok(out)
    }

    fn run_one(&self, bench: &Bench<'_>, job: &Job, name: String, out: &OutDir) -> Result<()> {
        let (runner, spec, design) = (bench.runner, self.spec(job), self.design_of(job));
        let folder = runner.folder.join(job.folder());
        // A mapper of the user's may have changed, or may no longer fail.
        let is_done = spec.external_mapper.is_empty()
            && self.saved(bench, job, Part::BuiltIn)?.is_some()
            && runner.has_finished(&spec, &bench.inputs, &folder)?;
        let is_due = |part: &Part| !is_done || *part == Part::Own;
        let parts = self.parts(runner).iter().copied().filter(is_due).collect_vec();
        runner.watch.start(name, u64::from(!parts.is_empty()), u64::from(parts.is_empty()))?;
        if !parts.is_empty() {
            out.reopen()?;
        }
        // If this run is cut short, the old measures must not vouch for its folder.
        parts.iter().for_each(|&part| _ = fs::remove_file(runner.folder.join(job.measures(part))));
        for part in parts {
            bench.store.take_used();
            let fingerprint = findings::fingerprint(part, &spec, &design, bench)?;
            let findings = match part {
                Part::BuiltIn => {
                    let run =
                        experiment::run_on(bench, &spec.without_own(), &[], &folder, Stage::All);
                    Findings::of_run(&run?.finish()?, &design, fingerprint, bench)?
                }
                Part::Own => {
                    let addition = Addition::new(bench, &spec, &folder)?;
                    let findings =
                        Findings::new(addition.outcome(), &spec, &design, fingerprint, bench)?;
                    addition.write().map(|()| findings)?
                }
            };
            out.create(&job.measures(part))?.fill(|w| Ok(serde_json::to_writer(w, &findings)?))?;
        }
        Ok(())
    }

    fn parts(&self, runner: &Runner<'_>) -> &'static [Part] {
        if runner.has_own(&self.base) { &[Part::BuiltIn, Part::Own] } else { &[Part::BuiltIn] }
    }

    /// The findings of one part of a run, if they are saved.
    fn saved(&self, bench: &Bench<'_>, job: &Job, part: Part) -> Result<Option<Findings>> {
        let fingerprint =
            findings::fingerprint(part, &self.spec(job), &self.design_of(job), bench)?;
        Ok(Findings::load(&bench.runner.folder.join(job.measures(part)), &fingerprint))
    }

    fn findings(&self, bench: &Bench<'_>) -> Result<Vec<Findings>> {
        let dir = bench.runner.folder;
        let jobs = self.jobs();
        let own = jobs.iter().map(|job| {
            let parts = self.parts(bench.runner).iter().map(|&part| self.saved(bench, job, part));
            let parts = parts.collect::<Result<Option<Vec<_>>>>()?;
            Ok(parts.and_then(|parts| parts.into_iter().reduce(Findings::with)))
        });
        let own: Vec<_> = own.collect::<Result<_>>()?;
        let has_new = own.iter().any(Option::is_some);
        let load = |(job, found, number): (&Job, Option<Findings>, usize)| {
            let (spec, file) = (self.spec(job), dir.join(job.measures(Part::BuiltIn)));
            // Release 0.1.0 made other synthetic genomes of a seed, so its runs cannot stand beside new ones.
            let fits = !has_new || spec.panel.genomes.is_some();
            let old =
                || fits.then(|| findings::of_first_release(&file, &spec, &self.whole(), bench))?;
            let found = found.or_else(old);
            found.ok_or_else(|| {
                let message = format!("job {number} ({}) is not finished", job.name);
                Error::new(Cause::Unfinished, message).about(dir).remedy(Remedy::Jobs)
            })
        };
        itertools::izip!(&jobs, own, 1..).map(load).collect()
    }

    fn write(
        &self,
        bench: &Bench<'_>,
        findings: Vec<Findings>,
        out: OutDir,
    ) -> Result<Unfinished<Results<'_>>> {
        for (job, findings) in self.jobs().iter().zip(&findings) {
            let files = self.parts(bench.runner).iter().map(|&part| job.measures(part));
            for file in files.filter(|file| out.path().join(file).is_file()) {
                out.claim(&file)?;
            }
            out.include(&job.folder())?;
            bench.store.keep(findings.stored.iter().cloned());
        }
        bench.finish(&out)?;
        let results = Results::new(self, findings);
        out.write(RESULTS, |w| results.write(w))?;
        out.write(SUMMARY, |w| results.write_summary(w))?;
        Ok(Unfinished { results, out })
    }

    fn whole(&self) -> Spec {
        Spec { lab: Some(self.design.clone()), ..self.base.clone() }
    }

    fn design_of(&self, job: &Job) -> Design {
        self.design.of_run(&self.base, job.seed.wrapping_sub(self.base.seed))
    }

    fn spec(&self, job: &Job) -> Spec {
        Spec { seed: job.seed, ..self.sweep.points[job.point].spec.clone() }
    }
}

impl Job {
    fn folder(&self) -> String {
        format!("{RUNS}/{}", self.name)
    }

    fn measures(&self, part: Part) -> String {
        format!("{MEASURES}/{}{}", self.name, part.suffix())
    }
}
