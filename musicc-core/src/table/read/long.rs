//! Pivots a long table, which has one row for each sample and feature.

mod samples;

use itertools::{Either, Itertools};
use ndarray::{Array2, Axis};
use rustc_hash::FxHashMap;

pub(super) use samples::{MOST_NUMBER_COLUMNS, Samples, unclear_values};

use super::{Grid, grid::retain, id, words::TOTALS};
use crate::{
    Error, Note, Remedy, Result, Topic,
    table::{Options, Reading, limits, name_some, plain},
};

/// Pivots `grid` if one of `candidates`, or of its own columns, holds its samples. Returns that
/// column's name.
pub(super) fn pivot(
    grid: &mut Grid,
    candidates: Vec<Samples>,
    options: &Options,
) -> Result<Option<String>> {
    let Some((samples, (rows, firsts))) = samples::find(grid, candidates, options)? else {
        return Ok(None);
    };
    let Samples { column, codes, levels, .. } = samples;
    let names =
        levels.into_iter().sorted_by_key(|level| level.1).map(|level| level.0).collect_vec();
    if codes
        .iter()
        .zip(&grid.ids)
        .any(|(&code, id)| names[code as usize].is_empty() && !id::is_excluded(id))
    {
        return Err(Error::unsuitable(format!(
            "a row has no sample in the column {column}; give each row one"
        )));
    }

    // No value is infinite, so that marks the cells that no row has filled.
    let (width, mut values, mut repeats) = (names.len(), Vec::new(), 0);
    limits::reserve(&mut values, firsts.len(), width)?;
    values.resize(firsts.len() * width, f64::INFINITY);
    let mut lengths = grid.lengths.take().map(|long| {
        (Array2::from_shape_fn((firsts.len(), width), |(row, _)| long[[firsts[row], 0]]), long)
    });
    for (source, (&row, &sample)) in rows.iter().zip(&codes).enumerate() {
        let (sample, value) = (sample as usize, grid.values[source]);
        let cell = &mut values[row * width + sample];
        let is_first = cell.is_infinite();
        if !is_first && !options.has(Reading::RepeatsSummed) {
            if cell.total_cmp(&value).is_ne() {
                return Err(Error::unsuitable(format!(
                    "this is a long table, but {} has several values in sample {}; give the column {column} a name for each sample, or add a column of genes",
                    grid.ids[source], names[sample]
                )).remedy(Remedy::Repeats));
            }
            repeats += 1;
            continue;
        }
        let before = if is_first { 0.0 } else { *cell };
        *cell = before + value;
        if let Some((wide, long)) = &mut lengths {
            let (length, own) = (&mut wide[[row, sample]], long[[source, 0]]);
            *length = if before > 0.0 { *cell / (before / *length + value / own) } else { own };
        }
    }
    grid.notes.extend(check_names(&names, &values)?);
    let is_sample =
        names.iter().map(|name| !name.is_empty() && !TOTALS.contains(&&*plain(name))).collect_vec();
    let (names, totals): (Vec<_>, Vec<_>) =
        (names.into_iter().zip(&is_sample)).partition_map(|(name, &is_sample)| {
            if is_sample { Either::Left(name) } else { Either::Right(format!("{name:?}")) }
        });
    let mut lengths = lengths.map(|(wide, _)| wide);
    if !totals.is_empty() {
        retain(&mut values, |index| is_sample[index % width]);
        lengths = lengths
            .map(|all| all.select(Axis(1), &is_sample.iter().positions(|&is| is).collect_vec()));
        grid.notes.push(Note::new(
            Topic::LeftOut,
            format!("left out the rows of {}, which is no sample", name_some(totals)),
        ));
    }
    let absent =
        values.iter_mut().filter(|value| value.is_infinite()).map(|value| *value = 0.0).count();

    let pick = |texts: &mut Vec<String>| {
        *texts = firsts.iter().map(|&row| std::mem::take(&mut texts[row])).collect()
    };
    [Some(&mut grid.ids), grid.genes.as_mut(), grid.taxa.as_mut()]
        .into_iter()
        .flatten()
        .for_each(pick);
    (grid.samples, grid.values, grid.lengths) = (names, values, lengths);
    let zeros = if absent > 0 {
        format!("; cells that it does not list, and are 0: {absent}")
    } else {
        String::new()
    };
    grid.guessed(
        format!("read a long table, with its samples in the column {column}{zeros}"),
        Remedy::Orientation,
    );
    if repeats > 0 {
        let text = format!("rows that repeat another of their sample, and count once: {repeats}");
        grid.notes.push(Note::new(Topic::LeftOut, text).remedy(Remedy::Repeats));
    }
    Ok(Some(column))
}

/// Fails if a sample is spelled in two ways, which shows in that no feature has a row under both.
/// Points out samples of a single row, which may be misspelled beyond that.
fn check_names(names: &[String], values: &[f64]) -> Result<Option<Note>> {
    let listed = |sample: usize| {
        values.iter().skip(sample).step_by(names.len()).map(|value| !value.is_infinite())
    };
    let mut spellings = FxHashMap::default();
    for (sample, name) in names.iter().enumerate() {
        if let Some(other) = spellings.insert(plain(name), sample)
            && !listed(sample).zip(listed(other)).any(|(a, b)| a && b)
        {
            return Err(Error::unsuitable(format!(
                "{:?} and {name:?} look like one sample; spell it in one way",
                names[other]
            )));
        }
    }
    let is_lone = |&sample: &usize| listed(sample).filter(|&is| is).nth(1).is_none();
    let lone = (0..names.len()).filter(is_lone).map(|sample| &names[sample]).collect_vec();
    let text =
        format!("samples that have only one row, and may be misspelled: {}", name_some(&lone));
    Ok((1..names.len()).contains(&lone.len()).then(|| Note::new(Topic::Doubt, text)))
}
