//! The list of reads that got a KO.

use std::{
    collections::BTreeMap,
    io::{self, Write},
    path::Path,
    sync::{Mutex, MutexGuard, PoisonError},
};

use itertools::Itertools;
use musicc_core::{
    Ko, Result,
    io::AtomicFile,
    table::{Records, number},
};

use crate::{input::Mate, tally::Match};

const HEADER: [&str; 7] = ["read", "ko", "weight", "identity", "score", "mate", "sample"];

/// A file that threads fill in the order of the reads, whichever finishes first.
#[derive(Debug)]
pub struct PerRead(Mutex<Queue>);

#[derive(Debug)]
struct Queue {
    file: AtomicFile,
    reserved: u64,
    written: u64,
    /// The rows of batches that are ahead of their turn.
    waiting: BTreeMap<u64, Vec<u8>>,
}

/// One batch's place in the file.
pub(crate) struct Listing<'a> {
    list: &'a PerRead,
    turn: u64,
    sample: &'a str,
}

impl PerRead {
    /// Starts the file.
    pub fn create(path: &Path) -> Result<Self> {
        let mut file = AtomicFile::create_text(path)?;
        Records::new(&mut file, HEADER).map(drop).map_err(|e| file.error(e))?;
        Ok(Self(Mutex::new(Queue { file, reserved: 0, written: 0, waiting: BTreeMap::new() })))
    }

    /// Puts the finished file in place.
    pub fn commit(self) -> Result<()> {
        self.0.into_inner().unwrap_or_else(PoisonError::into_inner).file.commit()
    }

    pub(crate) fn reserve<'a>(&'a self, sample: &'a str) -> Listing<'a> {
        let mut queue = self.queue();
        queue.reserved += 1;
        Listing { list: self, turn: queue.reserved - 1, sample }
    }

    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Listing<'_> {
    /// Writes, in their turn, the rows that `fill` adds. Matches are places in `kos`.
    pub fn write(
        self,
        kos: &[Ko],
        fill: impl FnOnce(&mut Rows<'_>) -> io::Result<()>,
    ) -> Result<()> {
        let mut text = Vec::new();
        let filled = Records::new(&mut text, HEADER).and_then(|records| {
            fill(&mut Rows { records, kos, sample: self.sample, shares: Vec::new() })
        });
        let queue = &mut *self.list.queue();
        filled.map_err(|e| queue.file.error(e))?;
        text.drain(..HEADER.iter().map(|name| name.len() + 1).sum::<usize>());
        queue.waiting.insert(self.turn, text);
        while let Some(rows) = queue.waiting.remove(&queue.written) {
            queue.file.write_all(&rows).map_err(|e| queue.file.error(e))?;
            queue.written += 1;
        }
        Ok(())
    }
}

/// The rows of one batch.
pub(crate) struct Rows<'a> {
    records: Records<'a>,
    kos: &'a [Ko],
    sample: &'a str,
    shares: Vec<(u32, f64)>,
}

impl Rows<'_> {
    /// Lists a read, if it got a KO. Each hit comes with its share of a fragment and its score.
    pub fn add<'h>(
        &mut self,
        name: &[u8],
        mate: Mate,
        hits: impl Iterator<Item = (Match<'h>, f64, f64)>,
    ) -> io::Result<()> {
        self.shares.clear();
        let mut best = (f64::NEG_INFINITY, 0.0);
        for (hit, share, score) in hits.filter(|(hit, ..)| !hit.kos.is_empty()) {
            self.shares.extend(hit.kos.iter().map(|&ko| (ko, share)));
            if (score, hit.identity) > best {
                best = (score, hit.identity);
            }
        }
        if self.shares.is_empty() {
            return Ok(());
        }
        self.shares.sort_by_key(|&(ko, _)| ko);
        let by_ko = || self.shares.chunk_by(|a, b| a.0 == b.0);
        let weight = |parts: &[(u32, f64)]| {
            number((parts.iter().map(|part| part.1).sum::<f64>() * 1e6).round() / 1e6)
        };
        self.records
            .text(&String::from_utf8_lossy(name))
            .text(&by_ko().map(|parts| self.kos[parts[0].0 as usize]).join(","))
            .text(&by_ko().map(weight).join(","))
            .number((best.1 * 1e3).round() / 1e3)
            .number(best.0)
            .number(match mate {
                Mate::Single => f64::NAN,
                Mate::First => 1.0,
                Mate::Second => 2.0,
            })
            .text(self.sample)
            .end()
    }
}
