//! Reads a text table block by block: all threads parse one block while the next is fetched.

use std::{mem, path::Path};

use itertools::Itertools;
use ndarray::ArrayView2;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{
    Grid,
    columns::{Columns, Role},
    id,
    row::{Label, RowParser, is_remark},
};
use crate::{
    Error, Note, Result, Topic,
    table::{
        limits, name_some,
        text::{Block, Decimal, Text, is_numeric, plain},
    },
};

/// The roles of the columns are learned from about this many cells, and at least `MIN_PROBE_ROWS`.
const PROBE_CELLS: usize = 20_000;
const MIN_PROBE_ROWS: usize = 20;

pub(super) fn read(path: &Path, text: Text<'_>) -> Result<Grid> {
    let Text { mut lines, mut notes } = text;
    let (first_line, mut header) = lines.first_row();
    let in_header = |message| Error::at_line(path, first_line, message);
    limits::check(path, 0, header.len())?;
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
    let (columns, decimal) = probe(&mut header, &block);
    let names = value_names(&header, &columns).map_err(in_header)?;
    let parser = RowParser::new(&header, &columns, decimal);

    let width = names.len();
    let (mut values, mut labels) = (Vec::new(), Vec::<(u64, Label)>::new());
    while !block.lines.is_empty() {
        limits::reserve(path, &mut values, labels.len() + block.lines.len(), width)?;
        let (fetched, parsed) =
            rayon::join(|| lines.read(&mut next), || parse(&parser, &block, &mut values, width));
        for (line, label) in block.lines.iter().zip(parsed) {
            let label = label.map_err(|fault| Error::at_line(path, line.number, fault))?;
            labels.push((line.number, label));
        }
        fetched?;
        mem::swap(&mut block, &mut next);
    }
    drop_remarks(&mut labels, &mut values, width, &mut notes);

    let annotations: Vec<_> = columns
        .with(Role::Annotation)
        .map(|c| &header[c])
        .filter(|name| !name.is_empty())
        .collect();
    if !annotations.is_empty() {
        notes.push(Note::new(
            Topic::LeftOut,
            format!("left out columns that hold no abundances: {}", name_some(annotations)),
        ));
    }
    let missing: usize = labels.iter().map(|(_, label)| label.missing).sum();
    if missing > 0 {
        notes.push(Note::new(
            Topic::Missing,
            format!("cells that are empty or NA, and count as missing, not as 0: {missing}"),
        ));
    }
    if columns.is_transposed {
        notes.push(Note::new(Topic::Guessed, "read one sample from each row"));
        return transpose(path, labels, names, &values, notes);
    }
    let has = |role| columns.with(role).next().is_some();
    let mut grid = Grid {
        corner: header[columns.id].clone(),
        lengths: has(Role::Length).then(|| labels.iter().map(|(_, l)| l.length).collect()),
        taxa: has(Role::Taxon)
            .then(|| labels.iter_mut().map(|(_, l)| mem::take(&mut l.taxon)).collect()),
        ids: labels.into_iter().map(|(_, label)| label.id).collect(),
        samples: names,
        values,
        notes,
    };
    drop_total_column(&mut grid);
    Ok(grid)
}

/// Learns the columns and the decimal mark from the first rows.
fn probe(header: &mut Vec<String>, block: &Block) -> (Columns, Decimal) {
    let rows = block.lines.iter().filter(|line| !is_remark(block.cells(line)));
    let first: Vec<Vec<_>> =
        (rows.clone().take(MIN_PROBE_ROWS.max(PROBE_CELLS / header.len().max(1))))
            .map(|line| block.cells(line).take(header.len() + 1).collect())
            .collect();
    // A last column of descriptions may lack a name.
    if first.iter().all(|row| row.len() > header.len()) || header.is_empty() {
        header.push(String::new());
    }
    let columns = Columns::new(header, &first);
    let cells = rows.flat_map(|line| block.cells(line).zip(&columns.roles));
    let values = cells.filter(|(_, role)| **role == Role::Values).map(|(cell, _)| cell);
    let decimal = Decimal::of(values, block.separator);
    (columns, decimal)
}

/// The names of the columns of values, or what is wrong with the header.
fn value_names(header: &[String], columns: &Columns) -> Result<Vec<String>, String> {
    let names: Vec<String> = columns.with(Role::Values).map(|c| header[c].clone()).collect();
    if names.is_empty() {
        return Err("found no column of numbers beside the ids; separate the columns with tabs, commas or semicolons".into());
    }
    let corner = &header[columns.id];
    let is_data = names.iter().all(|name| is_numeric(name))
        && (id::is_ortholog(corner)
            || (!corner.is_empty() && id::is_excluded(corner))
            || names.iter().all(|name| name.contains('.')) && !names.iter().all_unique());
    if is_data {
        return Err(format!(
            "the first row holds the values of {corner}; add a header that names the samples"
        ));
    }
    let mut seen = FxHashMap::default();
    for column in columns.with(Role::Values).filter(|_| !columns.is_transposed) {
        let name = &header[column];
        if name.is_empty() {
            return Err(format!("column {} has no name; give each sample one", column + 1));
        }
        if let Some(earlier) = seen.insert(name, column) {
            return Err(duplicate(name, format!("columns {} and {}", earlier + 1, column + 1)));
        }
    }
    Ok(names)
}

fn duplicate(sample: &str, places: String) -> String {
    format!("duplicate sample {sample:?} in {places}; give each its own name, or sum them")
}

/// Appends the rows of `block` to `values`.
fn parse(
    parser: &RowParser<'_>,
    block: &Block,
    values: &mut Vec<f64>,
    width: usize,
) -> Vec<Result<Label, String>> {
    let start = values.len();
    values.par_extend(rayon::iter::repeat_n(0.0, block.lines.len() * width));
    let rows = values[start..].par_chunks_mut(width).zip(&block.lines);
    rows.map(|(row, line)| parser.parse(block.cells(line), row)).collect()
}

fn drop_remarks(
    labels: &mut Vec<(u64, Label)>,
    values: &mut Vec<f64>,
    width: usize,
    notes: &mut Vec<Note>,
) {
    let lines: Vec<_> = labels.iter().filter(|(_, l)| l.is_remark).map(|(line, _)| line).collect();
    if !lines.is_empty() {
        notes.push(Note::new(
            Topic::LeftOut,
            format!("left out lines that hold only text: {}", name_some(lines)),
        ));
        retain(values, |index| !labels[index / width].1.is_remark);
        labels.retain(|(_, label)| !label.is_remark);
    }
}

/// Drops a column that is named as the sum of the samples, and is that sum to within rounding.
fn drop_total_column(grid: &mut Grid) {
    let width = grid.samples.len();
    let is_named =
        |name: &String| ["total", "sum", "grandtotal", "rowsums"].contains(&&*plain(name));
    let Some(column) = grid.samples.iter().position(is_named).filter(|_| width > 1) else { return };
    let (mut total, mut gap) = (0.0, 0.0);
    for row in grid.values.chunks(width).filter(|row| !row[column].is_nan()) {
        total += row[column];
        gap += (row.iter().filter(|v| !v.is_nan()).sum::<f64>() - 2.0 * row[column]).abs();
    }
    if gap <= 0.01 * total {
        let name = grid.samples.remove(column);
        grid.notes.push(Note::new(
            Topic::LeftOut,
            format!("left out the column {name}, which is the sum of the samples"),
        ));
        retain(&mut grid.values, |index| index % width != column);
    }
}

fn retain(values: &mut Vec<f64>, keeps: impl Fn(usize) -> bool) {
    let mut indices = 0..;
    values.retain(|_| indices.next().is_some_and(&keeps));
}

/// The grid of a file whose rows are samples.
fn transpose(
    path: &Path,
    rows: Vec<(u64, Label)>,
    ids: Vec<String>,
    values: &[f64],
    mut notes: Vec<Note>,
) -> Result<Grid> {
    let (mut seen, mut kept) = (FxHashMap::default(), Vec::new());
    for (index, (line, Label { id: name, .. })) in rows.iter().enumerate() {
        if name.is_empty() {
            return Err(Error::at_line(path, *line, "the sample has no name; give it one"));
        } else if let Some(earlier) = seen.insert(name, line) {
            let fault = duplicate(name, format!("lines {earlier} and {line}"));
            return Err(Error::at_line(path, *line, fault));
        } else if ["total", "sum", "grandtotal"].contains(&&*plain(name)) {
            notes.push(Note::new(
                Topic::LeftOut,
                format!("left out the row {name}, which is no sample"),
            ));
        } else {
            kept.push(index);
        }
    }
    let by_sample = ArrayView2::from_shape((rows.len(), ids.len()), values)
        .expect("each sample has one row of values");
    let mut by_feature = Vec::new();
    limits::reserve(path, &mut by_feature, ids.len(), kept.len())?;
    for feature in by_sample.columns() {
        by_feature.extend(kept.iter().map(|&sample| feature[sample]));
    }
    let samples = kept.iter().map(|&index| rows[index].1.id.clone()).collect();
    let corner = if ids[0].to_ascii_uppercase().starts_with("COG") { "COG" } else { "KO" }.into();
    Ok(Grid { corner, ids, samples, values: by_feature, notes, ..Grid::default() })
}
