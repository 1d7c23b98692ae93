//! One call of an external method or test: the files that it reads, and the one that it writes.

use std::{
    ffi::OsString,
    io::{self, Write},
    path::Path,
};

use itertools::{Itertools, iproduct};

use super::{Command, Parameters};
use crate::{
    Error, Result, Table, host,
    io::Scratch,
    markers::{Features, Located},
    method::{Evidence, Identities, Need, Sequencing, marker},
    table::{Columns, Sheet},
};

/// A command, with a temporary file for each input that it names.
#[derive(Debug)]
pub struct Call<'a> {
    command: &'a Command,
    values: Vec<(&'a str, OsString)>,
    /// What a function gets without a file.
    tables: Vec<(&'a str, Table)>,
    scratch: Scratch,
}

impl<'a> Call<'a> {
    /// The placeholders of the evidence.
    pub const INPUTS: [&'static str; 9] = [
        "counts",
        "abundance",
        "copy_number",
        "lengths",
        "markers",
        "properties",
        "totals",
        "identities",
        "seed",
    ];

    /// Writes what the `command` asks for of the `evidence`. Fails if some of that is missing.
    pub fn new(
        command: &'a Command,
        parameters: &'a Parameters,
        evidence: &Evidence<'_>,
    ) -> Result<Self> {
        // R takes no larger seed.
        let seed = ("seed", (evidence.seed % (1 << 31)).to_string().into());
        let values = parameters.values().chain([seed]).collect();
        let mut call = Self { command, values, tables: Vec::new(), scratch: Scratch::new()? };
        let table = Need::Counts.of(evidence.counts.or(evidence.abundance))?;
        let settings = evidence.marker_settings.unwrap_or(&marker::PUBLISHED);
        call.give_table("counts", evidence.counts)?;
        call.give_table("abundance", evidence.abundance)?;
        call.give_table("copy_number", evidence.calibrated)?;
        call.give("lengths", Some(table), |table, out| {
            Columns::of(table.features().iter().enumerate())
                .with("feature", |(_, id)| id)
                .with("length", |(row, id)| {
                    measured_length(evidence, row).or(settings.builtin_length(id).map(|l| l.bases))
                })
                .write(out)
        })?;
        call.give("markers", Some(table), |table, out| {
            let rows = Located::survey(table, settings.markers.as_deref()).rows;
            Columns::of(rows).with("feature", |row| &table.features()[row]).write(out)
        })?;
        call.give("properties", Some(table), |table, out| {
            let all = settings.features.as_ref().unwrap_or_else(|| Features::published());
            let values = all.values();
            Columns::of(table.features().iter().filter_map(|id| Some((id, all.row(id)?))))
                .with("feature", |(id, _)| id)
                .with_each(all.properties().iter().zip(0..), |(_, row), at| values[[row, at]])
                .write(out)
        })?;
        call.give("totals", evidence.sequencing, |all, out| {
            write_totals(table, all, evidence, out)
        })?;
        call.give("identities", evidence.identities, |all, out| write_identities(table, all, out))?;
        Ok(call)
    }

    /// Writes the file `{name}`, if the command asks for it. Fails then if its `content` is missing.
    pub fn give<T>(
        &mut self,
        name: &'a str,
        content: Option<T>,
        write: impl FnOnce(T, &mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        if self.command.uses(name) {
            let content = content.ok_or_else(|| {
                Error::invalid(format!(
                    "a table cannot give {{{name}}}, which only `musicc experiment` has; do without it here"
                ))
            })?;
            let path = self.scratch.write(&format!("{name}.tsv"), |out| write(content, out))?;
            self.values.push((name, path.into()));
        }
        Ok(())
    }

    /// [`give`](Self::give) for a table of features by samples.
    pub fn give_table(&mut self, name: &'a str, table: Option<&Table>) -> Result<()> {
        match table.filter(|_| self.command.function().is_some() && self.command.uses(name)) {
            Some(table) => self.tables.push((name, table.clone())),
            None => self.give(name, table, |table, out| table.write_tsv(out, "feature"))?,
        }
        Ok(())
    }

    /// Runs the command in `folder`, and parses the first of the `outputs` that it wrote. Messages call
    /// that by its placeholder, as its path means nothing.
    pub fn run<T>(
        mut self,
        outputs: &[&'a str],
        folder: Option<&Path>,
        seconds: u64,
        parse: impl FnOnce(&str, &Sheet) -> Result<T>,
    ) -> Result<T> {
        let outputs = outputs.iter().filter(|output| self.command.uses(output));
        let paths = outputs.map(|&output| (output, self.scratch.path(&format!("{output}.tsv"))));
        let paths = Vec::from_iter(paths);
        self.values.extend(paths.iter().map(|(output, path)| (*output, path.into())));
        match self.command.function() {
            Some(name) => host::call(name, &self.values, self.tables)?,
            None => self.command.run(&self.values, folder, seconds)?,
        }
        let Some((output, path)) = paths.iter().find(|(_, path)| path.is_file()) else {
            let wanted = paths.iter().map(|(output, _)| format!("{{{output}}}")).join(" or ");
            return Err(Error::invalid(format!("the command ended without writing {wanted}")));
        };
        let placeholder = format!("{{{output}}}");
        Sheet::read(path).and_then(|sheet| parse(output, &sheet)).map_err(|error| {
            let cause = error.to_string().replace(&path.display().to_string(), &placeholder);
            Error::invalid(format!("the command's {placeholder} cannot be used: {cause}"))
        })
    }
}

/// The bases by which a row's counts were divided, over all samples; `None` if they were not.
fn measured_length(evidence: &Evidence<'_>, row: usize) -> Option<f64> {
    let pooled = evidence.counts.zip(evidence.abundance).and_then(|(counts, abundance)| {
        let sum =
            |table: &Table| table.values().row(row).iter().filter(|v| !v.is_nan()).sum::<f64>();
        let (reads, per_kilobase) = (sum(counts), sum(abundance));
        (reads != per_kilobase).then(|| reads / per_kilobase)
    });
    let kilobases = match evidence.kilobases {
        Some(all) if all.ncols() == 1 || pooled.is_none() => Some(all[[row, 0]]),
        _ => pooled,
    };
    kilobases.map(|kilobases| 1000.0 * kilobases)
}

fn write_totals(
    table: &Table,
    all: &[Sequencing],
    evidence: &Evidence<'_>,
    out: &mut dyn Write,
) -> io::Result<()> {
    Columns::of(0..all.len())
        .with("sample", |at| &table.samples()[at])
        .with("reads", |at| all[at].reads)
        .with("read_length", |at| all[at].read_length)
        .with("min_overlap", |at| all[at].min_overlap)
        .with("aligned_genome_size", |at| evidence.aligned_genome_sizes.map(|sizes| sizes[at]))
        .write(out)
}

fn write_identities(table: &Table, all: &Identities, out: &mut dyn Write) -> io::Result<()> {
    let rows = iproduct!(0..table.features().len(), 0..all.levels.len());
    Columns::of(rows.filter(|&cell| all.samples.iter().any(|sample| sample[cell] > 0.0)))
        .with("feature", |(row, _)| &table.features()[row])
        .with("identity", |(_, level)| all.levels[level])
        .with_each(table.samples().iter().zip(&all.samples), |cell, sample| sample[cell])
        .write(out)
}
