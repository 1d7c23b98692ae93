//! The resampling benchmark of Pereira et al. (2018), BMC Genomics 19:274.
//!
//! Two groups are drawn from one table, so they differ only by chance. Some genes are then thinned
//! in one group, and each method is judged by how well the GLM finds them after it.

mod design;
mod diagnostics;
mod draw;
mod measures;
mod recommend;
mod source;
mod tables;

use itertools::Itertools;
use musicc_core::{
    Error, Note, Result, Watch,
    method::Method,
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

use draw::Draw;

/// One method's part in a benchmark.
#[derive(Debug, Clone)]
pub struct MethodResults {
    /// The method.
    pub method: Method,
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
        watch: Watch<'_>,
    ) -> Result<Self> {
        design.check(source.counts().samples().len())?;
        let (mut failures, mut results, mut prepared) = (Vec::new(), Vec::new(), Vec::new());
        let whole: Vec<_> =
            methods.par_iter().map(|m| Diagnostics::of(source, m, design.seed)).collect();
        for (method, diagnostics) in methods.iter().zip(whole) {
            // What fails on the whole table may work on a few samples, unless it is broken.
            let broken = diagnostics.as_ref().err().filter(|cause| cause.is_of_command());
            match broken.cloned().map_or_else(|| source.prepare(method), Err) {
                Ok(ready) => {
                    let (method, diagnostics) = (method.clone(), diagnostics.ok());
                    results.push(MethodResults { method, draws: Vec::new(), diagnostics });
                    prepared.push(ready);
                }
                Err(cause) => {
                    failures.push(cause.after(format_args!("{} is left out: ", method.name)));
                }
            }
        }
        let notes = prepared.iter().flat_map(|ready| ready.notes.clone()).unique().collect();

        let settings = design.settings();
        let jobs = settings.iter().cartesian_product(0..design.iterations).collect_vec();
        let task = watch.start("Resampling", jobs.len() as u64, 0)?;
        let judge = |&(setting, iteration): &(&Setting, usize)| {
            let draw = Draw::new(source, *setting, design.seed, iteration)?;
            let measures = prepared.iter().map(|method| draw.judge(method)).collect_vec();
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
                let (name, count) = (result.method.name(), result.failures());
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
