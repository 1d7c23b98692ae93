//! Runs the tests of one run: those of `diff` as it would on the run's folder, and the user's own.

use std::collections::HashSet;

use itertools::Itertools;
use musicc_analysis::diff::{
    Mapped, Observations, Settings, Study, TestKind, TestOptions,
    scored::{Answers, CaseControl, ExternalTest, Test},
};
use musicc_core::{
    Error, Result, Table, Unit,
    io::{Key, Store, checksum},
    method::{Input, Lengths, Need, registry},
    table::cell_lengths,
};
use musicc_sim::Traits;

use crate::{Spec, bench::Bench, experiment::Outcome, spec::Design};

const SUBJECT: &str = "subject";

#[derive(Clone)]
pub(super) struct Tester<'a> {
    spec: &'a Spec,
    outcome: Outcome<'a>,
    design: &'a Design,
    groups: CaseControl,
    /// What `diff` knows of the counts in a folder of `map`.
    input: Input,
    /// The KOs whose effects are scored.
    sought: HashSet<String>,
    store: &'a Store,
    /// Whether external tests run again, although their answers are stored.
    force: bool,
}

impl<'a> Tester<'a> {
    /// None if there are no cases.
    pub fn new(
        spec: &'a Spec,
        outcome: Outcome<'a>,
        design: &'a Design,
        bench: &'a Bench<'_>,
    ) -> Option<Self> {
        let (cases, samples) = (spec.community.cases.as_ref()?, outcome.samples);
        let known = || samples.communities.iter().map(|sample| &sample.traits);
        let confounder = known().map(|own| own.confounder).collect::<Option<_>>();
        let labels = |name: &str, of: fn(&Traits) -> Option<String>| {
            Some((name.to_owned(), known().map(of).collect::<Option<_>>()?))
        };
        let is_case = samples.communities.iter().map(|sample| sample.is_case).collect();
        let mut groups = CaseControl { is_case, ..CaseControl::default() };
        if cases.hidden != Some(true) {
            groups.numbers.extend(confounder.map(|values| ("confounder".to_owned(), values)));
            groups.labels.extend(labels("batch", |own| own.batch.clone()));
            groups.labels.extend(labels(SUBJECT, |own| own.subject.clone()));
        }
        let sought = samples.effects.iter().filter(|effect| effect.is_sought());
        let sought = sought.map(|effect| effect.ko.to_string()).collect();
        let lengths =
            cell_lengths(outcome.counts, outcome.abundance.clone(), |row| outcome.lengths[row]);
        let in_file = Some(Lengths::Cells(lengths));
        let input = Input { in_file, fills_lengths: true, ..Input::default() };
        let (store, force) = (&bench.store, bench.runner.force);
        Some(Self { spec, outcome, design, groups, input, sought, store, force })
    }

    /// The same, with the groups shuffled.
    pub fn shuffled(&self) -> Self {
        Self {
            groups: self.groups.shuffled(SUBJECT, self.spec.seed),
            sought: HashSet::new(),
            ..self.clone()
        }
    }

    /// The answers of a `test`, after any method of this name and table, or why it has none.
    pub fn answers(
        &self,
        test: Test<'_>,
        estimate: Option<&(String, Table)>,
    ) -> Result<Result<Answers>> {
        if estimate.is_some_and(|(_, table)| table.values().iter().all(|value| value.is_nan())) {
            return Ok(Err(Error::unsuitable(
                "it gives no values; such a run's summary.tsv says why",
            )));
        }
        match (test, estimate) {
            (Test::BuiltIn(test), Some((method, table))) => Ok(self.as_diff(test, method, table)),
            (Test::External(test), _) => self.external(test, estimate.map(|(_, table)| table)),
            (Test::BuiltIn(_), None) => unreachable!("a built-in test follows a method"),
        }
    }

    /// A test of `diff` after the method of this `name`, which gave the `table`.
    ///
    /// A method that `diff` can fit is fitted after any thinning. The table of any other is thinned
    /// along with the counts, unless it does not come from them, or holds logarithms.
    fn as_diff(&self, test: TestKind, name: &str, table: &Table) -> Result<Answers> {
        let (mapped, method) = match registry::find(name) {
            // It was given the counts rounded, and evens out the depths by itself.
            Ok(method) if method.needs.contains(&Need::WholeCounts) => {
                return self.as_it_is(test, table.clone());
            }
            Ok(method) if Input::lacks(method).is_none() => (None, method),
            _ if name.contains('@') || table.unit() == Unit::LogRatio => {
                return self.as_it_is(test, table.clone());
            }
            _ => {
                let factors = self.outcome.fits.factors.get(name).cloned();
                (Some(Mapped::of_estimate(table.clone(), factors)), registry::find("calibrated")?)
            }
        };
        let counts = self.outcome.counts;
        let settings =
            Settings { options: self.options(test), seed: self.spec.seed, ..Settings::default() };
        let (contrast, methods) = (self.groups.contrast()?, std::slice::from_ref(method));
        Study::new(counts.clone(), mapped, contrast, self.input.clone(), methods, settings)?
            .answers(method, |row| self.sought.contains(&counts.features()[row]))
    }

    /// A test of the true copy numbers, which have no depth.
    pub fn of_truth(&self, test: TestKind) -> Result<Answers> {
        let mut truth = self.outcome.scorer.truth().clone();
        // A test would take the last bits of a constant copy number for differences.
        truth.values_mut().mapv_inplace(|copies| (copies * 1e10).round() / 1e10);
        self.as_it_is(test, truth)
    }

    fn as_it_is(&self, test: TestKind, table: Table) -> Result<Answers> {
        let data = Observations::new(table, None, &self.groups.contrast()?)?;
        data.answers(self.options(test), |row| self.sought.contains(&data.table.features()[row]))
    }

    /// The answers of a user's `test`, or why it failed. They are stored under all that it is given, as
    /// such a test can take minutes.
    fn external(&self, test: &ExternalTest, normalized: Option<&Table>) -> Result<Result<Answers>> {
        let (evidence, folder) = (self.outcome.evidence, self.spec.working_folder.as_deref());
        // A function may rest on anything in its program.
        if test.command.function().is_some() {
            return Ok(test.run(&evidence, normalized, &self.groups, folder));
        }
        let tables = [evidence.counts, evidence.abundance, evidence.calibrated, normalized];
        let sums = tables.map(|table| {
            let bytes = table?.values().iter().flat_map(|value| value.to_le_bytes()).collect_vec();
            Some((checksum(&bytes), table?.features(), table?.samples()))
        });
        let CaseControl { is_case, numbers, labels } = &self.groups;
        let given = (sums, is_case, numbers, labels, evidence.seed, evidence.aligned_genome_sizes);
        let program = (&test.command, &test.parameters, test.command.scripts(folder)?);
        let key = Key::new(&(program, given), "answers.json.gz");
        if let Some(stored) = (!self.force).then(|| self.store.load_json(&key)).flatten() {
            return Ok(Ok(from_bits(stored)));
        }
        let answers = test.run(&evidence, normalized, &self.groups, folder);
        answers.iter().try_for_each(|answers| self.store.save_json(&key, &to_bits(answers)))?;
        Ok(answers)
    }

    fn options(&self, test: TestKind) -> TestOptions {
        let min_prevalence = self.design.min_prevalence.unwrap_or(0.0);
        TestOptions { test, min_prevalence, ..TestOptions::default() }
    }
}

/// JSON has neither NaN nor infinity, so answers are stored as their bits.
type Bits = (Vec<u64>, Vec<u64>, Option<Vec<u64>>);

fn to_bits(Answers { log2_fold_changes, p, q }: &Answers) -> Bits {
    let bits = |values: &Vec<f64>| values.iter().map(|value| value.to_bits()).collect();
    (bits(log2_fold_changes), bits(p), q.as_ref().map(bits))
}

fn from_bits((changes, p, q): Bits) -> Answers {
    let values = |bits: Vec<u64>| bits.into_iter().map(f64::from_bits).collect();
    Answers { log2_fold_changes: values(changes), p: values(p), q: q.map(values) }
}
