//! The index file.
//!
//! A header, a directory, and then the [parts](super::parts) that it lists. The directory and each
//! part are padded with zeros to a multiple of 64 bytes. Numbers are little-endian.
//!
//! A mapped file that someone overwrites changes under the search, or ends the process with a signal. So
//! it is mapped only under a lease, which tells of that in time, and is otherwise copied.

use std::{
    fs::File,
    io::{self, ErrorKind, Write},
    ops::Range,
    os::unix::fs::FileExt,
    path::{Path, PathBuf},
};

use bytemuck::{Pod, Zeroable, bytes_of, bytes_of_mut, cast_slice, cast_slice_mut, try_cast_slice};
use musicc_core::{Cause, Error, Result};
use rayon::prelude::*;

use super::{
    Array, Index, check,
    parts::{self, BLOCK_BYTES, Checksums, PARTS},
    version_1,
};

/// The version of the index format that this release writes. Any change to a part's layout, the
/// residue codes or the seeds needs a new one.
pub const FORMAT_VERSION: u64 = 2;

const MAGIC: [u8; 8] = *b"MUSICCIX";
/// A cache line.
const ALIGNMENT: usize = 64;
/// In place of a directory, version 1 has the lengths of this many first parts.
const PARTS_OF_VERSION_1: usize = 9;
/// More parts than any release will list.
const MAX_PARTS: u64 = 1024;

const _: () = assert!(cfg!(target_endian = "little"), "the arrays of an index are used as stored");

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    version: u64,
    checksum: u64,
}

/// One entry of the directory, which starts with their count and is sorted by number.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Listed {
    number: u64,
    length: u64,
}

pub(super) fn checksums(index: &Index) -> Checksums {
    Checksums::of(parts::of(index).each_ref().map(|part| &**part))
}

pub(super) fn write(index: &Index, out: &mut dyn Write) -> io::Result<()> {
    let parts = parts::of(index);
    let listed = parts.iter().zip(0..).filter(|(part, _)| !part.is_empty());
    let directory: Vec<_> =
        listed.map(|(part, number)| Listed { number, length: part.len() as u64 }).collect();
    let header = Header { magic: MAGIC, version: FORMAT_VERSION, checksum: checksums(index).file };
    let count = directory.len() as u64;
    let head = [bytes_of(&header), bytes_of(&count), cast_slice(&directory)].concat();
    [&head[..]].into_iter().chain(parts.iter().map(|part| &**part)).try_for_each(|part| {
        out.write_all(part)?;
        out.write_all(padding(part.len()))
    })
}

pub(super) fn size(index: &Index) -> u64 {
    let lengths = parts::of(index).map(|part| part.len());
    let listed = lengths.iter().filter(|&&length| length > 0).count();
    let head = size_of::<Header>() + size_of::<u64>() + listed * size_of::<Listed>();
    lengths.into_iter().chain([head]).map(|length| length.next_multiple_of(ALIGNMENT) as u64).sum()
}

/// Whether `path` is a file that starts as an index does.
pub(super) fn is_index(path: &Path) -> bool {
    let mut start = [0; MAGIC.len()];
    path.is_file()
        && File::open(path).and_then(|file| file.read_exact_at(&mut start, 0)).is_ok()
        && start == MAGIC
}

fn padding(length: usize) -> &'static [u8] {
    &[0; ALIGNMENT][..length.next_multiple_of(ALIGNMENT) - length]
}

pub(super) fn open(path: &Path) -> Result<Index> {
    let file = File::open(path).map_err(|e| Error::io(path, "open", e))?;
    #[cfg(target_os = "linux")]
    let mapped = super::lease::Leased::map(&file).ok();
    let mut source = Source { path: path.to_owned(), file, checksum: 0 };
    let Header { version, checksum, .. } = source.header()?;
    source.checksum = checksum;
    let (directory, mut offset) = source.directory(version)?;
    let mut places = [const { 0..0 }; PARTS];
    for Listed { number, length } in directory {
        places[number as usize] = offset..offset + length as usize;
        offset = source.skip_padding(offset + length as usize)?;
    }
    let part = |place: Range<usize>| {
        #[cfg(target_os = "linux")]
        if let Some(file) = mapped.clone() {
            return Ok(Array::Mapped(file, place));
        }
        source.copy(place.start, place.len())
    };
    let parts = places.into_iter().map(part).collect::<Result<Vec<_>>>()?;
    let parts: [Array; PARTS] = parts.try_into().expect("each part was read");
    let Checksums { file, reference } = Checksums::of(parts.each_ref().map(Array::get));
    if file != checksum {
        return Err(source.damaged("its checksum is wrong"));
    }
    let [sections @ .., catalog, _, lineages, calibration, gene_lengths] = parts;
    let catalog = serde_json::from_slice(catalog.get())
        .map_err(|_| source.damaged("its catalog is unreadable"))?;
    if version == 1 {
        let proteomes = version_1::proteomes(&sections, &catalog);
        let proteomes = proteomes.ok_or_else(|| source.damaged("its proteins are inconsistent"))?;
        let mut index = Index::build_within(proteomes, Default::default(), u64::MAX)
            .map_err(|error| error.about(path))?;
        // Its tallies count each protein as a whole gene.
        index.gene_lengths.clear();
        index.catalog.first_checksum = Some(reference);
        return Ok(Index { source: Some(source), ..index });
    }
    let lineages = match lineages.get() {
        [] => Default::default(),
        json => serde_json::from_slice(json)
            .map_err(|_| source.damaged("its lineages are unreadable"))?,
    };
    let gene_lengths = try_cast_slice(gene_lengths.get::<u8>())
        .map_err(|_| source.damaged("its gene lengths are unreadable"))?;
    let index = Index {
        gene_lengths: gene_lengths.to_vec(),
        calibration: calibration.get().to_vec(),
        lineages,
        checksum: reference,
        ..Index::new(sections, catalog)
    };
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
    /// As its header had it when it was opened.
    checksum: u64,
}

impl Source {
    pub fn check_unchanged(&self) -> Result<()> {
        let (mut header, checksum) = (Header::zeroed(), self.checksum);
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

    fn size(&self) -> u64 {
        self.file.metadata().ok().filter(|it| it.is_file()).map_or(0, |it| it.len())
    }

    /// The header, if it is of a format that this release reads.
    fn header(&self) -> Result<Header> {
        let mut header = Header::zeroed();
        let present = self.size().min(size_of::<Header>() as u64) as usize;
        self.read(&mut bytes_of_mut(&mut header)[..present], 0)?;
        let Header { magic, version, .. } = header;
        if magic != MAGIC {
            Err(Error::in_file(&self.path, "not a musicc index; build one with `musicc index`"))
        } else if present < size_of::<Header>() {
            Err(self.truncated())
        } else if !(1..=FORMAT_VERSION).contains(&version) {
            Err(self.newer(&format!(
                "format version {version}, and this release reads up to version {FORMAT_VERSION}"
            )))
        } else {
            Ok(header)
        }
    }

    /// The parts, if they account for the file's size, and where the first starts.
    fn directory(&self, version: u64) -> Result<(Vec<Listed>, usize)> {
        let (size, mut end) = (self.size(), size_of::<Header>());
        let mut words = |count: usize| {
            let (mut words, start) = (vec![0u64; count], end);
            end += size_of_val(&words[..]);
            if end as u64 > size {
                return Err(self.truncated());
            }
            self.read(cast_slice_mut(&mut words), start).map(|()| words)
        };
        let directory: Vec<Listed> = if version == 1 {
            let lengths = words(PARTS_OF_VERSION_1)?.into_iter();
            lengths.zip(0..).map(|(length, number)| Listed { number, length }).collect()
        } else {
            let count = words(1)?[0].min(MAX_PARTS);
            cast_slice(&words(2 * count as usize)?).to_vec()
        };
        let lengths = directory.iter().map(|part| part.length).chain([end as u64]);
        let padded = |length: u64| u128::from(length).next_multiple_of(ALIGNMENT as u128);
        if lengths.map(padded).sum::<u128>() != size.into()
            || !directory.is_sorted_by(|a, b| a.number < b.number)
        {
            Err(self.truncated())
        } else if directory.iter().any(|part| part.number >= PARTS as u64) {
            Err(self.newer("a part that this release does not know"))
        } else {
            Ok((directory, self.skip_padding(end)?))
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

    fn newer(&self, sign: &str) -> Error {
        let message =
            format!("the index has {sign}; upgrade musicc, or rebuild it with `musicc index`");
        Error::new(Cause::Version, message).about(&self.path)
    }

    fn truncated(&self) -> Error {
        self.damaged("it is truncated or does not match its header")
    }

    fn damaged(&self, sign: &str) -> Error {
        let remedy = "copy it again, or rebuild it with `musicc index`";
        Error::in_file(&self.path, format!("the index is damaged ({sign}); {remedy}"))
    }
}
