//! What the two versions of BIOM share: named rows and columns, and cells given by position.

use std::path::Path;

use itertools::Itertools;

use super::{Grid, NEGATIVE, id, words::KOS};
use crate::{
    Error, Remedy, Result,
    table::{Options, Reading, limits, plain},
};

/// The largest BIOM file, after decompression.
pub(super) const MAX_BYTES: u64 = 4 << 30;

/// The most keys of the metadata that are searched for orthologs.
pub(super) const MOST_KEYS: usize = 16;

/// A grid of zeros.
pub(super) fn zeros(ids: Vec<String>, samples: Vec<String>) -> Result<Grid> {
    let mut values = Vec::new();
    limits::reserve(&mut values, ids.len(), samples.len())?;
    values.resize(ids.len() * samples.len(), 0.0);
    Ok(Grid { corner: "#OTU ID".to_owned(), ids, samples, values, ..Grid::default() })
}

/// Whether the rows' metadata should be searched for their orthologs.
pub(super) fn lacks_orthologs(grid: &Grid, options: &Options) -> bool {
    options.ko_map.is_none()
        && !options.has(Reading::LiteralIds)
        && !options.has(Reading::SamplesInRows)
        && 2 * grid.ids.iter().filter(|id| id::is_ortholog(id)).count() <= grid.ids.len()
}

/// The orthologs among one row's entries of metadata, as an id.
pub(super) fn orthologs<'a>(entries: impl Iterator<Item = &'a str>) -> String {
    let (plain, within): (Vec<_>, Vec<_>) =
        entries.filter_map(id::find).partition(|found| found.is_plain);
    let found = if plain.is_empty() { within } else { plain };
    found.into_iter().flat_map(|found| found.orthologs).join(",")
}

/// Names the rows by their [`orthologs`] under a key of the metadata: one that is named for KOs, or
/// one that most rows have them in.
pub(super) fn name_by_metadata(
    grid: &mut Grid,
    keys: impl IntoIterator<Item = (String, Vec<String>)>,
) {
    let ranked = keys.into_iter().filter_map(|(key, ids)| {
        let (is_named, count) =
            (KOS.contains(&&*plain(&key)), ids.iter().filter(|id| !id.is_empty()).count());
        let kos = ids.iter().filter(|id| id.starts_with('K')).count();
        // One word like a KO in every lineage is a strain.
        let are_several = !ids.iter().filter(|id| !id.is_empty()).all_equal();
        ((is_named && count > 0) || (2 * count > ids.len() && (ids.len() == 1 || are_several)))
            .then_some(((kos, count, is_named), key, ids))
    });
    let Some(((.., is_named), key, ids)) = ranked.max_by_key(|(rank, ..)| *rank) else { return };
    let own = std::mem::replace(&mut grid.ids, ids);
    // Under any other key, the ortholog ends a hierarchy that may list it more than once.
    (grid.genes, grid.has_sets) = (is_named.then_some(own), !is_named);
    grid.guessed(format!("took the features from the rows' metadata {key:?}"), Remedy::Ids);
}

/// Adds `value` to a cell, as entries of a sparse matrix that share a cell are summed.
pub(super) fn add(
    path: &Path,
    grid: &mut Grid,
    row: usize,
    column: usize,
    value: f64,
) -> Result<()> {
    let fault = match (grid.ids.get(row), grid.samples.get(column)) {
        (Some(id), Some(sample)) if value < 0.0 || value.is_infinite() => {
            let fault = if value < 0.0 { NEGATIVE } else { "is not a finite number; correct it" };
            format!("{value} for {id} in sample {sample} {fault}")
        }
        (Some(_), Some(_)) => {
            grid.values[row * grid.samples.len() + column] += value;
            return Ok(());
        }
        _ => format!(
            "the BIOM matrix has a cell at [{row}, {column}], outside its {} rows and {} columns; export the table again",
            grid.ids.len(),
            grid.samples.len()
        ),
    };
    Err(Error::in_file(path, fault))
}
