//! Which level of a column the others are held against.

use itertools::Itertools;
use musicc_core::{Cause, Remedy, Result, metadata::Metadata, table::name_some};

/// Words that mark a level as the controls.
#[rustfmt::skip]
const CONTROL_WORDS: [&str; 22] = [
    "control", "controls", "ctrl", "ctr", "cn", "hc", "healthy", "normal", "reference", "baseline",
    "before", "pre", "placebo", "untreated", "wt", "no", "non", "false", "vehicle", "sham", "mock",
    "uninfected",
];
/// Words that mark the first time.
const FIRST_WORDS: [&str; 8] =
    ["baseline", "before", "pre", "start", "initial", "first", "early", "enrolment"];

/// What a column's levels are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Order {
    Groups,
    Times,
}

impl Order {
    /// Groups by the alphabet. Times by their numbers, so that `day2` comes before `day10`.
    pub fn sort(self, mut levels: Vec<&str>) -> Vec<&str> {
        levels.sort_by_cached_key(|level| (level.to_lowercase(), *level));
        if self == Self::Times {
            // In week-1 and week-2, the dash is no minus.
            let is_joined = |level: &&str| level.find('-').is_some_and(|at| at > 0);
            let has_signs =
                !levels.iter().filter(|level| level.contains(char::is_numeric)).all(is_joined);
            levels.sort_by(|a, b| number_in(a, has_signs).total_cmp(&number_in(b, has_signs)));
        }
        levels
    }

    /// Whether a level reads as the first, as `baseline` does, or `healthy`, or `nonIBD` beside `IBD`.
    fn is_first(self, level: &str, all: &[&str]) -> bool {
        let level = level.to_lowercase();
        let has = |words: &[&str]| {
            level.split(|c: char| !c.is_alphanumeric()).any(|word| words.contains(&word))
        };
        let negates = |rest: &str| all.len() > 2 || all.iter().any(|l| l.to_lowercase() == rest);
        match self {
            Self::Groups => has(&CONTROL_WORDS) || level.strip_prefix("non").is_some_and(negates),
            Self::Times => has(&FIRST_WORDS),
        }
    }
}

/// The first number in a label; infinite if it has none.
fn number_in(label: &str, has_sign: bool) -> f64 {
    let Some(start) = label.find(|c: char| c.is_ascii_digit()) else { return f64::INFINITY };
    let digits = label[start..].split(|c: char| !c.is_ascii_digit() && c != '.').next();
    let number: f64 = digits.and_then(|digits| digits.parse().ok()).unwrap_or(f64::INFINITY);
    if has_sign && label[..start].ends_with('-') { -number } else { number }
}

/// The levels to compare, the controls first: `control` and `case` if they are named, or else all.
/// Without a name or a word to show the controls, they are the first of `all`.
pub(super) fn choose_levels<'a>(
    metadata: &Metadata,
    column: &str,
    all: &[&'a str],
    [control, case]: [&Option<String>; 2],
    order: Order,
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
    let worded = but(case).filter(|level| order.is_first(level, all)).exactly_one().ok();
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_in_the_order_of_their_numbers() {
        for times in [
            ["-7", "-1", "3"],
            ["0.25h", "0.5h", "10h"],
            ["day-7", "day0", "day14"],
            ["week-1", "week-2", "week-10"],
            ["week0", "week8 no drug", "end"],
        ] {
            assert_eq!(Order::Times.sort(times.into_iter().rev().collect()), times);
            assert!(!times.iter().any(|time| Order::Times.is_first(time, &times)));
        }
    }
}
