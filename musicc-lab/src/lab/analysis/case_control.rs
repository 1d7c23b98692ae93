//! Power, false discoveries and the error of effects, against the true effects.

mod tester;

use std::collections::HashMap;

use itertools::{Itertools, izip};
use musicc_analysis::diff::scored::{Answers, Procedure, Test, Tests, effect_error};
use musicc_core::{Cause, Error, Note, Result, Table, Topic};
use musicc_sim::Effect;
use rayon::prelude::*;

use self::tester::Tester;
use super::{Measure, Measurement, TRUTH, of_method};
use crate::{
    Spec,
    bench::Bench,
    experiment::{Outcome, status},
    spec::Design,
};

const P_LEVEL: f64 = 0.05;

/// What came of the tests of one run.
#[derive(Default)]
pub(in crate::lab) struct Tested {
    pub measurements: Vec<Measurement>,
    /// Each method under a test, or test, that cannot be scored, and why.
    pub unscored: Vec<(String, Error)>,
    pub notes: Vec<Note>,
}

/// Scores each method under each test, and the truth under the first; nothing if there are no cases.
pub(in crate::lab) fn measure(
    spec: &Spec,
    outcome: Outcome<'_>,
    design: &Design,
    bench: &Bench<'_>,
) -> Result<Tested> {
    let mut tested = Tested::default();
    let Some(tester) = Tester::new(spec, outcome, design, bench) else { return Ok(tested) };
    let earlier = outcome.earlier.unwrap_or_default();
    let estimates = earlier.iter().chain(&outcome.fits.estimates).collect_vec();
    let methods = estimates.iter().map(|(method, _)| method.as_str()).collect_vec();
    let tests = Tests { built_in: &design.tests, external: &spec.external_test };
    let mut procedures = tests.procedures(&methods);
    procedures
        .retain(|own| matches!(own.test, Test::External(_)) || own.method >= Some(earlier.len()));
    let task =
        bench.runner.watch.start("Testing cases against controls", procedures.len() as u64, 0)?;
    let shuffled = (design.shuffles == Some(1)).then(|| tester.shuffled());
    let answer = |procedure: &Procedure<'_>| {
        let estimate = procedure.method.map(|at| estimates[at]);
        let answers = tester.answers(procedure.test, estimate)?;
        let again = shuffled.as_ref().filter(|_| answers.is_ok());
        let by_chance = again.map(|tester| tester.answers(procedure.test, estimate)).transpose()?;
        task.advance(1).map(|()| (answers, by_chance))
    };
    let answers: Vec<_> =
        procedures.par_iter().with_max_len(1).map(answer).collect::<Result<_>>()?;
    let table = |own: &Procedure<'_>| own.method.map_or(outcome.counts, |at| &estimates[at].1);
    let all =
        procedures.iter().zip(answers).map(|(own, answers)| (&*own.name, table(own), answers));
    let of_truth = |tester: &Tester<'_>| tester.of_truth(design.tests[0]);
    let truth = (outcome.new_truth())
        .map(|truth| (TRUTH, truth, (of_truth(&tester), shuffled.as_ref().map(of_truth))));
    for (name, table, (answers, by_chance)) in all.chain(truth) {
        // A test must not escape this check by failing in it.
        let is_failed =
            by_chance.as_ref().and_then(|own| own.as_ref().err()).filter(|e| e.is_of_command());
        let answers =
            is_failed.map_or(answers, |error| Err(error.clone().after("on shuffled groups, ")));
        let answers = match answers {
            Ok(answers) => answers,
            Err(error) if error.is_of_command() || matches!(error.cause, Cause::Unit(_)) => {
                tested.unscored.push((name.to_owned(), status(error)));
                continue;
            }
            // Leaving out the runs that are too hard for a method would flatter it.
            Err(error) => {
                tested
                    .notes
                    .push(Note::from(error).of(format_args!("{name} finds nothing in some runs")));
                Answers::none(table.features().len())
            }
        };
        let score = |answers: &Answers| score(answers, table, &outcome.samples.effects, design.fdr);
        let mut measures = score(&answers);
        tested.notes.extend(is_reversed(&answers, &measures, score).then(|| {
            let text = "nearly all its discoveries point the wrong way; give its effects as cases ÷ controls";
            Note::new(Topic::Doubt, text).of(name)
        }));
        measures.extend(by_chance.map(|answers| {
            let finds = answers.is_ok_and(|own| own.q_values().iter().any(|&q| q < design.fdr));
            (Measure::ShuffledFdr, f64::from(finds))
        }));
        tested.measurements.extend(measures.into_iter().flat_map(|one| of_method(name, [one])));
    }
    Ok(tested)
}

/// Whether the `answers`, which have these `measures`, would do far better with every sign turned.
fn is_reversed(
    answers: &Answers,
    measures: &[(Measure, f64)],
    score: impl Fn(&Answers) -> Vec<(Measure, f64)>,
) -> bool {
    const NEARLY_ALL: f64 = 0.9;
    let rate = |all: &[(Measure, f64)]| {
        all.iter().find(|(m, _)| *m == Measure::TrueFdr).map(|&(_, rate)| rate)
    };
    let turned = || {
        let log2_fold_changes = answers.log2_fold_changes.iter().map(|change| -change).collect();
        Answers { log2_fold_changes, ..answers.clone() }
    };
    rate(measures) > Some(NEARLY_ALL) && rate(&score(&turned())) < Some(0.5)
}

/// The measures of the `answers` for the rows of a `table`.
fn score(answers: &Answers, table: &Table, effects: &[Effect], fdr: f64) -> Vec<(Measure, f64)> {
    let by_id: HashMap<_, _> =
        effects.iter().map(|effect| (effect.ko.to_string(), effect)).collect();
    let Answers { log2_fold_changes: changes, p, .. } = answers;
    let tests = izip!(table.features(), changes, p, answers.q_values())
        .map(|(ko, &change, &p, q)| (by_id.get(ko).copied(), change, p, q));
    let (rows, sought) = (table.rows(), effects.iter().filter(|effect| effect.is_sought()));
    let error = effect_error(sought.clone().map(|effect| {
        let row = rows.get(&*effect.ko.to_string());
        (row.map_or(f64::NAN, |&row| changes[row]), effect.log2_fold_change())
    }));
    rates(tests, sought.count(), fdr).into_iter().chain([(Measure::EffectError, error)]).collect()
}

/// The measures from each KO's (true effect, log fold change, p, q).
///
/// A KO that no genome holds has no effect, and is null. A sought KO without a test is missed.
fn rates<'a>(
    tests: impl Iterator<Item = (Option<&'a Effect>, f64, f64, f64)>,
    sought: usize,
    fdr: f64,
) -> [(Measure, f64); 4] {
    let (mut found, mut discoveries, mut wrong, mut nulls, mut small_p) = (0.0, 0.0, 0.0, 0.0, 0.0);
    for (effect, change, p, q) in tests.filter(|(_, _, p, _)| !p.is_nan()) {
        let is_right = effect.is_some_and(|effect| effect.log2_fold_change() * change > 0.0);
        if q < fdr {
            discoveries += 1.0;
            wrong += f64::from(!is_right);
            found += f64::from(is_right && effect.is_some_and(Effect::is_sought));
        }
        if effect.is_none_or(Effect::is_null) {
            small_p += f64::from(p < P_LEVEL);
            nulls += 1.0;
        }
    }
    let (power, true_fdr) = (found / sought as f64, wrong / f64::max(discoveries, 1.0));
    [
        (Measure::Power, power),
        (Measure::TrueFdr, true_fdr),
        (Measure::FalsePositiveRate, small_p / nulls),
        (Measure::F1, 2.0 / (1.0 / power + 1.0 / (1.0 - true_fdr))),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rates_match_a_count_by_hand() {
        let effect =
            |case| Effect { ko: "K00001".parse().unwrap(), control: 1.0, case, is_planted: false };
        let (up, down, slight, null) = (&effect(2.0), &effect(0.0), &effect(1.1), &effect(1.0));
        let nan = f64::NAN;
        let tests = [
            (Some(up), 1.0, 0.001, 0.01),
            (Some(down), -1.0, 0.001, 0.01),
            (Some(up), -1.0, 0.001, 0.01),
            (Some(up), 0.0, nan, nan),
            (Some(slight), 0.1, 0.001, 0.01),
            (Some(slight), -0.1, 0.001, 0.01),
            (Some(null), 1.0, 0.001, 0.01),
            (None, 1.0, 0.04, 0.2),
            (Some(null), 1.0, 0.5, 0.6),
            (Some(null), 1.0, 0.9, 0.9),
            (Some(null), 1.0, nan, nan),
        ];
        let rates = |tests: &[_]| rates(tests.iter().copied(), 8, 0.05).map(|(_, rate)| rate);
        assert_eq!(rates(&tests), [0.25, 0.5, 0.5, 1.0 / 3.0]);
        assert_eq!(rates(&tests[8..]), [0.0; 4]);
    }
}
