//! Reads BIOM 2 (<https://biom-format.org/documentation/format_versions/biom-2.1.html>), an HDF5
//! file whose matrix is stored as compressed sparse rows.

use std::{error, path::Path};

use hdf5_pure::{Dataset, File};

use super::{Grid, biom};
use crate::{
    Result,
    io::{Source, read_limited},
    table::{Options, limits, text::decode},
};

pub(super) fn read(path: &Path, source: Source, options: &Options) -> Result<Grid> {
    let bytes = read_limited(source, path, biom::MAX_BYTES)?;
    decode(path, "BIOM 2", || {
        let file = File::from_bytes(bytes)?;
        // Sizes are checked before anything is read, since a small file can state huge ones.
        let (ids, rows) = list(&file, "observation/ids")?;
        let (samples, columns) = list(&file, "sample/ids")?;
        limits::check(rows, columns)?;
        if rows == 0 || columns == 0 {
            return Ok(Grid { samples: vec![String::new(); columns], ..Grid::default() });
        }
        let (starts, start_count) = list(&file, "observation/matrix/indptr")?;
        let (indices, index_count) = list(&file, "observation/matrix/indices")?;
        let (data, entries) = list(&file, "observation/matrix/data")?;
        if start_count != rows + 1 || index_count != entries || entries > rows * columns {
            return Err("its matrix does not fit its ids".into());
        }
        let mut grid = biom::zeros(ids.read_string()?, samples.read_string()?)?;
        if biom::lacks_orthologs(&grid, options) {
            biom::name_by_metadata(&mut grid, orthologs(&file, rows));
        }
        if entries == 0 {
            return Ok(grid);
        }
        let (starts, indices, data) = (starts.read_u32()?, indices.read_u32()?, data.read_f64()?);
        if starts.first() != Some(&0) || starts.last() != Some(&(entries as u32)) {
            return Err("its rows do not cover its matrix".into());
        }
        for (row, bounds) in starts.windows(2).enumerate() {
            let range = bounds[0] as usize..bounds[1] as usize;
            let cells = indices.get(range.clone()).zip(data.get(range));
            let (indices, data) = cells.ok_or("its rows are out of order")?;
            for (&column, &value) in indices.iter().zip(data) {
                biom::add(path, &mut grid, row, column as usize, value)?;
            }
        }
        Ok(grid)
    })
}

/// Each row's orthologs, under each key of the metadata that holds text or a short list for each.
fn orthologs(file: &File, rows: usize) -> impl Iterator<Item = (String, Vec<String>)> {
    const LONGEST_LIST: u64 = 100;
    let keys =
        file.group("observation/metadata").and_then(|group| group.datasets()).unwrap_or_default();
    keys.into_iter().take(biom::MOST_KEYS).filter_map(move |key| {
        let data = file.dataset(&format!("observation/metadata/{key}")).ok()?;
        let width = match data.shape().ok()?[..] {
            [length] if length == rows as u64 => 1,
            [length, width @ 1..=LONGEST_LIST] if length == rows as u64 => width as usize,
            _ => return None,
        };
        let texts = data.read_string().ok().filter(|texts| texts.len() == rows * width)?;
        Some((
            key,
            texts
                .chunks(width)
                .map(|row| biom::orthologs(row.iter().map(String::as_str)))
                .collect(),
        ))
    })
}

/// A one-dimensional data set and its length.
fn list(file: &File, name: &str) -> Result<(Dataset, usize), Box<dyn error::Error>> {
    let list = file.dataset(name).map_err(|e| format!("{name}: {e}"))?;
    match list.shape()?[..] {
        [length] => Ok((list, length.try_into()?)),
        _ => Err(format!("{name} is not a list").into()),
    }
}
