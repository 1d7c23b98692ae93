//! The index file.
//!
//! A header, then each `Section`, the catalog (JSON) and the calibration, each padded with zeros to
//! a multiple of 64 bytes. Numbers are little-endian.
//!
//! The file is read and not mapped: a mapped file that someone overwrites changes under the search,
//! or ends the process with a signal.

use std::{
    fs::File,
    io::{self, ErrorKind, Write},
    os::unix::fs::FileExt,
    path::{Path, PathBuf},
};

use bytemuck::{Pod, Zeroable, bytes_of_mut, cast_slice};
use musicc_core::{Cause, Error, Result};
use rayon::prelude::*;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{Array, Index, SECTIONS, check};

/// The version of the index format that this release writes. Any change to the layout, the residue
/// codes or the seeds needs a new one.
pub const FORMAT_VERSION: u64 = 1;

const MAGIC: [u8; 8] = *b"MUSICCIX";
/// A cache line.
const ALIGNMENT: usize = 64;
/// The sections, the catalog and the calibration.
const PARTS: usize = SECTIONS + 2;
/// The checksum is the XXH3 of the hashes of blocks of this size, so that all cores share the work.
const BLOCK_BYTES: usize = 4 << 20;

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
    action(std::array::from_fn(|part| match index.sections.get(part) {
        Some(section) => section.get(),
        None if part == SECTIONS => &catalog,
        None => &index.calibration,
    }))
}

pub(super) fn checksum(index: &Index) -> u64 {
    let hashes: Vec<u64> = with_parts(index, |parts| {
        let hash = |(number, part): (usize, &[u8])| -> Vec<u64> {
            part.par_chunks(BLOCK_BYTES)
                .map(|block| xxh3_64_with_seed(block, number as u64))
                .collect()
        };
        parts.into_iter().enumerate().flat_map(hash).collect()
    });
    xxh3_64(cast_slice(&hashes))
}

pub(super) fn write(index: &Index, out: &mut dyn Write) -> io::Result<()> {
    with_parts(index, |parts| {
        let lengths = parts.map(|part| part.len() as u64);
        let header =
            Header { magic: MAGIC, version: FORMAT_VERSION, checksum: index.checksum, lengths };
        [bytemuck::bytes_of(&header)].into_iter().chain(parts).try_for_each(|part| {
            out.write_all(part)?;
            out.write_all(padding(part.len()))
        })
    })
}

fn padding(length: usize) -> &'static [u8] {
    &[0; ALIGNMENT][..length.next_multiple_of(ALIGNMENT) - length]
}

pub(super) fn open(path: &Path) -> Result<Index> {
    let file = File::open(path).map_err(|e| Error::io(path, "open", e))?;
    #[cfg(target_os = "linux")]
    let mapped = super::lease::Leased::map(&file).ok();
    let source = Source { path: path.to_owned(), file };
    let Header { checksum, lengths, .. } = source.header()?;
    let mut offset = source.skip_padding(size_of::<Header>())?;
    let (mut parts, mut hashes) = (Vec::new(), Vec::new());
    for (length, number) in lengths.map(|length| length as usize).into_iter().zip(0..) {
        #[cfg(target_os = "linux")]
        let part = mapped.clone().map(|file| Array::Mapped(file, offset..offset + length));
        #[cfg(not(target_os = "linux"))]
        let part = None;
        let part = part.map_or_else(|| source.copy(offset, length), Ok)?;
        let blocks = part.get().par_chunks(BLOCK_BYTES);
        hashes.par_extend(blocks.map(|block| xxh3_64_with_seed(block, number)));
        offset = source.skip_padding(offset + length)?;
        parts.push(part);
    }
    if xxh3_64(cast_slice(&hashes)) != checksum {
        return Err(source.damaged("its checksum is wrong"));
    }
    let [sections @ .., catalog, calibration]: [Array; PARTS] =
        parts.try_into().expect("each part was read");
    let catalog = serde_json::from_slice(catalog.get())
        .map_err(|_| source.damaged("its catalog is unreadable"))?;
    let calibration = calibration.get().to_vec();
    let index = Index { sections, catalog, calibration, checksum, source: None };
    match check::faulty_part(&index) {
        Some(part) => Err(source.damaged(&format!("its {part} are inconsistent"))),
        None => Ok(Index { source: Some(source), ..index }),
    }
}

/// An open index file.
#[derive(Debug)]
pub(super) struct Source {
    pub path: PathBuf,
    file: File,
}

impl Source {
    pub fn check_holds(&self, checksum: u64) -> Result<()> {
        let mut header = Header::zeroed();
        let read = self.file.read_exact_at(bytes_of_mut(&mut header), 0);
        // Other failures are no sign of a change: NFS drops a file that another was renamed over.
        if read
            .map_or_else(|e| e.kind() == ErrorKind::UnexpectedEof, |()| header.checksum != checksum)
        {
            let message = "the index changed while it was in use; run the command again";
            return Err(Error::new(Cause::InUse, message).about(&self.path));
        }
        Ok(())
    }

    /// The header, if it is of this format and accounts for the file's size.
    fn header(&self) -> Result<Header> {
        let size = self.file.metadata().ok().filter(|it| it.is_file()).map_or(0, |it| it.len());
        let mut header = Header::zeroed();
        let present = size.min(size_of::<Header>() as u64) as usize;
        self.read(&mut bytes_of_mut(&mut header)[..present], 0)?;
        let Header { magic, version, lengths, .. } = header;
        let padded = |length: u64| u128::from(length).next_multiple_of(ALIGNMENT as u128);
        let stated = padded(size_of::<Header>() as u64) + lengths.map(padded).iter().sum::<u128>();
        if magic != MAGIC {
            Err(Error::in_file(&self.path, "not a musicc index; build one with `musicc index`"))
        } else if version != FORMAT_VERSION && present == size_of::<Header>() {
            let message = format!(
                "the index has format version {version}, and this release reads version {FORMAT_VERSION}; upgrade musicc, or rebuild it with `musicc index`"
            );
            Err(Error::new(Cause::Version, message).about(&self.path))
        } else if stated != size.into() {
            Err(self.damaged("it is truncated or does not match its header"))
        } else {
            Ok(header)
        }
    }

    /// A part in memory of its own, for a file that cannot be mapped safely.
    fn copy(&self, offset: usize, length: usize) -> Result<Array> {
        let mut part =
            Array::zeroed::<u8>(length).map_err(|e| Error::io(&self.path, "hold in memory", e))?;
        let blocks = part.get_mut().par_chunks_mut(BLOCK_BYTES).enumerate();
        blocks
            .try_for_each(|(at, block)| self.read(block, offset + at * BLOCK_BYTES))
            .map(|()| part)
    }

    /// Where the part after the one that ends at `end` starts.
    fn skip_padding(&self, end: usize) -> Result<usize> {
        let mut found = padding(end).to_vec();
        self.read(&mut found, end)?;
        let is_zero = found == padding(end);
        is_zero.then_some(end + found.len()).ok_or_else(|| self.damaged("its padding is not zero"))
    }

    fn read(&self, bytes: &mut [u8], offset: usize) -> Result<()> {
        self.file.read_exact_at(bytes, offset as u64).map_err(|e| match e.kind() {
            ErrorKind::UnexpectedEof => {
                self.damaged("it shrank as it was read").because(Cause::InUse)
            }
            _ => Error::io(&self.path, "read", e),
        })
    }

    fn damaged(&self, sign: &str) -> Error {
        let remedy = "copy it again, or rebuild it with `musicc index`";
        Error::in_file(&self.path, format!("the index is damaged ({sign}); {remedy}"))
    }
}
