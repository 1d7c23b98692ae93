//! Turns an Excel worksheet into TSV, whose line numbers are the sheet's row numbers.

use std::{
    error,
    io::{Cursor, Write},
    path::Path,
};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};

use super::decode;
use crate::{
    Error, Note, Result, Topic,
    io::{Source, read_limited},
    table::{
        name_some,
        write::{push_number, push_text},
    },
};

const MAX_FILE_BYTES: u64 = 512 << 20;
const MAX_TEXT_BYTES: usize = 1 << 30;
/// The rows and columns that Excel has.
const SHEET_SIZE: (u32, u32) = (1 << 20, 1 << 14);

type Workbook = Xlsx<Cursor<Vec<u8>>>;

/// The first visible sheet that has two columns, or else the first that has anything.
pub(super) fn to_tsv(path: &Path, source: Source, notes: &mut Vec<Note>) -> Result<Vec<u8>> {
    let bytes = read_limited(source, path, MAX_FILE_BYTES)?;
    decode(path, "xlsx", || {
        let mut workbook = Workbook::new(Cursor::new(bytes))?;
        let names: Vec<String> = (workbook.sheets_metadata().iter())
            .filter(|s| s.typ == SheetType::WorkSheet && s.visible == SheetVisible::Visible)
            .map(|sheet| sheet.name.clone())
            .collect();
        let mut chosen = None;
        for name in &names {
            let (text, columns) = sheet(path, &mut workbook, name)?;
            if columns >= 2 || (columns == 1 && chosen.is_none()) {
                chosen = Some((name, text));
            }
            if columns >= 2 {
                break;
            }
        }
        let Some((name, text)) = chosen else { return Ok(Vec::new()) };
        if names.len() > 1 {
            let others = name_some(names.iter().filter(|&other| other != name));
            notes.push(Note::new(
                Topic::Guessed,
                format!("read the sheet {name}, and not {others}"),
            ));
        }
        Ok(text)
    })
}

/// The text of a sheet, and the number of columns up to its last filled one.
fn sheet(
    path: &Path,
    workbook: &mut Workbook,
    name: &str,
) -> Result<(Vec<u8>, u32), Box<dyn error::Error>> {
    let mut cells = workbook.worksheet_cells_reader(name)?;
    let mut text = Vec::new();
    let (mut last, mut columns) = (None, 0_u32);
    while let Some(cell) = cells.next_cell()? {
        if matches!(cell.get_value(), DataRef::Empty) {
            continue;
        }
        let (row, column) = cell.get_position();
        if Some((row, column)) <= last || row >= SHEET_SIZE.0 || column >= SHEET_SIZE.1 {
            return Err("a cell is out of place".into());
        }
        let (at_row, mut at_column) = last.unwrap_or_default();
        if row > at_row {
            // Empty cells at the end of a row are not stored, so rows are filled up as in a CSV.
            text.resize(text.len() + columns.saturating_sub(at_column + 1) as usize, b'\t');
            text.resize(text.len() + (row - at_row) as usize, b'\n');
            at_column = 0;
        }
        text.resize(text.len() + (column - at_column) as usize, b'\t');
        push(&mut text, cell.get_value())?;
        (last, columns) = (Some((row, column)), columns.max(column + 1));
        if text.len() > MAX_TEXT_BYTES {
            let message = "the sheet holds more than the limit of 1 GiB of text; export it as TSV";
            return Err(Error::in_file(path, message).into());
        }
    }
    if let Some((_, column)) = last {
        text.resize(text.len() + (columns - column - 1) as usize, b'\t');
    }
    Ok((text, columns))
}

fn push(text: &mut Vec<u8>, value: &DataRef<'_>) -> std::io::Result<()> {
    let mut words = |words: &str| push_text(text, &words.replace(['\n', '\r'], " "), b'\t', false);
    match value {
        DataRef::SharedString(cell) => words(cell),
        DataRef::String(cell) | DataRef::DateTimeIso(cell) | DataRef::DurationIso(cell) => {
            words(cell)
        }
        DataRef::Bool(cell) => words(if *cell { "TRUE" } else { "FALSE" }),
        DataRef::Error(cell) => words(&cell.to_string()),
        DataRef::Float(cell) => push_number(text, *cell),
        DataRef::Int(cell) => write!(text, "{cell}")?,
        DataRef::DateTime(cell) => {
            let (year, month, day, ..) = cell.to_ymd_hms_milli();
            write!(text, "{year}-{month:02}-{day:02}")?;
        }
        DataRef::Empty => {}
    }
    Ok(())
}
