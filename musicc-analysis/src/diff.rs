//! Differential abundance between two groups.
//!
//! A [`Contrast`] picks the samples from metadata. Their normalized values make [`Observations`],
//! whose features are then tested one by one.

mod agreement;
mod choice;
mod contrast;
mod feature;
mod recovery;
mod study;
mod tables;
mod trend;

use std::{fmt, str::FromStr};

use musicc_core::{
    Cause, Error, Remedy, Result, Table, Unit,
    stats::{correction::Correction, design::Design},
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use agreement::{Enrichment, Overlap, enrichment, overlaps};
pub use choice::{default_method, default_test, holds_counts};
pub use contrast::{Contrast, Request};
pub use study::{Level, Outcome, Study};
pub use trend::trend;

/// A test of one feature.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TestKind {
    /// The over-dispersed Poisson GLM, with the log factors as offset.
    Oglm,
    /// Wilcoxon's rank-sum test, or its form for pairs, blocks or covariates.
    Wilcoxon,
}

impl TestKind {
    /// The test in words, in the form that it takes in this design.
    pub fn describe(self, design: &Design) -> &'static str {
        match self {
            Self::Oglm => "over-dispersed Poisson GLM, F test",
            Self::Wilcoxon => feature::RankTest::of(design).name(),
        }
    }
}

impl fmt::Display for TestKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Oglm { "oglm" } else { "wilcoxon" })
    }
}

impl FromStr for TestKind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        [Self::Oglm, Self::Wilcoxon]
            .into_iter()
            .find(|test| test.to_string().eq_ignore_ascii_case(text))
            .ok_or_else(|| Error::invalid("choose oglm or wilcoxon"))
    }
}

/// How features are tested.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct TestOptions {
    /// The test.
    pub test: TestKind,
    /// The correction for multiple testing.
    pub correction: Correction,
    /// A feature that is above zero in a smaller share of the samples is not tested.
    pub min_prevalence: f64,
}

/// The result for one feature. Pairs hold the controls' value, then the cases'.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Finding {
    /// log₂ of the mean in cases ÷ the mean in controls, adjusted for blocks and covariates.
    ///
    /// A group that is all zero is given half the feature's least value in one sample.
    pub log2_fold_change: f64,
    /// The p-value; NaN for a feature that is filtered out or has no variance.
    pub p: f64,
    /// The corrected p-value.
    pub q: f64,
    /// The groups' means, weighted by the factors under the GLM.
    pub means: [f64; 2],
    /// The groups' medians.
    pub medians: [f64; 2],
    /// The share of the samples in which it is above zero.
    pub prevalence: f64,
}

impl Finding {
    /// Whether it is significant and has a higher median in cases, which Manor & Borenstein (2015)
    /// call associated.
    pub fn is_associated(&self, fdr: f64) -> bool {
        self.q < fdr && self.medians[1] > self.medians[0]
    }
}

/// Normalized values of two groups, ready to be tested.
#[derive(Debug, Clone)]
pub struct Observations {
    /// The normalized table, with a column for each sample of the design.
    pub table: Table,
    /// The divisors that made it, if any. The GLM models value × factor.
    pub factors: Option<Vec<f64>>,
    /// The samples' groups, blocks and covariates.
    pub design: Design,
}

impl Observations {
    /// Tests each feature, in the table's order. Missing values are left out feature by feature.
    pub fn test(&self, options: TestOptions) -> Result<Vec<Finding>> {
        if options.test == TestKind::Oglm && self.table.unit() == Unit::LogRatio {
            let message = "the GLM cannot test log ratios; use a rank test";
            return Err(Error::new(Cause::Unit(Unit::LogRatio), message).remedy(Remedy::RankTest));
        }
        let all: Vec<usize> = (0..self.table.samples().len()).collect();
        let mut findings: Vec<Finding> = (0..self.table.features().len())
            .into_par_iter()
            .map(|row| feature::test(self, row, &all, options))
            .collect();
        let q = options.correction.adjust(&findings.iter().map(|f| f.p).collect::<Vec<_>>());
        findings.iter_mut().zip(q).for_each(|(finding, q)| finding.q = q);
        Ok(findings)
    }
}

/// The rows by ascending p-value, untested ones last.
pub fn ranking(findings: &[Finding]) -> Vec<usize> {
    let p = |row: usize| if findings[row].p.is_nan() { 2.0 } else { findings[row].p };
    let mut rows: Vec<usize> = (0..findings.len()).collect();
    rows.sort_by(|&a, &b| p(a).total_cmp(&p(b)));
    rows
}
