//! The large arrays of an index, built in memory or mapped from a file.
#![allow(unsafe_code)]

use std::{fs::File, io, ops::Range, sync::Arc};

use bytemuck::Pod;
use memmap2::{Mmap, MmapMut};

/// The arrays, in the order of the file.
#[derive(Debug, Clone, Copy)]
pub(super) enum Section {
    /// Residue codes, as bytes.
    Residues,
    /// One `Entry` for each protein.
    Proteins,
    /// The proteins' ids, joined.
    Names,
    /// The protein at every `LANDMARK_SPACING`th residue.
    Landmarks,
    /// Where each bucket starts in the next two arrays.
    Buckets,
    /// Each seed's signature.
    Signatures,
    /// Where each seed starts among the residues.
    Positions,
}

/// How many sections there are.
pub(super) const SECTIONS: usize = Section::Positions as usize + 1;

/// Each section's bytes.
#[derive(Debug)]
pub(super) struct Storage(pub [Bytes; SECTIONS]);

impl Storage {
    #[inline]
    pub fn get<T: Pod>(&self, section: Section) -> &[T] {
        bytemuck::cast_slice(self.0[section as usize].get())
    }
}

/// A stretch of mapped memory.
#[derive(Debug)]
pub(super) struct Bytes {
    pub map: Arc<Mmap>,
    pub range: Range<usize>,
}

impl Bytes {
    #[inline]
    pub fn get(&self) -> &[u8] {
        &self.map[self.range.clone()]
    }
}

/// A zeroed array under construction.
pub(super) struct Array<T> {
    map: MmapMut,
    length: usize,
    item: std::marker::PhantomData<T>,
}

impl<T: Pod> Array<T> {
    pub fn zeroed(length: usize) -> io::Result<Self> {
        let map = MmapMut::map_anon((length * size_of::<T>()).max(1))?;
        // Lookups land all over the arrays, and miss the address cache far less on huge pages.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Ok(Self { map, length, item: std::marker::PhantomData })
    }

    pub fn get_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.map[..self.length * size_of::<T>()])
    }

    pub fn finish(self) -> io::Result<Bytes> {
        Ok(Bytes {
            range: 0..self.length * size_of::<T>(),
            map: Arc::new(self.map.make_read_only()?),
        })
    }
}

/// Maps a whole file.
pub(super) fn map(file: &File) -> io::Result<Arc<Mmap>> {
    // SAFETY: the mapping is sound while no one changes the file. musicc never does: it replaces an
    // index by renaming, which leaves the mapped file as it is.
    let map = unsafe { Mmap::map(file) }?;
    #[cfg(target_os = "linux")]
    let _ = map.advise(memmap2::Advice::HugePage);
    Ok(Arc::new(map))
}
