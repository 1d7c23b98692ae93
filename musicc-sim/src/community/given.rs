//! Cell abundances from the user's table.

use std::path::Path;

use musicc_core::{
    Cause, Error, Note, Result, Table, Topic, Unit,
    genome::Genome,
    io,
    table::{self, Sheet},
};
use ndarray::Array2;

use super::{Cells, MAX_SAMPLES, sample_name};
use crate::limits::within;

/// What a header may call the column of genomes.
const ROW_WORDS: [&str; 8] = ["", "genome", "name", "id", "taxon", "strain", "species", "genomes"];

/// Reads a table with a row for each genome that occurs and a column for each sample.
pub(super) fn read(
    path: &Path,
    panel: &[Genome],
    notes: &mut Vec<Note>,
) -> Result<Vec<(String, Cells)>> {
    let table = read_table(path, panel, notes)?;
    within("samples", table.samples().len(), 1..=MAX_SAMPLES)
        .map_err(|e| e.because(Cause::Limit))?;
    let fault = |message| Error::in_file(path, message);
    let genomes = table.features().iter().map(|name| {
        find(name, panel).ok_or_else(|| {
            let example = panel.first().map_or("", |genome| &genome.name);
            fault(format!("the panel has no genome {name:?}; name each row as its genome's file without the extension, such as {example:?}")).because(Cause::Unsuitable)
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

fn read_table(path: &Path, panel: &[Genome], notes: &mut Vec<Note>) -> Result<Table> {
    // A pipe can be read only once, so it has to be plain rows.
    let is_pipe = io::is_stdin(path) || !path.is_file();
    let names_genome = |row: &[String]| row.first().is_some_and(|name| find(name, panel).is_some());
    let sheet = match Sheet::read_keeping(path, names_genome) {
        Ok(sheet) if is_pipe || !has_header(&sheet, panel) => sheet,
        Err(error) if is_pipe => return Err(error),
        _ => return table::read(path).map(|loaded| loaded.table),
    };
    let width = sheet.rows[0].cells.len() - 1;
    let (samples, rows) = if has_header(&sheet, panel) {
        (sheet.rows[0].cells[1..].to_vec(), &sheet.rows[1..])
    } else {
        let samples: Vec<_> = (0..width).map(|sample| sample_name(sample, width)).collect();
        let text = format!(
            "has no header, so the columns that hold values are named {}; they are taken as cells, not reads",
            table::name_some(&samples)
        );
        notes.push(Note::new(Topic::Guessed, text).of(path.display()));
        (samples, &sheet.rows[..])
    };
    if width == 0 {
        return Err(Error::in_file(path, "found no column of abundances beside the genomes"));
    }
    let mut values = Array2::zeros((rows.len(), width));
    for ((row, sample), value) in values.indexed_iter_mut() {
        *value = sheet.number(&rows[row], sample + 1)?;
    }
    let genomes = rows.iter().map(|row| row.cells[0].clone()).collect();
    Table::new(genomes, samples, values, Unit::Unknown).map_err(|error| error.about(path))
}

/// A header names no genome. One whose samples are named by fractions must say what its rows are.
fn has_header(sheet: &Sheet, panel: &[Genome]) -> bool {
    let first = &sheet.rows[0];
    let is_share = |at| sheet.number(first, at).is_ok_and(|value| value > 0.0 && value < 1.0);
    let corner = first.cells[0].to_lowercase();
    find(&first.cells[0], panel).is_none()
        && (ROW_WORDS.contains(&&*corner) || !(1..first.cells.len()).any(is_share))
}

/// The genome of this name, or else the only one whose name differs just in letter case.
fn find(name: &str, panel: &[Genome]) -> Option<usize> {
    use itertools::Itertools;
    let similar = || {
        panel.iter().positions(|genome| genome.name.eq_ignore_ascii_case(name)).exactly_one().ok()
    };
    panel.iter().position(|genome| genome.name == name).or_else(similar)
}
