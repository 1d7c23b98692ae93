//! A column of the metadata as a predictor: levels, of which the first is the control, or numbers.

use itertools::Itertools;
use musicc_core::{
    Result,
    metadata::Metadata,
    stats::{rank::ranks, summary::median},
    table::pick,
};
use rustc_hash::FxHashMap;

use super::{Kind, Term};

/// Numbers are cut into at most ten ranges, of at least five samples.
const MOST_RANGES: usize = 10;
const LEAST_IN_RANGE: usize = 5;

/// A predictor, with a value for each sample.
#[derive(Debug, Clone, PartialEq)]
pub enum Variable {
    /// Groups.
    Levels {
        /// Their names, the control first.
        names: Vec<String>,
        /// Each sample's place among them.
        of: Vec<usize>,
    },
    /// A measurement.
    Numbers(Vec<f64>),
}

impl Variable {
    /// The `samples`' numbers in a column, if it holds more than two. Two are groups, and so are
    /// a few numbers beside a word, such as doses beside `placebo`.
    pub(super) fn numbers(
        metadata: &Metadata,
        column: &str,
        samples: &[usize],
    ) -> Result<Option<Self>> {
        let labels = metadata.labels(column)?;
        let distinct = samples.iter().map(|&sample| labels[sample]).unique().count();
        match metadata.numbers(column) {
            Ok(Some(numbers)) if distinct > 2 => Ok(Some(Self::Numbers(pick(&numbers, samples)))),
            Err(error) if 2 * distinct > samples.len() => Err(error),
            _ => Ok(None),
        }
    }

    /// The `samples`' labels, each of which is among the `names`.
    pub(super) fn levels(names: &[&str], labels: &[Option<&str>], samples: &[usize]) -> Self {
        let places: FxHashMap<_, _> = names.iter().map(|&name| Some(name)).zip(0..).collect();
        Self::Levels {
            names: names.iter().map(|&name| name.to_owned()).collect(),
            of: samples.iter().map(|&sample| places[&labels[sample]]).collect(),
        }
    }

    pub(super) fn select(&self, samples: &[usize]) -> Self {
        match self {
            Self::Levels { names, of } => {
                Self::Levels { names: names.clone(), of: pick(of, samples) }
            }
            Self::Numbers(values) => Self::Numbers(pick(values, samples)),
        }
    }

    /// The numbers, or an indicator for each level but the first.
    pub(super) fn columns(&self) -> Vec<Vec<f64>> {
        match self {
            Self::Levels { names, of } => (1..names.len())
                .map(|level| of.iter().map(|&own| f64::from(own == level)).collect())
                .collect(),
            Self::Numbers(values) => vec![values.clone()],
        }
    }

    /// What each level but the first asks, or the number, for a variable of this `name`.
    pub fn terms(&self, name: &str) -> Vec<Term> {
        match self {
            Self::Levels { names, of } => (1..names.len())
                .map(|level| Term {
                    name: format!("{} vs {}", names[level], names[0]),
                    kind: Kind::Groups,
                    labels: [0, level].map(|level| names[level].clone()),
                    sides: [0, level].map(|level| of.iter().positions(|&l| l == level).collect()),
                    change: None,
                })
                .collect(),
            Self::Numbers(values) => {
                let middle = median(&mut values.clone());
                let is_top = values.iter().all(|&value| value <= middle);
                let is_high = |&value: &f64| value > middle || is_top && value == middle;
                vec![Term {
                    name: name.to_owned(),
                    kind: Kind::Slope,
                    labels: ["low", "high"].map(|end| format!("{end} {name}")),
                    sides: [false, true]
                        .map(|high| values.iter().positions(|v| is_high(v) == high).collect()),
                    change: None,
                }]
            }
        }
    }

    /// Each sample's level, or the range that its number lies in, counted from 0.
    pub fn classes(&self) -> Vec<usize> {
        match self {
            Self::Levels { of, .. } => of.clone(),
            Self::Numbers(values) => {
                let ranges = (values.len() / LEAST_IN_RANGE).clamp(2, MOST_RANGES);
                let range = |rank: f64| (rank as usize - 1) * ranges / values.len();
                ranks(values).ranks.into_iter().map(range).collect()
            }
        }
    }
}
