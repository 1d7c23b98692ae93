//! All runs' measures, and their means and paired differences over seeds.

use std::io::{self, Write};

use itertools::Itertools;
use musicc_core::{
    stats::{
        student::{Estimate, mean_interval, paired_difference},
        summary::{known, mean},
    },
    table::Columns,
};

use super::{Findings, Lab, Sweep, analysis::Measure};

/// The findings of a whole lab.
#[derive(Debug)]
pub struct Results<'a> {
    /// The lab.
    pub lab: &'a Lab,
    /// One for each of its jobs.
    pub findings: Vec<Findings>,
}

/// One method's measure at one point, over the seeds.
#[derive(Debug, Clone, Copy)]
pub struct Summary {
    /// The seeds at which it is defined.
    pub seeds: usize,
    /// The mean, with its 95% t interval.
    pub level: Estimate,
    /// The mean difference from the baseline method at the same seed, with its interval.
    pub difference: Estimate,
}

impl<'a> Results<'a> {
    pub(super) fn new(lab: &'a Lab, findings: Vec<Findings>) -> Self {
        Self { lab, findings }
    }

    /// The method that the others are compared with.
    pub fn baseline(&self) -> &str {
        self.lab.design.baseline.as_deref().unwrap_or_default()
    }

    /// The methods that have this measure in any run.
    pub fn methods(&self, measure: Measure) -> Vec<&str> {
        let all = self.findings.iter().flat_map(|findings| &findings.measurements);
        all.filter(|m| m.measure == measure).map(|m| m.method.as_str()).unique().collect()
    }

    /// A point's findings, seed by seed.
    pub fn replicates(&self, point: usize) -> &[Findings] {
        &self.findings[point * self.lab.design.seeds..][..self.lab.design.seeds]
    }

    /// A method's mean of a measure over all points, seed by seed. NaN where it lacks it in a run. Runs in
    /// which no method has it, as when there is nothing to find, do not count.
    pub fn by_seed(&self, method: &str, measure: Measure) -> Vec<f64> {
        let seeds = self.lab.design.seeds;
        let has_it = |run: &&Findings| run.measurements.iter().any(|m| m.measure == measure);
        let runs = |seed: usize| self.findings[seed..].iter().step_by(seeds).filter(has_it);
        let values = |seed| runs(seed).map(|run| run.value(method, measure)).collect_vec();
        (0..seeds).map(|seed| mean(&values(seed))).collect()
    }

    /// Summarizes a method's measure at a point.
    pub fn summary(&self, point: usize, method: &str, measure: Measure) -> Summary {
        let values = |method| {
            self.replicates(point).iter().map(|run| run.value(method, measure)).collect_vec()
        };
        let own = values(method);
        let defined = known(&own);
        Summary {
            seeds: defined.len(),
            level: mean_interval(&defined),
            difference: paired_difference(&own, &values(self.baseline())),
        }
    }

    /// What the user should know: about the inputs, and about methods that lack scores.
    pub fn notes(&self) -> Vec<String> {
        let unscored = || self.findings.iter().flat_map(|findings| &findings.unscored);
        let counts = unscored().counts_by(|(method, _)| method);
        let methods = unscored().unique_by(|(method, _)| method).map(|(method, reason)| {
            format!(
                "{method} has no score in {} of {} runs; in the first, {reason}",
                counts[method],
                self.findings.len()
            )
        });
        let has = |run: &Findings, measure| run.measurements.iter().any(|m| m.measure == measure);
        let is_old =
            |run: &Findings| has(run, Measure::MedianRelError) && !has(run, Measure::ChangeR);
        let old = self.findings.iter().any(is_old).then(|| {
            "release 0.1.0 measured some runs, so they lack the newer measures, and had Wilcoxon's test; run the spec again to measure them anew".to_owned()
        });
        self.findings
            .iter()
            .flat_map(|findings| findings.notes.iter().cloned())
            .unique()
            .chain(methods)
            .chain(old)
            .collect()
    }

    /// The external commands that failed in any run.
    pub fn failed(&self) -> Vec<&str> {
        self.findings
            .iter()
            .flat_map(|findings| &findings.failed)
            .map(String::as_str)
            .unique()
            .collect()
    }

    /// Writes `results.tsv`: a row for each run, method and measure.
    pub(super) fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let jobs = self.lab.jobs();
        let rows = jobs.iter().zip(&self.findings).flat_map(|(job, findings)| {
            findings
                .measurements
                .iter()
                .map(move |measurement| (job.point, (job.seed, measurement)))
        });
        self.by_point(rows)
            .with("seed", |(_, (seed, _))| seed.to_string())
            .with("method", |(_, (_, m))| &m.method)
            .with("measure", |(_, (_, m))| m.measure.name())
            .with("value", |(_, (_, m))| m.value)
            .write(out)
    }

    /// Writes `summary.tsv`: a row for each point, method and measure.
    pub(super) fn write_summary(&self, out: &mut dyn Write) -> io::Result<()> {
        let rows = (0..self.lab.sweep.points.len()).flat_map(|point| {
            let measured =
                self.replicates(point).iter().flat_map(|findings| &findings.measurements);
            let distinct = measured.map(|m| (&m.method, m.measure)).unique();
            distinct.map(move |(method, measure)| {
                (point, (method, measure, self.summary(point, method, measure)))
            })
        });
        self.by_point(rows)
            .with("method", |(_, (method, ..))| method)
            .with("measure", |(_, (_, measure, _))| measure.name())
            .with("seeds", |(_, (.., s))| s.seeds)
            .with("mean", |(_, (.., s))| s.level.mean)
            .with("low", |(_, (.., s))| s.level.low)
            .with("high", |(_, (.., s))| s.level.high)
            .with("baseline", |_| self.baseline())
            .with("difference", |(_, (.., s))| s.difference.mean)
            .with("difference_low", |(_, (.., s))| s.difference.low)
            .with("difference_high", |(_, (.., s))| s.difference.high)
            .write(out)
    }

    /// The columns that name each row's point.
    fn by_point<T: Copy, R: Iterator<Item = (usize, T)>>(&self, rows: R) -> Columns<'_, R> {
        let Sweep { keys, points, .. } = &self.lab.sweep;
        Columns::of(rows)
            .with("point", |(point, _)| point + 1)
            .with_each(keys.iter().zip(0..), |(point, _), key: usize| &points[point].values[key])
    }
}
