//! The files that hold module definitions: tables, KEGG's flat files, and lines of `ID:DEFINITION`.

use std::path::Path;

use itertools::Itertools;
use musicc_core::{
    Error, Ko, Result,
    table::{Ragged, Row, Sheet, is_missing, plain},
};

use crate::gene_sets::{Heading, is_module_id, without_database};

/// One module as it is written.
#[derive(Debug, Clone, Default)]
pub(super) struct Entry {
    pub id: String,
    pub name: String,
    pub class: String,
    pub definition: String,
    /// The line on which the definition starts.
    pub line: u64,
}

/// The built-in modules; NOTICE names their source.
pub(super) fn builtin() -> impl Iterator<Item = Entry> {
    include_str!("../../data/modules.tsv").lines().zip(1..).skip(1).filter_map(|(text, line)| {
        let [id, definition, name, class] = text.split('\t').map(String::from).collect_array()?;
        Some(Entry { id, name, class, definition, line })
    })
}

/// The modules of a file, and the lines above them that were taken for titles.
pub(super) fn read(path: &Path) -> Result<(Vec<Entry>, Vec<u64>)> {
    let is_list =
        |text: &str| !text.contains('\t') && lines(text).any(|line| is_listed(line.0, ' '));
    let is_text = |text: &str| is_definitions(text) || is_list(text);
    let (mut entries, titles) = match Sheet::read_ragged_unless(path, is_text)? {
        Ragged::Rows(rows) => from_table(path, &rows)?,
        Ragged::Text(text) if is_flat(&text) => (from_flat_file(&text), Vec::new()),
        Ragged::Text(text) => {
            let titles = lines(&text).take_while(|(text, _)| is_title(text));
            (from_list(path, &text)?, titles.map(|(_, line)| line).collect())
        }
    };
    if entries.is_empty() {
        let message = "no module is defined here; give an id and a definition such as \
                       `(K00001,K00002) K00003` on each line, or KEGG's flat-file entries";
        return Err(Error::in_file(path, message));
    }
    for entry in &mut entries {
        entry.id = without_database(&entry.id).to_owned();
        if entry.id.is_empty() || is_missing(entry.definition.trim()) {
            let message = "a module needs both an id and a definition; complete or remove this one";
            return Err(Error::at_line(path, entry.line, message));
        }
    }
    Ok((entries, titles))
}

/// Whether `text` is a flat file, or has lines of `ID:DEFINITION`.
pub(crate) fn is_definitions(text: &str) -> bool {
    is_flat(text) || !text.contains('\t') && lines(text).any(|line| is_listed(line.0, ':'))
}

/// Such a text as rows of an id, a name and a definition.
pub(crate) fn as_rows(path: &Path, text: &str) -> Result<Vec<Row>> {
    let row = |e: Entry| Row { line: e.line, cells: vec![e.id, e.name, e.definition] };
    let entries = if is_flat(text) { from_flat_file(text) } else { from_list(path, text)? };
    Ok(entries.into_iter().map(row).collect())
}

fn is_flat(text: &str) -> bool {
    text.lines().any(|line| line.starts_with("ENTRY "))
}

/// The numbered lines that are neither blank nor comments.
fn lines(text: &str) -> impl Iterator<Item = (&str, u64)> {
    text.lines()
        .map(str::trim)
        .zip(1..)
        .filter(|(text, _)| !matches!(text.get(..1), Some("#")) && !text.is_empty())
}

fn is_id(word: &str) -> bool {
    Ko::parse(word).is_some() || is_module_id(word)
}

/// How many KOs and modules a text names.
fn count_ids(text: &str) -> usize {
    text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| is_id(word)).count()
}

/// Whether a line is an id, the `separator` and a definition. `ko:K00001` is none.
fn is_listed(line: &str, separator: char) -> bool {
    without_database(line).split_once(separator).is_some_and(|(id, definition)| {
        let start = definition.trim_start_matches([' ', '(', '-']).trim_start_matches("ko:");
        let is_word = !id.contains([',', ';', '"', ' ']) && !["ko", "kegg"].contains(&&*plain(id));
        is_word && start.get(..6).is_some_and(is_id)
    })
}

fn from_list(path: &Path, text: &str) -> Result<Vec<Entry>> {
    let entry = |(text, line): (&str, u64)| {
        let (id, definition) = without_database(text).split_once([':', ' ']).ok_or_else(|| {
            Error::at_line(path, line, "there is no colon or space between an id and a definition")
        })?;
        Ok(Entry { id: id.into(), definition: definition.trim().into(), line, ..Entry::default() })
    };
    lines(text).skip_while(|(text, _)| is_title(text)).map(entry).collect()
}

/// Whether a line or cell above the first definition is none itself, not even a mistyped one.
fn is_title(text: &str) -> bool {
    let is_like_id = |(a, b): (char, char)| matches!(a, 'K' | 'k' | 'M') && b.is_ascii_digit();
    !text.chars().tuple_windows().any(is_like_id)
}

/// A field's name stands at the start of a line, and indented lines continue it.
fn from_flat_file(text: &str) -> Vec<Entry> {
    let (mut entries, mut field, mut is_open) = (Vec::<Entry>::new(), "", false);
    for (text, line) in text.lines().zip(1..) {
        let (name, value) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let value = value.trim();
        if !name.is_empty() {
            field = name;
        }
        if name == "ENTRY" {
            let id = value.split_whitespace().next().unwrap_or_default().into();
            entries.push(Entry { id, line, ..Entry::default() });
        } else if name == "DEFINITION" && !is_open {
            // It has lost its ENTRY line, and will be refused.
            entries.push(Entry::default());
        }
        is_open = name == "ENTRY" || is_open && name != "///";
        let Some(entry) = entries.last_mut() else { continue };
        let (text, between) = match field {
            "NAME" => (&mut entry.name, ' '),
            "CLASS" => (&mut entry.class, ' '),
            "DEFINITION" => (&mut entry.definition, '\n'),
            _ => continue,
        };
        if !text.is_empty() {
            text.push(between);
        } else if field == "DEFINITION" {
            entry.line = line;
        }
        text.push_str(value);
    }
    entries
}

/// The header, which is empty if there is none, the lines taken for titles, and the rows below.
fn split_header(rows: &[Row]) -> (&[String], Vec<u64>, Vec<&Row>) {
    let above = rows.iter().take_while(|row| row.cells.iter().all(|cell| is_title(cell))).count();
    let known = |at: &usize| rows[*at].cells.iter().filter_map(|cell| Heading::of(cell)).count();
    let header = (0..above).filter(|&at| rows[at].cells.len() > 1).max_by_key(known);
    // Below a header in known words, a row without KOs is a faulty definition.
    let (titles, body) =
        header.filter(|at| known(at) > 0).map_or((above, above), |at| (at, at + 1));
    let is_read = |row: &&Row| !row.cells[0].starts_with('#');
    (
        header.map_or(&[][..], |at| &rows[at].cells),
        rows[..titles].iter().filter(is_read).map(|row| row.line).collect(),
        rows[body..].iter().filter(is_read).collect(),
    )
}

/// Whether a cell could be a piece of a definition. A name that starts with a KO is none.
fn is_piece(cell: &str) -> bool {
    let words = cell.split(|c: char| !c.is_alphanumeric());
    Ko::find_all(cell).next().is_some()
        && words.filter(|word| !["", "ko"].contains(word)).all(is_id)
}

/// The header names the columns. Without one, the definitions are where most KOs are.
fn from_table(path: &Path, rows: &[Row]) -> Result<(Vec<Entry>, Vec<u64>)> {
    let (header, titles, body) = split_header(rows);
    let headed = |kind| header.iter().position(|cell| Heading::of(cell) == Some(kind));
    let cells = || body.iter().flat_map(|row| row.cells.iter().enumerate());
    let ids = cells().map(|(at, cell)| (at, count_ids(cell) - usize::from(is_module_id(cell))));
    let richest = ids.into_grouping_map().sum().into_iter().max_by_key(|&(at, ids)| (ids, at));
    let Some(definition) = headed(Heading::Definition).or(richest.map(|(at, _)| at)) else {
        return Ok(Default::default());
    };
    let of_modules = cells().find(|&(at, cell)| at != definition && is_module_id(cell));
    let filled = cells().find(|&(at, cell)| at != definition && !cell.is_empty());
    // Under `pathway, module`, the ids are those of the modules.
    let of_ids = header.iter().positions(|cell| Heading::of(cell) == Some(Heading::Set));
    let of_ids = of_ids.min_by_key(|&column| {
        let has_modules = cells().any(|(at, cell)| at == column && is_module_id(cell));
        (!has_modules, !plain(&header[column]).contains("module"))
    });
    let id = of_ids.or(of_modules.or(filled).map(|(at, _)| at));
    let other = (id.unwrap_or(0)..).find(|&at| at != definition && Some(at) != id);
    let name = headed(Heading::Name).or(other.filter(|_| header.is_empty()));

    // Beside a column headed `definition`, a file may list KOs for other ends. A definition that
    // is cut at its commas runs on to the right.
    let is_apart = |at: usize| {
        let is_of_kos = |cell: &String| {
            Heading::of(cell) == Some(Heading::Feature) || plain(cell).starts_with("ko")
        };
        headed(Heading::Definition).is_some()
            && (at < definition || header.get(at).is_some_and(is_of_kos))
    };
    let entry = |row: &&Row| {
        let mut others = row.cells.iter().enumerate().filter(|&(at, _)| !is_apart(at));
        if others.any(|(at, cell)| at != definition && Some(at) != id && is_piece(cell)) {
            let message = "KOs stand in several cells; give the definition in one, and in a CSV \
                           file put quotes around it";
            return Err(Error::at_line(path, row.line, message));
        }
        let cell = |at: Option<usize>| at.and_then(|at| row.cells.get(at)).cloned();
        let [id, name, class, definition] = [id, name, headed(Heading::Class), Some(definition)]
            .map(|at| cell(at).unwrap_or_default());
        Ok(Entry { id, name, class, definition, line: row.line })
    };
    Ok((body.iter().map(entry).try_collect()?, titles))
}
