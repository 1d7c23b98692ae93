//! What the header of a file of sets, definitions or names says about a column.

use musicc_core::table::plain;

/// The kind of a column.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Heading {
    /// The ids of sets or modules.
    Set,
    Name,
    Definition,
    Class,
}

/// What people call a set.
const SETS: [&str; 9] =
    ["pathway", "pathways", "path", "map", "module", "modules", "set", "geneset", "term"];

impl Heading {
    pub fn of(cell: &str) -> Option<Self> {
        let plain = plain(cell);
        let plain = plain.strip_prefix("kegg").unwrap_or(&plain);
        let what = SETS.iter().filter_map(|set| plain.strip_prefix(set)).min_by_key(|r| r.len());
        match (what.is_some(), what.unwrap_or(plain)) {
            (true, "" | "number") | (_, "id" | "entry" | "accession") => Some(Self::Set),
            (_, "name" | "description" | "desc" | "title" | "label") => Some(Self::Name),
            (_, "definition" | "def") => Some(Self::Definition),
            (_, "class") => Some(Self::Class),
            _ => None,
        }
    }
}
