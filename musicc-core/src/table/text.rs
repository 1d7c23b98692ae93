//! Delimited text as people save it: the layer under both the table reader and [`Sheet`].
//!
//! [`Sheet`]: super::Sheet

mod cells;
mod layout;
mod lines;
mod short;
mod value;
mod xlsx;

use std::{
    io::{Cursor, Read},
    path::Path,
};

use crate::Note;

pub(super) use cells::Cells;
pub(crate) use cells::split_cells_with;
pub use cells::{separator_of, split_cells, unguarded};
pub(super) use layout::CORNERS;
pub(super) use lines::{Block, Line, Lines};
pub use value::is_missing;
pub(super) use value::{Decimal, is_numeric};

use crate::{Error, Result, io};

/// What kind of file this is, by its first bytes.
pub(super) enum Content {
    /// Text in UTF-8.
    Text(io::Source),
    /// An Excel workbook.
    Xlsx(io::Source),
    /// JSON, as BIOM 1 is.
    Json(io::Source),
    /// HDF5, as BIOM 2 is.
    Hdf5(io::Source),
}

impl Content {
    pub fn open(path: &Path) -> Result<Self> {
        let (start, source) = peek(path, io::open(path)?)?;
        Ok(match start[..] {
            [0x89, b'H', b'D', b'F', ..] => Self::Hdf5(source),
            [b'P', b'K', 3, 4, ..] => Self::Xlsx(source),
            [0xd0, 0xcf, 0x11, 0xe0, ..] => {
                let message = "this is an old or encrypted Excel file; save it as .xlsx or CSV";
                return Err(Error::in_file(path, message));
            }
            _ => {
                let (start, source) = peek(path, io::decode_text(source))?;
                match start.trim_ascii_start().strip_prefix(b"{").map(<[u8]>::trim_ascii_start) {
                    Some([] | [b'"' | b'}', ..]) => Self::Json(source),
                    _ if start.contains(&0) => {
                        let message = "this is not text; save it as TSV, CSV or xlsx";
                        return Err(Error::in_file(path, message));
                    }
                    _ => Self::Text(source),
                }
            }
        })
    }
}

/// The first bytes of `source`, and all of it again.
fn peek(path: &Path, mut source: io::Source) -> Result<(Vec<u8>, io::Source)> {
    let mut start = Vec::new();
    source.by_ref().take(256).read_to_end(&mut start).map_err(|e| Error::io(path, "read", e))?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(source))))
}

/// A text file or worksheet.
pub(super) struct Text<'a> {
    pub lines: Lines<'a>,
    /// What the user should know.
    pub notes: Vec<Note>,
}

impl<'a> Text<'a> {
    pub fn new(path: &'a Path, content: Content, worksheet: Option<&str>) -> Result<Self> {
        let mut notes = Vec::new();
        let lines = match content {
            Content::Text(source) => Lines::new(path, source, None)?,
            Content::Xlsx(source) => {
                let text = xlsx::to_tsv(path, source, worksheet, &mut notes)?;
                Lines::new(path, Box::new(Cursor::new(text)), Some(b'\t'))?
            }
            Content::Json(_) | Content::Hdf5(_) => {
                let message =
                    "this is JSON or HDF5, but rows of text are needed; give TSV, CSV or xlsx";
                return Err(Error::in_file(path, message));
            }
        };
        Ok(Self { lines, notes })
    }
}

/// The letters and digits of `name` in lower case, by which spellings of a name are compared.
pub fn plain(name: &str) -> String {
    if !name.is_ascii() {
        return name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect();
    }
    // Every id of a table comes through here, and this is several times as fast.
    let mut plain = name.to_ascii_lowercase();
    plain.retain(|c| c.is_ascii_alphanumeric());
    plain
}

/// Runs another crate's decoder of a binary format, for which a panic means a damaged file.
pub(super) fn decode<T>(
    path: &Path,
    format: &str,
    decoder: impl FnOnce() -> Result<T, Box<dyn std::error::Error>>,
) -> Result<T> {
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(decoder));
    outcome.unwrap_or_else(|_| Err("its structure is damaged".into())).map_err(|cause| match cause
        .downcast::<Error>(
    ) {
        Ok(ours) => *ours,
        Err(cause) => Error::in_file(
            path,
            format!("not a readable {format} file ({cause}); copy it again, or export it as TSV"),
        ),
    })
}
