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
    /// Where each bucket ends in the next two arrays, packed.
    Buckets,
    /// Each seed's signature.
    Signatures,
    /// Where each seed starts among the residues, packed.
    Positions,
}

/// How many sections there are.
pub(super) const SECTIONS: usize = Section::Positions as usize + 1;

/// An array that is aligned for any type.
#[derive(Debug)]
pub(super) enum Array {
    /// Memory of its own, and how much of it is used.
    Own(MmapMut, usize),
    /// A part of a mapped file.
    #[cfg(target_os = "linux")]
    Mapped(std::sync::Arc<super::lease::Leased>, std::ops::Range<usize>),
}

impl Array {
    pub fn zeroed<T>(length: usize) -> io::Result<Self> {
        let bytes = length * size_of::<T>();
        anonymous(bytes.max(1)).map(|memory| Self::Own(memory, bytes))
    }

    // Calls in the loops over hits would keep their cache misses from overlapping.
    #[inline(always)]
    pub fn get<T: Pod>(&self) -> &[T] {
        bytemuck::cast_slice(match self {
            Self::Own(memory, bytes) => &memory[..*bytes],
            #[cfg(target_os = "linux")]
            Self::Mapped(file, range) => &file.bytes[range.clone()],
        })
    }

    /// Its values, to fill in. A mapped array has none that can change.
    pub fn get_mut<T: Pod>(&mut self) -> &mut [T] {
        match self {
            Self::Own(memory, bytes) => bytemuck::cast_slice_mut(&mut memory[..*bytes]),
            #[cfg(target_os = "linux")]
            Self::Mapped(..) => &mut [],
        }
    }
}

pub(super) fn anonymous(bytes: usize) -> io::Result<MmapMut> {
    let memory = MmapMut::map_anon(bytes)?;
    // Lookups land all over the arrays, and miss the address cache far less on huge pages.
    #[cfg(target_os = "linux")]
    let _ = memory.advise(memmap2::Advice::HugePage);
    Ok(memory)
}
