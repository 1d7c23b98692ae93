//! Tries one method. Its failure is a result like any other.

use std::fmt::Display;

use musicc_core::{
    Cause, Note, Table, Unit,
    method::{Estimate, Evidence, Method},
    score::{Score, Scorer},
};

/// What came of one method.
pub(super) struct Trial {
    pub method: String,
    pub table: Option<Table>,
    /// Absent for a built-in method of log ratios, which is not meant to have one.
    pub score: Option<Result<Score, String>>,
    pub notes: Vec<Note>,
    pub has_failed: bool,
}

impl Trial {
    pub fn new(name: String, method: &Method, evidence: &Evidence<'_>, scorer: &Scorer) -> Self {
        match method.estimate(evidence) {
            Ok(estimate) if method.unit == Unit::LogRatio => {
                Self { score: None, ..Self::scored(name, estimate, scorer) }
            }
            Ok(estimate) => Self::scored(name, estimate, scorer),
            Err(error) if error.is_of_command() => Self::failed(name, error),
            Err(error) if matches!(error.cause, Cause::Lacks(_)) => {
                Self::without_result(name, format!("unavailable: {error}"))
            }
            Err(error) => Self::without_result(name, format!("undefined: {error}")),
        }
    }

    /// The trial of an external command that did not do its job.
    pub fn failed(method: String, reason: impl Display) -> Self {
        Self { has_failed: true, ..Self::without_result(method, format!("failed: {reason}")) }
    }

    fn without_result(method: String, reason: String) -> Self {
        let reason = itertools::join(reason.split_whitespace(), " ");
        Self { method, table: None, score: Some(Err(reason)), notes: Vec::new(), has_failed: false }
    }

    fn scored(method: String, Estimate { table, notes, .. }: Estimate, scorer: &Scorer) -> Self {
        let score = scorer.score(&table).map_err(|error| format!("undefined: {error}"));
        Self { method, table: Some(table), score: Some(score), notes, has_failed: false }
    }
}
