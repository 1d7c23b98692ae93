//! Pathways and other sets of features.

mod layout;

use std::path::Path;

use itertools::Itertools;
use layout::Layout;
use musicc_core::{
    Error, Result, Table,
    table::{Sheet, feature_id, name_some},
};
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

    /// Gives each set the name that `names` has for it, if any.
    pub fn name(&mut self, names: &Names) {
        for set in &mut self.sets {
            if let Some(name) = names.get(&set.id) {
                name.clone_into(&mut set.name);
            }
        }
    }
}

/// Names in words, for the ids of sets and features.
#[derive(Debug, Clone, Default)]
pub struct Names(FxHashMap<String, String>);

impl Names {
    /// Reads files of an id and a name per line, such as KEGG's `list` output.
    pub fn read(paths: &[impl AsRef<Path>]) -> Result<Self> {
        let mut names = FxHashMap::default();
        for path in paths.iter().map(AsRef::as_ref) {
            let rows = Sheet::read_ragged(path)?;
            if rows.iter().all(|row| row.cells.len() < 2) {
                return Err(Error::in_file(
                    path,
                    "no line has an id and a name; put a tab between",
                ));
            }
            for (id, name) in rows.into_iter().filter_map(|row| row.cells.into_iter().next_tuple())
            {
                names.entry(key(&id)).or_insert(name);
            }
        }
        Ok(Self(names))
    }

    /// The name of a set or feature.
    pub fn get(&self, id: &str) -> Option<&str> {
        self.0.get(&key(id)).map(String::as_str)
    }

    /// Whether there are no names.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

fn without_database(id: &str) -> &str {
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
