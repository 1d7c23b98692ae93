//! Where a study's strata are.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use musicc_core::{
    Result, Table,
    io::Lines,
    table::{Loaded, Strata, is_missing, split_cells},
};

/// The parts into which taxa divide a study's features.
#[derive(Debug, Clone)]
pub enum Stratified {
    /// In a folder of `map`. The file may be far larger than the table, so it is streamed.
    File(PathBuf),
    /// Those of the table itself, and the samples that they were read with.
    Held(Strata, Vec<String>),
}

impl Stratified {
    /// The strata of what was `loaded` from `tables`, which gives up any that it holds.
    pub fn take(tables: &[PathBuf], loaded: &mut Loaded) -> Option<Self> {
        if loaded.strata.is_empty() {
            let file = tables.iter().exactly_one().ok()?.join("by_taxon.tsv.gz");
            return file.is_file().then_some(Self::File(file));
        }
        Some(Self::Held(std::mem::take(&mut loaded.strata), loaded.table.samples().to_vec()))
    }

    pub(super) fn samples(&self) -> Result<Vec<String>> {
        match self {
            Self::File(path) => open(path).map(|(_, samples)| samples),
            Self::Held(_, samples) => Ok(samples.clone()),
        }
    }

    /// Calls `visit` with each stratum's row in `table`, its taxon, and its share of the feature in
    /// each of the [`samples`](Self::samples).
    pub(super) fn each(
        &self,
        table: &Table,
        mut visit: impl FnMut(usize, &str, &[f64]),
    ) -> Result<()> {
        match self {
            Self::File(path) => stream(path, table, visit),
            Self::Held(strata, _) => {
                strata.iter().for_each(|(row, taxon, shares)| visit(row, taxon, shares));
                Ok(())
            }
        }
    }
}

/// The file past its header, and the samples.
fn open(path: &Path) -> Result<(Lines, Vec<String>)> {
    let mut lines = Lines::open(path)?;
    lines.advance()?;
    let samples = split_cells(lines.text(), b'\t').skip(1).map(str::to_owned).collect();
    Ok((lines, samples))
}

fn stream(path: &Path, table: &Table, mut visit: impl FnMut(usize, &str, &[f64])) -> Result<()> {
    let ((mut lines, samples), rows) = (open(path)?, table.rows());
    // One feature's strata, which are adjacent.
    let (mut feature, mut strata) = (String::new(), Vec::<(String, Vec<f64>)>::new());
    let mut finish = |feature: &str, strata: &mut Vec<(String, Vec<f64>)>| {
        let mut totals = vec![0.0; samples.len()];
        for (_, values) in strata.iter() {
            totals.iter_mut().zip(values).for_each(|(total, value)| *total += value);
        }
        for (taxon, mut values) in strata.drain(..) {
            values.iter_mut().zip(&totals).for_each(|(value, total)| *value /= total);
            rows.get(feature).inspect(|&&row| visit(row, &taxon, &values));
        }
    };
    while lines.advance()? {
        let mut cells = split_cells(lines.text(), b'\t');
        let id = cells.next().and_then(|id| id.split_once('|'));
        let number =
            |cell: &str| cell.parse().ok().or_else(|| is_missing(cell).then_some(f64::NAN));
        let values: Option<Vec<f64>> = cells.map(number).collect();
        let Some(((own, taxon), values)) = id.zip(values.filter(|v| v.len() == samples.len()))
        else {
            return Err(lines.error("the row is not as it was written; run `musicc map` again"));
        };
        if own != feature {
            finish(&feature, &mut strata);
            own.clone_into(&mut feature);
        }
        strata.push((taxon.to_owned(), values));
    }
    finish(&feature, &mut strata);
    Ok(())
}
