//! One genome's names at the seven ranks.

use itertools::Itertools;
use musicc_core::table::{is_missing, plain};
use serde::{Deserialize, Serialize};

/// A level of the taxonomy.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Rank {
    Domain,
    Phylum,
    Class,
    Order,
    Family,
    Genus,
    Species,
}

impl Rank {
    /// How many there are.
    pub const COUNT: usize = Self::Species as usize + 1;
}

/// The words for each rank. Their first letters are the prefixes, as in `g__Vibrio`.
pub(super) const RANK_WORDS: [&[&str]; Rank::COUNT] = [
    &["domain", "superkingdom", "kingdom"],
    &["phylum"],
    &["class"],
    &["order"],
    &["family"],
    &["genus"],
    &["species"],
];
const DOMAINS: [&str; 4] = ["bacteria", "archaea", "eukaryota", "viruses"];
/// What stands for no name, as [`plain`] spells it.
const NO_NAMES: [&str; 5] = ["", "unclassified", "unknown", "unassigned", "none"];

/// The names from domain to species; empty where there is none.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lineage([String; Rank::COUNT]);

impl Lineage {
    /// Parses names that are joined by semicolons or bars, or says why their ranks are unclear.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let fields = text.split([';', '|']).map(str::trim).collect_vec();
        let mut lineage = Self::default();
        if fields.iter().any(|field| split_prefix(field).is_some()) {
            for (prefix, name) in fields.into_iter().filter_map(split_prefix) {
                // NCBI has a kingdom below the domain, where Greengenes has it in its place.
                let is_domain = ["k", "sk"].contains(&&*prefix);
                let is_rank = |words: &&[&str]| is_domain || words[0][..1] == prefix;
                RANK_WORDS.iter().position(is_rank).inspect(|&rank| lineage.set(rank, name));
            }
            return Ok(lineage);
        }
        // GTDB-Tk writes `Unclassified Bacteria` for a genome with too few markers.
        let domain = plain(fields[0]).trim_start_matches("unclassified").to_owned();
        let names = &fields[..fields.iter().rposition(|f| !f.is_empty()).map_or(0, |at| at + 1)];
        let first = match names {
            _ if names.len() > Rank::COUNT => {
                return Err("has more than seven names; mark their ranks, as in g__Vibrio");
            }
            [only] if DOMAINS.contains(&&*domain) => {
                lineage.set(0, only.rsplit([' ', '_']).next().unwrap_or(only));
                return Ok(lineage);
            }
            _ if fields.len() >= Rank::COUNT => 0,
            [.., last] if DOMAINS.contains(&&*domain) && !last.contains(' ') => 0,
            _ => Rank::COUNT - names.len(),
        };
        names.iter().zip(first..).for_each(|(name, rank)| lineage.set(rank, name));
        Ok(lineage)
    }

    /// Names a rank, unless it has a name, or this is none.
    pub(super) fn set(&mut self, rank: usize, name: &str) {
        let name = split_prefix(name).map_or(name, |(_, name)| name);
        if self.0[rank].is_empty() && !is_missing(name) && !NO_NAMES.contains(&&*plain(name)) {
            self.0[rank] = name.split_whitespace().join(" ");
        }
    }

    /// Whether no rank has a name.
    pub fn is_empty(&self) -> bool {
        self.0.iter().all(String::is_empty)
    }

    /// The names with the prefixes of their ranks.
    pub(super) fn prefixed(&self) -> [Option<String>; Rank::COUNT] {
        std::array::from_fn(|rank| {
            let (prefix, name) = (&RANK_WORDS[rank][0][..1], &self.0[rank]);
            (!name.is_empty()).then(|| format!("{prefix}__{name}"))
        })
    }
}

/// The rank's letters in lower case, and the name.
pub(super) fn split_prefix(field: &str) -> Option<(String, &str)> {
    let (prefix, name) = field.split_once("__")?;
    let is_prefix =
        matches!(prefix.len(), 1 | 2) && prefix.bytes().all(|b| b.is_ascii_alphabetic());
    is_prefix.then(|| (prefix.to_ascii_lowercase(), name.trim()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_follow_from_prefixes_or_from_places() {
        for (text, expected) in [
            ("d__Archaea;p__P;c__;o__O;f__;g__;s__", "d__Archaea p__P o__O"),
            ("k__Bacteria|p__P|s__S_t|t__SGB1", "d__Bacteria p__P s__S_t"),
            ("d__Bacteria; k__Bacillati; G__G; s__unclassified", "d__Bacteria g__G"),
            ("Unclassified Bacteria", "d__Bacteria"),
            ("Unclassified", ""),
            ("N/A", ""),
            ("", ""),
            ("Bacteria;P;C;O;F;G;G s;", "d__Bacteria p__P c__C o__O f__F g__G s__G s"),
            ("B;P;;;;G;", "d__B p__P g__G"),
            ("Bacteria;P;C", "d__Bacteria p__P c__C"),
            ("Vibrio; Vibrio  cholerae", "g__Vibrio s__Vibrio cholerae"),
        ] {
            let names = Lineage::parse(text).unwrap().prefixed();
            assert_eq!(names.iter().flatten().join(" "), expected, "{text}");
        }
        assert!(Lineage::parse("a;b;c;d;e;f;g;h").is_err());
    }
}
