//! Cell abundances from the user's table.

use std::path::Path;

use musicc_core::{Error, Result, genome::Genome, table};

use super::{Abundances, MAX_SAMPLES};
use crate::limits::within;

/// Reads a table with a row for each genome that occurs and a column for each sample.
pub(super) fn read(path: &Path, panel: &[Genome]) -> Result<Vec<Abundances>> {
    let table = table::read(path)?.table;
    within("samples", table.samples().len(), 1..=MAX_SAMPLES)?;
    let fault = |message| Error::in_file(path, message);
    let genomes = table.features().iter().map(|name| {
        find(name, panel).ok_or_else(|| {
            let example = panel.first().map_or("", |genome| &genome.name);
            fault(format!("the panel has no genome {name:?}; name each row as its genome's file, such as {example:?}"))
        })
    });
    let genomes = genomes.collect::<Result<Vec<_>>>()?;
    if let Some(&twice) = itertools::Itertools::duplicates(genomes.iter()).next() {
        return Err(fault(format!("the genome {:?} has two rows; keep one", panel[twice].name)));
    }
    let sample = |(name, column): (&String, ndarray::ArrayView1<'_, f64>)| {
        let mut members: Vec<_> = genomes.iter().copied().zip(column.iter().copied()).collect();
        if let Some(&(genome, _)) = members.iter().find(|(_, cells)| !(0.0..1e300).contains(cells))
        {
            return Err(fault(format!(
                "the abundance of {} in sample {name} is missing or negative; write 0 for an absent genome",
                panel[genome].name
            )));
        }
        members.retain(|&(_, cells)| cells > 0.0);
        if members.is_empty() {
            return Err(fault(format!(
                "sample {name} has no cells; give it a genome or remove its column"
            )));
        }
        members.sort_by_key(|&(genome, _)| genome);
        Ok((name.clone(), members))
    };
    table.samples().iter().zip(table.values().columns()).map(sample).collect()
}

/// The genome of this name, or else the only one whose name differs just in letter case.
fn find(name: &str, panel: &[Genome]) -> Option<usize> {
    use itertools::Itertools;
    let similar = || {
        panel.iter().positions(|genome| genome.name.eq_ignore_ascii_case(name)).exactly_one().ok()
    };
    panel.iter().position(|genome| genome.name == name).or_else(similar)
}
