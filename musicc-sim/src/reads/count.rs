//! Numbers of reads as people write them.

use musicc_core::{Error, Result};
use serde::{Deserialize, Deserializer, de};

/// Parses a whole number such as `4000000`, `4,000,000`, `4_000_000`, `4e6`, `4M` or `2.5k`.
pub fn parse_count(text: &str) -> Result<u64> {
    count(text.trim()).ok_or_else(|| {
        Error::invalid(format!(
            "{text:?} is not a clear whole number; write it as 4000000, 4,000,000, 4e6 or 4M"
        ))
    })
}

fn count(text: &str) -> Option<u64> {
    let text = text.to_ascii_lowercase();
    let suffixes = [('k', "3"), ('m', "6"), ('g', "9")];
    let suffixed = suffixes.iter().find_map(|&(s, power)| Some((text.strip_suffix(s)?, power)));
    let (digits, power) = match suffixed.or_else(|| text.split_once('e')) {
        Some(parts) => parts,
        // 500.000 is half a million to some and 500 to others.
        None if text.contains('.') => return None,
        None => (&*text, "0"),
    };
    // 1,5M has a decimal comma, and is not 15M.
    if digits.split(',').skip(1).any(|group| group.len() != 3) {
        return None;
    }
    let number: f64 =
        format!("{}e{power}", digits.trim_end().replace([',', '_'], "")).parse().ok()?;
    (number >= 0.0 && number.fract() == 0.0).then_some(number as u64)
}

/// Reads a count from a spec, where it is a number or such a text.
pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a whole number, or a text such as \"4M\"")]
    enum Written {
        Number(f64),
        Text(String),
    }
    let text = match Written::deserialize(deserializer)? {
        Written::Number(number) => number.to_string(),
        Written::Text(text) => text,
    };
    parse_count(&text).map_err(de::Error::custom)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_clear_spelling_is_taken_and_no_other() {
        for text in ["4100000", "4,100,000", "4_100_000", "4.1e6", "4.1E+06", "4.1M", "4100k"] {
            assert_eq!(parse_count(text), Ok(4_100_000), "{text}");
        }
        assert_eq!(parse_count("2G"), Ok(2_000_000_000));
        for text in ["", "M", "1,5M", "500.000", "1.2345k", "-4M", "4MB", "inf", "1e999", "4e6M"] {
            assert!(parse_count(text).is_err(), "{text}");
        }
    }
}
