//! One experiment: simulate each sample, map it, and score every method.
//!
//! A sample's tally is stored as soon as it is known, under all that decides it, and merging reads
//! only what is stored. So one process, a resumed one and many separate jobs give the same bytes, and
//! an edited spec computes only what is new. The count engine stores a profile of each genome instead.

mod addition;
mod counts;
mod evaluation;
mod fits;
mod plan;
mod profiles;
mod reference;
mod sample;
mod saved;
mod session;
mod tables;
mod work;

use std::path::Path;

use musicc_core::{
    Cause, Note, Result, Table, Topic,
    method::{Evidence, Method},
    score::Scorer,
};

pub(crate) use addition::Addition;
pub use evaluation::{Evaluation, GenomeSizes};
pub use fits::Fits;
pub(crate) use fits::status;
pub use plan::Samples;
pub use saved::Saved;

use self::{plan::Plan, reference::Reference, work::Work};
use crate::{
    Runner, Spec, Unfinished,
    bench::{Bench, STORE},
    runner::{Claim, Stage},
    spec::Setting,
};

/// A merged experiment.
#[derive(Debug)]
pub struct Experiment {
    /// The resolved spec.
    pub spec: Spec,
    /// The requested setting, then the one that it is compared with, if any.
    pub evaluations: Vec<Evaluation>,
    /// What the user should know about the inputs.
    pub notes: Vec<Note>,
}

/// What a lab measures: some methods' results, what they came from, and the truth.
#[derive(Clone, Copy)]
pub(crate) struct Outcome<'a> {
    pub samples: &'a Samples,
    pub scorer: &'a Scorer,
    pub counts: &'a Table,
    pub abundance: &'a Table,
    /// Each KO's length in bases.
    pub lengths: &'a [f64],
    /// What external commands may see.
    pub evidence: Evidence<'a>,
    pub fits: &'a Fits,
    /// If these are an [`Addition`], the tables of the methods that were measured before them.
    pub earlier: Option<&'a [(String, Table)]>,
}

/// Does all of the experiment that is not yet done.
pub fn run(spec: &Spec, runner: &Runner<'_>) -> Result<Unfinished<Experiment>> {
    stage(spec, runner, Stage::All)
}

/// The names of the samples, each of which is a job. It writes nothing.
pub fn jobs(spec: &Spec, runner: &Runner<'_>) -> Result<Vec<String>> {
    let spec = spec.resolve()?;
    let bench = Bench::new(&spec, runner, Stage::Merge)?;
    let plan = check(&bench, &spec)?;
    Ok(plan.samples.communities.iter().map(|community| community.name.clone()).collect())
}

/// Maps the sample of this number, counted from 1. Such jobs may share the folder and run at once.
pub fn run_job(spec: &Spec, runner: &Runner<'_>, job: usize) -> Result<Vec<Note>> {
    Ok(stage(spec, runner, Stage::Job(job))?.results.notes)
}

/// Scores the methods. Every job must be done.
pub fn merge(spec: &Spec, runner: &Runner<'_>) -> Result<Unfinished<Experiment>> {
    stage(spec, runner, Stage::Merge)
}

fn stage(spec: &Spec, runner: &Runner<'_>, stage: Stage) -> Result<Unfinished<Experiment>> {
    let spec = spec.resolve()?;
    let bench = Bench::new(&spec, runner, stage)?;
    let mut done = run_on(&bench, &spec, runner.methods, runner.folder, stage)?;
    if !spec.external_test.is_empty() {
        let text = "external tests are scored only in a lab; add a `[lab]` table to the spec";
        done.results.notes.push(Note::new(Topic::LeftOut, text));
    }
    if !stage.is_job() {
        bench.finish(&done.out)?;
    }
    Ok(done)
}

/// Does a stage of a resolved spec in the folder `dir`, with the user's `own` methods beside the spec's.
/// A job gives no evaluations.
pub(crate) fn run_on(
    bench: &Bench<'_>,
    spec: &Spec,
    own: &[Method],
    dir: &Path,
    stage: Stage,
) -> Result<Unfinished<Experiment>> {
    let plan = check(bench, spec)?;
    let wanted = stage.among(plan.samples.communities.len())?;
    // A merge that cannot end must not clear the folder first.
    if stage == Stage::Merge {
        sample::require_jobs(
            &plan,
            (0..plan.samples.communities.len()).filter(|_| !Reference::is_stored(&plan)),
        )?;
        each_setting(&plan, |plan, reference| Work::new(plan, reference)?.check())?;
    }
    let (tables, runner) = (tables::entries(spec, own), Runner { methods: own, ..*bench.runner });
    let stores: &[&str] = if dir == bench.runner.folder { &[STORE] } else { &[] };
    let results = &Vec::from_iter(tables.iter().map(String::as_str));
    let out = runner.claim(spec, &bench.inputs, &Claim { dir, results, stores, stage })?;

    let (mut evaluations, mut doubts) = (Vec::new(), Vec::new());
    let mut notes = each_setting(&plan, |plan, reference| {
        plan.save()?;
        let work = Work::new(plan, reference)?;
        work.map(wanted.clone())?;
        if !stage.is_job() {
            let mut evaluation = Evaluation::new(plan, own, reference, &work)?;
            for note in work.notes(&evaluation.profile_errors) {
                match note.topic {
                    Topic::Doubt if evaluations.is_empty() => doubts.push(note),
                    Topic::Doubt => doubts.push(note.of("the opposite setting")),
                    _ => evaluation.notes.push(note),
                }
            }
            evaluations.push(evaluation);
        }
        Ok(())
    })?;
    notes.extend(doubts);
    for (place, evaluation) in evaluations.iter().enumerate() {
        tables::write(evaluation, &out, place == 0)?;
    }
    Ok(Unfinished { results: Experiment { spec: spec.clone(), evaluations, notes }, out })
}

/// The plan of a resolved spec, if its inputs can be used. It writes nothing.
pub(crate) fn check<'a>(bench: &'a Bench<'a>, spec: &'a Spec) -> Result<Plan<'a>> {
    let plan = Plan::new(spec, bench, Setting::requested(spec))?;
    Reference::check(&plan).map(|()| plan)
}

/// Does `work` in the requested setting and then in the opposite one, and gives the notes on both.
fn each_setting(
    plan: &Plan<'_>,
    mut work: impl FnMut(&Plan<'_>, &Reference) -> Result<()>,
) -> Result<Vec<Note>> {
    let reference = Reference::new(plan)?;
    let mut notes = plan.samples.notes.clone();
    notes.extend(reference.notes.iter().map(|note| note.of("reference")));
    work(plan, &reference)?;
    let opposite = reference.opposite(plan).map(|setting| {
        let plan = Plan::new(plan.spec, plan.bench, setting)?;
        Reference::new(&plan).map(|reference| (plan, reference))
    });
    match opposite {
        Some(Ok((plan, reference))) => work(&plan, &reference)?,
        Some(Err(error)) if matches!(error.cause, Cause::Io(_) | Cause::Cancelled) => {
            return Err(error);
        }
        Some(Err(error)) => notes.push(Note::from(error).of("the opposite setting is left out")),
        None => {}
    }
    Ok(notes)
}
