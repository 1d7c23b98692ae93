//! Parses one row of a text table.

use std::borrow::Cow;

use super::{
    NEGATIVE,
    census::is_word,
    columns::{Columns, Role},
    id,
};
use crate::{
    Cause, Error, Remedy,
    table::text::{Cells, Decimal, is_numeric},
};

/// A fault in a row, boxed because every row's result has room for one.
type Result<T> = std::result::Result<T, Box<Error>>;

/// What a row holds besides its values.
#[derive(Debug, Default)]
pub(super) struct Label<'a> {
    pub id: Cow<'a, str>,
    pub gene: Cow<'a, str>,
    pub taxon: Cow<'a, str>,
    /// The cells that may name its sample.
    pub samples: Vec<Cow<'a, str>>,
    pub lengths: Vec<f64>,
    /// How many of its values are missing, and how many of those are empty.
    pub missing: usize,
    pub empty: usize,
    /// Whether it is only a line of prose, such as a footnote.
    pub is_remark: bool,
}

/// Parses the rows below a header.
pub(super) struct RowParser<'a> {
    columns: &'a Columns<'a>,
    /// The columns in runs of one role: the role, the first column and the number of columns.
    runs: Vec<(Role, usize, usize)>,
    decimal: Decimal,
    /// Whether values may be negative.
    is_signed: bool,
}

impl<'a> RowParser<'a> {
    pub fn new(columns: &'a Columns<'a>, decimal: Decimal, is_signed: bool) -> Self {
        let mut next = 0;
        let runs = columns.roles.chunk_by(|a, b| a == b && *a == Role::Values).map(|run| {
            next += run.len();
            (run[0], next - run.len(), run.len())
        });
        Self { columns, runs: runs.collect(), decimal, is_signed }
    }

    /// Fills `values` from the `cells` of a row, or says what is wrong with it.
    pub fn parse<'b>(&self, mut cells: Cells<'b>, mut values: &mut [f64]) -> Result<Label<'b>> {
        let mut label = Label::default();
        if is_remark(cells.clone()) {
            return Ok(Label { is_remark: true, ..label });
        }
        for &(role, first, count) in &self.runs {
            if role == Role::Values {
                let run = values.split_off_mut(..count).expect("each value column has a slot");
                self.parse_values(&mut cells, first, run, &mut label)?;
                continue;
            }
            let cell = cells.next().unwrap_or_default();
            match role {
                Role::Id => label.id = cell,
                Role::Gene => label.gene = cell,
                Role::Taxon => label.taxon = cell,
                Role::Sample | Role::MaybeSample => label.samples.push(cell),
                Role::Length => label.lengths.push(self.number(&cell, "the column", first)?),
                Role::Empty if !cell.is_empty() => return Err(unnamed(&cell, first)),
                _ => {}
            }
        }
        match cells.enumerate().find(|(_, cell)| !cell.is_empty()) {
            Some((past, cell)) => Err(unnamed(&cell, self.columns.header.len() + past)),
            None => Ok(label),
        }
    }

    /// Parses the columns from `first` into `values`, and counts the missing ones in `label`.
    fn parse_values(
        &self,
        cells: &mut Cells<'_>,
        first: usize,
        values: &mut [f64],
        label: &mut Label<'_>,
    ) -> Result<()> {
        let kind = if self.columns.is_transposed { "feature" } else { "sample" };
        let mut at = 0;
        loop {
            if self.decimal.is_point() {
                at += cells.plain_numbers(&mut values[at..]);
            }
            let Some(value) = values.get_mut(at) else { return Ok(()) };
            let cell = cells.next().ok_or_else(|| {
                Error::new(Cause::Malformed, format!(
                    "the row ends before {kind} {}, column {} of {}; check that the file is whole, and write 0 or NA in each cell",
                    self.columns.header[first + at],
                    first + at + 1,
                    self.columns.header.len()
                ))
            })?;
            *value = self.number(&cell, kind, first + at)?;
            label.missing += usize::from(value.is_nan());
            label.empty += usize::from(cell.is_empty());
            at += 1;
        }
    }

    fn number(&self, cell: &str, kind: &str, column: usize) -> Result<f64> {
        let (fault, remedy) = match self.decimal.parse(cell) {
            Ok(value) if value < 0.0 && !self.is_signed => (NEGATIVE, Some(Remedy::Scale)),
            // Adding 0 turns -0 into 0.
            Ok(value) => return Ok(value + 0.0),
            Err(fault) if !is_numeric(cell) && is_word(cell) && !self.columns.is_transposed => {
                (fault, Some(Remedy::ValueColumns))
            }
            Err(fault) => (
                fault,
                (is_numeric(cell) && cell.contains(['.', ','])).then_some(Remedy::DecimalMark),
            ),
        };
        let message =
            format!("{:?} in {kind} {} {fault}", excerpt(cell), self.columns.header[column]);
        Err(Error { remedy, ..Error::new(Cause::Malformed, message) }.into())
    }
}

/// Whether a row is a single cell of several words that names no gene.
pub(super) fn is_remark(mut cells: Cells<'_>) -> bool {
    cells.next().is_some_and(|first| first.contains(' ') && !id::is_ortholog(&first))
        && cells.all(|cell| cell.is_empty())
}

fn unnamed(cell: &str, column: usize) -> Box<Error> {
    Error::new(Cause::Malformed, format!(
        "{:?} stands in column {}, which the header does not name; name the column, or quote cells that hold the separator",
        excerpt(cell),
        column + 1
    )).into()
}

fn excerpt(cell: &str) -> String {
    cell.chars().take(60).collect()
}
