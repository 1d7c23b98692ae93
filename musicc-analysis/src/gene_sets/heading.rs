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
    /// The ids of features, or something about each.
    Feature,
    /// A level of a hierarchy, by its number or letter.
    Level(usize),
}

/// What people call a set.
const SETS: [&str; 9] =
    ["pathway", "pathways", "path", "map", "module", "modules", "set", "geneset", "term"];

/// What people call a feature.
const FEATURES: [&str; 7] = ["ko", "ortholog", "orthology", "gene", "feature", "enzyme", "ec"];

impl Heading {
    pub fn of(cell: &str) -> Option<Self> {
        let plain = plain(cell);
        let plain = plain.strip_prefix("kegg").unwrap_or(&plain);
        let after = |words: &[&str]| {
            words.iter().filter_map(|word| plain.strip_prefix(word)).min_by_key(|rest| rest.len())
        };
        let about = |rest: &str| match rest {
            "id" | "ids" | "entry" | "accession" => Some(Self::Set),
            "name" | "description" | "desc" | "title" | "label" => Some(Self::Name),
            "definition" | "def" => Some(Self::Definition),
            "class" => Some(Self::Class),
            _ => level(rest).map(Self::Level),
        };
        match (after(&SETS), after(&FEATURES)) {
            (Some("" | "number"), _) => Some(Self::Set),
            (Some(rest), _) => about(rest),
            (None, Some("" | "s" | "number" | "symbol")) => Some(Self::Feature),
            (None, Some(rest)) => {
                level(rest).map(Self::Level).or(about(rest).map(|_| Self::Feature))
            }
            (None, None) => about(plain),
        }
    }
}

/// The number in `level2`, `l2` or `levelb`.
fn level(plain: &str) -> Option<usize> {
    match *plain.strip_prefix("level").or(plain.strip_prefix("lvl")).unwrap_or(plain).as_bytes() {
        [b'l', digit @ b'0'..=b'9'] => Some(usize::from(digit - b'0')),
        [digit @ b'0'..=b'9'] if plain.len() > 1 => Some(usize::from(digit - b'0')),
        [letter @ b'a'..=b'z'] if plain.len() > 1 => Some(usize::from(letter - b'a') + 1),
        _ => None,
    }
}
