//! Reads a user's marker list, gene lengths and gene features.

use std::path::Path;

use itertools::Itertools;
use ndarray::Array2;
use rustc_hash::FxHashMap;

use super::{Features, features::LENGTH_NAMES};
use crate::{
    Error, Ko, Result,
    table::{Row, Sheet, feature_id},
};

/// Names of the column of ids. Without one of them it is the first.
const ID_NAMES: [&str; 7] = ["ko", "cog", "marker", "feature", "id", "geneid", "gene"];
/// Far more than any published set, so a longer list is some other file.
const MOST_MARKERS: usize = 2_000;
/// A fit takes time by the cube of their number.
const MOST_PROPERTIES: usize = 200;

/// Lengths in bases, by gene id.
pub type GeneLengths = FxHashMap<String, f64>;

/// Reads marker ids, one per line, with or without a header and further columns.
pub fn read_list(path: &Path) -> Result<Vec<String>> {
    let sheet = Sheet::read(path)?;
    let column = sheet.column(&ID_NAMES);
    let mut ids = sheet.rows.iter().map(|row| id(row, column.unwrap_or(0))).collect_vec();
    let are_kos = ids.iter().take(2).map(|id| Ko::parse(id).is_some()).collect_vec();
    if column.is_some() || are_kos == [false, true] {
        ids.remove(0);
    }
    let ids = ids.into_iter().filter(|id| !id.is_empty()).unique().collect_vec();
    if !(1..=MOST_MARKERS).contains(&ids.len()) {
        let found = ids.len();
        let message =
            format!("it lists {found} markers; give from 1 to {MOST_MARKERS} ids, one per line");
        return Err(Error::in_file(path, message));
    }
    Ok(ids)
}

/// Reads ids and lengths: two columns, or more if one is named `length`. NA and 0 mean unknown.
pub fn read_lengths(path: &Path) -> Result<GeneLengths> {
    let mut sheet = Sheet::read(path)?;
    let first = &sheet.rows[0].clone();
    let named =
        sheet.column(&[&LENGTH_NAMES[..], &["length", "genelength", "lengthbp", "len"]].concat());
    let column = named.or((first.cells.len() == 2).then_some(1)).ok_or_else(|| {
        sheet.error(
            first,
            "no column is named \"length\"; name one so, or give two columns: id and length",
        )
    })?;
    let ids = sheet.column(&ID_NAMES).unwrap_or(usize::from(column == 0 && first.cells.len() > 1));
    let has_header = sheet.number(first, column).is_err();
    sheet.expect_counts(column);
    let mut lengths = GeneLengths::default();
    for row in &sheet.rows[usize::from(has_header)..] {
        let (id, length) = (id(row, ids), sheet.number(row, column)?);
        if length < 0.0 {
            let message = format!("the length of {id} is negative; give it in bases");
            return Err(sheet.error(row, message));
        }
        if length > 0.0 && lengths.insert(id.clone(), length).is_some_and(|other| other != length) {
            let message = format!("{id} has two lengths; give each id one, such as their mean");
            return Err(sheet.error(row, message));
        }
    }
    Ok(lengths)
}

/// Reads a table with a header line, a column of ids, and columns of numbers or NA. Columns without
/// any number, such as descriptions, are left out.
pub fn read_features(path: &Path) -> Result<Features> {
    let sheet = Sheet::read(path)?;
    let (header, body) = (&sheet.rows[0], &sheet.rows[1..]);
    let ids = sheet.column(&ID_NAMES).unwrap_or(0);
    let is_number = |row, column| sheet.number(row, column).is_ok_and(|value| !value.is_nan());
    let columns = (0..header.cells.len())
        .filter(|&column| column != ids && body.iter().any(|row| is_number(row, column)))
        .collect_vec();
    let properties = columns.iter().map(|&column| header.cells[column].clone()).collect_vec();
    let lacks_header = columns.iter().all(|&column| is_number(header, column));
    if lacks_header || properties.len() > MOST_PROPERTIES {
        return Err(sheet.error(
            header,
            format!("expected a header, then rows of an id and 1 to {MOST_PROPERTIES} numeric properties"),
        ));
    }
    let mut rows = FxHashMap::default();
    let mut values = Array2::zeros((body.len(), properties.len()));
    for (index, row) in body.iter().enumerate() {
        if rows.insert(id(row, ids), index).is_some() {
            return Err(sheet
                .error(row, format!("{} occurs twice; give each gene one row", row.cells[ids])));
        }
        for (value, &column) in values.row_mut(index).iter_mut().zip(&columns) {
            *value = sheet.number(row, column)?;
        }
    }
    Ok(Features { rows, properties, values })
}

fn id(row: &Row, column: usize) -> String {
    feature_id(&row.cells[column]).into_owned()
}
