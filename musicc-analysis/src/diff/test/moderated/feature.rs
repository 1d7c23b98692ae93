//! Fits one feature's model, before the other features are heard.

use itertools::{Itertools, izip};
use musicc_core::stats::{distribution::hypergeometric_upper, linear::Fit, regression::dot};

use super::shuffles;
use crate::diff::{
    Observations, Variable,
    model::Model,
    test::{
        fold_change::{per_doubling, per_doubling_of_changes},
        scale::{Logs, reaches, series_means},
    },
};

/// A tested feature is above zero in this many samples, or in as many as the smallest group has.
const LEAST_PRESENT: usize = 3;
/// Among many features, it must also be common enough that all those samples would fall on one
/// side with no more than this chance. A rarer one would only weigh on the correction (Tarone 1990).
const LEAST_CHANCE: f64 = 0.0025;
/// The number of samples per subject has nothing to do with the groups above this p-value.
const UNRELATED: f64 = 0.2;

pub struct Fitted {
    pub fit: Fit,
    /// Its log abundance, along which the variances have their trend.
    pub level: f64,
    /// For each term, what one doubling adds to its coefficient.
    pub per_doubling: Vec<f64>,
    pub has_zeros: bool,
    /// What was fitted, if it is to be shuffled.
    pub response: Vec<f64>,
}

impl Fitted {
    /// Whether it is shuffled among the features that have zeros, or among those that have none.
    pub fn is_shuffled(&self, has_zeros: bool) -> bool {
        !self.response.is_empty() && self.has_zeros == has_zeros
    }
}

/// How the samples of a subject become its mean.
enum Subjects<'a> {
    /// Before the logarithm, which removes more noise. But that lifts the subjects with more
    /// samples, so their numbers must have nothing to do with the groups.
    Pooled(&'a [usize]),
    /// After it. A subject with few samples varies more, and the samples of the others show by how
    /// much: a mean's variance is at least `noise` times that within subjects.
    Uneven { of: &'a [usize], noise: f64 },
}

/// What all features' fits share.
pub struct Fitter<'a> {
    data: &'a Observations,
    model: &'a Model,
    least_present: usize,
    /// Each term's weights of the samples.
    weights: Vec<Vec<f64>>,
    subjects: Option<Subjects<'a>>,
    /// Whether samples count less where they have few reads.
    weighs: bool,
    /// In a test of changes, the samples' groups, and the weights of each group's own change.
    changes: Option<(&'a [usize], Vec<Vec<f64>>)>,
    /// Whether features without zeros are shuffled, and those with.
    shuffles: [bool; 2],
}

impl<'a> Fitter<'a> {
    pub fn new(data: &'a Observations, model: &'a Model) -> Self {
        let (contrast, samples) = (&data.contrast, data.table.samples().len());
        let changes = match (&contrast.group, &model.change) {
            (Variable::Levels { names, of }, Some(change)) => {
                let own = |level| {
                    izip!(of, &change.weights).map(|(&l, w)| f64::from(l == level) * w).collect()
                };
                Some((&of[..], (0..names.len()).map(own).collect()))
            }
            _ => None,
        };
        Self {
            least_present: least_present(data, model),
            weights: (0..model.reported().len()).map(|term| model.weights(term, samples)).collect(),
            subjects: subjects(data, model),
            // Drawing samples towards a common mean would mix the blocks' baselines into the residuals.
            weighs: contrast.crossed_blocks().is_none()
                && model.change.is_none()
                && data.read_sizes.as_ref().is_some_and(|sizes| sizes.are_uneven),
            shuffles: shuffles::applies(model).map(|applies| applies && !data.is_log()),
            changes,
            data,
            model,
        }
    }

    pub fn fit(&self, values: &[f64], row: usize) -> Option<Fitted> {
        let logs = self.logs(values, row)?;
        let mut response = logs.response();
        let per_doubling = if let Some((groups, changes)) = &self.changes {
            let read = self.data.read_sizes.as_ref().map_or(0.0, |sizes| sizes.of_row(row).typical);
            let reaches = reaches(values, groups, read);
            response.iter_mut().zip(&reaches).for_each(|(value, reach)| *value /= reach);
            vec![per_doubling_of_changes(&logs, changes, &reaches); self.weights.len()]
        } else {
            self.weights.iter().map(|weights| per_doubling(&logs, weights)).collect()
        };
        let (y, linear) = self.model.known(&response)?;
        let mut fit = linear.fit(&y)?;
        if let Some(Subjects::Uneven { of, noise }) = self.subjects {
            fit.variance = fit.variance.max(noise * variance_within(&response, of));
        }
        let is_whole = y.len() == self.model.linear.design().blocks().len();
        let has_zeros = values.contains(&0.0);
        let response =
            if is_whole && self.shuffles[usize::from(has_zeros)] { y.to_vec() } else { vec![] };
        Some(Fitted { fit, level: logs.level, per_doubling, has_zeros, response })
    }

    fn logs(&self, values: &[f64], row: usize) -> Option<Logs> {
        if self.data.is_log() {
            return Some(Logs::of_log_ratios(values));
        }
        values.iter().filter(|&&value| value > 0.0).nth(self.least_present.max(1) - 1)?;
        let reads = self.data.read_sizes.as_ref().map(|sizes| sizes.of_row(row));
        let series = self.model.change.as_ref().and_then(|change| change.series.as_deref());
        Some(match self.subjects {
            Some(Subjects::Pooled(of)) => {
                Logs::new(&series_means(values, of), reads, series, self.weighs)
            }
            _ => Logs::new(values, reads, series, self.weighs),
        })
    }
}

/// The fewest samples in which a tested feature is above zero.
fn least_present(data: &Observations, model: &Model) -> usize {
    let (features, samples) = data.table.values().dim();
    let smallest =
        model.terms.iter().flat_map(|term| &term.sides).map(Vec::len).fold(samples, usize::min);
    let limit = LEAST_CHANCE.max(0.25 / features as f64);
    let is_enough = |&count: &usize| hypergeometric_upper(count, count, smallest, samples) <= limit;
    (LEAST_PRESENT..smallest).find(is_enough).unwrap_or(smallest)
}

fn subjects<'a>(data: &'a Observations, model: &Model) -> Option<Subjects<'a>> {
    let of = data.contrast.subjects().filter(|_| model.change.is_none())?;
    let noise = model.units.as_ref()?.iter().map(|unit| 1.0 / unit.len() as f64).collect_vec();
    if model.linear.fit(&noise).is_none_or(|fit| fit.test().p > UNRELATED) {
        return data.contrast.time.is_none().then_some(Subjects::Pooled(of));
    }
    let of_term = |term: usize| {
        let squares = model.linear.weights(term).iter().map(|weight| weight * weight).collect_vec();
        dot(&squares, &noise) / squares.iter().sum::<f64>()
    };
    Some(Subjects::Uneven { of, noise: (0..model.terms.len()).map(of_term).fold(0.0, f64::max) })
}

/// The pooled variance of `values` about their subjects' means.
fn variance_within(values: &[f64], subjects: &[usize]) -> f64 {
    let means = series_means(values, subjects);
    let known = || (0..values.len()).filter(|&sample| values[sample].is_finite());
    let squares: f64 = known().map(|s| (values[s] - means[s]) * (values[s] - means[s])).sum();
    squares
        / (known().count() - known().map(|sample| subjects[sample]).unique().count()).max(1) as f64
}
