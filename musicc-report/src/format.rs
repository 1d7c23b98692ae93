//! Numbers as people read them. A value that is not finite shows as a dash.

use musicc_core::stats::student::Estimate;

use crate::grid::strings;

const MISSING: &str = "–";

/// `value` with `decimals` places.
pub fn fixed(value: f64, decimals: usize) -> String {
    if value.is_finite() { format!("{value:.decimals$}") } else { MISSING.to_owned() }
}

/// A share as a percentage with `decimals` places.
pub fn percent(share: f64, decimals: usize) -> String {
    if share.is_finite() { fixed(100.0 * share, decimals) + "%" } else { MISSING.to_owned() }
}

/// `value` to at least `digits` significant digits, with an exponent if it is very small or large.
pub fn significant(value: f64, digits: usize) -> String {
    if value == 0.0 || !value.is_finite() {
        return fixed(value.abs(), 0);
    }
    let places = digits.saturating_sub(1);
    match libm::log10(value.abs()).floor() as i64 {
        magnitude @ -3..=5 => fixed(value, (places as i64 - magnitude).max(0) as usize),
        _ => format!("{value:.places$e}"),
    }
}

/// A count with commas between its thousands.
pub fn thousands(count: u64) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", thousands(count / 1000), count % 1000),
    }
}

/// An estimate with its interval, as `+0.012 (+0.008 to +0.016)`.
pub fn interval(estimate: &Estimate) -> String {
    match estimate {
        Estimate { mean, low, .. } if low.is_nan() => fixed(*mean, 3),
        Estimate { mean, low, high, .. } => format!("{mean:+.3} ({low:+.3} to {high:+.3})"),
    }
}

/// A count of things, as `1 sample` or `2,000 samples`.
pub fn counted(count: usize, thing: &str) -> String {
    format!("{} {thing}{}", thousands(count as u64), if count == 1 { "" } else { "s" })
}

/// Words within a sentence, as `a, b and c`.
pub fn enumerated(words: impl IntoIterator<Item = impl ToString>) -> String {
    match &strings(words)[..] {
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        few => few.concat(),
    }
}

/// The start of a sentence.
pub fn capitalized(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_well() {
        let shown = [0.01234, 1.0, -2226.4, 3e-72, 0.0, f64::NAN].map(|v| significant(v, 3));
        assert_eq!(shown, ["0.0123", "1.00", "-2226", "3.00e-72", "0", "–"]);
        assert_eq!(percent(0.1234, 1), "12.3%");
        assert_eq!(thousands(5_000_020), "5,000,020");
    }
}
