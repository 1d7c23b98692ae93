//! A column of the metadata as a predictor: levels, of which the first is the control, or numbers.

use itertools::Itertools;
use musicc_core::{
    Cause, Remedy, Result,
    metadata::Metadata,
    stats::{rank::ranks, summary::median},
    table::name_some,
};
use rustc_hash::FxHashMap;

use super::{Kind, Term};

/// Words that mark a level as the controls.
#[rustfmt::skip]
const CONTROL_WORDS: [&str; 18] = [
    "control", "controls", "ctrl", "ctr", "cn", "hc", "healthy", "normal", "reference", "baseline",
    "before", "pre", "placebo", "untreated", "wt", "no", "non", "false",
];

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

    /// What each of the [`columns`](Self::columns) asks, for a variable of this `name`.
    pub(super) fn terms(&self, name: &str) -> Vec<Term> {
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

pub(super) fn pick<T: Copy>(values: &[T], at: &[usize]) -> Vec<T> {
    at.iter().map(|&at| values[at]).collect()
}

/// The levels to compare, the controls first: `control` and `case` if they are named, or else all.
/// Without a name or a word to show the controls, they are the first of `all`.
pub(super) fn choose_levels<'a>(
    metadata: &Metadata,
    column: &str,
    all: &[&'a str],
    [control, case]: [&Option<String>; 2],
) -> Result<Vec<&'a str>> {
    let unsuitable = |message| metadata.error(message).because(Cause::Unsuitable);
    let invalid = |message| metadata.error(message).because(Cause::Invalid);
    let held = format!("the column {column:?} has the levels {}", name_some(all));
    let find = |wanted: &String| {
        let loosely = || all.iter().find(|level| level.to_lowercase() == wanted.to_lowercase());
        let found = all.iter().find(|level| *level == wanted).or_else(loosely);
        found
            .copied()
            .ok_or_else(|| invalid(format!("no sample of the table is {wanted:?}; {held}")))
    };
    let (control, case) =
        (control.as_ref().map(find).transpose()?, case.as_ref().map(find).transpose()?);
    let but = |level: Option<&'a str>| all.iter().copied().filter(move |&l| Some(l) != level);
    let worded = but(case).filter(|level| is_control(level, all)).exactly_one().ok();
    match (control.or(worded).or_else(|| but(case).exactly_one().ok()), case, all) {
        (_, _, []) => {
            Err(unsuitable(format!("the column {column:?} is empty for the table's samples")))
        }
        (_, _, [_]) => Err(unsuitable(format!("{held}, but two are needed"))),
        (Some(control), Some(case), _) if control == case => {
            Err(invalid("the cases and the controls are the same level".to_owned()))
        }
        (Some(control), Some(case), _) => Ok(vec![control, case]),
        (Some(control), None, _) => Ok([control].into_iter().chain(but(Some(control))).collect()),
        (None, None, _) => Ok(all.to_vec()),
        (None, Some(_), _) => {
            Err(invalid(format!("{held}; say which are the controls")).remedy(Remedy::Levels))
        }
    }
}

/// Whether a level reads as the controls, as `healthy` does, or `nonIBD` beside `IBD`.
fn is_control(level: &str, all: &[&str]) -> bool {
    let level = level.to_lowercase();
    let negates = |rest: &str| all.len() > 2 || all.iter().any(|l| l.to_lowercase() == rest);
    level.strip_prefix("non").is_some_and(negates)
        || level.split(|c: char| !c.is_alphanumeric()).any(|word| CONTROL_WORDS.contains(&word))
}

/// A key that puts `day2` before `day10`.
pub(super) fn in_time(label: &str) -> Vec<(u64, String)> {
    let label = label.to_lowercase();
    let runs = label.chars().chunk_by(char::is_ascii_digit);
    let runs = runs.into_iter().map(|(_, run)| run.collect::<String>());
    runs.map(|run| (run.parse().unwrap_or(0), run)).collect()
}
