//! Parses one row of a text table.

use super::{
    NEGATIVE,
    columns::{Columns, Role},
    id,
};
use crate::table::text::{Cells, Decimal};

/// What a row holds besides its values.
#[derive(Debug, Default)]
pub(super) struct Label {
    pub id: String,
    pub taxon: String,
    pub length: f64,
    /// How many of its values are missing.
    pub missing: usize,
    /// Whether it is only a line of prose, such as a footnote.
    pub is_remark: bool,
}

/// Parses the rows below a header.
pub(super) struct RowParser<'a> {
    header: &'a [String],
    columns: &'a Columns,
    /// The columns in runs of one role: the role, the first column and the number of columns.
    runs: Vec<(Role, usize, usize)>,
    decimal: Decimal,
}

impl<'a> RowParser<'a> {
    pub fn new(header: &'a [String], columns: &'a Columns, decimal: Decimal) -> Self {
        let mut next = 0;
        let runs = columns.roles.chunk_by(|a, b| a == b && *a == Role::Values).map(|run| {
            next += run.len();
            (run[0], next - run.len(), run.len())
        });
        Self { header, columns, runs: runs.collect(), decimal }
    }

    /// Fills `values` from the `cells` of a row, or says what is wrong with it.
    pub fn parse(&self, mut cells: Cells<'_>, mut values: &mut [f64]) -> Result<Label, String> {
        let mut label = Label::default();
        if is_remark(cells.clone()) {
            return Ok(Label { is_remark: true, ..label });
        }
        for &(role, first, count) in &self.runs {
            if role == Role::Values {
                let run = values.split_off_mut(..count).expect("each value column has a slot");
                label.missing += self.parse_values(&mut cells, first, run)?;
                continue;
            }
            let cell = cells.next().unwrap_or_default();
            match role {
                Role::Id => label.id = cell.into_owned(),
                Role::Taxon => label.taxon = cell.into_owned(),
                Role::Length => label.length = self.number(&cell, "the column", first)?,
                Role::Empty if !cell.is_empty() => return Err(unnamed(&cell, first)),
                _ => {}
            }
        }
        match cells.enumerate().find(|(_, cell)| !cell.is_empty()) {
            Some((past, cell)) => Err(unnamed(&cell, self.header.len() + past)),
            None => Ok(label),
        }
    }

    /// Parses the columns from `first` into `values`, and returns how many are missing.
    fn parse_values(
        &self,
        cells: &mut Cells<'_>,
        first: usize,
        values: &mut [f64],
    ) -> Result<usize, String> {
        let kind = if self.columns.is_transposed { "feature" } else { "sample" };
        let (mut at, mut missing) = (0, 0);
        loop {
            if self.decimal.is_point() {
                at += cells.plain_numbers(&mut values[at..]);
            }
            let Some(value) = values.get_mut(at) else { return Ok(missing) };
            let cell = cells.next().ok_or_else(|| {
                format!(
                    "the row ends before {kind} {}, column {} of {}; check that the file is whole, and write 0 or NA in each cell",
                    self.header[first + at],
                    first + at + 1,
                    self.header.len()
                )
            })?;
            *value = self.number(&cell, kind, first + at)?;
            missing += usize::from(value.is_nan());
            at += 1;
        }
    }

    fn number(&self, cell: &str, kind: &str, column: usize) -> Result<f64, String> {
        let fault = match self.decimal.parse(cell) {
            Ok(value) if value < 0.0 => NEGATIVE,
            Ok(value) => return Ok(value.abs()),
            Err(fault) => fault,
        };
        Err(format!("{:?} in {kind} {} {fault}", excerpt(cell), self.header[column]))
    }
}

/// Whether a row is a single cell of several words that names no gene.
pub(super) fn is_remark(mut cells: Cells<'_>) -> bool {
    cells.next().is_some_and(|first| first.contains(' ') && !id::is_ortholog(&first))
        && cells.all(|cell| cell.is_empty())
}

fn unnamed(cell: &str, column: usize) -> String {
    format!(
        "{:?} stands in column {}, which the header does not name; name the column, or quote cells that hold the separator",
        excerpt(cell),
        column + 1
    )
}

fn excerpt(cell: &str) -> String {
    cell.chars().take(60).collect()
}
