//! Reads held side by side in memory.

/// A read's part in its fragment.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mate {
    /// The fragment's only read.
    Single,
    /// The first read of a pair.
    First,
    /// The second read of a pair.
    Second,
}

/// A unit of work for the mapper. Refilling it allocates nothing.
#[derive(Debug, Clone, Default)]
pub struct Batch {
    /// Each read's name, then its bases.
    text: Vec<u8>,
    entries: Vec<Entry>,
}

#[derive(Debug, Clone, Copy)]
struct Entry {
    name_start: usize,
    bases_start: usize,
    end: usize,
    mate: Mate,
}

impl Batch {
    /// Adds an unpaired read. Only per-read output uses the name.
    pub fn push(&mut self, name: &[u8], bases: &[u8]) {
        self.push_mate(name, bases, Mate::Single);
    }

    /// Adds the two reads of one fragment.
    pub fn push_pair(&mut self, names: [&[u8]; 2], bases: [&[u8]; 2]) {
        self.push_mate(names[0], bases[0], Mate::First);
        self.push_mate(names[1], bases[1], Mate::Second);
    }

    pub(super) fn push_mate(&mut self, name: &[u8], bases: &[u8], mate: Mate) {
        let name_start = self.text.len();
        self.text.extend_from_slice(name);
        let bases_start = self.text.len();
        self.text.extend_from_slice(bases);
        self.entries.push(Entry { name_start, bases_start, end: self.text.len(), mate });
    }

    /// The number of reads, counting both mates.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether it holds no read.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Whether it is large enough to be worth a turn at the reader, and still fits in cache.
    pub(super) fn is_full(&self) -> bool {
        self.text.len() >= 1 << 17 || self.len() >= 2048
    }

    /// Removes all reads.
    pub fn clear(&mut self) {
        self.text.clear();
        self.entries.clear();
    }

    /// The name of a read.
    pub fn name(&self, read: usize) -> &[u8] {
        let entry = self.entries[read];
        &self.text[entry.name_start..entry.bases_start]
    }

    /// The bases of a read.
    pub fn bases(&self, read: usize) -> &[u8] {
        let entry = self.entries[read];
        &self.text[entry.bases_start..entry.end]
    }

    /// A read's part in its fragment.
    pub fn mate(&self, read: usize) -> Mate {
        self.entries[read].mate
    }
}
