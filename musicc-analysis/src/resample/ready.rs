//! A method and a test, made ready for all draws of one table.

use musicc_core::{
    Result,
    method::{Fit, Input, Method, Need, Prepared},
};

use super::Source;
use crate::diff::{
    TestKind,
    scored::{ExternalTest, Test},
};

pub(super) struct Ready<'a> {
    pub method: &'a Method,
    pub prepared: Prepared<'a>,
    pub tester: Tester<'a>,
}

pub(super) enum Tester<'a> {
    /// The GLM, as Pereira et al. ran it.
    Paper,
    /// Another test, as `diff` runs it with what is known of the table.
    Diff(TestKind, &'a Input),
    /// A command, with its own evidence.
    External(&'a ExternalTest, Prepared<'a>),
}

impl<'a> Ready<'a> {
    /// `own` is the [`stand_in`] of the `test`.
    pub fn new(
        source: &'a Source,
        method: &'a Method,
        test: Test<'a>,
        own: &'a Method,
    ) -> Result<Self> {
        let tester = match test {
            Test::BuiltIn(TestKind::Oglm) => Tester::Paper,
            Test::BuiltIn(kind) => Tester::Diff(kind, source.input(method)),
            Test::External(test) => Tester::External(test, source.prepare(own)?),
        };
        Ok(Self { method, prepared: source.prepare(method)?, tester })
    }
}

/// A method that leaves a table as it is, but is prepared with all that a `test` reads.
pub(super) fn stand_in(name: &str, test: Test<'_>) -> Method {
    let reads_lengths = matches!(test, Test::External(own)
        if own.command.uses("abundance") || own.command.uses("lengths"));
    let needs: &[Need] =
        if reads_lengths { &[Need::Counts, Need::Abundance] } else { &[Need::Counts] };
    Method::new(name, needs, |evidence| {
        Ok(Fit::scaling(vec![1.0; Need::Counts.of(evidence.counts)?.samples().len()]))
    })
}
