//! The experiment runner: plan, run each sample, merge.
//!
//! A sample's result is saved as soon as it is known, and merging reads only saved results. So one
//! process, a resumed process and many separate jobs all give the same bytes.

mod evaluation;
mod external;
pub(crate) mod identity;
mod plan;
mod reference;
mod sample;
mod saved;
mod setting;
mod spec;
mod store;
mod trial;

use std::path::Path;

use musicc_core::Result;

pub use evaluation::{Evaluation, GenomeSizes};
pub use external::ExternalMapper;
pub use plan::Plan;
pub use saved::Saved;
pub use setting::Setting;
pub use spec::{MapperDesign, ReferenceDesign, Spec};

use self::reference::Reference;
use crate::report;

/// How much of an experiment to do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// Everything that is not yet done.
    All,
    /// Only check the inputs, claim the folder and write `spec.toml`.
    Plan,
    /// Only the sample at this index. Several such jobs may share a folder.
    Sample(usize),
    /// Only the tables and the report; every sample must be done.
    Merge,
}

/// Choices that do not change the results.
#[derive(Debug, Clone, Copy)]
pub struct Options<'a> {
    /// Replace another run in the folder.
    pub force: bool,
    /// Write `report.html` and its figures.
    pub report: bool,
    /// The file that the spec came from, which must not be overwritten with other text.
    pub spec_file: Option<&'a Path>,
}

/// What a stage gave.
#[derive(Debug)]
pub struct Outcome {
    /// The design and its truth.
    pub plan: Plan,
    /// The requested setting, then the one it is compared with, if any. Empty before merging.
    pub evaluations: Vec<Evaluation>,
}

/// Does one stage of the experiment `spec` in the folder `dir`.
pub fn run(spec: &Spec, dir: &Path, options: Options<'_>, stage: Stage) -> Result<Outcome> {
    let mut plan = Plan::new(spec)?;
    let wanted = plan.samples_of(stage)?;
    let out = plan.claim(dir, options)?;
    if stage == Stage::Plan {
        return Ok(Outcome { plan, evaluations: Vec::new() });
    }
    let merging = matches!(stage, Stage::All | Stage::Merge);
    let mut evaluations = Vec::new();
    // Taking the reference by value keeps one in memory at a time.
    let mut run_setting = |reference: Reference<'_>| -> Result<()> {
        sample::run(&plan, &reference, &out, wanted.clone())?;
        if merging {
            let evaluation = Evaluation::new(&plan, &reference, &out)?;
            evaluation.write(&out, reference.setting == plan.setting)?;
            evaluations.push(evaluation);
        }
        Ok(())
    };
    let requested = Reference::build(&plan, plan.setting)?;
    let opposite = requested.opposite(&plan);
    run_setting(requested)?;
    match opposite.map(|setting| Reference::build(&plan, setting)) {
        Some(Ok(reference)) => run_setting(reference)?,
        Some(Err(error)) => plan.notes.push(format!("the opposite setting is left out: {error}")),
        None => {}
    }
    let outcome = Outcome { plan, evaluations };
    if merging {
        if options.report {
            report::experiment::page(&outcome).write(&out)?;
        }
        out.finish()?;
    }
    Ok(outcome)
}
