//! Tells which cells of a gene-set file are sets, names and members.

use itertools::Itertools;
use musicc_core::{
    Ko,
    table::{Row, feature_id, is_missing},
};
use rustc_hash::FxHashMap;

use super::{is_module_id, pathway_number, without_database};

/// The layout is judged from this many lines, spread over the file.
const LINES_JUDGED: usize = 2000;

/// Some members of one set.
pub(super) struct Entry<'a> {
    pub set: &'a str,
    pub name: &'a str,
    pub members: Vec<String>,
}

pub(super) struct Layout {
    /// Whether the members are KOs, so that any other cell, such as a header's, is no member.
    of_kos: bool,
    /// The first column that holds members.
    members: usize,
    set: usize,
    name: Option<usize>,
}

impl Layout {
    pub fn of(rows: &[Row], features: &FxHashMap<&str, usize>) -> Self {
        let judged = || rows.iter().step_by(rows.len() / LINES_JUDGED + 1).map(|row| &row.cells);
        let of_kos = features.keys().any(|id| Ko::parse(id).is_some());
        let is_member = |cell: &String| {
            features.contains_key(&*feature_id(cell)) || of_kos && !kos(cell).is_empty()
        };
        let first_members = judged().filter_map(|cells| cells.iter().position(is_member)).counts();
        // A stray member in an early column, such as a set that is named for one, does not count.
        let usual = first_members.values().sum::<usize>().div_ceil(20);
        let members = first_members.iter().filter(|(_, n)| **n >= usual).map(|(at, _)| *at).min();
        let members = members.unwrap_or(1);
        let kegg_sets = judged().filter_map(|cells| cells.iter().position(|c| is_kegg_set(c)));
        let set = kegg_sets.min().unwrap_or(usize::from(members == 0));
        let name = (set + 1..=set + 2).find(|&at| at != members).filter(|&at| {
            at < members || judged().filter_map(|cells| cells.get(at)).all(|cell| !is_member(cell))
        });
        let only_kos = judged().flatten().all(|cell| !is_member(cell) || !kos(cell).is_empty());
        // Without KOs, a cell after the first member is a member that the table lacks.
        let name = name.filter(|&at| at < members || members < set || of_kos && only_kos);
        Self { of_kos: of_kos && only_kos, members, set, name }
    }

    pub fn entries<'a>(&self, cells: &'a [String]) -> Vec<Entry<'a>> {
        let cell = |at: usize| cells.get(at).map_or("", String::as_str);
        let is_name =
            |name: &&str| !is_missing(name) && !is_kegg_set(name) && !name.contains("://");
        let name = self.name.map(cell).filter(is_name).unwrap_or("");
        let (sets, members) = if self.members < self.set {
            // A feature's line may list all its sets, in one cell or in several.
            let listed = cells.iter().skip(self.set).flat_map(|cell| cell.split([',', ';', ' ']));
            let kegg = listed.filter(|id| is_kegg_set(id)).collect_vec();
            let sets = if kegg.is_empty() { vec![cell(self.set)] } else { kegg };
            (sets, self.ids(cells.get(self.members..=self.members)))
        } else {
            (vec![cell(self.set)], self.ids(cells.get(self.members..)))
        };
        let sets = sets.into_iter().filter(|&set| !is_missing(set) && set != "-");
        sets.filter(|_| !members.is_empty())
            .map(|set| Entry { set, name, members: members.clone() })
            .collect()
    }

    fn ids(&self, cells: Option<&[String]>) -> Vec<String> {
        let cells = cells.into_iter().flatten().filter(|cell| !cell.is_empty());
        if self.of_kos {
            cells.flat_map(|cell| kos(cell)).map(String::from).collect()
        } else {
            cells.map(|cell| feature_id(cell).into_owned()).collect()
        }
    }
}

/// The KOs of a cell that starts with one, as `K00001`, `K00001: name` and `K00001,K00002` do.
fn kos(cell: &str) -> Vec<Ko> {
    let bare = cell.get(3..).filter(|_| cell[..3].eq_ignore_ascii_case("ko:")).unwrap_or(cell);
    match bare.get(..6).and_then(Ko::parse) {
        Some(_) => Ko::find_all(bare).collect(),
        None => Vec::new(),
    }
}

fn is_kegg_set(cell: &str) -> bool {
    let id = without_database(cell.split([',', ';']).next().unwrap_or(cell));
    pathway_number(id).is_some() || is_module_id(id)
}
