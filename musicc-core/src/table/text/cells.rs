//! Splits a line into cells.
//!
//! Quoting follows RFC 4180. A quote that does not enclose a whole cell is ordinary text, because
//! tab-separated gene descriptions hold stray ones.

use std::{borrow::Cow, ops::Range};

use memchr::memchr;

use crate::table::write::is_formula;

/// What a quote at the start of a cell turns out to be.
pub(super) enum Quote {
    /// It encloses a cell of this many bytes, quotes included.
    Cell(usize),
    /// It is part of the text.
    Literal,
    /// The text ends before another quote comes.
    Open,
}

/// Looks at `text`, which starts with a quote.
pub(super) fn quote(text: &[u8], separator: u8) -> Quote {
    let mut at = 1;
    while let Some(offset) = memchr(b'"', &text[at..]) {
        at += offset + 1;
        if text.get(at) == Some(&b'"') {
            at += 1;
            continue;
        }
        return match text[at..].iter().find(|&&byte| byte != b' ' || byte == separator) {
            None | Some(b'\n' | b'\r') => Quote::Cell(at),
            Some(&byte) if byte == separator => Quote::Cell(at),
            Some(_) => Quote::Literal,
        };
    }
    Quote::Open
}

/// The place of the first cell of `text` with its quotes, whether it has any, and the start of the
/// next cell.
#[inline]
fn first_cell(text: &[u8], separator: u8, may_quote: bool) -> (Range<usize>, bool, Option<usize>) {
    let start = text.iter().take_while(|&&byte| byte == b' ').count();
    let rest = &text[start..];
    let quoted = match (may_quote && rest.starts_with(b"\"")).then(|| quote(rest, separator)) {
        Some(Quote::Cell(length)) => length,
        _ => 0,
    };
    let end = rest[quoted..].iter().position(|&byte| byte == separator).map(|at| quoted + at);
    let length = if quoted > 0 { quoted } else { end.unwrap_or(rest.len()) };
    (start..start + length, quoted > 0, end.map(|end| start + end + 1))
}

/// The cells of a line that a tool wrote, without the spaces and quotes around them. Tools leave
/// stray quotes in tab-separated text, so there they protect nothing.
#[inline]
pub fn split_cells(line: &str, separator: u8) -> impl Iterator<Item = &str> {
    split_cells_with(line, separator, separator != b'\t')
}

/// [`split_cells`], for a caller that knows whether quotes protect the separators within them.
#[inline]
pub(crate) fn split_cells_with(
    line: &str,
    separator: u8,
    may_quote: bool,
) -> impl Iterator<Item = &str> {
    let mut rest = Some(line);
    std::iter::from_fn(move || {
        let text = rest?;
        let (cell, _, next) = first_cell(text.as_bytes(), separator, may_quote);
        rest = next.map(|next| &text[next..]);
        Some(text[cell].trim_ascii().trim_matches('"'))
    })
}

/// The separator of a line that is looked at alone: a tab, semicolon, comma or else a space.
#[inline]
pub fn separator_of(line: &str) -> u8 {
    b"\t;,".iter().copied().find(|byte| line.as_bytes().contains(byte)).unwrap_or(b' ')
}

/// The cells of one line, unquoted and trimmed. With a space as separator, a run counts as one.
#[derive(Clone)]
pub(in crate::table) struct Cells<'a> {
    /// None once the last cell has been given.
    rest: Option<&'a [u8]>,
    separator: u8,
    /// Whether a cell so far has had a quote without being enclosed in quotes.
    pub(super) saw_stray_quote: bool,
}

impl<'a> Cells<'a> {
    pub fn new(line: &'a [u8], separator: u8) -> Self {
        Self {
            rest: Some(if separator == b' ' { line.trim_ascii() } else { line }),
            separator,
            saw_stray_quote: false,
        }
    }

    /// Fills `values` from the next cells for as long as they are bare, finite and not negative
    /// numbers, and returns how many were. Nearly all of a table goes this way.
    pub fn plain_numbers(&mut self, values: &mut [f64]) -> usize {
        let Some(mut rest) = self.rest else { return 0 };
        let mut filled = 0;
        for slot in values {
            let short = super::short::parse(rest, self.separator);
            let Some((value, length)) = short.or_else(|| fast_float2::parse_partial(rest).ok())
            else {
                break;
            };
            // The sign bit puts negative numbers above infinity and NaN.
            if value.to_bits() >= f64::INFINITY.to_bits() {
                break;
            }
            match rest.get(length) {
                Some(&byte) if byte == self.separator => rest = &rest[length + 1..],
                Some(_) => break,
                None => {
                    *slot = value;
                    self.rest = None;
                    return filled + 1;
                }
            }
            *slot = value;
            filled += 1;
        }
        self.rest = Some(rest);
        filled
    }
}

impl<'a> Iterator for Cells<'a> {
    type Item = Cow<'a, str>;

    fn next(&mut self) -> Option<Self::Item> {
        let rest = self.rest?;
        let (cell, is_quoted, next) = first_cell(rest, self.separator, true);
        self.rest = next.map(|next| &rest[next..]);
        let bytes = if is_quoted { &rest[cell.start + 1..cell.end - 1] } else { &rest[cell] };
        self.saw_stray_quote |= !is_quoted && bytes.contains(&b'"');
        Some(match String::from_utf8_lossy(bytes) {
            text if is_quoted && text.contains('"') => {
                unguarded(&text.replace("\"\"", "\"")).to_owned().into()
            }
            Cow::Borrowed(text) => unguarded(text).into(),
            Cow::Owned(text) => unguarded(&text).to_owned().into(),
        })
    }
}

/// Takes off spaces, and the apostrophe that keeps a spreadsheet from running the cell.
pub fn unguarded(cell: &str) -> &str {
    let cell = cell.trim();
    cell.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(cell)
}
