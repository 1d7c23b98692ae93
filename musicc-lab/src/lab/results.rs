//! All runs' measures, and their means and paired differences over seeds.

use std::io::{self, Write};

use itertools::Itertools;
use musicc_core::{
    stats::student::{Estimate, mean_interval, paired_difference},
    stats::summary::known,
    table::Records,
};

use super::{Findings, Lab, analysis::Measure};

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
        self.findings
            .iter()
            .flat_map(|findings| findings.notes.iter().cloned())
            .unique()
            .chain(methods)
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
        let mut records = Records::new(out, self.header(&["seed", "method", "measure", "value"]))?;
        for (job, findings) in self.lab.jobs().iter().zip(&self.findings) {
            for measurement in &findings.measurements {
                self.start_row(&mut records, job.point);
                records
                    .text(&job.seed.to_string())
                    .text(&measurement.method)
                    .text(&measurement.measure.name());
                records.number(measurement.value).end()?;
            }
        }
        Ok(())
    }

    /// Writes `summary.tsv`: a row for each point, method and measure.
    pub(super) fn write_summary(&self, out: &mut dyn Write) -> io::Result<()> {
        let columns = [
            "method",
            "measure",
            "seeds",
            "mean",
            "low",
            "high",
            "baseline",
            "difference",
            "difference_low",
            "difference_high",
        ];
        let mut records = Records::new(out, self.header(&columns))?;
        for point in 0..self.lab.sweep.points.len() {
            let measured =
                self.replicates(point).iter().flat_map(|findings| &findings.measurements);
            for (method, measure) in measured.map(|m| (&m.method, m.measure)).unique() {
                let Summary { seeds, level, difference } = self.summary(point, method, measure);
                self.start_row(&mut records, point);
                records.text(method).text(&measure.name()).number(seeds as f64);
                records
                    .number(level.mean)
                    .number(level.low)
                    .number(level.high)
                    .text(self.baseline());
                records
                    .number(difference.mean)
                    .number(difference.low)
                    .number(difference.high)
                    .end()?;
            }
        }
        Ok(())
    }

    fn header<'b>(&'b self, columns: &'b [&'b str]) -> impl Iterator<Item = &'b str> {
        ["point"]
            .into_iter()
            .chain(self.lab.sweep.keys.iter().map(String::as_str))
            .chain(columns.iter().copied())
    }

    fn start_row(&self, records: &mut Records<'_>, point: usize) {
        records.number((point + 1) as f64);
        self.lab.sweep.points[point].values.iter().for_each(|value| _ = records.text(value));
    }
}
