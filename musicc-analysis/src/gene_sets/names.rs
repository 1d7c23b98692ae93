//! Names in words: the user's, or else the built-in ones of KOs and modules.

use std::{io::read_to_string, path::Path, sync::LazyLock};

use flate2::read::GzDecoder;
use itertools::Itertools;
use musicc_core::{Error, Ko, Result, table::Sheet};
use rustc_hash::FxHashMap;

use super::key;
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
            for (id, name) in rows.into_iter().filter_map(|row| row.cells.into_iter().next_tuple())
            {
                names.given.entry(key(&id)).or_insert(name);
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
