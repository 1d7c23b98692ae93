//! KEGG ortholog ids.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::Error;

/// A KEGG ortholog (KO) id: `K` and five digits.
///
/// ```
/// use musicc_core::Ko;
/// assert_eq!("ko:k00001".parse::<Ko>()?.to_string(), "K00001");
/// # Ok::<(), musicc_core::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Ko(u32);

impl Ko {
    /// The KO with this number, if it has at most five digits.
    pub const fn new(number: u32) -> Option<Self> {
        if number <= 99_999 { Some(Self(number)) } else { None }
    }

    /// The number after the `K`.
    pub const fn number(self) -> u32 {
        self.0
    }

    /// Parses `K00001` or `ko:K00001`, in any letter case.
    pub fn parse(text: &str) -> Option<Self> {
        let id = match text.as_bytes() {
            [b'k' | b'K', b'o' | b'O', b':', id @ ..] => id,
            id => id,
        };
        let [b'k' | b'K', digits @ ..] = id else { return None };
        (digits.len() == 5 && digits.iter().all(u8::is_ascii_digit))
            .then(|| Self(digits.iter().fold(0, |n, d| n * 10 + u32::from(d - b'0'))))
    }

    /// Every KO that stands as a whole word in `text`, in order.
    pub fn find_all(text: &str) -> impl Iterator<Item = Self> + '_ {
        text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter_map(Self::parse)
    }
}

impl FromStr for Ko {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::parse(text)
            .ok_or_else(|| Error::invalid(format!("{text:?} is not a KO id such as K00001")))
    }
}

impl TryFrom<String> for Ko {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

impl From<Ko> for String {
    fn from(ko: Ko) -> Self {
        ko.to_string()
    }
}

impl fmt::Display for Ko {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "K{:05}", self.0)
    }
}

impl fmt::Debug for Ko {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_words_are_kos() {
        let found: Vec<_> = Ko::find_all("ko:K00001,KEGG:K12345|K123456 AK00002 K00003_1 K0004")
            .map(Ko::number)
            .collect();
        assert_eq!(found, [1, 12345]);
    }
}
