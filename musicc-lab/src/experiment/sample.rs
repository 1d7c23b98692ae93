//! Maps samples as their reads are made, without writing the reads.

use std::ops::Range;

use musicc_core::{Result, Task, Watch, io::OutDir};
use musicc_map::{dna, input::Batch, tally::Tally};
use musicc_sim::Sample;
use rayon::prelude::*;

use super::{
    ExternalMapper, Plan, Reference,
    external::Session,
    store::{Mapped, Store},
};

/// Has every mapper map those of the `wanted` samples that it has not finished.
pub(super) fn run(
    plan: &Plan,
    reference: &Reference<'_>,
    out: &OutDir,
    wanted: Range<usize>,
    watch: Watch<'_>,
) -> Result<()> {
    let store = Store::new(plan, reference, None, out)?;
    let (pending, task) =
        announce(watch, &store, wanted.clone(), &format!("to {}", reference.description))?;
    let genomes = if pending.is_empty() { None } else { reference.dna_index()? };
    for index in pending {
        let sample = reference.simulation.sample(index);
        let size =
            genomes.as_ref().map(|genomes| align(&sample, plan.spec.sequencing.reads, genomes));
        let mapped =
            Mapped { tally: map(plan, reference, &sample), aligned_genome_size: size.transpose()? };
        store.save(index, Ok(mapped))?;
        task.advance(1)?;
    }
    let mut mappers = plan.spec.external_mapper.iter();
    mappers.try_for_each(|mapper| run_external(mapper, plan, reference, out, wanted.clone(), watch))
}

fn run_external(
    mapper: &ExternalMapper,
    plan: &Plan,
    reference: &Reference<'_>,
    out: &OutDir,
    wanted: Range<usize>,
    watch: Watch<'_>,
) -> Result<()> {
    let store = Store::new(plan, reference, Some(mapper), out)?;
    let (pending, task) = announce(watch, &store, wanted, &format!("with {}", mapper.name))?;
    if pending.is_empty() {
        return Ok(());
    }
    let session = Session::new(mapper, &plan.spec, &reference.index)?;
    let mut failure = None;
    for index in pending {
        // One failure leaves the mapper without scores, so the other samples need not wait for it.
        let tally = failure.map_or_else(|| session.map(&reference.simulation.sample(index)), Err);
        failure = tally.as_ref().err().cloned();
        store.save(index, tally.map(|tally| Mapped { tally, aligned_genome_size: None }))?;
        task.advance(1)?;
    }
    Ok(())
}

/// Tells the user what is left to do, and lists it.
fn announce<'a>(
    watch: Watch<'a>,
    store: &Store<'_>,
    wanted: Range<usize>,
    how: &str,
) -> Result<(Vec<usize>, Task<'a>)> {
    let pending: Vec<_> = wanted.clone().filter(|&index| !store.is_mapped(index)).collect();
    let (all, left) = (wanted.len() as u64, pending.len() as u64);
    Ok((pending, watch.start(format!("Mapping samples {how}"), left, all - left)?))
}

fn map(plan: &Plan, reference: &Reference<'_>, sample: &Sample<'_>) -> Tally {
    reference.mapper(plan).map_chunks(sample.chunks(), |chunk, batch: &mut Batch| {
        for fragment in sample.chunk(chunk).fragments() {
            match fragment {
                (read, None) => batch.push(b"", read),
                (read, Some(mate)) => batch.push_pair([b"", b""], [read, mate]),
            }
        }
    })
}

/// The average genome size by the first of a sample's `reads`, which are a random subset of all.
fn align(sample: &Sample<'_>, reads: u64, genomes: &dna::Index) -> Result<f64> {
    let chunks = (dna::ENOUGH_READS * sample.chunks()).div_ceil(reads).min(sample.chunks());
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
