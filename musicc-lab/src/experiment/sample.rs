//! Maps samples as their reads are made, without writing the reads, and stores what comes of each.

use std::ops::Range;

use itertools::Itertools;
use musicc_core::{Cause, Error, Remedy, Result, io::Key, table::name_some};
use musicc_map::{
    dna,
    index::Index,
    input::Batch,
    mapper::Mapper,
    search::Settings,
    tally::{Profile, Tables, Tally},
};
use musicc_sim::{Chunk, Sample};
use ndarray::Array2;
use rayon::prelude::*;

use super::{Plan, Reference, session::Session};
use crate::spec::{self, ExternalMapper, Spec};

/// The samples' tallies by one mapper: the built-in one, or an external one.
pub(super) struct Tallies<'a> {
    plan: &'a Plan<'a>,
    reference: &'a Reference,
    external: Option<&'a ExternalMapper>,
    keys: Vec<Key>,
}

impl<'a> Tallies<'a> {
    /// Those of the built-in mapper, and then of each external one.
    pub fn all(plan: &'a Plan<'a>, reference: &'a Reference) -> Result<Vec<Self>> {
        let mappers = [None].into_iter().chain(plan.spec.external_mapper.iter().map(Some));
        mappers.map(|mapper| Self::new(plan, reference, mapper)).collect()
    }

    fn new(
        plan: &'a Plan<'a>,
        reference: &'a Reference,
        external: Option<&'a ExternalMapper>,
    ) -> Result<Self> {
        let how = match external {
            None => Key::new(&plan.spec.mapper, "mapper"),
            Some(mapper) => {
                let (folder, top) = (plan.spec.working_folder.as_deref(), plan.bench.runner.folder);
                let place = folder.map(|folder| spec::recorded(folder, top, top));
                let scripts = mapper.command.scripts(folder)?;
                Key::new(&(&mapper.command, &mapper.parameters, scripts, place), "mapper")
            }
        };
        let key = |index| {
            Key::new(&(plan.reads_key(index), reference.catalog.checksum(), &how), "tally.gz")
        };
        let keys = (0..plan.samples.communities.len()).map(key).collect();
        Ok(Self { plan, reference, external, keys })
    }

    /// Maps those of the `wanted` samples that it has not finished.
    pub fn map(&self, wanted: Range<usize>) -> Result<()> {
        let Plan { spec, bench, setting, .. } = *self.plan;
        let (store, catalog, keys) = (&bench.store, &self.reference.catalog, &self.keys);
        // What an external program does can change without a sign, so force runs it again.
        let redoes = self.external.is_some() && bench.runner.force;
        let is_pending = |&index: &usize| {
            redoes || store.load(&keys[index], |path| Tally::read(path, catalog)).is_none()
        };
        let pending: Vec<_> = wanted.clone().into_par_iter().filter(is_pending).collect();
        let how = self.external.map_or_else(
            || format!("to {}", self.reference.description),
            |m| format!("with {}", m.name),
        );
        let name = format!(
            "Mapping {} sample{} {how}",
            wanted.len(),
            if wanted.len() == 1 { "" } else { "s" }
        );
        let task = bench.runner.watch.start(
            name,
            pending.len() as u64,
            (wanted.len() - pending.len()) as u64,
        )?;
        if pending.is_empty() {
            return Ok(());
        }
        let (index, simulation) = (bench.index(spec, setting)?, self.plan.simulation()?);
        let mapper = mapper(&index, spec);
        let session = self.external.map(|mapper| Session::new(mapper, spec, &index)).transpose()?;
        let mut failure = None;
        for at in pending {
            let (sample, key) = (simulation.sample(at), &self.keys[at]);
            // One failure leaves a mapper without scores, so the other samples need not wait for it.
            let tally = match (&session, failure.take()) {
                (_, Some(reason)) => Err(reason),
                (Some(session), _) => session.map(&sample),
                (None, _) => Ok(map_reads(&mapper, &sample)),
            };
            match tally {
                Ok(tally) => store.save(key, |out| tally.write(out))?,
                Err(reason) => store.save_json(&failure_key(key), failure.insert(reason))?,
            }
            task.advance(1)?;
        }
        Ok(())
    }

    /// Fails unless every sample has been tried.
    pub fn check(&self) -> Result<()> {
        let is_there = |key: &Key| self.plan.bench.store.path(key).exists();
        require_jobs(
            self.plan,
            self.keys.iter().positions(|key| !is_there(key) && !is_there(&failure_key(key))),
        )
    }

    /// Each sample's abundance by identity. They must have been merged.
    pub fn by_identity(&self) -> Result<Vec<Array2<f64>>> {
        let (store, catalog) = (&self.plan.bench.store, &self.reference.catalog);
        self.keys
            .par_iter()
            .map(|key| Ok(Tally::read(&store.path(key), catalog)?.by_identity()))
            .collect()
    }

    /// All samples side by side, or why the mapper failed. It is an error if one was never tried.
    pub fn merge(&self) -> Result<Result<Tables>> {
        let (bench, catalog) = (self.plan.bench, &self.reference.catalog);
        let (store, samples) = (&bench.store, &self.plan.samples.communities);
        let profile = |(key, sample): (&Key, &musicc_sim::Community)| {
            let tally = store.load(key, |path| Tally::read(path, catalog));
            tally.map(|tally| Ok(Profile::new(&sample.name, &tally, catalog))).or_else(|| {
                let reason: String = store.load_json(&failure_key(key))?;
                Some(Err(Error::new(
                    Cause::Command,
                    format!("on sample {}, {reason}", sample.name),
                )))
            })
        };
        let profiles: Vec<_> = self.keys.par_iter().zip(samples).map(profile).collect();
        require_jobs(self.plan, profiles.iter().positions(Option::is_none))?;
        let profiles: Result<Vec<_>> = profiles.into_iter().flatten().collect();
        profiles.map_or_else(|failure| Ok(Err(failure)), |all| Tables::new(catalog, &all).map(Ok))
    }
}

/// Fails if the samples at any places are `missing`.
pub(super) fn require_jobs(plan: &Plan<'_>, missing: impl Iterator<Item = usize>) -> Result<()> {
    let jobs = name_some(missing.map(|at| at + 1));
    let error = Error::new(Cause::Unfinished, format!("these jobs are not finished: {jobs}"));
    if jobs.is_empty() {
        Ok(())
    } else {
        Err(error.about(plan.bench.runner.folder).remedy(Remedy::Jobs))
    }
}

fn failure_key(tally: &Key) -> Key {
    Key::new(tally, "failure.json")
}

/// The built-in mapper, as the spec sets it.
pub(super) fn mapper<'a>(index: &'a Index, spec: &Spec) -> Mapper<'a> {
    Mapper::new(index, Settings { sensitive: spec.mapper.sensitive, ..Settings::default() })
}

fn map_reads(mapper: &Mapper<'_>, sample: &Sample<'_>) -> Tally {
    mapper.map_chunks(sample.chunks(), |chunk, batch| fill(batch, &sample.chunk(chunk)))
}

/// Adds a chunk's reads to a batch.
pub(super) fn fill(batch: &mut Batch, chunk: &Chunk<'_>) {
    for fragment in chunk.fragments() {
        match fragment {
            (read, None) => batch.push(b"", read),
            (read, Some(mate)) => batch.push_pair([b"", b""], [read, mate]),
        }
    }
}

/// Each sample's average genome size by alignment in DNA; NaN where no read aligns.
pub(super) fn aligned_genome_sizes(plan: &Plan<'_>) -> Result<Vec<f64>> {
    let Plan { spec, bench, setting, .. } = *plan;
    let reference = bench.genomes_key(spec, setting);
    let size = |index: usize| {
        let key = Key::new(&(plan.reads_key(index), &reference), "size.json");
        let align = || align(&plan.simulation()?.sample(index), &*bench.dna_index(spec, setting)?);
        // JSON has no NaN.
        Ok(bench.store.json(&key, || align().map(Some))?.unwrap_or(f64::NAN))
    };
    (0..plan.samples.communities.len()).map(size).collect()
}

/// The average genome size by the first of a sample's reads, which are a random subset of all.
fn align(sample: &Sample<'_>, genomes: &dna::Index) -> Result<f64> {
    let chunks =
        (dna::ENOUGH_READS * sample.chunks()).div_ceil(sample.reads()).min(sample.chunks());
    let tallies = (0..chunks).into_par_iter().map_init(
        || genomes.aligner(),
        |aligner, chunk| {
            let mut tally = genomes.tally();
            aligner.align(&Vec::from_iter(sample.chunk(chunk).reads()), &mut tally);
            Ok(tally)
        },
    );
    let sum =
        tallies.try_reduce(|| genomes.tally(), |mut sum, part| sum.merge(&part).map(|()| sum));
    Ok(genomes.average_size(&sum?))
}
