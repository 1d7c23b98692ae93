//! Marker abundance against the samples' groups and numeric properties.

use itertools::Itertools;
use musicc_core::stats::{Test, correlation, rank::kruskal_wallis, summary::median};

/// A division of the samples into groups.
#[derive(Debug, Clone)]
pub struct Grouping {
    /// What divides them.
    pub name: String,
    /// The groups' names, in order of appearance.
    pub levels: Vec<String>,
    /// Each sample's index in `levels`, if it has a group.
    pub of_sample: Vec<Option<usize>>,
}

impl Grouping {
    /// Groups the samples by their labels.
    pub fn new(name: &str, labels: &[Option<&str>]) -> Self {
        let levels = labels.iter().flatten().unique().collect_vec();
        let index: rustc_hash::FxHashMap<_, _> = levels.iter().copied().zip(0..).collect();
        Self {
            name: name.to_owned(),
            of_sample: labels.iter().map(|label| label.map(|label| index[&label])).collect(),
            levels: levels.into_iter().map(|&level| level.to_owned()).collect(),
        }
    }
}

/// Marker abundance in each group (Figures 1A and 3A of the paper).
#[derive(Debug, Clone)]
pub struct GroupComparison {
    /// The groups.
    pub grouping: Grouping,
    /// The values of each group's usable samples.
    pub values: Vec<Vec<f64>>,
    /// The Kruskal–Wallis test.
    pub test: Test,
}

impl GroupComparison {
    pub(super) fn new(grouping: Grouping, abundance: &[f64]) -> Self {
        let mut values = vec![Vec::new(); grouping.levels.len()];
        for (group, &value) in grouping.of_sample.iter().zip(abundance) {
            if let Some(group) = group.filter(|_| !value.is_nan()) {
                values[group].push(value);
            }
        }
        Self { test: kruskal_wallis(&values), grouping, values }
    }

    /// Each group's median.
    pub fn medians(&self) -> Vec<f64> {
        self.values.iter().map(|values| median(&mut values.clone())).collect()
    }

    /// The highest median ÷ the lowest.
    pub fn fold(&self) -> f64 {
        let extreme = |pick| self.medians().into_iter().fold(f64::NAN, pick);
        extreme(f64::max as fn(f64, f64) -> f64) / extreme(f64::min)
    }
}

/// A numeric property of the samples.
#[derive(Debug, Clone)]
pub struct Measure {
    /// What was measured.
    pub name: String,
    /// Each sample's value, or NaN.
    pub values: Vec<f64>,
}

/// Pearson's correlation of two properties (Tables 1 and 2 of the paper).
#[derive(Debug, Clone)]
pub struct Correlation {
    /// Their names.
    pub names: [String; 2],
    /// The samples that have both.
    pub samples: usize,
    /// The correlation.
    pub plain: Test,
    /// For marker abundance, the correlation given the other measures, in samples that have all.
    pub partial: Test,
}

/// Marker abundance against each measure, then each pair of measures.
pub(super) fn correlations(abundance: &[f64], measures: &[Measure]) -> Vec<Correlation> {
    let correlate = |names: [&str; 2], x: &[f64], y: &[f64], partial| {
        let pair = complete(&[x, y]);
        let plain = correlation::pearson(&pair[0], &pair[1]);
        Correlation { names: names.map(str::to_owned), samples: pair[0].len(), plain, partial }
    };
    let all = complete(&measures.iter().map(|m| &m.values[..]).chain([abundance]).collect_vec());
    let with_markers = measures.iter().enumerate().map(|(at, measure)| {
        let others = (0..measures.len()).filter(|&other| other != at).map(|other| &all[other]);
        let partial = correlation::partial(&all[measures.len()], &all[at], &others.collect_vec());
        correlate(["marker_abundance", &measure.name], abundance, &measure.values, partial)
    });
    let pairs = measures.iter().array_combinations();
    let between =
        pairs.map(|[a, b]| correlate([&a.name, &b.name], &a.values, &b.values, Test::UNDEFINED));
    with_markers.chain(between).collect()
}

/// The columns, without the samples that lack a value in any of them.
fn complete(columns: &[&[f64]]) -> Vec<Vec<f64>> {
    let is_complete = |&sample: &usize| columns.iter().all(|column| !column[sample].is_nan());
    let kept = (0..columns[0].len()).filter(is_complete).collect_vec();
    columns.iter().map(|column| kept.iter().map(|&sample| column[sample]).collect()).collect()
}
