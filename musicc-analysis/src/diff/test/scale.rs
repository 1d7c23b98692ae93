//! The scale on which the default test works.
//!
//! A value x becomes log₂(1 + x ÷ c), where the offset c is a quarter of the feature's mean. Zeros
//! and stray small values then cannot dominate. Nothing here looks at the groups, so it cannot
//! favour one.

use std::f64::consts::LN_2;

use itertools::{Itertools, izip};
use libm::log2;
use musicc_core::stats::summary::{finite, mean};

use crate::diff::depth::RowReads;

/// The offset, as a share of the mean. Power changes little between a tenth and the whole.
const OFFSET: f64 = 0.25;
/// The squared coefficient of variation between samples, beside which counting noise is weighed.
const BIOLOGICAL: f64 = 0.3;
/// Among Poisson counts of a small mean m, a doubling adds about m ÷ (m + this).
const SATURATION: f64 = 0.8;
/// A group that hardly has the feature must not drown the others in its noise.
const LEAST_REACH: f64 = 0.25;

/// One feature on the test's scale. Missing values stay NaN.
pub(super) struct Logs {
    /// The samples' values.
    pub logs: Vec<f64>,
    /// What a doubling would add to each; none for plain logarithms.
    pub slopes: Vec<f64>,
    /// How much each sample counts, 1 on average; none if they count alike.
    pub trust: Vec<f64>,
    /// The mean slope.
    pub mean_slope: f64,
    /// One read ÷ the offset; infinite if reads are not known.
    pub read: f64,
    /// log₂ of the feature's mean, in reads if they are known.
    pub level: f64,
}

impl Logs {
    /// Natural logarithms need no offset.
    pub fn of_log_ratios(values: &[f64]) -> Self {
        let logs = values.iter().map(|value| value / LN_2).collect_vec();
        Self {
            level: mean(&finite(&logs)),
            logs,
            slopes: vec![],
            trust: vec![],
            mean_slope: 1.0,
            read: f64::INFINITY,
        }
    }

    /// Each of the `series` has its own offset, so that a change does not depend on the level that
    /// it starts from. With `weighs`, samples count less where they have few `reads`.
    pub fn new(
        values: &[f64],
        reads: Option<RowReads<'_>>,
        series: Option<&[usize]>,
        weighs: bool,
    ) -> Self {
        let sizes = reads.map_or_else(|| vec![0.0; values.len()], RowReads::sizes);
        let trust =
            reads.filter(|reads| weighs && reads.typical > 0.0).map(|_| trust(values, &sizes));
        let trust = trust.unwrap_or_default();
        let read = reads
            .map_or(0.0, |r| if trust.is_empty() { r.typical } else { average(&sizes, &trust) });
        let floor = read * reads.map_or(0.0, |reads| reads.least_offset);
        let inverse = |mean: f64| 1.0 / (OFFSET * mean).max(floor).max(f64::MIN_POSITIVE);
        let overall = average(values, &trust);
        let inverses = series.map_or_else(
            || vec![inverse(overall); values.len()],
            |series| series_means(values, series).into_iter().map(inverse).collect(),
        );
        // A doubling of reads also turns zeros into ones. For Poisson counts, the mean slope is that
        // of count × the step from count − 1, which is about count × the derivative half a read below.
        let slope = |(&x, inverse, size): (&f64, &f64, &f64)| {
            let ratio = x * inverse;
            if x > 0.0 { ratio / (ratio + (1.0 - 0.5 * size * inverse).max(0.0)) } else { x }
        };
        let slopes = izip!(values, &inverses, &sizes).map(slope).collect_vec();
        let log = |(&x, inverse): (&f64, &f64)| if x > 0.0 { log2(1.0 + x * inverse) } else { x };
        let logs = values.iter().zip(&inverses).map(log).collect();
        Self {
            logs,
            mean_slope: average(&slopes, &trust),
            slopes,
            trust,
            read: if read > 0.0 { read * inverse(overall) } else { f64::INFINITY },
            level: log2((overall + floor) / if read > 0.0 { read } else { 1.0 }),
        }
    }

    /// What the model is fitted to. The division puts all features' variances in squared doublings.
    ///
    /// A sample that counts less is drawn towards the mean. Unlike a weighted fit, that stays valid
    /// if the weights are wrong.
    pub fn response(&self) -> Vec<f64> {
        let stretch = 1.0 / self.mean_slope;
        if self.trust.is_empty() {
            return self.logs.iter().map(|log| log * stretch).collect();
        }
        let middle = average(&self.logs, &self.trust);
        self.logs
            .iter()
            .zip(&self.trust)
            .map(|(log, trust)| trust * (log - middle) * stretch)
            .collect()
    }
}

/// The mean of the values that are not missing, by these `weights` if there are any.
fn average(values: &[f64], weights: &[f64]) -> f64 {
    let add = |(sum, all), (x, w): (&f64, f64)| {
        if x.is_finite() { (sum + x * w, all + w) } else { (sum, all) }
    };
    let (sum, all) = if weights.is_empty() {
        values.iter().map(|x| (x, 1.0)).fold((0.0, 0.0), add)
    } else {
        values.iter().zip(weights.iter().copied()).fold((0.0, 0.0), add)
    };
    sum / all
}

/// The inverse of each sample's squared coefficient of variation, given the `sizes` of one read.
fn trust(values: &[f64], sizes: &[f64]) -> Vec<f64> {
    let level = average(values, &sizes.iter().map(|size| 1.0 / size).collect_vec());
    let inverses = sizes.iter().map(|size| 1.0 / (BIOLOGICAL + size / level)).collect_vec();
    let scale = 1.0 / mean(&inverses);
    inverses.iter().map(|inverse| inverse * scale).collect()
}

/// The mean of each sample's series.
pub(super) fn series_means(values: &[f64], series: &[usize]) -> Vec<f64> {
    let mut sums = vec![(0.0, 0.0); series.iter().max().map_or(0, |last| last + 1)];
    for (value, &at) in values.iter().zip(series).filter(|(value, _)| value.is_finite()) {
        sums[at] = (sums[at].0 + value, sums[at].1 + 1.0);
    }
    series.iter().map(|&at| sums[at].0 / sums[at].1).collect()
}

/// What a doubling adds in each sample's group, against what it adds in all samples together. It is
/// less where a group has so few reads, each of size `read`, that most samples have none.
///
/// This rests on the groups' means alone. A closer estimate would be noisier, and would turn a
/// change that all groups share into a difference between them.
pub(super) fn reaches(values: &[f64], groups: &[usize], read: f64) -> Vec<f64> {
    let slope = |mean: f64| mean / (mean + (OFFSET * mean).max(SATURATION * read));
    let overall = slope(average(values, &[]));
    let reach = |mean: f64| if read > 0.0 { (slope(mean) / overall).max(LEAST_REACH) } else { 1.0 };
    series_means(values, groups).into_iter().map(reach).collect()
}
