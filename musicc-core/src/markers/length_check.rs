//! Tells from the markers whether a table is corrected for gene length.
//!
//! Every marker has one copy per genome, so its reads are proportional to its length. The slope of
//! log abundance on log length is therefore near 1 before the correction, near 0 after it, and near
//! −1 after a second one.

use std::ops::RangeInclusive;

use itertools::Itertools;
use ndarray::Array2;

use super::Located;
use crate::{
    Table,
    stats::{
        regression::Line,
        summary::{finite, mean},
    },
    table::name_some,
};

/// Halfway between the slopes of two kinds of table.
const HALFWAY: f64 = 0.5;
/// Corrected tables have been seen down to −0.41.
const DIVIDED_TWICE: f64 = -0.75;
/// A table below this has been divided too much, if not quite twice.
const LEAST_CORRECTED: f64 = -0.45;
/// Corrected tables have been seen up to 0.11, and read counts from 0.81. Counts of gene fragments,
/// as assemblies give, lie between.
const PARTLY: [f64; 2] = [0.3, 0.75];
/// Such slopes count only if, give or take two standard errors, they stay this far from 0 and 1.
const CLEAR_OF: [f64; 2] = [0.2, 0.15];
/// One sample's slope above which it may be uncorrected.
const SUSPECT: f64 = 0.35;
/// A standard error this large takes markers that differ about fourfold from their median.
const SCATTERED: f64 = 0.25;
/// The KOs of ribosomal proteins among the published markers.
const RIBOSOMAL: RangeInclusive<&str> = "K02863"..="K02996";
/// With fewer, one odd marker decides the slope.
const FEWEST_MARKERS: usize = 5;

/// A slope of log marker abundance on log gene length. NaN if too few markers have a length.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Slope {
    /// The least-squares estimate.
    pub estimate: f64,
    /// Its standard error.
    pub error: f64,
}

/// What the markers say about a table.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    /// Slope + 2 SE is below 0.5.
    Corrected,
    /// Slope − 2 SE is above 0.5.
    Uncorrected,
    /// The slope lies between 0.3 and 0.75, and slope ± 2 SE between 0.2 and 0.85, whatever the two
    /// rules above say.
    Partly,
    /// None of these.
    Unclear,
    /// The slope is below −0.75, or below −0.45 with slope + 2 SE below −0.2.
    DividedTwice,
    /// It would pass for corrected, but holds whole numbers, and slope − 2 SE is above 0.5 once
    /// ribosomal markers have a level of their own.
    RnaCounts,
    /// These samples are of another kind than the rest.
    Mixed(Vec<usize>),
}

impl Verdict {
    /// Whether the table has yet to be divided by gene length.
    pub fn lacks_division(&self) -> bool {
        matches!(self, Self::Uncorrected | Self::Partly)
    }
}

/// The outcome of the gene-length check.
#[derive(Debug, Clone)]
pub struct LengthCheck {
    /// What kind of table it is.
    pub verdict: Verdict,
    /// The slope of the pooled profile, in which every usable sample weighs the same.
    pub pooled: Slope,
    /// Each sample's slope; NaN for a sample that is not usable.
    pub samples: Vec<f64>,
    /// Each marker's length, and its mean over samples after division by their median marker.
    pub profile: Vec<(f64, f64)>,
}

impl LengthCheck {
    /// Checks a table by its `markers`, given the `length` of each id.
    pub fn new(table: &Table, markers: &Located, length: impl Fn(&str) -> Option<f64>) -> Self {
        let lengths =
            markers.rows.iter().map(|&row| length(&table.features()[row]).unwrap_or(f64::NAN));
        // Samples that are not usable have no median, and so no finite value here.
        let scaled = markers.scaled();
        let profile = lengths.zip(scaled.rows().into_iter().map(finite_mean)).collect_vec();
        let x = profile.iter().map(|&(length, _)| libm::log(length)).collect_vec();
        let pooled = regress(&x, profile.iter().map(|&(_, abundance)| libm::log(abundance)));
        let pooled = Slope { estimate: pooled.slope, error: pooled.error };

        let logs = scaled.mapv(libm::log);
        let mut residuals = Array2::zeros(logs.dim());
        let mut samples = Vec::new();
        for (sample, mut out) in logs.columns().into_iter().zip(residuals.columns_mut()) {
            let line = regress(&x, sample.iter().copied());
            samples.push(line.slope);
            out.assign(&ndarray::Array1::from(line.residuals));
        }
        let odd = odd_samples(&x, &samples, &residuals);
        let [low, high] = [-2.0, 2.0].map(|errors| pooled.estimate + errors * pooled.error);
        let verdict = match pooled.estimate {
            _ if !odd.is_empty() => Verdict::Mixed(odd),
            slope if slope < DIVIDED_TWICE || (slope < LEAST_CORRECTED && high < -CLEAR_OF[0]) => {
                Verdict::DividedTwice
            }
            slope
                if (PARTLY[0]..PARTLY[1]).contains(&slope)
                    && CLEAR_OF[0] < low
                    && high < 1.0 - CLEAR_OF[1] =>
            {
                Verdict::Partly
            }
            _ if high < HALFWAY && are_rna_counts(table, markers, &profile) => Verdict::RnaCounts,
            _ if high < HALFWAY => Verdict::Corrected,
            _ if low > HALFWAY => Verdict::Uncorrected,
            _ => Verdict::Unclear,
        };
        Self { verdict, pooled, samples, profile }
    }

    /// The finding, as a sentence without a remedy. `samples` are the table's sample names.
    pub fn describe(&self, samples: &[String]) -> String {
        let Slope { estimate, error } = self.pooled;
        let finding = match &self.verdict {
            Verdict::Mixed(odd) => {
                let named = odd.iter().map(|&s| format!("{} ({:.2})", samples[s], self.samples[s]));
                return format!(
                    "the table mixes samples that differ in their correction for gene length: the \
                     slope of log marker abundance on log length is {:.2} in a typical sample, but \
                     not in {}",
                    typical(&self.samples),
                    name_some(named)
                );
            }
            Verdict::Unclear if estimate.is_nan() => {
                return "it is unclear whether the table is corrected for gene length, because too \
                        few markers have a known length, or their lengths are all the same"
                    .to_owned();
            }
            Verdict::RnaCounts => {
                return "the table looks like read counts of RNA: its markers grow with gene \
                        length, but the short ribosomal ones abound"
                    .to_owned();
            }
            Verdict::Corrected => "the table is corrected for gene length",
            Verdict::Uncorrected => "the table is not corrected for gene length",
            Verdict::Unclear => "it is unclear whether the table is corrected for gene length",
            Verdict::Partly => "the table is only partly corrected for gene length",
            Verdict::DividedTwice => {
                "the table looks divided by gene length twice, or is RNA, in which the short \
                 ribosomal markers abound"
            }
        };
        let scatter = if error > SCATTERED {
            ". Its markers also disagree so widely that it may be fit only for count methods"
        } else {
            ""
        };
        format!(
            "{finding} (the slope of log marker abundance on log length is {estimate:.2} ± \
             {error:.2}; 0 means corrected, 1 not corrected, -1 divided twice){scatter}"
        )
    }
}

/// Whether abundant ribosomal markers hide a slope of 1. Some corrected tables of DNA have that
/// pattern too, but not in whole numbers.
fn are_rna_counts(table: &Table, markers: &Located, profile: &[(f64, f64)]) -> bool {
    let centred = |is_ribosomal: bool| {
        let is_of_kind = |row: usize| RIBOSOMAL.contains(&&*table.features()[row]) == is_ribosomal;
        let kind = markers.rows.iter().zip(profile).filter(|&(&row, _)| is_of_kind(row));
        let logs = kind.map(|(_, &(length, abundance))| (libm::log(length), libm::log(abundance)));
        let (x, y): (Vec<_>, Vec<_>) = logs.filter(|(x, y)| (x + y).is_finite()).unzip();
        let (x_mean, y_mean) = (mean(&x), mean(&y));
        x.into_iter().zip(y).map(move |(x, y)| (x - x_mean, y - y_mean))
    };
    let line = Line::fit(centred(true).chain(centred(false)), FEWEST_MARKERS);
    line.slope - 2.0 * line.error > HALFWAY
        && markers.values.iter().all(|value| value.is_nan() || value.fract() == 0.0)
}

/// The samples whose slope is more than half a correction from the typical one.
///
/// Each marker has its own bias, which all samples share and which cancels in a difference of
/// slopes, so it is left out of the standard error. Corrected studies can differ by 0.5 too, so one
/// of the two slopes must also lie outside their range.
fn odd_samples(x: &[f64], slopes: &[f64], residuals: &Array2<f64>) -> Vec<usize> {
    let reference = typical(slopes);
    let shared = residuals.rows().into_iter().map(finite_mean).collect_vec();
    let is_odd = |&sample: &usize| {
        let (low, high) = (slopes[sample].min(reference), slopes[sample].max(reference));
        let own = residuals.column(sample).into_iter().zip(&shared).map(|(r, shared)| r - shared);
        (high > SUSPECT || low < DIVIDED_TWICE)
            && high - low - 2.0 * regress(x, own).error > HALFWAY
    };
    (0..slopes.len()).filter(is_odd).collect()
}

/// The lower median, which is one sample's slope even when two kinds are equally common.
fn typical(slopes: &[f64]) -> f64 {
    let sorted = finite(slopes).into_iter().sorted_by(f64::total_cmp);
    let middle = sorted.len().saturating_sub(1) / 2;
    sorted.into_iter().nth(middle).unwrap_or(f64::NAN)
}

fn finite_mean(values: ndarray::ArrayView1<'_, f64>) -> f64 {
    mean(&finite(values))
}

fn regress(x: &[f64], y: impl Iterator<Item = f64>) -> Line {
    Line::fit(x.iter().copied().zip(y), FEWEST_MARKERS)
}
