//! What a row's id stands for.

use std::{borrow::Cow, ops::Range};

use itertools::Itertools;

use crate::{Ko, table::text::plain};

/// Rows that hold what no feature got, or the sum of the others, as [`plain`] spells them.
#[rustfmt::skip]
const NOT_FEATURES: [&str; 32] = [
    "", "na", "nan", "none", "other", "others", "k00000", "unmapped", "readsunmapped", "nunmapped",
    "ungrouped", "unintegrated", "unclassified", "unassigned", "unannotated", "unknown",
    "uniref50unknown", "uniref90unknown", "nohit", "nohits", "nofeature", "noko", "nocds",
    "notassigned", "total", "totals", "grandtotal", "subtotal", "totalreads", "totalcounts", "sum",
    "colsums",
];
/// Words that, among KOs, mark a row as what no KO got.
#[rustfmt::skip]
const NEGATIONS: [&str; 24] = [
    "no", "not", "non", "none", "na", "without", "other", "others", "rest", "remainder", "unmapped",
    "unaligned", "unmatched", "unclassified", "unassigned", "unannotated", "unknown", "ambiguous",
    "total", "null", "unk", "unbinned", "hypothetical", "uncharacterized",
];
/// Databases that stand before an ortholog, as in `ko:K00001`.
const PREFIXES: [&str; 3] = ["ko", "kegg", "cog"];

/// Whether the row of this id must stay out of every sum.
pub(super) fn is_excluded(id: &str) -> bool {
    // HTSeq marks its rows of uncounted reads with two underscores, MOCAT and NGLess write -1, and
    // Excel's pivot tables write `(blank)`.
    id.starts_with("__") || id == "-1" || id == "(blank)" || NOT_FEATURES.contains(&&*plain(id))
}

/// Whether an id that has no ortholog, in a table of orthologs, says that it lacks one.
pub(super) fn is_negation(id: &str) -> bool {
    id.parse::<i32>().is_ok_and(|code| code <= 0)
        || words(id).any(|(_, word)| NEGATIONS.iter().any(|no| word.eq_ignore_ascii_case(no)))
}

/// The KOs or COGs of an id.
#[derive(Debug)]
pub(super) struct Found {
    /// Distinct, and in upper case.
    pub orthologs: Vec<String>,
    /// Where in the id they stand.
    pub place: Range<usize>,
    /// Whether they lead the id and are set off from the rest, as in `ko:K00001: name`. Elsewhere,
    /// as in `K96243_0001`, such a word may be a strain.
    pub is_plain: bool,
}

impl Found {
    pub fn is_ko(&self) -> bool {
        self.orthologs[0].starts_with('K')
    }
}

/// The first ortholog of `id`, with those that follow it directly or start another item of a list.
/// One that a description goes on to mention is not among them.
pub(super) fn find(id: &str) -> Option<Found> {
    let mut words = unprefixed(id);
    let (rank, (start, first)) = words.find_position(|(_, word)| is_one(word))?;
    let words = words.filter(|(_, word)| !["and", "or"].contains(word));
    let more = words.take_while(|(_, word)| is_one(word) && word.len() == first.len());
    let all = [(start, first)].into_iter().chain(more).collect_vec();
    let end = all[all.len() - 1].0 + first.len();
    let is_set_off =
        id[end..].chars().next().is_none_or(|c| c.is_whitespace() || ":;,|*([".contains(c));
    let mut orthologs = all.iter().map(|(_, word)| word.to_ascii_uppercase()).collect_vec();
    let items =
        id[end..].split([';', ',']).skip(1).filter(|_| is_set_off && !id[end..].contains('|'));
    let leads = items.filter_map(|item| unprefixed(item).next()).map(|(_, word)| word);
    orthologs.extend(
        leads.filter(|word| is_one(word) && word.len() == first.len()).map(str::to_ascii_uppercase),
    );
    orthologs.sort_unstable();
    orthologs.dedup();
    Some(Found { orthologs, place: start..end, is_plain: rank == 0 && is_set_off })
}

/// The runs of letters and digits, each with its offset.
pub(super) fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| (word.as_ptr().addr() - text.as_ptr().addr(), word))
}

fn unprefixed(text: &str) -> impl Iterator<Item = (usize, &str)> {
    words(text).filter(|(_, word)| !PREFIXES.iter().any(|p| word.eq_ignore_ascii_case(p)))
}

fn is_one(word: &str) -> bool {
    let is_cog = word.len() == 7
        && word.as_bytes()[..3].eq_ignore_ascii_case(b"COG")
        && word.as_bytes()[3..].iter().all(u8::is_ascii_digit);
    is_cog || Ko::parse(word).is_some()
}

/// Whether `id` plainly names KOs or COGs, or a stratum of them.
pub(super) fn is_ortholog(id: &str) -> bool {
    find(id).is_some_and(|found| found.is_plain)
}

/// The id as a table spells it: `K00001` for `ko:K00001` or `K00001: name`, and others unchanged.
pub fn feature_id(id: &str) -> Cow<'_, str> {
    let whole = find(id).filter(|found| found.is_plain && !id[found.place.end..].starts_with('|'));
    whole
        .and_then(|found| found.orthologs.into_iter().exactly_one().ok())
        .map_or(id.into(), Cow::from)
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
