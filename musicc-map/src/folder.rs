//! Maps samples into an output folder, which stores their tallies to resume and to merge from.

mod merge;
mod record;

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use musicc_core::{
    Result, Watch,
    io::{Access, Manifest, OutDir, Output, Run, Store, check_outputs},
};
use rayon::prelude::*;

pub use merge::{merge, merged_names};

use self::record::{Entry, Record};
use crate::{
    index::Index,
    input::{Reader, Sample},
    mapper::{Mapper, PerRead},
    search::Settings,
    tally::{Catalog, Profile, Tables, Tally},
    taxa::Taxa,
};

/// The store within an output folder.
const TALLIES: &str = "tallies";
/// The page about the samples.
pub const REPORT: &str = "report.html";

/// What writes the [`REPORT`] on some tables.
pub type Report<'a> = &'a (dyn Fn(&Tables, &mut dyn Write) -> io::Result<()> + Sync);

/// Where results go.
#[derive(Clone, Copy)]
pub struct Destination<'a> {
    /// The output folder.
    pub folder: &'a Path,
    /// Replace another run in it.
    pub force: bool,
    /// The file for a list of the reads that got a KO.
    pub per_read: Option<&'a Path>,
    /// The inputs besides the samples' files, which are never overwritten.
    pub inputs: &'a [PathBuf],
    /// Writes the report. What it shows is no part of the run, so it may change without force.
    pub report: Report<'a>,
}

impl Destination<'_> {
    /// Claims the folder for `command`'s tables, and starts the list of reads.
    pub fn open(
        &self,
        command: &str,
        parameters: &impl serde::Serialize,
        samples: &[Sample],
        access: Access<'_>,
    ) -> Result<(OutDir, Option<PerRead>)> {
        let files = samples.iter().flat_map(Sample::files).map(Path::to_owned);
        let inputs: Vec<_> = files.chain(self.inputs.iter().cloned()).collect();
        let entries = [&Tables::FILES[..], &Taxa::FILES, &[REPORT], access.stores].concat();
        if let Some(list) = self.per_read {
            check_outputs(&[(list, Output::Headed("read\tko\t"))], &inputs)?;
            OutDir::refuse_among(list, self.folder, &entries)?;
        }
        let run = Run { command, parameters, entries: &entries, inputs: &inputs };
        let out = OutDir::open(self.folder, &run, access)?;
        Ok((out, self.per_read.map(PerRead::create).transpose()?))
    }
}

/// Maps the samples that the folder does not hold yet, and writes the tables of all.
///
/// A run that has the folder's samples and more needs no force. With `interleaved`, files without a
/// file of mates hold both reads of each pair in turn.
pub fn map(
    index: &Index,
    samples: &[Sample],
    (settings, interleaved): (Settings, bool),
    to: Destination<'_>,
    watch: Watch<'_>,
) -> Result<Tables> {
    let (record, store) =
        (Record::new(index, samples, settings, interleaved)?, Store::new(to.folder, TALLIES));
    let continues = |earlier: &Manifest| record.continues(earlier, to.folder);
    let access = Access { continues: &continues, stores: &[TALLIES], ..Access::new(to.force) };
    let (mapper, catalog) = (Mapper::new(index, settings), Catalog::of_index(index)?);
    let (out, per_read) = to.open("map", &record, samples, access)?;

    // Pipes cannot be told apart, and a list of reads needs them all again.
    let stored = |(sample, entry): (&Sample, &Entry)| {
        let key = entry.tally.as_ref().filter(|_| per_read.is_none() && !sample.is_piped())?;
        let tally =
            store.load(key, |path| Tally::read(path, &catalog)).filter(Tally::has_origins)?;
        Some(Profile::with_taxa(&sample.name, &tally, &catalog))
    };
    let stored: Vec<_> = samples.par_iter().zip(&record.samples).map(stored).collect();
    let reused = stored.iter().flatten().count();
    let task = watch.start("Mapping samples", (samples.len() - reused) as u64, reused as u64)?;
    let profiles = each_sample(samples, per_read.is_some(), |at| {
        if let Some(profile) = &stored[at] {
            return Ok(profile.clone());
        }
        let list = per_read.as_ref().map(|list| (list, samples[at].name.as_str()));
        let tally = mapper.map_files(Reader::new(&samples[at], interleaved), list)?;
        record.samples[at]
            .tally
            .iter()
            .try_for_each(|key| store.save(key, |out| tally.write(out)))?;
        task.advance(1).map(|()| Profile::with_taxa(&samples[at].name, &tally, &catalog))
    })?;
    drop(stored);
    per_read.map(PerRead::commit).transpose()?;
    store.finish(&out)?;
    publish(&catalog, &profiles, to.report, out)
}

/// Does `work` on each sample's place: side by side, so that many threads need not wait on one
/// decompressor, unless reads are `listed`, or come from pipes that one program may fill in turn.
pub fn each_sample<T: Send>(
    samples: &[Sample],
    listed: bool,
    work: impl Fn(usize) -> Result<T> + Sync + Send,
) -> Result<Vec<T>> {
    if listed || samples.iter().any(Sample::is_piped) {
        return (0..samples.len()).map(work).collect();
    }
    (0..samples.len()).into_par_iter().with_max_len(1).map(work).collect()
}

/// Writes the samples' tables and report, and marks the folder complete.
pub fn publish(
    catalog: &Catalog,
    profiles: &[Profile],
    report: Report<'_>,
    out: OutDir,
) -> Result<Tables> {
    let tables = Tables::new(catalog, profiles)?;
    tables.write(&out)?;
    out.write(REPORT, |w| report(&tables, w))?;
    out.finish().map(|()| tables)
}
