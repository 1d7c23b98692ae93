//! Learns a text table's layout from its header and its first rows.

use std::borrow::Cow;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::{
    Cause, Error, Note, Remedy, Result, Topic,
    table::{
        Options, Reading, name_some,
        read::{
            census::is_word,
            columns::{Columns, Role},
            id,
            row::is_remark,
            words::{DESCRIPTIONS, GENES, GENOMES, KOS, TAXA},
        },
        text::{Block, CORNERS, Decimal, Line, is_missing, is_numeric, plain},
    },
};

/// The roles of the columns are learned from about this many cells, and at least `MIN_PROBE_ROWS`.
const PROBE_CELLS: usize = 20_000;
const MIN_PROBE_ROWS: usize = 20;
/// The most rows of sample properties below a header.
const MOST_LABEL_ROWS: usize = 10;

const ONE_HEADER: &str = "if the header has several rows, make them one that names each sample";

/// Words that end the name of a column of ids, as in `OTU_ID`.
const HEADINGS: [&str; 5] = ["id", "name", "clade", "ortholog", "orthology"];

/// Whether a first row is no header, but an id and its value, as htseq-count writes them.
pub(super) fn is_one_sample(cells: &[String], options: &Options) -> bool {
    let [id, value] = cells else { return false };
    let known = [&CORNERS[..], &DESCRIPTIONS, &GENES, &GENOMES, &KOS, &TAXA].concat();
    is_numeric(value)
        && !id.is_empty()
        && !id.starts_with('#')
        && !known.contains(&&*plain(id))
        && !id::words(id).last().is_some_and(|(_, word)| HEADINGS.contains(&&*plain(word)))
        && options.value_columns.is_empty()
}

/// Gives every column a cell in the header, and takes from `block` the rows of sample properties,
/// such as their groups, that stand between the header and the values.
pub(super) fn complete(
    header: &mut Vec<String>,
    block: &mut Block,
    options: &Options,
) -> Option<Note> {
    if is_one_sample(header, options) {
        *header = vec!["feature".to_owned(), String::new()];
        let text = "the first row is no header, but holds a value";
        return Some(Note::new(Topic::Guessed, text).remedy(Remedy::ValueColumns));
    }
    let cells =
        |line: &Line| block.cells(line).take(header.len() + 1).map(Cow::into_owned).collect_vec();
    let is_labels = |row: &Vec<String>| {
        let words = row.iter().skip(1).filter(|cell| is_word(cell) && !is_missing(cell)).count();
        2 * words >= header.len().max(3)
            && !row.iter().any(|cell| is_numeric(cell) || id::is_ortholog(cell))
    };
    let mut labels =
        block.lines.iter().take(MOST_LABEL_ROWS).map(cells).take_while(is_labels).collect_vec();
    // Below a header of several rows, pandas gives the name of the ids a row of its own.
    let is_corner =
        |row: &Vec<String>| !id::is_ortholog(&row[0]) && row[1..].iter().all(String::is_empty);
    let corner = labels.last().and(block.lines.get(labels.len())).map(cells).filter(is_corner);
    labels.extend(corner);
    if !block
        .lines
        .get(labels.len())
        .is_some_and(|line| cells(line).iter().any(|cell| is_numeric(cell)))
    {
        labels.clear();
    }
    block.lines.drain(..labels.len());
    // LEfSe puts the groups above the names.
    if let Some(names) = labels
        .iter_mut()
        .find(|row| row.iter().all_unique())
        .filter(|_| !header.iter().all_unique())
    {
        std::mem::swap(header, names);
    }
    // A last column of descriptions may lack a name.
    let mut rows =
        block.lines.iter().filter(|line| !is_remark(block.cells(line))).take(probed(header));
    if header.is_empty() || rows.all(|line| block.cells(line).nth(header.len()).is_some()) {
        header.push(String::new());
    }
    let names = name_some(labels.iter().map(|row| format!("{:?}", row[0])));
    (!labels.is_empty()).then(|| {
        Note::new(Topic::LeftOut, format!("left out rows that describe the samples: {names}"))
    })
}

fn probed(header: &[String]) -> usize {
    MIN_PROBE_ROWS.max(PROBE_CELLS / header.len().max(1))
}

/// Learns the columns and the decimal mark from the first rows.
pub(super) fn probe<'a>(
    header: &'a [String],
    block: &Block,
    options: &Options,
) -> Result<(Columns<'a>, Decimal)> {
    let rows = block.lines.iter().filter(|line| !is_remark(block.cells(line)));
    let first = rows
        .clone()
        .take(probed(header))
        .map(|line| block.cells(line).take(header.len()).collect());
    let first = first.collect_vec();
    let columns = Columns::new(header, &first, options)?;
    let next_id = first.first().and_then(|row: &Vec<_>| row.get(columns.id));
    check_names(&columns, next_id.map_or("", |id| id), options)
        .map_err(|fault| Error::new(Cause::Malformed, fault))?;
    let decimal = if options.has(Reading::DecimalPoint) {
        Decimal::Point
    } else if options.has(Reading::DecimalComma) {
        Decimal::Comma
    } else {
        let cells = rows.flat_map(|line| block.cells(line).zip(&columns.roles));
        let numbers = cells.filter(|(_, role)| matches!(role, Role::Values | Role::Length));
        Decimal::of_counts(numbers.map(|(cell, _)| cell), block.separator)
    };
    Ok((columns, decimal))
}

/// What is wrong with the names of the columns of values, if anything. `next_id` is the first id
/// below the header.
fn check_names(columns: &Columns<'_>, next_id: &str, options: &Options) -> Result<(), String> {
    let (names, corner) = (&columns.samples, &columns.header[columns.id]);
    if names.is_empty() {
        if let Some(name) = columns.header.iter().filter(|n| !n.is_empty()).duplicates().next() {
            return Err(format!("several columns are named {name:?}; {ONE_HEADER}"));
        }
        return Err("found no column of numbers beside the ids; separate the columns with tabs, commas or semicolons".into());
    }
    // `gene_1` above `gene_2` is no heading.
    let stem = |id: &str| id.contains(char::is_numeric).then(|| id.replace(char::is_numeric, ""));
    let is_like_next = stem(corner).is_some_and(|own| Some(own) == stem(next_id));
    let is_data = names.iter().all(|name| is_numeric(name))
        && (is_like_next
            || id::is_ortholog(corner)
            || (!corner.is_empty() && id::is_excluded(corner))
            || options.ko_map.as_ref().is_some_and(|labels| labels.get(corner).is_some())
            || names.iter().all(|name| name.contains('.')) && !names.iter().all_unique());
    if is_data {
        return Err(format!(
            "the first row holds the values of {corner}; add a header that names the samples, and any other column, such as length or unmapped"
        ));
    }
    let mut seen = FxHashMap::default();
    for (column, name) in columns.with(Role::Values).zip(names).filter(|_| !columns.is_transposed) {
        if name.is_empty() && names.len() > 1 {
            return Err(format!("column {} has no name; give each sample one", column + 1));
        } else if let Some(earlier) = seen.insert(name, column) {
            let places = format!("columns {} and {}", earlier + 1, column + 1);
            return Err(format!("{}; {ONE_HEADER}", duplicate(name, places)));
        }
    }
    Ok(())
}

pub(super) fn duplicate(sample: &str, places: String) -> String {
    format!("duplicate sample {sample:?} in {places}; give each its own name, or sum them")
}
