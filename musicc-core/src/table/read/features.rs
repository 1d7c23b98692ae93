//! Turns a file's rows into features: sets aside strata, totals and unmapped reads, and sums
//! duplicates. It works in place, since a row only ever moves up.

use std::{borrow::Cow, path::Path};

use itertools::Itertools;
use ndarray::{Array2, Zip};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Grid, id};
use crate::{
    Error, Note, Result, Topic,
    table::{Loaded, Strata, Table, Unit, name_some, strata::Stratum},
};

/// What a row is.
enum Kind<'a> {
    /// A feature as a whole.
    Whole(&'a str),
    /// A feature's part in one taxon.
    Part(&'a str, &'a str),
    /// A clade, which is the sum of the rows below it.
    Clade,
}

pub(super) fn assemble(path: &Path, grid: Grid) -> Result<Loaded> {
    let Grid { corner, ids, samples, mut values, taxa, lengths, mut notes } = grid;
    let width = samples.len();
    let mut rows = FxHashMap::<Cow<'_, str>, usize>::default();
    // For each feature: its name, its first row in the file, and how many whole rows it has there.
    let mut features = Vec::<(String, usize, usize)>::new();
    let (mut parts, mut left_out) = (Vec::new(), Vec::new());
    for (source, kind) in classify(&ids, taxa.as_deref()).into_iter().enumerate() {
        let (name, taxon) = match kind {
            Kind::Whole(name) => (name, None),
            Kind::Part(name, taxon) => (name, Some(taxon)),
            Kind::Clade => {
                left_out.push(&*ids[source]);
                continue;
            }
        };
        if id::is_excluded(name) {
            left_out.push(if name.is_empty() { "(no id)" } else { name });
            continue;
        }
        let row = *rows.entry(id::feature_id(name)).or_insert_with_key(|name| {
            features.push((name.to_string(), source, 0));
            features.len() - 1
        });
        let cells = source * width..(source + 1) * width;
        if let Some(taxon) = taxon {
            parts.push(Stratum { row, taxon: taxon.to_owned(), shares: values[cells].to_vec() });
            continue;
        }
        features[row].2 += 1;
        if features[row].2 > 1 {
            (0..width).for_each(|s| values[row * width + s] += values[cells.start + s]);
        } else if row != source {
            values.copy_within(cells, row * width);
        }
    }
    if features.is_empty() || width == 0 {
        let what = if width == 0 { "samples" } else { "features" };
        return Err(Error::in_file(path, format!("the table has no {what}")));
    }
    values.truncate(features.len() * width);
    values.shrink_to_fit();
    let mut values = Array2::from_shape_vec((features.len(), width), values)
        .expect("each feature has one row of values");

    if !left_out.is_empty() {
        let names = name_some(left_out.iter().unique());
        notes.push(Note::new(
            Topic::LeftOut,
            format!("left out rows that are totals or no features: {names}"),
        ));
    }
    let repeated: Vec<_> = features.iter().filter(|f| f.2 > 1).map(|f| &f.0).collect();
    if !repeated.is_empty() {
        notes.push(Note::new(
            Topic::Changed,
            format!("summed the duplicate rows of {}", name_some(repeated)),
        ));
    }
    if !parts.is_empty() {
        notes.push(Note::new(
            Topic::Guessed,
            format!(
                "rows that divide a feature by taxon, and are not counted twice: {}",
                parts.len()
            ),
        ));
    }
    let unsummed = features.iter().filter(|feature| feature.2 == 0).count();
    if unsummed > 0 {
        notes.push(Note::new(
            Topic::Changed,
            format!("features that have no total row, and are the sum of their taxa: {unsummed}"),
        ));
    }
    let strata = Strata::new(parts, values.view_mut(), |row| features[row].2 > 0);
    let lengths = lengths.map(|lengths| features.iter().map(|f| lengths[f.1]).collect());
    let names = features.into_iter().map(|feature| feature.0).collect();
    let table = Table::new(names, samples, values, Unit::Unknown)
        .map_err(|e| Error::in_file(path, e.to_string()))?;
    notes.extend(check_sums(path, &table)?.map(|text| Note::new(Topic::Doubt, text)));
    Ok(Loaded { table, notes, corner, lengths, strata })
}

/// Fails if the values cannot be summed. Returns a note if one of many features outweighs the
/// rest, as unmapped reads do when they have been given a feature's id.
fn check_sums(path: &Path, table: &Table) -> Result<Option<String>> {
    const MANY: usize = 1000;
    let values = table.values();
    let sums = Zip::from(values.rows()).par_map_collect(|row| match row.sum() {
        sum if sum.is_nan() => row.iter().filter(|value| !value.is_nan()).sum(),
        sum => sum,
    });
    let row = sums.iter().position_max_by(|a, b| a.total_cmp(b)).unwrap_or(0);
    let (name, total) = (&table.features()[row], sums.sum());
    if total > 1e150 {
        return Err(Error::in_file(
            path,
            format!("the values of {name} are too large to compute with; check them"),
        ));
    }
    let percent = 100.0 * sums[row] / total;
    Ok((sums.iter().filter(|&&sum| sum > 0.0).count() >= MANY && percent > 40.0).then(|| {
        format!("{name} alone holds {percent:.0}% of the table; remove its row if it stands for unmapped reads")
    }))
}

fn classify<'a>(ids: &'a [String], taxa: Option<&'a [String]>) -> Vec<Kind<'a>> {
    if let Some(taxa) = taxa.filter(|_| !ids.iter().all_unique()) {
        let kind = |(id, taxon): (&'a String, &'a String)| {
            if taxon.is_empty() { Kind::Whole(id) } else { Kind::Part(id, taxon) }
        };
        return ids.iter().zip(taxa).map(kind).collect();
    }
    // A `|` also joins the ranks of a lineage, but only a lineage has several.
    let has_lineages = ids.iter().any(|id| id.matches('|').count() > 1 && !id::is_ortholog(id));
    let prefixes: FxHashSet<&str> =
        ids.iter().flat_map(|id| id.match_indices('|').map(|(at, _)| &id[..at])).collect();
    let totals: FxHashSet<&str> =
        ids.iter().map(String::as_str).filter(|id| prefixes.contains(id)).collect();
    let kind = |id: &'a String| match id.split_once('|') {
        Some((feature, taxon)) if id::is_ortholog(feature) && !id::is_ortholog(taxon) => {
            Kind::Part(feature, taxon)
        }
        _ if has_lineages && totals.contains(&**id) && !id::is_ortholog(id) => Kind::Clade,
        Some((feature, taxon))
            if !has_lineages
                && (totals.contains(feature)
                    || taxon.starts_with("g__")
                    || taxon == "unclassified") =>
        {
            Kind::Part(feature, taxon)
        }
        _ => Kind::Whole(id),
    };
    ids.iter().map(kind).collect()
}
