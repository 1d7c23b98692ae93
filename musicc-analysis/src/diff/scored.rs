//! Tests of two groups whose answers are scored against a known truth: those of `diff`, and the
//! user's own.

mod case_control;
mod external;

use itertools::Itertools;
use musicc_core::stats::{correction::Correction, summary::median};

pub use case_control::CaseControl;
pub use external::ExternalTest;

use super::TestKind;

/// What a test says of each feature, in the table's order. NaN stands for no answer.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Answers {
    /// log₂ of the cases' level ÷ the controls'.
    pub log2_fold_changes: Vec<f64>,
    /// The p-values.
    pub p: Vec<f64>,
    /// The corrected p-values, if the test has a correction of its own.
    pub q: Option<Vec<f64>>,
}

impl Answers {
    /// No answer for so many features.
    pub fn none(features: usize) -> Self {
        Self { log2_fold_changes: vec![f64::NAN; features], p: vec![f64::NAN; features], q: None }
    }

    /// The test's own q-values, or else Benjamini and Hochberg's. There is none without a p-value.
    pub fn q_values(&self) -> Vec<f64> {
        self.q.clone().unwrap_or_else(|| Correction::Bh.adjust(&self.p))
    }
}

/// The median distance between estimated and true log₂ fold changes, given as such pairs. No estimate
/// counts as 0, so leaving out the hard features gains nothing.
pub fn effect_error(pairs: impl Iterator<Item = (f64, f64)>) -> f64 {
    let error = |(estimate, truth): (f64, f64)| {
        (if estimate.is_nan() { 0.0 } else { estimate } - truth).abs()
    };
    median(&mut Vec::from_iter(pairs.filter(|(_, truth)| truth.is_finite()).map(error)))
}

/// The tests of a run.
#[derive(Debug, Clone, Copy)]
pub struct Tests<'a> {
    /// Those of `diff`.
    pub built_in: &'a [TestKind],
    /// The user's own.
    pub external: &'a [ExternalTest],
}

/// One of them.
#[derive(Debug, Clone, Copy)]
pub enum Test<'a> {
    /// One of `diff`.
    BuiltIn(TestKind),
    /// The user's own.
    External(&'a ExternalTest),
}

/// A way from counts to answers, which gets scores of its own.
#[derive(Debug, Clone)]
pub struct Procedure<'a> {
    /// The name in results: `METHOD` under the first built-in test, `METHOD+TEST` under any other,
    /// or `TEST` for one that normalizes by itself.
    pub name: String,
    /// The place of its method, if it has one.
    pub method: Option<usize>,
    /// Its test.
    pub test: Test<'a>,
}

impl<'a> Tests<'a> {
    /// Each of these `methods` under each test that follows one, and the other tests.
    pub fn procedures(self, methods: &[&str]) -> Vec<Procedure<'a>> {
        let each = |suffix: String, test| {
            let named = methods.iter().map(|method| format!("{method}{suffix}")).enumerate();
            Vec::from_iter(named.map(|(at, name)| Procedure { name, method: Some(at), test }))
        };
        let built_in = self.built_in.iter().unique().enumerate().flat_map(|(at, &kind)| {
            each(if at == 0 { String::new() } else { format!("+{kind}") }, Test::BuiltIn(kind))
        });
        let external = self.external.iter().flat_map(|own| match Test::External(own) {
            test if own.follows_methods() => each(format!("+{}", own.name), test),
            test => vec![Procedure { name: own.name.clone(), method: None, test }],
        });
        built_in.chain(external).collect()
    }
}
