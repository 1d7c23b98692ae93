//! Numbers in cells, with either decimal mark and with marks between thousands.

/// Whether `cell` is empty, or one of the ways in which programs write a missing value.
pub fn is_missing(cell: &str) -> bool {
    ["", "NA", "NaN", "N/A", "#N/A", "<NA>", "null"].iter().any(|na| cell.eq_ignore_ascii_case(na))
}

/// Whether `cell` is a number with either decimal mark.
pub(in crate::table) fn is_numeric(cell: &str) -> bool {
    with_point(cell).is_some() || with_comma(cell).is_some()
}

/// The decimal mark of a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::table) enum Decimal {
    Point,
    Comma,
    /// No cell tells. `1.234` is read as a fraction, and `1,234` is refused.
    ProbablyPoint,
    /// No cell tells, but semicolons suggest commas. `1,234` is a fraction, `1.234` is refused.
    ProbablyComma,
    /// Every point could stand between thousands, since no whole number has four digits. `1.234` is
    /// refused.
    Doubtful,
}

impl Decimal {
    /// The mark that most of the telling `cells` have. `0,123` and `1,5` tell; `1,234` does not.
    pub fn of<S: AsRef<str>>(cells: impl IntoIterator<Item = S>, separator: u8) -> Self {
        const ENOUGH: usize = 100;
        let telling = cells.into_iter().filter_map(|cell| {
            let cell = Some(cell.as_ref()).filter(|cell| cell.contains(['.', ',']))?;
            let has_point = with_point(cell).is_some();
            (has_point != with_comma(cell).is_some()).then_some(if has_point { 1 } else { -1 })
        });
        match telling.take(ENOUGH).sum::<i32>() {
            1.. => Self::Point,
            ..0 => Self::Comma,
            0 if separator == b';' => Self::ProbablyComma,
            0 => Self::ProbablyPoint,
        }
    }

    /// Like [`of`](Self::of), for cells that may be counts or lengths, where `1.234` beside `872`
    /// is as likely to be 1234.
    pub fn of_counts<S: AsRef<str>>(cells: impl IntoIterator<Item = S>, separator: u8) -> Self {
        let (mut has_point, mut most_digits) = (false, 0);
        let cells = cells.into_iter().inspect(|cell| match cell.as_ref() {
            "0" => {}
            cell if cell.bytes().all(|byte| byte.is_ascii_digit()) => {
                most_digits = most_digits.max(cell.len())
            }
            cell => has_point |= cell.contains('.'),
        });
        match Self::of(cells, separator) {
            Self::ProbablyPoint if has_point && (1..=3).contains(&most_digits) => Self::Doubtful,
            decimal => decimal,
        }
    }

    /// Whether a cell that Rust can parse means what it does to Rust.
    pub fn is_point(self) -> bool {
        matches!(self, Self::Point | Self::ProbablyPoint)
    }

    /// The finite value of `cell`, NaN if it is missing, or else what is wrong with it.
    pub fn parse(self, cell: &str) -> Result<f64, &'static str> {
        type Parser = fn(&str) -> Option<f64>;
        if is_missing(cell) {
            return Ok(f64::NAN);
        }
        let (ours, other, other_mark): (Parser, Parser, _) = if self.is_point() {
            (with_point, with_comma, ',')
        } else {
            (with_comma, with_point, '.')
        };
        let is_known = matches!(self, Self::Point | Self::Comma);
        let value = match ours(cell) {
            Some(_) if !is_known && cell.contains(other_mark) && other(cell).is_some() => {
                return Err(
                    "could hold a decimal mark or a mark between thousands; save the numbers without marks between thousands, and with a decimal point in TSV or CSV",
                );
            }
            Some(value) => value,
            None => match other(cell) {
                Some(_) if is_known => {
                    return Err(
                        "has another decimal mark than the other cells; use one throughout",
                    );
                }
                value => {
                    value.ok_or("is not a number; correct it, or write NA if it is missing")?
                }
            },
        };
        if value.is_finite() { Ok(value) } else { Err("is not a finite number; correct it") }
    }
}

fn with_point(cell: &str) -> Option<f64> {
    fast_float2::parse(cell).ok().or_else(|| with_marks(cell, '.', ','))
}

fn with_comma(cell: &str) -> Option<f64> {
    with_marks(cell, ',', '.')
}

/// The value of `cell` if its fraction follows `decimal`, and `thousands`, spaces or apostrophes
/// stand only between groups of three digits.
fn with_marks(cell: &str, decimal: char, thousands: char) -> Option<f64> {
    let is_mark = |c: char| c == thousands || c == '\'' || c == '’' || c.is_whitespace();
    let (whole, fraction) = cell.split_once(decimal).unwrap_or((cell, ""));
    if whole.contains(is_mark) {
        let mut groups = whole.trim_start_matches(['-', '+']).split(is_mark);
        let first = groups.next()?;
        let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
        let leads = (1..=3).contains(&first.len()) && is_digits(first) && !first.starts_with('0');
        if !leads || !groups.all(|group| group.len() == 3 && is_digits(group)) {
            return None;
        }
    }
    let mut text = String::with_capacity(cell.len());
    text.extend(whole.chars().filter(|&c| !is_mark(c)));
    if whole.len() < cell.len() {
        text.extend([".", fraction]);
    }
    fast_float2::parse(text).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(cells: &[&str], separator: u8) -> Result<Vec<f64>, &'static str> {
        let decimal = Decimal::of(cells, separator);
        cells.iter().map(|cell| decimal.parse(cell)).collect()
    }

    #[test]
    fn other_cells_decide_what_a_mark_means() {
        assert_eq!(values(&["1,234", "0,5", "2,5E-1"], b'\t'), Ok(vec![1.234, 0.5, 0.25]));
        assert_eq!(values(&["1,234", "0.5"], b'\t'), Ok(vec![1234.0, 0.5]));
        assert_eq!(values(&["1,234", "1,234,567"], b','), Ok(vec![1234.0, 1234567.0]));
        assert_eq!(values(&["1.234", "1.234,5", "1 000"], b';'), Ok(vec![1234.0, 1234.5, 1000.0]));
        assert_eq!(values(&["1.234", "7"], b'\t'), Ok(vec![1.234, 7.0]));
    }

    #[test]
    fn what_cannot_be_told_is_refused() {
        assert!(values(&["1,234", "7"], b'\t').unwrap_err().contains("thousands"));
        assert!(values(&["1.234", "7"], b';').unwrap_err().contains("thousands"));
        assert!(values(&["0.5", "0.25", "1,5"], b'\t').unwrap_err().contains("another decimal"));
        for cell in ["1.1.1.1", "12%", "1,2,3", "inf", "1e999", "-", "."] {
            assert!(values(&[cell], b'\t').is_err(), "{cell}");
        }
    }
}
