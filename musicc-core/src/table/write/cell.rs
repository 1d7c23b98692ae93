//! The text of one cell.

/// How a missing value is written.
pub(in crate::table) const MISSING: &str = "NA";

/// The shortest text that reads back as `value`; `NA` if it is missing.
pub fn number(value: f64) -> String {
    let mut text = Vec::new();
    push_number(&mut text, value);
    text.into_iter().map(char::from).collect()
}

/// Appends what [`number`] returns.
#[inline]
pub(in crate::table) fn push_number(text: &mut Vec<u8>, value: f64) {
    if value == 0.0 {
        text.push(b'0');
    } else if value.is_nan() {
        text.extend_from_slice(MISSING.as_bytes());
    } else {
        let mut buffer = zmij::Buffer::new();
        let digits = buffer.format(value).as_bytes();
        text.extend_from_slice(digits.strip_suffix(b".0").unwrap_or(digits));
    }
}

/// Appends `cell` so that it reads back as one cell of text.
///
/// A cell that `starts_row` is also kept from reading as a comment.
pub(in crate::table) fn push_text(text: &mut Vec<u8>, cell: &str, separator: u8, starts_row: bool) {
    let quoted = cell.bytes().any(|byte| b"\t\n\r\"".contains(&byte))
        || (separator == b',' && cell.contains([',', ';']))
        || (starts_row && cell.trim_start().starts_with('#'));
    text.extend(quoted.then_some(b'"'));
    text.extend(is_formula(cell).then_some(b'\''));
    if quoted {
        text.extend_from_slice(cell.replace('"', "\"\"").as_bytes());
        text.push(b'"');
    } else {
        text.extend_from_slice(cell.as_bytes());
    }
}

/// Whether a spreadsheet would run `cell`, apart from any apostrophes that already guard it.
///
/// Such a cell is written with one more apostrophe in front, which the reader takes off.
pub(in crate::table) fn is_formula(cell: &str) -> bool {
    let bare = cell.trim_start_matches(|c: char| c == '\'' || c.is_whitespace());
    bare.len() > 1 && bare.starts_with(['=', '+', '-', '@']) && bare.parse::<f64>().is_err()
}
