//! Stops a parser, whose buffer has no limit, from swallowing a file that is one endless record.

use std::{
    io::{self, Read},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

/// The bytes that one record may take, and those that the present one has taken.
#[derive(Debug, Clone)]
pub struct RecordLimit {
    max_bytes: u64,
    taken: Arc<AtomicU64>,
}

impl RecordLimit {
    /// A limit that must leave room for what the parser reads ahead.
    pub fn new(max_bytes: u64) -> Self {
        Self { max_bytes, taken: Arc::default() }
    }

    /// The `source`, which fails once the limit is exceeded.
    pub fn on<R: Read>(&self, source: R) -> impl Read + use<R> {
        Limited { source, limit: self.clone() }
    }

    /// Counts from 0 again.
    pub fn start_record(&self) {
        self.taken.store(0, Relaxed);
    }

    /// Whether the present record is too long.
    pub fn is_exceeded(&self) -> bool {
        self.taken.load(Relaxed) > self.max_bytes
    }
}

struct Limited<R> {
    source: R,
    limit: RecordLimit,
}

impl<R: Read> Read for Limited<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.source.read(buffer)?;
        self.limit.taken.fetch_add(length as u64, Relaxed);
        if self.limit.is_exceeded() { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(length) }
    }
}
