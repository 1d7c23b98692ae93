//! The large arrays of an index.

use std::io;

use bytemuck::Pod;
use memmap2::MmapMut;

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

/// An array in memory of its own, which is aligned for any type.
#[derive(Debug)]
pub(super) struct Array {
    memory: MmapMut,
    bytes: usize,
}

impl Array {
    pub fn zeroed<T>(length: usize) -> io::Result<Self> {
        let bytes = length * size_of::<T>();
        let memory = MmapMut::map_anon(bytes.max(1))?;
        // Lookups land all over the arrays, and miss the address cache far less on huge pages.
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        Ok(Self { memory, bytes })
    }

    #[inline]
    pub fn get<T: Pod>(&self) -> &[T] {
        bytemuck::cast_slice(&self.memory[..self.bytes])
    }

    pub fn get_mut<T: Pod>(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.memory[..self.bytes])
    }
}
