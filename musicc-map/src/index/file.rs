//! The index file.
//!
//! A header, then the sections of [`Storage`], the catalog (JSON) and the calibration, each padded
//! with zeros to a multiple of 64 bytes. Numbers are little-endian.

use std::{
    fs::File,
    io::{self, Write},
    ops::Range,
    path::Path,
};

use bytemuck::{Pod, Zeroable};
use musicc_core::{Error, Result};
use rayon::prelude::*;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{
    Entry, Index, LANDMARK_SPACING, seed_table,
    storage::{self, Bytes, SECTIONS, Section, Storage},
};
use crate::kernels::LANES;

/// The version of the index format that this release writes. Any change to the layout, the residue
/// codes or the seeds needs a new one.
pub const FORMAT_VERSION: u64 = 1;

const MAGIC: [u8; 8] = *b"MUSICCIX";
const ALIGNMENT: usize = 64;
const PARTS: usize = SECTIONS + 2;

const _: () = assert!(cfg!(target_endian = "little"), "the arrays of an index are used as stored");

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    version: u64,
    checksum: u64,
    lengths: [u64; PARTS],
}

/// Calls `action` with the bytes of each part, in the order of the file.
fn with_parts<T>(index: &Index, action: impl FnOnce([&[u8]; PARTS]) -> T) -> T {
    let catalog =
        serde_json::to_vec(&index.catalog).expect("the catalog holds only strings and numbers");
    action(std::array::from_fn(|part| match index.storage.0.get(part) {
        Some(section) => section.get(),
        None if part == SECTIONS => &catalog,
        None => &index.calibration,
    }))
}

pub(super) fn checksum(index: &Index) -> u64 {
    with_parts(index, hash)
}

/// XXH3 of the hashes of each part's blocks, so that all cores share the work.
fn hash(parts: [&[u8]; PARTS]) -> u64 {
    let blocks: Vec<_> = parts
        .iter()
        .zip(0..)
        .flat_map(|(part, number)| part.chunks(4 << 20).map(move |block| (block, number)))
        .collect();
    let hashes: Vec<u64> =
        blocks.par_iter().map(|&(block, number)| xxh3_64_with_seed(block, number)).collect();
    xxh3_64(bytemuck::cast_slice(&hashes))
}

pub(super) fn write(index: &Index, out: &mut dyn Write) -> io::Result<()> {
    with_parts(index, |parts| {
        let lengths = parts.map(|part| part.len() as u64);
        let header =
            Header { magic: MAGIC, version: FORMAT_VERSION, checksum: index.checksum, lengths };
        [bytemuck::bytes_of(&header)].into_iter().chain(parts).try_for_each(|part| {
            out.write_all(part)?;
            out.write_all(&[0; ALIGNMENT][..part.len().next_multiple_of(ALIGNMENT) - part.len()])
        })
    })
}

pub(super) fn open(path: &Path) -> Result<Index> {
    let foreign = || Error::in_file(path, "not a musicc index; build one with `musicc index`");
    let damaged = |sign: &str| {
        Error::in_file(
            path,
            format!(
                "the index is damaged ({sign}); copy it again, or rebuild it with `musicc index`"
            ),
        )
    };
    let file = File::open(path).map_err(|e| Error::io(path, "open", e))?;
    if !file.metadata().is_ok_and(|metadata| metadata.is_file()) {
        return Err(foreign());
    }
    let map = storage::map(&file).map_err(|e| Error::io(path, "map into memory", e))?;
    if !map.starts_with(&MAGIC) {
        return Err(foreign());
    }
    let header: Header = bytemuck::pod_read_unaligned(
        map.get(..size_of::<Header>()).ok_or_else(|| damaged("it is truncated"))?,
    );
    if header.version != FORMAT_VERSION {
        let (found, known) = (header.version, FORMAT_VERSION);
        return Err(Error::in_file(
            path,
            format!(
                "the index has format version {found}, and this release reads version {known}; upgrade musicc, or rebuild it with `musicc index`"
            ),
        ));
    }
    let ranges = locate(&header, &map)
        .ok_or_else(|| damaged("it is truncated or does not match its header"))?;
    let parts = ranges.clone().map(|range| &map[range]);
    if hash(parts) != header.checksum {
        return Err(damaged("its checksum is wrong"));
    }
    let index = Index {
        storage: Storage(std::array::from_fn(|section| Bytes {
            map: map.clone(),
            range: ranges[section].clone(),
        })),
        catalog: serde_json::from_slice(parts[SECTIONS])
            .map_err(|_| damaged("its catalog is unreadable"))?,
        calibration: parts[SECTIONS + 1].to_vec(),
        checksum: header.checksum,
    };
    if is_consistent(&index) { Ok(index) } else { Err(damaged("its sections disagree")) }
}

/// Where each part lies, if the parts and their zero padding make up the whole file.
fn locate(header: &Header, file: &[u8]) -> Option<[Range<usize>; PARTS]> {
    let mut next = 0usize;
    let mut advance = |length: u64| {
        let range = next..next.checked_add(usize::try_from(length).ok()?)?;
        next = range.end.checked_next_multiple_of(ALIGNMENT)?;
        file.get(range.end..next)?.iter().all(|&byte| byte == 0).then_some(range)
    };
    advance(size_of::<Header>() as u64)?;
    let ranges: Vec<_> =
        header.lengths.iter().map(|&length| advance(length)).collect::<Option<_>>()?;
    ranges.try_into().ok().filter(|_| next == file.len())
}

/// Whether the sections fit together, as they might not if another program wrote the file.
fn is_consistent(index: &Index) -> bool {
    let bytes = |section: Section| index.storage.get::<u8>(section).len();
    let words = [Section::Landmarks, Section::Buckets, Section::Signatures, Section::Positions];
    if !bytes(Section::Proteins).is_multiple_of(size_of::<Entry>())
        || words.iter().any(|&section| !bytes(section).is_multiple_of(4))
    {
        return false;
    }
    let (entries, catalog) = (index.entries(), &index.catalog);
    let ([first, .., last], [0, .., seeds]) = (entries, index.storage.get::<u32>(Section::Buckets))
    else {
        return false;
    };
    let landmarks = index.storage.get::<u32>(Section::Landmarks);
    first.start as usize == LANES
        && last.start as usize + LANES == bytes(Section::Residues)
        && last.name as usize == bytes(Section::Names)
        && entries.is_sorted_by(|a, b| a.start < b.start && a.name <= b.name)
        && entries.iter().all(|entry| {
            (entry.label as usize) < catalog.labels.len()
                && (entry.genome as usize) < catalog.genomes.len()
        })
        && catalog.labels.iter().flatten().all(|&ko| (ko as usize) < catalog.kos.len())
        && landmarks.len() == bytes(Section::Residues).div_ceil(LANDMARK_SPACING)
        && landmarks.iter().all(|&protein| (protein as usize) < index.protein_count())
        && *seeds as usize * 4 == bytes(Section::Positions)
        && (*seeds as usize + seed_table::PADDING) * 4 == bytes(Section::Signatures)
}
