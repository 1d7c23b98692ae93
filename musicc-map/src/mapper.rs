//! Maps a sample's reads on all cores.
//!
//! Each thread in turn takes a batch from the source and then searches it, so reading overlaps the
//! other threads' searches, and memory does not grow with the reads.

mod census;
mod per_read;
mod worker;

use std::{
    convert::Infallible,
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
};

use musicc_core::Result;
use rayon::prelude::*;

pub use per_read::PerRead;
pub(crate) use per_read::Row;

use self::worker::Worker;
use crate::{
    index::Index,
    input::{Batch, Reader},
    search::Settings,
    tally::{Aligner, Tally, origins::Origins},
};

/// Turns reads into a [`Tally`]. The result does not depend on threads or batch sizes.
#[derive(Clone, Copy)]
pub struct Mapper<'a> {
    index: &'a Index,
    settings: Settings,
}

impl<'a> Mapper<'a> {
    /// A mapper that searches `index`.
    pub fn new(index: &'a Index, settings: Settings) -> Self {
        Self { index, settings }
    }

    /// Maps reads from memory. `fill` is called once for each chunk number, on any thread, to put
    /// that chunk's reads in an empty batch. The tally does not say which genomes were hit.
    pub fn map_chunks(&self, chunks: u64, fill: impl Fn(u64, &mut Batch) + Sync) -> Tally {
        let next = AtomicU64::new(0);
        let Ok(tally) = self.on_all_threads::<Infallible>(|batch, worker| {
            let chunk = next.fetch_add(1, Relaxed);
            if chunk < chunks {
                batch.clear();
                fill(chunk, batch);
                worker.get_or_insert_with(|| Worker::new(self, false)).map(batch);
            }
            Ok(chunk < chunks)
        });
        tally.unwrap_or_else(|| self.empty_tally())
    }

    /// Maps the reads of one sample's files, and lists them in `per_read` if that is given.
    pub fn map_files(
        &self,
        reader: Reader<'_>,
        per_read: Option<(&PerRead, &str)>,
    ) -> Result<Tally> {
        let source = Mutex::new(Some(reader));
        let tally = self.on_all_threads(|batch, worker| {
            let mut source = source.lock().unwrap_or_else(PoisonError::into_inner);
            // After a fault the reader is gone, so that only the first fault is reported.
            let Some(mut reader) = source.take() else { return Ok(false) };
            reader.fill(batch)?;
            if batch.is_empty() {
                return Ok(false);
            }
            *source = Some(reader);
            let listing = per_read.map(|(file, sample)| file.reserve(sample));
            drop(source);
            let mapped = worker.get_or_insert_with(|| Worker::new(self, true)).map(batch);
            if let Some(listing) = listing {
                listing.write(&mapped.rows())?;
            }
            Ok(true)
        })?;
        let tally =
            tally.unwrap_or_else(|| self.empty_tally().with_origins(Some(Origins::default())));
        self.index.check_unchanged().map(|()| tally)
    }

    /// Repeats `step` on every thread until it returns false, or fails on any. Without reads,
    /// there is no tally.
    fn on_all_threads<E: Send>(
        &self,
        step: impl Fn(&mut Batch, &mut Option<Worker<'a>>) -> Result<bool, E> + Sync,
    ) -> Result<Option<Tally>, E> {
        let failed = AtomicBool::new(false);
        let run = |_| {
            // A thread that comes too late to get a batch is spared the memory of a worker.
            let (mut batch, mut worker) = (Batch::default(), None);
            while !failed.load(Relaxed) {
                if !step(&mut batch, &mut worker).inspect_err(|_| failed.store(true, Relaxed))? {
                    break;
                }
            }
            Ok(worker.map(Worker::into_tally))
        };
        let threads = (0..rayon::current_num_threads()).into_par_iter().with_max_len(1);
        let parts = threads.map(run).collect::<Result<Vec<_>, E>>()?;
        Ok(parts.into_par_iter().flatten().reduce_with(|mut sum, part| {
            sum.absorb(&part);
            sum
        }))
    }

    fn empty_tally(&self) -> Tally {
        let Settings { sensitive, max_evalue } = self.settings;
        let aligner = Aligner::Own {
            sensitive,
            default_cutoff: max_evalue == Settings::default().max_evalue,
        };
        Tally::of_index(self.index, aligner)
    }
}
