//! The list of reads that got a KO.

use std::{
    collections::BTreeMap,
    io::Write,
    path::Path,
    sync::{Mutex, MutexGuard, PoisonError},
};

use itertools::Itertools;
use musicc_core::{
    Ko, Result,
    io::AtomicFile,
    table::{Columns, number},
};

use crate::{input::Mate, tally::Match};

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
        columns(&[], "").write(&mut file).map_err(|e| file.error(e))?;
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
    /// Writes a batch's rows in their turn.
    pub fn write(self, rows: &[Row<'_>]) -> Result<()> {
        let mut text = Vec::new();
        columns(rows, self.sample).append(&mut text).expect("writing to memory cannot fail");
        let queue = &mut *self.list.queue();
        queue.waiting.insert(self.turn, text);
        while let Some(rows) = queue.waiting.remove(&queue.written) {
            queue.file.write_all(&rows).map_err(|e| queue.file.error(e))?;
            queue.written += 1;
        }
        Ok(())
    }
}

fn columns<'a>(
    rows: &'a [Row<'a>],
    sample: &'a str,
) -> Columns<'a, impl Iterator<Item = &'a Row<'a>>> {
    let weight = |parts: &[(Ko, f64)]| {
        number((parts.iter().map(|part| part.1).sum::<f64>() * 1e6).round() / 1e6)
    };
    Columns::of(rows)
        .with("read", |row| String::from_utf8_lossy(row.name))
        .with("ko", |row| row.by_ko().map(|parts| parts[0].0).join(","))
        .with("weight", move |row| row.by_ko().map(weight).join(","))
        .with("identity", |row| (row.identity * 1e3).round() / 1e3)
        .with("score", |row| row.score)
        .with("mate", |row| match row.mate {
            Mate::Single => None,
            Mate::First => Some(1.0),
            Mate::Second => Some(2.0),
        })
        .with("sample", move |_| sample)
}

/// A read that got a KO.
pub(crate) struct Row<'a> {
    name: &'a [u8],
    mate: Mate,
    /// Each hit's share of a fragment, sorted by KO.
    shares: Vec<(Ko, f64)>,
    /// Of the best hit.
    score: f64,
    identity: f64,
}

impl<'a> Row<'a> {
    /// Each hit comes with its share of a fragment and its score. Matches are places in `kos`.
    pub fn new<'h>(
        name: &'a [u8],
        mate: Mate,
        kos: &[Ko],
        hits: impl Iterator<Item = (Match<'h>, f64, f64)>,
    ) -> Option<Self> {
        let (mut shares, mut best) = (Vec::new(), (f64::NEG_INFINITY, 0.0));
        for (hit, share, score) in hits.filter(|(hit, ..)| !hit.kos.is_empty()) {
            shares.extend(hit.kos.iter().map(|&ko| (kos[ko as usize], share)));
            if (score, hit.identity) > best {
                best = (score, hit.identity);
            }
        }
        shares.sort_by_key(|&(ko, _)| ko);
        (!shares.is_empty()).then_some(Self { name, mate, shares, score: best.0, identity: best.1 })
    }

    fn by_ko(&self) -> impl Iterator<Item = &[(Ko, f64)]> {
        self.shares.chunk_by(|a, b| a.0 == b.0)
    }
}
