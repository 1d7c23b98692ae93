//! The resampling benchmark of Pereira et al. (2018), BMC Genomics 19:274.
//!
//! Two groups are drawn from one table, so they differ only by chance. Some genes are then thinned
//! in one group, and each method is judged by how well a test finds them after it.

mod design;
mod diagnostics;
mod draw;
mod measures;
mod ready;
mod recommend;
mod source;
mod tables;

use itertools::Itertools;
use musicc_core::{
    Error, Note, Result, Watch,
    method::{Family, Method},
    stats::{
        student::{Estimate, paired_difference},
        summary::{known, mean, median},
    },
};
use rayon::prelude::*;

pub use design::{BenchmarkDesign, GroupSize, Scenario, Setting};
pub use diagnostics::Diagnostics;
pub use measures::{FDR_LEVEL, Measure, Measures, QQ_POINTS};
pub use recommend::{FDR_MARGIN, Recommendation, TPR_MARGIN};
pub use source::Source;

use self::{draw::Draw, ready::Ready};
use crate::diff::scored::{Test, Tests};

/// An external test that fails in so many first draws is not called again.
const TRIES: usize = 3;

/// The part in a benchmark of one method under one test, or of a test that normalizes by itself.
#[derive(Debug, Clone)]
pub struct MethodResults {
    /// Its name in results.
    pub name: String,
    /// Its method's family, or the user's own if its test is.
    pub family: Family,
    /// Its measures by setting and then iteration; `None` where it failed.
    pub draws: Vec<Vec<Option<Measures>>>,
    /// What it does to the whole table, if it can normalize that.
    pub diagnostics: Option<Diagnostics>,
}

impl MethodResults {
    /// A measure in each iteration of a setting; NaN where the method failed.
    pub fn values(&self, setting: usize, measure: Measure) -> Vec<f64> {
        let draws = self.draws[setting].iter();
        draws.map(|draw| draw.map_or(f64::NAN, |draw| draw.get(measure))).collect()
    }

    /// A measure's median over the iterations of a setting.
    pub fn median(&self, setting: usize, measure: Measure) -> f64 {
        median(&mut known(self.values(setting, measure)))
    }

    /// A measure's mean over some settings, in each iteration. Iterations are independent, but the
    /// settings of one iteration share their samples.
    pub fn pooled(&self, settings: &[usize], measure: Measure) -> Vec<f64> {
        let values = settings.iter().map(|&setting| self.values(setting, measure)).collect_vec();
        let iterations = 0..self.draws[0].len();
        iterations.map(|i| mean(&values.iter().map(|setting| setting[i]).collect_vec())).collect()
    }

    /// A measure's mean over some settings and their iterations.
    pub fn mean(&self, settings: &[usize], measure: Measure) -> f64 {
        mean(&known(self.pooled(settings, measure)))
    }

    /// This method's measure less the `other`'s, on the same draws of some settings.
    pub fn minus(&self, other: &Self, settings: &[usize], measure: Measure) -> Estimate {
        paired_difference(&self.pooled(settings, measure), &other.pooled(settings, measure))
    }

    /// The number of draws in which it failed.
    pub fn failures(&self) -> usize {
        self.draws.iter().flatten().filter(|draw| draw.is_none()).count()
    }
}

/// A finished benchmark.
#[derive(Debug, Clone)]
pub struct Benchmark {
    /// Every combination of group size, scenario and fold change.
    pub settings: Vec<Setting>,
    /// The methods that worked in some draw.
    pub results: Vec<MethodResults>,
    /// Each method that failed, in all draws or in some, with the first cause.
    pub failures: Vec<Error>,
    /// What was decided about gene length.
    pub notes: Vec<Note>,
}

impl Benchmark {
    /// Runs the `design`. Fails only if no method works.
    pub fn run(
        source: &Source,
        design: &BenchmarkDesign,
        methods: &[Method],
        tests: Tests<'_>,
        watch: Watch<'_>,
    ) -> Result<Self> {
        design.check(source.counts().samples().len())?;
        let settings = design.settings();
        let jobs = settings.iter().cartesian_product(0..design.iterations).collect_vec();
        let draw = |&(setting, iteration): &(&Setting, usize)| {
            Draw::new(source, *setting, design.seed, iteration)
        };
        let mut failures = Vec::new();
        let mut leave_out = |name: &str, cause: Error| {
            failures.push(cause.after(format_args!("{name} is left out: ")));
        };
        let whole: Vec<_> =
            methods.par_iter().map(|m| Diagnostics::of(source, m, design.seed)).collect();
        let (mut kept, mut diagnostics) = (Vec::new(), Vec::new());
        for (method, whole) in methods.iter().zip(whole) {
            // What fails on the whole table may work on a few samples, unless it is broken.
            let broken = whole.as_ref().err().filter(|cause| cause.is_of_command());
            match broken.cloned().map_or_else(|| source.prepare(method), Err) {
                Ok(_) => {
                    kept.push(method);
                    diagnostics.push(whole.ok());
                }
                Err(cause) => leave_out(method.name(), cause),
            }
        }
        let procedures = tests.procedures(&kept.iter().map(|method| method.name()).collect_vec());
        let stand_ins = procedures.iter().map(|p| ready::stand_in(&p.name, p.test)).collect_vec();
        let (mut results, mut prepared) = (Vec::new(), Vec::new());
        for (procedure, own) in procedures.into_iter().zip(&stand_ins) {
            let method = procedure.method.map_or(own, |at| kept[at]);
            let is_external = matches!(procedure.test, Test::External(_));
            let ready = Ready::new(source, method, procedure.test, own).and_then(|ready| {
                let tries = jobs
                    .iter()
                    .take(TRIES)
                    .flat_map(|job| draw(job).judge(std::slice::from_ref(&ready)));
                let first = is_external.then(|| tries.find_or_first(Result::is_ok)).flatten();
                first.transpose().map(|_| ready)
            });
            match ready {
                Ok(ready) => {
                    results.push(MethodResults {
                        name: procedure.name,
                        family: if is_external { Family::Own } else { method.family },
                        draws: Vec::new(),
                        diagnostics: procedure.method.and_then(|at| diagnostics[at].take()),
                    });
                    prepared.push(ready);
                }
                Err(cause) => leave_out(&procedure.name, cause),
            }
        }
        let notes = prepared.iter().flat_map(|own| own.prepared.notes.clone()).unique().collect();

        let task = watch.start("Resampling", jobs.len() as u64, 0)?;
        let judge = |job| {
            let measures = draw(job).judge(&prepared);
            task.advance(1).map(|()| measures)
        };
        let judged: Vec<Vec<Result<Measures>>> =
            jobs.par_iter().with_max_len(1).map(judge).collect::<Result<_>>()?;

        for (at, result) in results.iter_mut().enumerate() {
            let draws = |setting: &[Vec<Result<Measures>>]| {
                setting.iter().map(|draw| draw[at].as_ref().ok().copied()).collect()
            };
            result.draws = judged.chunks(design.iterations).map(draws).collect();
            if let Some(cause) = judged.iter().find_map(|draw| draw[at].as_ref().err()) {
                let (name, count) = (&result.name, result.failures());
                let words =
                    format!("{name} failed in {count} of {} draws, first with: ", jobs.len());
                failures.push(cause.clone().after(words));
            }
        }
        results.retain(|result| result.failures() < jobs.len());
        if results.is_empty() {
            let all = failures.into_iter().reduce(|all, one| all.after(format_args!("{one}\n")));
            return Err(all.unwrap_or_else(|| Error::invalid("no method was given")));
        }
        Ok(Self { settings, results, failures, notes })
    }
}
