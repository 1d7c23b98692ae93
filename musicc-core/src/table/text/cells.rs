//! Splits a line into cells.
//!
//! Quoting follows RFC 4180. A quote that does not enclose a whole cell is ordinary text, because
//! tab-separated gene descriptions hold stray ones.

use std::borrow::Cow;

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
        let rest = &rest[rest.iter().take_while(|&&byte| byte == b' ').count()..];
        let quoted = match rest.starts_with(b"\"").then(|| quote(rest, self.separator)) {
            Some(Quote::Cell(length)) => length,
            _ => 0,
        };
        let end = memchr(self.separator, &rest[quoted..]).map(|offset| quoted + offset);
        self.rest = end.map(|end| &rest[end + 1..]);
        let bytes =
            if quoted > 0 { &rest[1..quoted - 1] } else { &rest[..end.unwrap_or(rest.len())] };
        self.saw_stray_quote |= quoted == 0 && bytes.contains(&b'"');
        Some(match String::from_utf8_lossy(bytes) {
            text if quoted > 0 && text.contains('"') => {
                tidy(&text.replace("\"\"", "\"")).to_owned().into()
            }
            Cow::Borrowed(text) => tidy(text).into(),
            Cow::Owned(text) => tidy(&text).to_owned().into(),
        })
    }
}

/// Takes off spaces, and the apostrophe that keeps a spreadsheet from running the cell.
fn tidy(cell: &str) -> &str {
    let cell = cell.trim();
    cell.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(cell)
}
