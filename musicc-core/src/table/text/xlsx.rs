//! Turns an Excel worksheet into TSV, whose line numbers are the sheet's row numbers.

use std::{
    error,
    io::{BufRead, BufReader, Cursor, Write},
    path::Path,
};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};

use super::decode;
use crate::{
    Cause, Error, Note, Remedy, Result, Topic,
    io::{Source, read_limited},
    table::{
        name_some,
        write::{push_number, push_text},
    },
};

const MAX_FILE_BYTES: u64 = 512 << 20;
/// The limit both for a workbook's XML and for the text of a sheet.
const MAX_TEXT_BYTES: usize = 1 << 30;
/// The parts other than sheets, such as the shared strings, are held in memory.
const MAX_HELD_BYTES: usize = 256 << 20;
/// Excel's longest cell has 32,767 characters, of up to ten bytes in XML.
const MAX_CELL_BYTES: usize = 1 << 20;
/// The rows and columns that Excel has.
const SHEET_SIZE: (u32, u32) = (1 << 20, 1 << 14);

type Workbook = Xlsx<Cursor<Vec<u8>>>;

/// The `wanted` sheet, or else the first visible one that has two columns, or else the first that
/// has anything.
pub(super) fn to_tsv(
    path: &Path,
    source: Source,
    wanted: Option<&str>,
    notes: &mut Vec<Note>,
) -> Result<Vec<u8>> {
    let bytes = read_limited(source, path, MAX_FILE_BYTES)?;
    decode(path, "xlsx", || {
        check_inflated(path, &bytes)?;
        let mut workbook = Workbook::new(Cursor::new(bytes))?;
        let names: Vec<String> = (workbook.sheets_metadata().iter())
            .filter(|s| s.typ == SheetType::WorkSheet && s.visible == SheetVisible::Visible)
            .map(|sheet| sheet.name.clone())
            .collect();
        if let Some(wanted) = wanted {
            let name =
                names.iter().find(|name| name.eq_ignore_ascii_case(wanted)).ok_or_else(|| {
                    Error::invalid(format!(
                        "there is no sheet {wanted:?}; there are {}",
                        name_some(&names)
                    ))
                    .about(path)
                })?;
            return Ok(sheet(path, &mut workbook, name)?.0);
        }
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
            notes.push(
                Note::new(Topic::Guessed, format!("read the sheet {name}, and not {others}"))
                    .remedy(Remedy::Worksheet),
            );
        }
        Ok(text)
    })
}

/// Inflates every part without keeping it, since the sizes that a file states may be false.
fn check_inflated(path: &Path, bytes: &[u8]) -> Result<(), Box<dyn error::Error>> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
    let stated =
        archive.decompressed_size().map_or(0, |size| size.try_into().unwrap_or(usize::MAX));
    let (mut total, mut held) = (0, 0);
    for index in 0..archive.len() {
        let part = archive.by_index(index)?;
        let name = String::from_utf8_lossy(part.name_raw()).to_ascii_lowercase();
        let (mut part, mut cell) = (BufReader::with_capacity(1 << 16, part), 0);
        while let text @ [_, ..] = part.fill_buf()? {
            let length = text.len();
            total += length;
            held +=
                if name.contains("worksheets/") || name.contains("media/") { 0 } else { length };
            cell = memchr::memrchr(b'<', text).map_or(cell + length, |at| length - at);
            if total.max(stated) > MAX_TEXT_BYTES {
                return Err(too_large(path, "the workbook inflates past the limit of 1 GiB"));
            } else if held > MAX_HELD_BYTES {
                return Err(too_large(
                    path,
                    "the workbook's strings and styles are past the limit of 256 MiB",
                ));
            } else if cell > MAX_CELL_BYTES && !name.contains("media/") {
                return Err(too_large(path, "a cell is longer than the limit of 1 MiB"));
            }
            part.consume(length);
        }
    }
    Ok(())
}

fn too_large(path: &Path, fault: &str) -> Box<dyn error::Error> {
    Error::new(Cause::Limit, format!("{fault}; export the table as TSV")).about(path).into()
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
        if text.len() > MAX_TEXT_BYTES || text.try_reserve(4 * MAX_CELL_BYTES).is_err() {
            return Err(too_large(
                path,
                "the text of the sheet is past the limit of 1 GiB, or of the memory",
            ));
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
