//! Pathways and other sets of features.

mod heading;
mod layout;
mod names;

use std::path::Path;

pub(crate) use heading::Heading;
use itertools::Itertools;
use layout::Layout;
use musicc_core::{
    Error, Result, Table,
    table::{Sheet, feature_id, name_some},
};
pub use names::Names;
use rustc_hash::FxHashMap;

/// One pathway, module or other set.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GeneSet {
    /// The id, without KEGG's `path:` or `md:`.
    pub id: String,
    /// The name in words; empty if it is not known.
    pub name: String,
    /// The ids of its features, sorted and distinct, whether or not a table has them.
    pub members: Vec<String>,
}

/// The sets of one file.
#[derive(Debug, Clone, Default)]
pub struct GeneSets {
    /// The sets, ordered by id.
    pub sets: Vec<GeneSet>,
}

impl GeneSets {
    /// Reads KEGG's `link` output, GMT, pairs in two columns, or one set per line. The features of
    /// `table` tell which cells are members.
    ///
    /// KEGG lists each pathway as both `map00010` and `ko00010`; they make one set.
    pub fn read(path: &Path, table: &Table) -> Result<Self> {
        let rows = Sheet::read_ragged(path)?;
        let features = table.rows();
        let layout = Layout::of(&rows, &features);
        let mut sets: FxHashMap<String, GeneSet> = FxHashMap::default();
        for entry in rows.iter().flat_map(|row| layout.entries(&row.cells)) {
            let id = without_database(entry.set);
            let set = sets.entry(key(id)).or_insert_with(|| GeneSet {
                id: id.to_owned(),
                name: String::new(),
                members: Vec::new(),
            });
            set.members.extend(entry.members);
            if set.name.is_empty() {
                entry.name.clone_into(&mut set.name);
            }
        }
        let mut sets = sets.into_values().sorted_by(|a, b| a.id.cmp(&b.id)).collect_vec();
        for set in &mut sets {
            set.members.sort_unstable();
            set.members.dedup();
        }
        if !sets.iter().flat_map(|set| &set.members).any(|id| features.contains_key(id.as_str())) {
            return Err(Error::in_file(
                path,
                format!(
                    "no set holds a feature of the table, whose ids are {}. Give a map of such ids: \
                     KEGG's link output, GMT, two columns, or one set and its members per line",
                    name_some(table.features())
                ),
            ));
        }
        Ok(Self { sets })
    }

    /// Gives each set the name that `names` has for it. A built-in name gives way to the set's own.
    pub fn name(&mut self, names: &Names) {
        for set in &mut self.sets {
            let name = if set.name.is_empty() { names.get(&set.id) } else { names.given(&set.id) };
            if let Some(name) = name {
                name.clone_into(&mut set.name);
            }
        }
    }
}

/// Whether `id` is that of a KEGG module.
pub(crate) fn is_module_id(id: &str) -> bool {
    let number = without_database(id).strip_prefix('M');
    number.is_some_and(|number| number.len() == 5 && number.bytes().all(|b| b.is_ascii_digit()))
}

pub(crate) fn without_database(id: &str) -> &str {
    ["path:", "md:", "br:"].iter().find_map(|prefix| id.strip_prefix(prefix)).unwrap_or(id)
}

/// The five digits of a KEGG pathway's id.
fn pathway_number(id: &str) -> Option<&str> {
    let (prefix, number) = id.split_at_checked(id.len().checked_sub(5)?)?;
    (["ko", "map"].iter().any(|known| prefix.eq_ignore_ascii_case(known))
        && number.bytes().all(|byte| byte.is_ascii_digit()))
    .then_some(number)
}

/// The spelling that all forms of an id share.
fn key(id: &str) -> String {
    let id = without_database(id);
    pathway_number(id).map_or_else(|| feature_id(id).into_owned(), |number| format!("ko{number}"))
}
