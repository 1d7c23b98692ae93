//! Pathways and other sets of features.

mod brite;
mod heading;
mod layout;
mod levels;
mod merged;
mod names;

use std::{collections::BTreeMap, path::Path};

pub(crate) use heading::Heading;
use itertools::Itertools;
use musicc_core::{
    Cause, Error, Note, Result, Table,
    table::{Ragged, Sheet, feature_id, name_some},
};
pub use names::Names;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::modules::{self, MAX_DEPTH};

/// The row of each feature of a table.
type Features<'a> = FxHashMap<&'a str, usize>;

/// Some members of one set.
#[derive(Default)]
struct Entry {
    set: String,
    name: String,
    members: Vec<String>,
    /// The modules that its definition names.
    inner: Vec<String>,
    /// The deepest set that they belong to, if `set` is of a level above that.
    deepest: Option<String>,
}

/// One pathway, module or other set.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GeneSet {
    /// The id, without KEGG's `path:` or `md:`.
    pub id: String,
    /// The name in words; empty if it is not known.
    pub name: String,
    /// The ids of its features, sorted and distinct, whether or not a table has them.
    pub members: Vec<String>,
    /// For a set of an upper level, the members of each of the deepest sets below it.
    pub below: Vec<Vec<String>>,
}

/// The sets of one file.
#[derive(Debug, Clone, Default)]
pub struct GeneSets {
    /// The sets, ordered by id.
    pub sets: Vec<GeneSet>,
    /// How the file was read, for the user.
    pub notes: Vec<Note>,
}

impl GeneSets {
    /// Reads KEGG's `link` output, GMT, pairs in two columns, one set per line, module definitions,
    /// or the deepest level of a hierarchy. The features of `table` tell which cells are members.
    ///
    /// KEGG lists each pathway as both `map00010` and `ko00010`; they make one set.
    pub fn read(path: &Path, table: &Table) -> Result<Self> {
        Self::read_level(path, table, None)
    }

    /// Like [`read`](Self::read), at a `level`: its number from the top, or its column's name.
    pub fn read_level(path: &Path, table: &Table, level: Option<&str>) -> Result<Self> {
        let features = table.rows();
        let of_rows = |rows: &[_]| layout::read(rows, &features, level).map_err(|e| e.about(path));
        let is_other = |text: &str| brite::is_brite(text) || modules::is_definitions(text);
        let (entries, notes) = match Sheet::read_ragged_unless(path, is_other)? {
            Ragged::Rows(rows) => of_rows(&rows)?,
            Ragged::Text(text) if brite::is_brite(&text) => {
                brite::read(path, &text, &features, level)?
            }
            Ragged::Text(text) => of_rows(&modules::as_rows(path, &text)?)?,
        };
        let sets = gather(entries).map_err(|e| e.about(path))?;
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
        Ok(Self { sets, notes: notes.iter().map(|note| note.of(path.display())).collect() })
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

/// The sets of these entries, ordered by id. A module has the members of those that it names.
fn gather(entries: Vec<Entry>) -> Result<Vec<GeneSet>> {
    let mut sets: FxHashMap<String, (Entry, BTreeMap<String, Vec<String>>)> = FxHashMap::default();
    for Entry { set, name, members, inner, deepest } in entries {
        let set = without_database(&set).replace(char::is_whitespace, " ");
        let (all, below) =
            sets.entry(key(&set)).or_insert((Entry { set, ..Entry::default() }, BTreeMap::new()));
        if let Some(deepest) = deepest {
            below.entry(deepest).or_default().extend_from_slice(&members);
        }
        all.members.extend(members);
        all.inner.extend(inner);
        if all.name.is_empty() {
            all.name = name;
        }
    }
    let distinct = |ids: Vec<&String>| ids.into_iter().sorted_unstable().dedup().cloned().collect();
    let whole = |(entry, below): &(Entry, BTreeMap<String, Vec<String>>)| {
        let (mut members, mut level, mut seen) = (Vec::new(), vec![entry], FxHashSet::default());
        for _ in 0..MAX_DEPTH {
            members.extend(level.iter().flat_map(|entry| &entry.members));
            let named = level.into_iter().flat_map(|entry| &entry.inner);
            level = named
                .filter(|&id| seen.insert(id))
                .filter_map(|id| Some(&sets.get(id)?.0))
                .collect();
        }
        let (id, name) = (entry.set.clone(), entry.name.clone());
        if !level.is_empty() {
            let message = format!(
                "the modules within {id} nest deeper than the limit of {MAX_DEPTH}; list their KOs"
            );
            return Err(Error::new(Cause::Limit, message));
        }
        let below = below.values().map(|ids| distinct(ids.iter().collect())).collect();
        Ok(GeneSet { id, name, members: distinct(members), below })
    };
    sets.values().sorted_by(|a, b| a.0.set.cmp(&b.0.set)).map(whole).collect()
}

/// Whether a cell starts with the id of a KEGG pathway or module.
fn is_kegg_set(cell: &str) -> bool {
    let id = without_database(cell.split([',', ';']).next().unwrap_or(cell));
    pathway_number(id).is_some() || is_module_id(id)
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
