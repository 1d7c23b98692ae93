//! What is kept of one run.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use musicc_analysis::diff::TestKind;
use musicc_core::{
    Result,
    io::{Key, checksum, read_text, resolved},
    method::external::Command,
};
use serde::{Deserialize, Serialize};

use super::analysis::{self, Measurement, marker_bias::SampleProperties};
use crate::{
    Spec,
    bench::Bench,
    experiment::Experiment,
    spec::{Analysis, Design},
};

const FORMAT_VERSION: u32 = 1;
/// Raised whenever a measure is added or defined anew, so that finished runs are measured again.
const MEASURES_VERSION: u32 = 3;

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
    /// What the run has in the store.
    #[serde(default)]
    pub(super) stored: BTreeSet<Key>,
}

impl Findings {
    pub(super) fn new(
        run: &Experiment,
        design: &Design,
        fingerprint: String,
        bench: &Bench<'_>,
    ) -> Result<Self> {
        let evaluation = &run.evaluations[0];
        let mut samples = Vec::new();
        let mut measurements = analysis::scores(evaluation);
        let tested = analysis::case_control::measure(&run.spec, evaluation, design, bench)?;
        measurements.extend(tested.measurements);
        for wanted in &design.analyses {
            measurements.extend(match wanted {
                Analysis::MarkerBias => {
                    samples = analysis::marker_bias::properties(&run.spec, evaluation)?;
                    analysis::marker_bias::measure(&samples)
                }
                Analysis::SpecificGenes => analysis::specific_genes::measure(evaluation),
                Analysis::GeneCorrelation => analysis::gene_correlation::measure(evaluation),
            });
        }
        measurements.retain(|measurement| measurement.value.is_finite());
        let unscored = || evaluation.unscored().chain(tested.unscored.iter().map(|(a, b)| (a, b)));
        let failed = unscored().filter(|(_, why)| why.is_of_command());
        Ok(Self {
            format_version: FORMAT_VERSION,
            fingerprint,
            reference: evaluation.reference.clone(),
            measurements,
            unscored: unscored().map(|(name, why)| (name.clone(), why.to_string())).collect(),
            failed: failed.map(|(name, _)| name.clone()).collect(),
            notes: run.notes.iter().chain(&tested.notes).map(ToString::to_string).collect(),
            samples,
            stored: bench.store.take_used(),
        })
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

/// Identifies all that decides the findings of the run `spec`.
pub(super) fn fingerprint(spec: &Spec, design: &Design, bench: &Bench<'_>) -> Result<String> {
    let by_content =
        spec.with_paths(|path| Ok(bench.inputs.key(path).map_or("", Key::as_str).into()))?;
    let own = Vec::from_iter(bench.runner.methods.iter().map(|method| method.name()));
    let folder = spec.working_folder.clone().unwrap_or_default();
    let scripts =
        bench.inputs.scripts.iter().filter(|(name, _)| Command::is_script(&folder.join(name)));
    let testing = (design.fdr, &design.tests, design.min_prevalence, design.shuffles);
    let parts = (by_content, testing, &design.analyses, Vec::from_iter(scripts), own);
    Ok(Key::new(&(MEASURES_VERSION, parts), "measures").as_str().to_owned())
}

/// The findings that release 0.1.0 saved for the run `spec` of the `lab`, whose jobs can still be merged.
pub(super) fn of_first_release(
    path: &Path,
    spec: &Spec,
    lab: &Spec,
    bench: &Bench<'_>,
) -> Option<Findings> {
    // It had no choice of tests, so only a lab that makes none can be one of its own.
    let mut design = lab.lab.clone().filter(|design| design.tests == [TestKind::default()])?;
    design.tests.clear();
    // A spec that leaves these two to their defaults meant other values then.
    let (now, then) = (Spec::default(), (0.3, 0.5));
    let meant = |own: f64, now: f64, then: f64| [own, if own == now { then } else { own }];
    let divergences = meant(spec.reference.divergence, now.reference.divergence, then.0);
    let spreads = meant(
        spec.panel.synthetic.divergence_spread,
        now.panel.synthetic.divergence_spread,
        then.1,
    );
    itertools::iproduct!(divergences, spreads).find_map(|(divergence, spread)| {
        let mut spec = Spec { lab: Some(design.clone()), ..spec.clone() };
        (spec.reference.divergence, spec.panel.synthetic.divergence_spread) = (divergence, spread);
        Findings::load(path, &first_fingerprint(&spec, lab, bench).ok()?)
    })
}

fn first_fingerprint(spec: &Spec, lab: &Spec, bench: &Bench<'_>) -> Result<String> {
    let spec = spec.with_paths(|path| Ok(resolved(path)))?;
    let mut files: BTreeMap<_, _> =
        bench.inputs.files(lab).map(|(file, sum)| (resolved(&file), sum.to_owned())).collect();
    for mapper in &spec.external_mapper {
        let folder = spec.working_folder.clone().unwrap_or_default();
        files.extend(
            mapper
                .command
                .scripts(Some(&folder))?
                .into_iter()
                .map(|(name, sum)| (folder.join(name), sum)),
        );
    }
    Ok(checksum(
        format!("0.1.0\n{}\n{}", spec.to_toml()?, itertools::join(files.values(), " ")).as_bytes(),
    ))
}
