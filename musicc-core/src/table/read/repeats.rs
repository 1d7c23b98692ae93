//! Counts a feature once that is listed under several pathways.
//!
//! Two genes of a KO can have the same values by chance. In a listing, all repeats have.

use std::hash::Hash;

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Grid, entries::Entry};
use crate::{
    Note, Remedy, Topic,
    table::{Options, Reading, name_some},
};

/// The identical cells that rule out chance, where no column names the pathways.
const LEAST_CELLS: usize = 2;

/// Drops the entries that only list an earlier one again.
pub(super) fn drop(entries: &mut Vec<Entry<'_>>, grid: &Grid, options: &Options) -> Option<Note> {
    if options.has(Reading::RepeatsSummed) {
        return None;
    }
    let is_stated = options.has(Reading::RepeatsOnce);
    let are_genes = entries.iter().all(|entry| entry.is_gene);
    let have_own_names = are_genes
        && entries.iter().map(|entry| (entry.name, &entry.taxon)).collect::<FxHashSet<_>>().len()
            == entries.len();
    let by_feature =
        entries.iter().map(|e| (&e.features, e.taxon.as_ref().filter(|_| !e.is_prefixed)));
    let by_gene = entries.iter().map(|e| (&e.features, e.name, &e.taxon));
    let mut listed = None;
    if !have_own_names || is_stated {
        listed = find(by_feature, entries, grid, is_stated);
    }
    let is_by_feature = listed.is_some();
    if !is_by_feature && are_genes && grid.has_sets {
        listed = find(by_gene, entries, grid, false);
    }
    let listed = listed?;
    let repeated = entries.iter().filter(|entry| listed.contains(&entry.source));
    let names = name_some(repeated.map(|entry| entry.features.join(",")).unique());
    entries.retain(|entry| !listed.contains(&entry.source));
    for entry in entries.iter_mut().filter(|entry| entry.is_prefixed && is_by_feature && !is_stated)
    {
        entry.taxon = None;
    }
    let text = format!("counted identical rows once, as a listing under several pathways: {names}");
    Some(Note::new(Topic::Guessed, text).remedy(Remedy::Repeats))
}

/// The rows that have the key and the values of an earlier one, if they are a listing.
fn find<K: Hash + Eq>(
    keys: impl Iterator<Item = K>,
    entries: &[Entry<'_>],
    grid: &Grid,
    is_stated: bool,
) -> Option<FxHashSet<usize>> {
    let mut firsts = FxHashMap::with_capacity_and_hasher(entries.len(), FxBuildHasher);
    let (mut listed, mut cells) = (FxHashSet::default(), 0);
    let is_expected = grid.has_sets || is_stated;
    for (key, &Entry { source, .. }) in keys.zip(entries) {
        let (first, row) = (*firsts.entry(key).or_insert(source), grid.row(source));
        if first == source {
        } else if grid.row(first).iter().zip(row).all(|(a, b)| a.total_cmp(b).is_eq()) {
            // Ones mark presence, which genes have in common without being listed twice.
            let tells = |&&value: &&f64| value > 0.0 && (value != 1.0 || is_expected);
            cells += row.iter().filter(tells).count();
            listed.insert(source);
        } else if !is_stated {
            return None;
        }
    }
    (cells >= if is_expected { 1 } else { LEAST_CELLS }).then_some(listed)
}
