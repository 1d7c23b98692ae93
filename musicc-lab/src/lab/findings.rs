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

use super::analysis::{self, Measurement, TRUTH, marker_bias::SampleProperties};
use crate::{
    Spec,
    bench::Bench,
    experiment::{Experiment, Outcome},
    spec::{Analysis, Design},
};

const FORMAT_VERSION: u32 = 1;
/// Raised whenever a measure is added or defined anew, so that finished runs are measured again.
const MEASURES_VERSION: u32 = 3;

/// The parts of a run that are measured, and saved, apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Part {
    /// The built-in methods and tests, and the truth.
    BuiltIn,
    /// The user's own methods and tests.
    Own,
}

impl Part {
    /// What follows the run's name in that of its file.
    pub fn suffix(self) -> &'static str {
        match self {
            Self::BuiltIn => ".json",
            Self::Own => ".own.json",
        }
    }
}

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
    pub(super) fn of_run(
        run: &Experiment,
        design: &Design,
        fingerprint: String,
        bench: &Bench<'_>,
    ) -> Result<Self> {
        let evaluation = &run.evaluations[0];
        let mut findings = Self::new(evaluation.outcome(), &run.spec, design, fingerprint, bench)?;
        findings.reference.clone_from(&evaluation.reference);
        findings.notes.splice(..0, run.notes.iter().map(ToString::to_string));
        if design.analyses.contains(&Analysis::MarkerBias) {
            findings.samples = analysis::marker_bias::properties(&run.spec, evaluation)?;
            findings.add(analysis::marker_bias::measure(&findings.samples));
        }
        findings.stored.append(&mut bench.store.take_used());
        Ok(findings)
    }

    /// Measures the methods of an `outcome`.
    pub(super) fn new(
        outcome: Outcome<'_>,
        spec: &Spec,
        design: &Design,
        fingerprint: String,
        bench: &Bench<'_>,
    ) -> Result<Self> {
        let tested = analysis::case_control::measure(spec, outcome, design, bench)?;
        let unscored =
            || outcome.fits.unscored().chain(tested.unscored.iter().map(|(a, b)| (a, b)));
        let failed = unscored().filter(|(_, why)| why.is_of_command());
        let mut findings = Self {
            format_version: FORMAT_VERSION,
            fingerprint,
            reference: String::new(),
            measurements: Vec::new(),
            unscored: unscored().map(|(name, why)| (name.clone(), why.to_string())).collect(),
            failed: failed.map(|(name, _)| name.clone()).collect(),
            notes: tested.notes.iter().map(ToString::to_string).collect(),
            samples: Vec::new(),
            stored: bench.store.take_used(),
        };
        findings.add(analysis::scores(outcome.fits));
        findings.add(tested.measurements);
        for wanted in &design.analyses {
            match wanted {
                Analysis::SpecificGenes => findings.add(analysis::specific_genes::measure(outcome)),
                Analysis::GeneCorrelation => {
                    findings.add(analysis::gene_correlation::measure(outcome))
                }
                Analysis::MarkerBias => {}
            }
        }
        Ok(findings)
    }

    fn add(&mut self, measurements: Vec<Measurement>) {
        self.measurements.extend(measurements.into_iter().filter(|one| one.value.is_finite()));
    }

    /// Those of both parts of a run. The truth comes last, as in reports.
    pub(super) fn with(mut self, own: Self) -> Self {
        self.measurements.extend(own.measurements);
        self.measurements.sort_by_key(|measurement| measurement.method == TRUTH);
        self.unscored.extend(own.unscored);
        self.failed.extend(own.failed);
        self.notes.extend(own.notes);
        self.stored.extend(own.stored);
        self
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

/// Identifies all that decides the findings of a `part` of the run `spec`.
pub(super) fn fingerprint(
    part: Part,
    spec: &Spec,
    design: &Design,
    bench: &Bench<'_>,
) -> Result<String> {
    let (spec, own) = match part {
        Part::BuiltIn => (&spec.without_own(), &[][..]),
        Part::Own => (spec, bench.runner.methods),
    };
    let by_content =
        spec.with_paths(|path| Ok(bench.inputs.key(path).map_or("", Key::as_str).into()))?;
    let own = Vec::from_iter(own.iter().map(|method| method.name()));
    // A spec without commands has no folder for them.
    let scripts = spec.working_folder.iter().flat_map(|folder| {
        bench.inputs.scripts.iter().filter(|(name, _)| Command::is_script(&folder.join(name)))
    });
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
