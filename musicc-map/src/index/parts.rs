//! The numbered parts of an index file, and their checksums.
//!
//! The first numbers are those of the [`Section`](super::Section)s. A new part takes the next
//! number, and a file that lacks it reads as if it were empty.

use std::borrow::Cow;

use bytemuck::cast_slice;
use rayon::prelude::*;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{Index, SECTIONS};

pub(super) const CATALOG: usize = SECTIONS;
/// What release 0.1.0 learned. Only version 1 has it, and it is never read.
pub(super) const FIRST_CALIBRATION: usize = SECTIONS + 1;
pub(super) const LINEAGES: usize = SECTIONS + 2;
pub(super) const CALIBRATION: usize = SECTIONS + 3;
pub(super) const GENE_LENGTHS: usize = SECTIONS + 4;
/// How many parts this release knows.
pub(super) const PARTS: usize = SECTIONS + 5;

/// A checksum is the XXH3 of the hashes of blocks of this size, so that all cores share the work.
pub(super) const BLOCK_BYTES: usize = 4 << 20;

/// The bytes of each part.
pub(super) fn of(index: &Index) -> [Cow<'_, [u8]>; PARTS] {
    let plain = "it holds only strings and numbers";
    std::array::from_fn(|part| match part {
        CATALOG => serde_json::to_vec(&index.catalog).expect(plain).into(),
        FIRST_CALIBRATION => Cow::default(),
        GENE_LENGTHS => Cow::Borrowed(cast_slice(&index.gene_lengths)),
        CALIBRATION => Cow::Borrowed(&index.calibration[..]),
        LINEAGES if index.lineages.is_empty() => Cow::default(),
        LINEAGES => serde_json::to_vec(&index.lineages).expect(plain).into(),
        section => Cow::Borrowed(index.sections[section].get()),
    })
}

/// An empty part changes neither of these.
pub(super) struct Checksums {
    /// Of all parts.
    pub file: u64,
    /// Of those that decide a read's hits. Tallies outlast a change to the others.
    pub reference: u64,
}

impl Checksums {
    pub fn of(parts: [&[u8]; PARTS]) -> Self {
        let (mut file, mut reference) = (Vec::new(), Vec::new());
        for (number, part) in parts.into_iter().enumerate() {
            let hash = |block| xxh3_64_with_seed(block, number as u64);
            let hashes: Vec<u64> = part.par_chunks(BLOCK_BYTES).map(hash).collect();
            file.extend(&hashes);
            if !matches!(number, LINEAGES | CALIBRATION) {
                reference.extend(&hashes);
            }
        }
        let sum = |hashes: Vec<u64>| xxh3_64(cast_slice(&hashes));
        Self { file: sum(file), reference: sum(reference) }
    }
}
