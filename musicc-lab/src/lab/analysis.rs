//! What the lab measures in each run.

pub mod case_control;
pub mod gene_correlation;
pub mod marker_bias;
pub mod specific_genes;

use musicc_core::{Table, score::Scored};
use serde::{Deserialize, Serialize};

use crate::experiment::{Fits, Outcome};

/// The name under which the true copy numbers are analysed beside the methods.
pub const TRUTH: &str = "(truth)";

/// One value of one run.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Measurement {
    /// The method.
    pub method: String,
    /// What was measured.
    pub measure: Measure,
    /// The value.
    pub value: f64,
}

/// What a value measures.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    /// As in `scores.tsv`, for methods that give copy numbers.
    SlopeMean,
    /// As in `scores.tsv`.
    SlopeCov,
    /// As in `scores.tsv`.
    PathwayCov,
    /// As in `scores.tsv`.
    MedianRelError,
    /// As in `scores.tsv`.
    ChangeR,
    /// As in `scores.tsv`.
    FoldError,
    /// As in `scores.tsv`.
    RareError,
    /// The share of the sought KOs that are discovered, in the right direction.
    Power,
    /// The share of discoveries that are null or point the wrong way; 0 without discoveries.
    TrueFdr,
    /// The harmonic mean of the power and 1 − the true FDR.
    F1,
    /// The share of tested null KOs with p below 0.05.
    FalsePositiveRate,
    /// The median error of the sought KOs' log₂ fold changes.
    EffectError,
    /// 1 if there is any discovery when the groups are shuffled, and else 0.
    ShuffledFdr,
    /// The correlation of marker abundance with average genome size.
    MarkersSizeR,
    /// The same with mappability.
    MarkersMappabilityR,
    /// The same with richness.
    MarkersRichnessR,
    /// The correlation with genome size, controlling for the other two.
    MarkersSizePartialR,
    /// The correlation with mappability, controlling for the other two.
    MarkersMappabilityPartialR,
    /// The correlation with richness, controlling for the other two.
    MarkersRichnessPartialR,
    /// The correlation of genome size with mappability.
    SizeMappabilityR,
    /// The correlation of genome size with richness.
    SizeRichnessR,
    /// The correlation of mappability with richness.
    MappabilityRichnessR,
    /// The mean correlation of a genome's own genes with its cell share.
    SpecificGeneR,
    /// The mean |log2| of those genes' fold change ÷ the genome's.
    SpecificFoldError,
    /// The standard deviation of that log2 ratio.
    SpecificFoldSd,
    /// The mean agreement of a gene's correlations with its co-occurrence in genomes.
    CooccurrenceR,
    /// The mean distance of gene–gene correlations from their true values.
    CorrelationError,
}

impl Measure {
    /// The name in tables.
    pub fn name(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().to_owned()
    }

    /// Whether more is better, among the measures by which methods can be ranked.
    pub fn is_merit(self) -> bool {
        use Measure::*;
        matches!(self, ChangeR | Power | F1 | SpecificGeneR | CooccurrenceR)
    }
}

fn of_method<const N: usize>(method: &str, values: [(Measure, f64); N]) -> [Measurement; N] {
    values.map(|(measure, value)| Measurement { method: method.to_owned(), measure, value })
}

/// The experiment's own scores.
pub(super) fn scores(fits: &Fits) -> Vec<Measurement> {
    let mut measurements = Vec::new();
    for Scored { method, score } in &fits.scores {
        let Ok(score) = score else { continue };
        let values = [
            (Measure::SlopeMean, if score.unitless { f64::NAN } else { score.slope_mean }),
            (Measure::SlopeCov, score.slope_cov),
            (Measure::PathwayCov, score.pathway_cov),
            (Measure::MedianRelError, score.median_rel_error),
            (Measure::ChangeR, score.change_r),
            (Measure::FoldError, score.fold_error),
            (Measure::RareError, score.rare_error),
        ];
        measurements.extend(of_method(method, values));
    }
    measurements
}

/// The tables of the methods that have scores, which leaves out log ratios.
fn scored_tables(fits: &Fits) -> Vec<(&str, &Table)> {
    let estimates = fits.estimates.iter().filter(|(method, _)| fits.score(method).is_some());
    estimates.map(|(method, table)| (method.as_str(), table)).collect()
}

impl<'a> Outcome<'a> {
    /// The true copy numbers, unless they were measured with the earlier methods.
    fn new_truth(self) -> Option<&'a Table> {
        self.earlier.is_none().then(|| self.scorer.truth())
    }
}
