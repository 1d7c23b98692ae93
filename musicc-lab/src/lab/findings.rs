//! What is kept of one run.

use std::path::Path;

use musicc_core::{
    Error, Result,
    io::{read_text, write_atomic},
};
use serde::{Deserialize, Serialize};

use super::{
    Design,
    analysis::{self, Measurement, marker_bias::SampleProperties},
};
use crate::experiment::Outcome;

const FORMAT_VERSION: u32 = 1;

/// One run's measures.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Findings {
    format_version: u32,
    fingerprint: String,
    /// The reference, in words.
    pub reference: String,
    /// The measures that are defined.
    pub measurements: Vec<Measurement>,
    /// Each method without a score, and why.
    pub unscored: Vec<(String, String)>,
    /// The external commands that failed.
    pub failed: Vec<String>,
    /// What the user should know about the inputs.
    pub notes: Vec<String>,
    /// The samples behind the marker-bias analysis, if it was asked for.
    pub samples: Vec<SampleProperties>,
}

impl Findings {
    pub(super) fn new(outcome: &Outcome, design: &Design, fingerprint: String) -> Result<Self> {
        let (plan, evaluation) = match &outcome.evaluations[..] {
            [evaluation, ..] => (&outcome.plan, evaluation),
            [] => return Err(Error::invalid("the run was not merged")),
        };
        let mut samples = Vec::new();
        let mut measurements = analysis::scores(evaluation);
        measurements.extend(analysis::case_control::measure(evaluation, design.fdr)?);
        for wanted in &design.analyses {
            measurements.extend(match wanted {
                analysis::Analysis::MarkerBias => {
                    samples = analysis::marker_bias::properties(&plan.spec, evaluation)?;
                    analysis::marker_bias::measure(&samples)
                }
                analysis::Analysis::SpecificGenes => analysis::specific_genes::measure(evaluation),
                analysis::Analysis::GeneCorrelation => {
                    analysis::gene_correlation::measure(evaluation)
                }
            });
        }
        measurements.retain(|measurement| measurement.value.is_finite());
        let unscored = evaluation.scores.iter().filter_map(|scored| {
            Some((scored.method.clone(), scored.score.as_ref().err()?.clone()))
        });
        Ok(Self {
            format_version: FORMAT_VERSION,
            fingerprint,
            reference: evaluation.reference.clone(),
            measurements,
            unscored: unscored.collect(),
            failed: evaluation.failed.clone(),
            notes: plan.notes.iter().map(ToString::to_string).collect(),
            samples,
        })
    }

    pub(super) fn save(&self, path: &Path) -> Result<()> {
        write_atomic(path, |out| Ok(serde_json::to_writer(out, self)?))
    }

    /// The saved findings, unless they are missing, damaged or of another run.
    pub(super) fn load(path: &Path, fingerprint: &str) -> Option<Self> {
        let saved: Self = serde_json::from_str(&read_text(path, 64 << 20).ok()?).ok()?;
        (saved.format_version == FORMAT_VERSION && saved.fingerprint == fingerprint)
            .then_some(saved)
    }

    /// A method's value of a measure; NaN if it has none.
    pub fn value(&self, method: &str, measure: analysis::Measure) -> f64 {
        let found = self.measurements.iter().find(|m| m.measure == measure && m.method == method);
        found.map_or(f64::NAN, |measurement| measurement.value)
    }
}
