//! Names in words: the user's, or else the built-in ones of KOs and modules.

use std::{io::read_to_string, path::Path, sync::LazyLock};

use flate2::read::GzDecoder;
use musicc_core::{
    Error, Ko, Result,
    table::{Row, Sheet, is_missing},
};
use rustc_hash::FxHashMap;

use super::{Heading, is_kegg_set, key};
use crate::modules;

/// NOTICE names their source.
static KO_NAMES: LazyLock<FxHashMap<Ko, &str>> = LazyLock::new(|| {
    let packed = &include_bytes!("../../data/ko_names.tsv.gz")[..];
    let text = read_to_string(GzDecoder::new(packed)).expect("the built-in names are valid").leak();
    let pairs = text.lines().filter_map(|line| line.split_once('\t'));
    pairs.filter_map(|(id, name)| Some((Ko::parse(id)?, name))).collect()
});

/// Names in words, for the ids of sets and features. The default has none at all.
#[derive(Debug, Clone, Default)]
pub struct Names {
    given: FxHashMap<String, String>,
    has_builtin: bool,
}

impl Names {
    /// The names of KOs and modules.
    pub fn builtin() -> Self {
        Self { has_builtin: true, ..Self::default() }
    }

    /// Reads files of an id and a name per line, such as KEGG's `list` output. The built-in names
    /// serve for the ids that they lack.
    pub fn read(paths: &[impl AsRef<Path>]) -> Result<Self> {
        let mut names = Self::builtin();
        for path in paths.iter().map(AsRef::as_ref) {
            let rows = Sheet::read_ragged(path)?;
            if rows.iter().all(|row| row.cells.len() < 2) {
                let message = "no line has an id and a name; put a tab between";
                return Err(Error::in_file(path, message));
            }
            let (id, name) = columns(&rows);
            for Row { cells, .. } in rows {
                let pair = cells.get(id).zip(cells.get(name).filter(|name| !is_missing(name)));
                if let Some((id, name)) = pair {
                    names.given.entry(key(id)).or_insert_with(|| name.clone());
                }
            }
        }
        Ok(names)
    }

    /// The name of a set or feature.
    pub fn get(&self, id: &str) -> Option<&str> {
        self.given(id).or_else(|| {
            let id = self.has_builtin.then(|| key(id))?;
            Ko::parse(&id)
                .map_or_else(|| modules::builtin_name(&id), |ko| KO_NAMES.get(&ko).copied())
        })
    }

    /// The name that the user gave.
    pub fn given(&self, id: &str) -> Option<&str> {
        self.given.get(&key(id)).map(String::as_str)
    }

    /// Whether any of `ids` has a name.
    pub fn has_any(&self, ids: &[String]) -> bool {
        ids.iter().any(|id| self.get(id).is_some())
    }

    /// Whether there are no names.
    pub fn is_empty(&self) -> bool {
        self.given.is_empty() && !self.has_builtin
    }
}

/// The columns of ids and of names: that of KEGG's ids and the one that the header names, or else
/// the first two.
fn columns(rows: &[Row]) -> (usize, usize) {
    let is_id = |cell: &String| is_kegg_set(cell) || Ko::parse(cell).is_some();
    let first = rows.iter().position(|row| row.cells.iter().any(is_id));
    let header = rows[..first.unwrap_or(1)].iter().rfind(|row| row.cells.len() > 1);
    let headed = |kind| header?.cells.iter().position(|cell| Heading::of(cell) == Some(kind));
    let name = headed(Heading::Name);
    let of_kegg = first.and_then(|first| {
        let cells = &rows[first].cells;
        // In a map of members to named sets, the name is that of the id before it.
        let before = cells.iter().take(name.unwrap_or(0)).rposition(is_id);
        before.or(cells.iter().position(is_id))
    });
    let id = of_kegg.or(headed(Heading::Set)).unwrap_or(usize::from(name == Some(0)));
    let is_last = rows.iter().all(|row| row.cells.len() <= id + 1);
    (id, name.unwrap_or(if is_last { id.saturating_sub(1) } else { id + 1 }))
}
