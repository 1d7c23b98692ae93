//! A user's own test, run as a command: a table and a design in, p-values and effects out.

use std::path::Path;

use itertools::Itertools;
use musicc_core::{
    Error, Result, Table,
    method::{
        Evidence, Need,
        external::{Call, Command, Parameters, of_command},
        registry,
    },
    table::{Row, Sheet},
};
use serde::{Deserialize, Serialize};

use super::{Answers, CaseControl};
use crate::diff::TestKind;

/// The tables, of which a test reads at least one.
const TABLES: [&str; 4] = ["counts", "abundance", "copy_number", "normalized"];

// Ours, and then what limma, edgeR, DESeq2 and LinDA call them.
const P: [&str; 3] = ["p", "pvalue", "pval"];
const Q: [&str; 6] = ["q", "qvalue", "qval", "adj.P.Val", "FDR", "padj"];
const EFFECT: [&str; 3] = ["log2_fold_change", "logFC", "log2FC"];
const FEATURE: [&str; 4] = ["feature", "featureid", "ko", "gene"];

/// A test that another program makes. It takes the placeholders of an external method's inputs, and:
///
/// | Placeholder | Becomes |
/// |---|---|
/// | `{design}` | a TSV file with each sample's `group`, and what to adjust for |
/// | `{normalized}` | each method's table in turn |
/// | `{results}` | the file to write, with each feature's `p`, `log2_fold_change` and maybe `q` |
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExternalTest {
    /// The name in results.
    pub name: String,
    /// The program and its arguments.
    pub command: Command,
    /// The seconds after which one call is stopped.
    #[serde(default = "Command::default_timeout")]
    pub timeout: u64,
    /// Its own placeholders.
    #[serde(default, skip_serializing_if = "Parameters::is_empty")]
    pub parameters: Parameters,
}

impl ExternalTest {
    /// Fails unless the name is new and plain, and the placeholders fit the contract.
    pub fn check(&self) -> Result<()> {
        registry::check_names([self.name.as_str()])?;
        let known = [&Call::INPUTS[..], &["normalized", "design", "results"]].concat();
        self.parameters.check(&self.command, &known)?;
        let fault = if self.name.parse::<TestKind>().is_ok() {
            "has the name of a built-in test; choose another"
        } else if !TABLES.iter().any(|table| self.command.uses(table)) {
            "gets no table; put {counts}, {abundance} or {normalized} among its arguments"
        } else if !self.command.uses("design") || !self.command.uses("results") {
            "needs {design} and {results} among its arguments"
        } else {
            return Ok(());
        };
        Err(Error::invalid(format!("the external test {:?} {fault}", self.name)))
    }

    /// Whether it tests the table of each method, and does not normalize by itself.
    pub fn follows_methods(&self) -> bool {
        self.command.uses("normalized")
    }

    /// Runs it in `folder`, or else in the current one. The `normalized` table has the counts' shape.
    pub fn run(
        &self,
        evidence: &Evidence<'_>,
        normalized: Option<&Table>,
        design: &CaseControl,
        folder: Option<&Path>,
    ) -> Result<Answers> {
        of_command(|| {
            let table = normalized.map_or_else(|| Need::Counts.of(evidence.counts), Ok)?;
            let mut call = Call::new(&self.command, &self.parameters, evidence)?;
            call.give_table("normalized", normalized)?;
            call.give("design", Some(design), |design, out| design.write(table.samples(), out))?;
            call.run(&["results"], folder, self.timeout, |_, sheet| read(sheet, table))
        })
    }
}

/// The answers in the order of `table`. A feature that is left out has none.
fn read(sheet: &Sheet, table: &Table) -> Result<Answers> {
    let (header, rows) = (&sheet.rows[0], &sheet.rows[1..]);
    // R writes no name above its row names.
    let shift = usize::from(header.cells.last().is_some_and(String::is_empty));
    let column = |names: &[&str]| sheet.column(names).map(|at| at + shift);
    let required = |names: &[&str]| {
        let message = format!("no column is named {}; start the file with a header", names[0]);
        column(names).ok_or_else(|| sheet.error(header, message))
    };
    let (p, effect, q) = (required(&P)?, required(&EFFECT)?, column(&Q));
    let share = |row: &Row, column: usize| match sheet.number(row, column)? {
        value if value.is_nan() || (0.0..=1.0).contains(&value) => Ok(value),
        value => {
            Err(sheet.error(row, format!("{value} is no probability; give one from 0 to 1, or NA")))
        }
    };
    let (mut unseen, size) = (table.rows(), table.features().len());
    let mut answers = Answers { q: q.map(|_| vec![f64::NAN; size]), ..Answers::none(size) };
    for row in rows {
        let id = &row.cells[column(&FEATURE).unwrap_or(0)];
        let at = unseen.remove(id.as_str()).ok_or_else(|| {
            sheet.error(row, format!("{id:?} is repeated, or is no feature of the input"))
        })?;
        answers.p[at] = share(row, p)?;
        // A group that is all zero has an infinite effect.
        let infinite = row.cells[effect].parse().ok().filter(|value: &f64| value.is_infinite());
        answers.log2_fold_changes[at] = infinite.map_or_else(|| sheet.number(row, effect), Ok)?;
        if let Some((all, column)) = answers.q.as_mut().zip(q) {
            all[at] = if answers.p[at].is_nan() { f64::NAN } else { share(row, column)? };
        }
    }
    let tested = answers.p.iter().positions(|p| !p.is_nan());
    match tested.filter(|&at| !answers.log2_fold_changes[at].is_nan()).count() {
        0 => Err(Error::invalid("no feature has both a p-value and an effect")),
        _ => Ok(answers),
    }
}
