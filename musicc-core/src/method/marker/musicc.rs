//! `musicc`: copy number = abundance ÷ exp(z·(w + vₛ)) ÷ the sample's median corrected marker.
//!
//! After Intra- and Inter-MUSiCC of Manor & Borenstein (2015), Genome Biology 16:53. z holds a
//! gene's features, standardized over the markers. The weights w are an elastic net on the markers'
//! pooled log abundance; vₛ is a ridge regression on sample s's departure from that pool. If nested
//! cross-validation finds nothing worth correcting, the whole table gets `inter`.

mod model;

use ndarray::Array2;

use self::model::Model;
use super::{Checks, Settings, design::Design, inter};
use crate::{
    Note, Result, Table, Topic,
    method::{Evidence, Fit, Method},
};

pub(super) const METHOD: Method = super::method(
    "musicc",
    "inter, after correcting gene-specific bias that is learned from the markers",
    fit,
);

/// How well gene features predict the pooled abundance of markers that were held out.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct HeldOut {
    /// The share of the variance that they explain.
    pub r_squared: f64,
    /// The standard deviation of the bias that they explain, in natural logarithms.
    pub bias: f64,
}

impl HeldOut {
    /// Chance alone seldom reaches this R².
    pub const LEAST_R_SQUARED: f64 = 0.1;
    /// A smaller bias gains less on the markers than its extrapolation risks on other genes.
    pub const LEAST_BIAS: f64 = 0.04;

    /// Whether `musicc` corrects the table.
    pub fn is_worth_correcting(&self) -> bool {
        self.r_squared >= Self::LEAST_R_SQUARED && self.bias >= Self::LEAST_BIAS
    }

    /// The finding and the decision, as a sentence.
    pub fn describe(&self) -> String {
        let finding = format!(
            "gene features predict a bias of {:.1}% among the markers (held-out R² {:.2})",
            100.0 * self.bias,
            self.r_squared
        );
        if self.is_worth_correcting() {
            return format!("{finding}, which musicc corrects");
        }
        format!(
            "{finding}; a correction needs {:.0}% and an R² of {}, so musicc equals inter here",
            100.0 * Self::LEAST_BIAS,
            Self::LEAST_R_SQUARED
        )
    }
}

fn fit(evidence: &Evidence<'_>) -> Result<Fit> {
    let (table, settings) = super::unpack(evidence)?;
    let design = Design::new(table, settings)?;
    let uncorrected = |reason: String| {
        let mut fit = inter::scaling(table, &design.markers);
        fit.notes.push(Note::new(Topic::Method, reason));
        Ok(fit)
    };
    if let Err(reason) = design.require_features() {
        let genes = table.features().len();
        return uncorrected(format!(
            "musicc equals inter here, with all {genes} genes uncorrected: {reason}"
        ));
    }
    let model = Model::new(&design, evidence.seed);
    let held_out = model.held_out();
    if !held_out.is_worth_correcting() {
        return uncorrected(held_out.describe());
    }
    let correction = model.correction();
    let checks = Checks::new(&design, &correction);
    let mut fit = correction.normalizing(&design);
    fit.notes.push(Note::new(Topic::Method, held_out.describe()));
    fit.notes.extend(checks.note());
    Ok(fit)
}

/// The model that `musicc` learns from a table, whether or not it would apply it.
#[derive(Debug, Clone)]
pub struct Diagnosis {
    /// The test that decides for the whole table.
    pub held_out: HeldOut,
    /// Each sample's R² on held-out markers; NaN for a sample that is not usable.
    pub r_squared: Vec<f64>,
    /// The names of the gene properties.
    pub properties: Vec<String>,
    /// Log bias per standard deviation, indexed `[[property, sample]]`; NaN as above.
    pub weights: Array2<f64>,
    /// The paper's checks.
    pub checks: Checks,
}

impl Diagnosis {
    /// Learns from length-corrected abundance. Fails if too few markers have features.
    pub fn new(table: &Table, settings: &Settings, seed: u64) -> Result<Self> {
        let design = Design::new(table, settings)?;
        design.require_features()?;
        let model = Model::new(&design, seed);
        let correction = model.correction();
        let checks = Checks::new(&design, &correction);
        let (mut r_squared, mut weights) = (model.sample_r_squared(), correction.weights);
        for sample in (0..r_squared.len()).filter(|&sample| !design.markers.is_usable(sample)) {
            r_squared[sample] = f64::NAN;
            weights.column_mut(sample).fill(f64::NAN);
        }
        let properties = design.features.properties().to_vec();
        Ok(Self { held_out: model.held_out(), r_squared, properties, weights, checks })
    }
}
