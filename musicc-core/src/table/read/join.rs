//! Joins tables by feature.

use std::path::Path;

use itertools::Itertools;
use ndarray::{Array2, s};
use rustc_hash::FxHashMap;

use super::{id, measures::Measure};
use crate::{
    Error, Note, Remedy, Result, Topic,
    io::{is_stdin, strip_compression_suffix},
    table::{Loaded, Strata, Table, Unit, limits, name_some},
};

/// What salmon and kallisto call the file in each sample's folder.
const FIXED_NAMES: [&str; 2] = ["quant", "abundance"];

/// A sample's name for each file: the file's own, or else that of the nearest folder that tells
/// them apart.
pub(super) fn file_names(paths: &[&Path]) -> Vec<String> {
    let name = |path: &Path, depth: usize| {
        let whole = std::path::absolute(path).ok().filter(|_| !is_stdin(path))?;
        let name = whole.iter().nth_back(depth)?.to_string_lossy();
        let stem = Path::new(strip_compression_suffix(&name)).file_stem()?.to_string_lossy();
        Some(if depth == 0 { stem.into_owned() } else { name.to_string() })
    };
    let at = |depth| paths.iter().map(|path| name(path, depth)).collect::<Option<Vec<_>>>();
    let mut depths = (0..).map_while(at);
    let names =
        depths.find(|names| names.iter().all_unique() && !FIXED_NAMES.contains(&&*names.concat()));
    let whole = |path: &&Path| {
        if is_stdin(path) { "sample".to_owned() } else { path.display().to_string() }
    };
    names.unwrap_or_else(|| paths.iter().map(whole).collect())
}

/// The samples of all `tables` side by side. A feature that a table lacks is 0 in it.
pub(super) fn join(tables: Vec<Loaded>, paths: &[&Path], names: &[String]) -> Result<Loaded> {
    let mut notes = notes(&tables, paths);
    let samples = samples(&tables, paths, names, &mut notes)?;
    let features = tables.iter().flat_map(|t| t.table.features()).unique().cloned().collect_vec();
    let index: FxHashMap<&String, usize> = features.iter().zip(0..).collect();
    let rows = tables
        .iter()
        .map(|t| t.table.features().iter().map(|f| index[f]).collect_vec())
        .collect_vec();
    let mut holders = vec![0; features.len()];
    rows.iter().flatten().for_each(|&row| holders[row] += 1);
    for ((loaded, rows), path) in tables.iter().zip(&rows).zip(paths) {
        let ids = loaded.table.features();
        let fault = if loaded.lengths.is_some() != tables[0].lengths.is_some() {
            format!(
                "only one of this table and {} has gene lengths; join tables of one kind",
                paths[0].display()
            )
        } else if rows.iter().all(|&row| holders[row] == 1)
            && !ids.iter().any(|id| id::is_ortholog(id))
        {
            format!(
                "no other table has any of its features, such as {}; join tables with the same ids, or sum their genes to KOs",
                name_some(ids)
            )
        } else {
            continue;
        };
        return Err(Error::unsuitable(fault).about(path));
    }

    let (shape, mut values) = ((features.len(), samples.len()), Vec::new());
    limits::reserve(&mut values, shape.0, shape.1)?;
    values.resize(shape.0 * shape.1, 0.0);
    let mut values = Array2::from_shape_vec(shape, values).expect("the values have this shape");
    // Any length serves for a cell that is 0, so it gets one from a table that has the feature.
    let mut lengths = tables[0].lengths.as_ref().map(|_| {
        let mut any = vec![f64::NAN; shape.0];
        for (own, rows) in tables.iter().filter_map(|t| t.lengths.as_ref()).zip(&rows) {
            rows.iter()
                .zip(own.column(0))
                .for_each(|(&row, &length)| any[row] = any[row].max(length));
        }
        Array2::from_shape_fn(shape, |(row, _)| any[row])
    });
    let (corner, has_given_lengths) =
        (tables[0].corner.clone(), tables.iter().any(|t| t.has_given_lengths));
    let (mut strata, mut start) = (Vec::new(), 0);
    for (loaded, rows) in tables.into_iter().zip(&rows) {
        let end = start + loaded.table.samples().len();
        for (own, &row) in rows.iter().enumerate() {
            values.slice_mut(s![row, start..end]).assign(&loaded.table.values().row(own));
            if let (Some(all), Some(lengths)) = (&mut lengths, &loaded.lengths) {
                all.slice_mut(s![row, start..end]).assign(&lengths.row(own));
            }
        }
        strata.push((loaded.strata, &rows[..], start));
        start = end;
    }
    let partial = holders.iter().filter(|&&count| count < paths.len()).count();
    let zeros = if partial > 0 {
        format!("; features that some lack, and are 0 there: {partial}")
    } else {
        String::new()
    };
    notes.push(Note::new(Topic::Changed, format!("joined {} tables{zeros}", paths.len())));
    let strata = Strata::join(strata, shape.1)?;
    let table = Table::new(features, samples, values, Unit::Unknown)?;
    Ok(Loaded { table, notes, corner, lengths, has_given_lengths, strata })
}

/// All samples. An only sample that is called `count`, or as in every other file, takes its file's name.
fn samples(
    tables: &[Loaded],
    paths: &[&Path],
    names: &[String],
    notes: &mut Vec<Note>,
) -> Result<Vec<String>> {
    let are_alike = tables.iter().map(|loaded| loaded.table.samples()).all_equal();
    let (mut samples, mut renamed, mut files) = (Vec::new(), Vec::new(), FxHashMap::default());
    for ((loaded, path), name) in tables.iter().zip(paths).zip(names) {
        let own = match loaded.table.samples() {
            [only] if are_alike || Measure::of(only).is_some_and(|m| m.sample.is_empty()) => {
                renamed.push(name);
                std::slice::from_ref(name)
            }
            own => own,
        };
        for sample in own {
            if let Some(other) = files.insert(sample, path) {
                let other = other.display();
                return Err(Error::unsuitable(format!("the sample {sample:?} is also in {other}; give each sample once, under its own name")).about(path));
            }
        }
        samples.extend_from_slice(own);
    }
    if !renamed.is_empty() {
        notes.push(
            Note::new(
                Topic::Guessed,
                format!("named samples by their files: {}", name_some(renamed)),
            )
            .remedy(Remedy::FileName),
        );
    }
    Ok(samples)
}

/// The tables' notes. Of those that start alike, the first stands for all.
fn notes(tables: &[Loaded], paths: &[&Path]) -> Vec<Note> {
    let kind = |note: &Note| {
        note.text.split(|c: char| c == ':' || c.is_ascii_digit()).next().map(str::to_owned)
    };
    let all = || {
        tables
            .iter()
            .zip(paths)
            .flat_map(|(loaded, path)| loaded.notes.iter().map(move |note| (note, path)))
    };
    let counts = all().counts_by(|(note, _)| kind(note));
    let firsts = all().unique_by(|(note, _)| kind(note));
    firsts
        .map(|(note, path)| match counts[&kind(note)] - 1 {
            0 => note.of(path.display()),
            more => note.of(format_args!("{} (and likewise {more} more)", path.display())),
        })
        .collect()
}
