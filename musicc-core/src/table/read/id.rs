//! What a row's id stands for.

use std::borrow::Cow;

use crate::{Ko, table::text::plain};

/// Rows that hold what no feature got, or the sum of the others, as [`plain`] spells them.
const NOT_FEATURES: [&str; 25] = [
    "",
    "na",
    "nan",
    "unmapped",
    "readsunmapped",
    "nunmapped",
    "ungrouped",
    "unintegrated",
    "unclassified",
    "unassigned",
    "unannotated",
    "unknown",
    "uniref50unknown",
    "uniref90unknown",
    "nohit",
    "nofeature",
    "noko",
    "total",
    "totals",
    "grandtotal",
    "subtotal",
    "totalreads",
    "totalcounts",
    "sum",
    "colsums",
];

/// Whether the row of this id must stay out of every sum.
pub(super) fn is_excluded(id: &str) -> bool {
    // HTSeq marks its rows of uncounted reads with two underscores.
    id.starts_with("__") || NOT_FEATURES.contains(&&*plain(id))
}

/// The one KO or COG that `id` names, as in `ko:K00001` or `K00001: alcohol dehydrogenase`.
pub(super) fn ortholog(id: &str) -> Option<String> {
    // R turns the colon of a column name into a point.
    let bare = ["ko:", "ko.", "kegg:", "cog:"]
        .iter()
        .find(|prefix| id.get(..prefix.len()).is_some_and(|s| s.eq_ignore_ascii_case(prefix)))
        .map_or(id, |prefix| &id[prefix.len()..]);
    let is_break = |c: char| c.is_whitespace() || ":;,".contains(c);
    let (word, name) = bare.split_once(is_break).unwrap_or((bare, ""));
    let next_word = name.split(is_break).find(|w| !w.is_empty() && !w.eq_ignore_ascii_case("ko"));
    // HUMAnN repeats a KO as its own name, but a list of several is no single feature.
    canonical(word).filter(|own| next_word.and_then(canonical).is_none_or(|next| next == *own))
}

fn canonical(word: &str) -> Option<String> {
    let is_cog = word.len() == 7
        && word.as_bytes()[..3].eq_ignore_ascii_case(b"COG")
        && word.as_bytes()[3..].iter().all(u8::is_ascii_digit);
    (is_cog || Ko::parse(word).is_some()).then(|| word.to_ascii_uppercase())
}

/// Whether `id` is a KO or COG, or a stratum of one.
pub(super) fn is_ortholog(id: &str) -> bool {
    ortholog(id.split_once('|').map_or(id, |(feature, _)| feature)).is_some()
}

/// The id as a table spells it: `K00001` for `ko:K00001` or `K00001: name`, and others unchanged.
pub fn feature_id(id: &str) -> Cow<'_, str> {
    ortholog(id).map_or(id.into(), Cow::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_ortholog_is_found_under_its_spellings() {
        for id in ["k00001", "ko:K00001", "KO.K00001", "K00001: adh [EC:1.1.1.1]", "K00001 adh"] {
            assert_eq!(feature_id(id), "K00001");
        }
        assert_eq!(feature_id("cog0012: GTPase"), "COG0012");
        for id in ["K00001,K00002", "ko:K00001,ko:K00002", "K00001_1", "K000012", "ko00010", "é"] {
            assert_eq!(feature_id(id), id);
        }
    }
}
