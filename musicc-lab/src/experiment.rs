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
mod store;
mod trial;

use std::path::Path;

use musicc_core::{Note, Result, Watch, io::OutDir};

use crate::spec::Spec;

pub use evaluation::{Evaluation, GenomeSizes};
pub use external::ExternalMapper;
pub use plan::Plan;
pub use saved::Saved;
pub use setting::Setting;

use self::reference::Reference;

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
#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// Replace another run in the folder.
    pub force: bool,
    /// Told of each step.
    pub watch: Watch<'a>,
    /// What the caller will add to the folder.
    pub entries: &'a [&'a str],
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
    /// The folder, for the caller to finish after merging.
    pub out: OutDir,
}

/// Does one stage of the experiment `spec` in the folder `dir`.
pub fn run(spec: &Spec, dir: &Path, options: Options<'_>, stage: Stage) -> Result<Outcome> {
    let mut plan = Plan::new(spec)?;
    let wanted = plan.samples_of(stage)?;
    let out = plan.claim(dir, options)?;
    if stage == Stage::Plan {
        return Ok(Outcome { plan, evaluations: Vec::new(), out });
    }
    let merging = matches!(stage, Stage::All | Stage::Merge);
    let mut evaluations = Vec::new();
    // Taking the reference by value keeps one in memory at a time.
    let mut run_setting = |reference: Reference<'_>| -> Result<()> {
        sample::run(&plan, &reference, &out, wanted.clone(), options.watch)?;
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
        Some(Err(error)) => {
            plan.notes.push(Note::from(error).of("the opposite setting is left out"))
        }
        None => {}
    }
    Ok(Outcome { plan, evaluations, out })
}
