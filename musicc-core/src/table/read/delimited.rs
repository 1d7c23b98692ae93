//! Reads a text table block by block: all threads parse one block while the next is fetched.

mod header;

use std::{mem, path::Path};

use itertools::Itertools;
use ndarray::Array2;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{
    Grid, blanks,
    columns::{Columns, Role, Ruler},
    grid::retain,
    long::{self, Samples},
    row::{Label, RowParser},
    words::TOTALS,
};
use crate::{
    Error, Note, Remedy, Result, Topic,
    table::{
        Options, limits, name_some,
        text::{Block, Text, plain},
    },
};

/// Reads a table, whose sample is called `name` if it has no name of its own.
pub(super) fn read(text: Text<'_>, name: &str, options: &Options) -> Result<Grid> {
    let Text { mut lines, mut notes } = text;
    let path = lines.path;
    let (first_line, mut header) = lines.first_row(|cells| header::is_one_sample(cells, options));
    limits::check(0, header.len())?;
    let (mut block, mut next) = (Block::default(), Block::default());
    lines.read(&mut block)?;
    if block.lines.is_empty() {
        let fault =
            if header.is_empty() { "the file is empty" } else { "the table has no features" };
        return Err(Error::in_file(
            path,
            format!("{fault}; a table needs a header and rows below it"),
        ));
    }
    notes.extend(header::complete(&mut header, &mut block, options));
    let at = |line: u64| move |error: Error| Error { line: Some(line), ..error.about(path) };
    let (mut columns, decimal) = header::probe(&header, &block, options).map_err(at(first_line))?;
    notes.append(&mut columns.notes);
    let is_signed = options.allows_negatives || options.log_base().is_some();
    let parser = RowParser::new(&columns, decimal, is_signed);

    let mut rows = Rows::new(&columns, notes);
    let width = rows.grid.samples.len();
    while !block.lines.is_empty() {
        let values = &mut rows.grid.values;
        limits::reserve(values, values.len() / width + block.lines.len(), width)?;
        let (fetched, parsed) =
            rayon::join(|| lines.read(&mut next), || parse(&parser, &block, values, width));
        for (line, label) in block.lines.iter().zip(parsed) {
            rows.push(line.number, label.map_err(|error| at(line.number)(*error))?);
        }
        fetched?;
        mem::swap(&mut block, &mut next);
    }
    rows.grid.notes.extend(lines.commented_rows());
    rows.finish(path, name, options)
}

/// Appends the values of the rows of `block` to `values`.
fn parse<'a>(
    parser: &RowParser<'_>,
    block: &'a Block,
    values: &mut Vec<f64>,
    width: usize,
) -> Vec<Result<Label<'a>, Box<Error>>> {
    let start = values.len();
    values.par_extend(rayon::iter::repeat_n(0.0, block.lines.len() * width));
    let rows = values[start..].par_chunks_mut(width).zip(&block.lines);
    rows.map(|(row, line)| parser.parse(block.cells(line), row)).collect()
}

/// The rows so far.
struct Rows<'a> {
    columns: &'a Columns<'a>,
    grid: Grid,
    /// The line of each row, and the rows and lines that hold only prose.
    lines: Vec<u64>,
    remarks: Vec<(usize, u64)>,
    lengths: Vec<f64>,
    samples: Vec<Samples>,
    missing: usize,
    empty: usize,
}

impl<'a> Rows<'a> {
    fn new(columns: &'a Columns<'a>, notes: Vec<Note>) -> Self {
        let texts = |role| columns.with(role).next().map(|_| Vec::new());
        let grid = Grid {
            corner: columns.header[columns.id].clone(),
            samples: columns.samples.iter().map(|&name| name.to_owned()).collect(),
            genes: texts(Role::Gene),
            taxa: texts(Role::Taxon),
            has_sets: columns.has_sets(),
            notes,
            ..Grid::default()
        };
        let candidates = columns
            .roles
            .iter()
            .zip(columns.header)
            .filter(|(role, _)| matches!(role, Role::Sample | Role::MaybeSample));
        let samples =
            candidates.map(|(&role, name)| Samples::new(name, role == Role::Sample)).collect();
        Self {
            columns,
            grid,
            lines: Vec::new(),
            remarks: Vec::new(),
            lengths: Vec::new(),
            samples,
            missing: 0,
            empty: 0,
        }
    }

    fn push(&mut self, line: u64, label: Label<'_>) {
        if label.is_remark {
            return self.remarks.push((self.lines.len() + self.remarks.len(), line));
        }
        self.lines.push(line);
        self.grid.ids.push(label.id.into_owned());
        self.grid.genes.iter_mut().for_each(|genes| genes.push(label.gene.to_string()));
        self.grid.taxa.iter_mut().for_each(|taxa| taxa.push(label.taxon.to_string()));
        self.samples.iter_mut().zip(&label.samples).for_each(|(column, text)| column.push(text));
        match self.columns.ruler {
            Ruler::Units(bases) => self.lengths.extend(label.lengths.iter().map(|l| l * bases)),
            Ruler::Ends => self.lengths.push((label.lengths[1] - label.lengths[0]).abs() + 1.0),
        }
        self.missing += label.missing;
        self.empty += label.empty;
    }

    fn finish(self, path: &Path, name: &str, options: &Options) -> Result<Grid> {
        let Self { columns, mut grid, remarks, .. } = self;
        let width = grid.samples.len();
        if !remarks.is_empty() {
            let lines = name_some(remarks.iter().map(|remark| remark.1));
            grid.notes.push(Note::new(
                Topic::LeftOut,
                format!("left out lines that hold only text: {lines}"),
            ));
            retain(&mut grid.values, |index| {
                remarks.binary_search_by_key(&(index / width), |r| r.0).is_err()
            });
        }
        let shape = (grid.ids.len(), self.lengths.len() / grid.ids.len().max(1));
        grid.lengths = Array2::from_shape_vec(shape, self.lengths).ok().filter(|_| shape.1 > 0);
        blanks::settle(&mut grid, self.missing, self.empty, options);
        let used = match columns.is_transposed {
            true => None,
            false => long::pivot(&mut grid, self.samples, options)?,
        };

        let unused = |&column: &usize| {
            !columns.header[column].is_empty() && Some(&columns.header[column]) != used.as_ref()
        };
        let others = [Role::Annotation, Role::Sample, Role::MaybeSample]
            .into_iter()
            .flat_map(|role| columns.with(role));
        let others =
            name_some(others.filter(unused).sorted().map(|column| &columns.header[column]));
        if !others.is_empty() {
            let note = Note::new(
                Topic::LeftOut,
                format!("left out columns that hold no abundances: {others}"),
            );
            grid.notes.push(if columns.is_transposed {
                note
            } else {
                note.remedy(Remedy::ValueColumns)
            });
        }
        if columns.is_transposed {
            check_sample_rows(path, &mut grid, &self.lines)?;
            return grid.turn();
        } else if grid.samples == [""] {
            grid.samples = vec![name.to_owned()];
            grid.guessed(format!("named the sample by its file: {name}"), Remedy::FileName);
        } else if options.value_columns.is_empty() {
            drop_total_column(&mut grid);
        }
        Ok(grid)
    }
}

/// Drops a column that is named as the sum of the samples, and is that sum to within rounding.
fn drop_total_column(grid: &mut Grid) {
    let width = grid.samples.len();
    let is_named = |name: &String| TOTALS.contains(&&*plain(name));
    let Some(column) = grid.samples.iter().position(is_named).filter(|_| width > 1) else { return };
    let (mut total, mut gap) = (0.0, 0.0);
    for row in grid.values.chunks(width).filter(|row| !row[column].is_nan()) {
        total += row[column];
        gap += (row.iter().filter(|v| !v.is_nan()).sum::<f64>() - 2.0 * row[column]).abs();
    }
    if gap <= 0.01 * total {
        let text = format!(
            "left out the column {}, which is the sum of the samples",
            grid.remove_sample(column)
        );
        grid.notes.push(Note::new(Topic::LeftOut, text).remedy(Remedy::ValueColumns));
    }
}

/// Checks the names of rows that are samples, and drops the rows of their sums.
fn check_sample_rows(path: &Path, grid: &mut Grid, lines: &[u64]) -> Result<()> {
    let mut seen = FxHashMap::default();
    for (name, &line) in grid.ids.iter().zip(lines) {
        if name.is_empty() {
            return Err(Error::at_line(path, line, "the sample has no name; give it one"));
        } else if let Some(earlier) = seen.insert(name, line) {
            return Err(Error::at_line(
                path,
                line,
                header::duplicate(name, format!("lines {earlier} and {line}")),
            ));
        }
    }
    while let Some(row) = grid.ids.iter().position(|name| TOTALS.contains(&&*plain(name))) {
        let text = format!("left out the row {}, which is no sample", grid.ids.remove(row));
        grid.notes.push(Note::new(Topic::LeftOut, text));
        grid.values.drain(row * grid.samples.len()..(row + 1) * grid.samples.len());
    }
    Ok(())
}
