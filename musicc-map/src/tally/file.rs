//! Saved tallies and fates.
//!
//! A file is a run of little-endian 64-bit words: the signature, the format version, the
//! reference's checksum, the aligner, the content, and an XXH3 hash of all those. A tally's content
//! is the totals and each KO's sums.

use std::{
    io::{self, Write},
    path::Path,
};

use bytemuck::{cast_slice, cast_slice_mut};
use musicc_core::{Cause, Error, Result};
use xxhash_rust::xxh3::xxh3_64;

use super::{Aligner, Catalog, Tally};

const TALLY: Format = Format {
    name: "tally",
    signature: *b"musiccTL",
    version: 1,
    // Room for every possible KO.
    max_bytes: 64 << 20,
};

/// A file names its aligner by a place in this list.
const ALIGNERS: [Aligner; 6] = [
    Aligner::Own { sensitive: false, default_cutoff: false },
    Aligner::Own { sensitive: true, default_cutoff: false },
    Aligner::Own { sensitive: false, default_cutoff: true },
    Aligner::Own { sensitive: true, default_cutoff: true },
    Aligner::Other,
    Aligner::OtherWithoutIdentity,
];

/// One kind of file.
pub(super) struct Format {
    pub name: &'static str,
    pub signature: [u8; 8],
    pub version: u64,
    pub max_bytes: u64,
}

impl Format {
    pub fn write(
        &self,
        out: &mut dyn Write,
        reference: u64,
        aligner: Aligner,
        content: &[&[u64]],
    ) -> io::Result<()> {
        let aligner = ALIGNERS.iter().position(|&a| a == aligner).expect("all are listed");
        let header = [u64::from_le_bytes(self.signature), self.version, reference, aligner as u64];
        let mut bytes = Vec::new();
        for words in [&header[..]].iter().chain(content) {
            bytes.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        }
        out.write_all(&bytes)?;
        out.write_all(&xxh3_64(&bytes).to_le_bytes())
    }

    /// The aligner and the content of a file, which must be of this `catalog`.
    pub fn open(&self, bytes: &[u8], catalog: &Catalog) -> Result<(Aligner, Vec<u64>)> {
        let (name, (words, odd)) = (self.name, bytes.as_chunks::<8>());
        let foreign = || Error::new(Cause::Malformed, format!("not a musicc {name}"));
        let &[signature, version, reference, aligner, ref content @ .., hash] = words else {
            return Err(foreign());
        };
        if signature != self.signature {
            return Err(foreign());
        }
        if u64::from_le_bytes(version) != self.version {
            let message = format!("the {name} was written by another release of musicc");
            return Err(Error::new(Cause::Version, message));
        }
        if !odd.is_empty() || hash != xxh3_64(&bytes[..bytes.len() - 8]).to_le_bytes() {
            return Err(self.damaged());
        }
        if u64::from_le_bytes(reference) != catalog.checksum() {
            return Err(Error::unsuitable(format!("the {name} was made with another index")));
        }
        let aligner = ALIGNERS.get(u64::from_le_bytes(aligner) as usize);
        let content = content.iter().copied().map(u64::from_le_bytes).collect();
        Ok((*aligner.ok_or_else(|| self.damaged())?, content))
    }

    pub fn damaged(&self) -> Error {
        Error::new(Cause::Malformed, format!("the {} is truncated or damaged", self.name))
    }
}

impl Tally {
    /// Saves the tally.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let content = [cast_slice(std::slice::from_ref(&self.totals)), cast_slice(&self.kos)];
        TALLY.write(out, self.reference, self.aligner, &content)
    }

    /// Reads a saved tally, which must be of this `catalog`.
    pub fn read(path: &Path, catalog: &Catalog) -> Result<Self> {
        let bytes = musicc_core::io::read_bytes(path, TALLY.max_bytes)?;
        Self::decode(&bytes, catalog).map_err(|error| {
            Error::new(error.cause, format!("{}; map the sample again", error.message)).about(path)
        })
    }

    fn decode(bytes: &[u8], catalog: &Catalog) -> Result<Self> {
        let (aligner, sums) = TALLY.open(bytes, catalog)?;
        let mut tally = Self::new(catalog, aligner);
        let totals: &mut [u64] = cast_slice_mut(std::slice::from_mut(&mut tally.totals));
        let kos: &mut [u64] = cast_slice_mut(&mut tally.kos);
        if sums.len() != totals.len() + kos.len() {
            return Err(TALLY.damaged());
        }
        totals.iter_mut().chain(kos).zip(sums).for_each(|(sum, saved)| *sum = saved);
        Ok(tally)
    }
}

#[cfg(test)]
mod tests {
    use super::{
        super::tests::{catalog, tally},
        *,
    };

    #[test]
    fn a_saved_tally_reads_back_and_any_damage_is_noticed() {
        let tally = tally(&[vec![(300, vec![0, 2])], vec![]]);
        let mut bytes = Vec::new();
        tally.write(&mut bytes).unwrap();
        assert_eq!(Tally::decode(&bytes, &catalog()), Ok(tally));
        for at in 0..bytes.len() {
            assert!(Tally::decode(&bytes[..at], &catalog()).is_err());
            let mut damaged = bytes.clone();
            damaged[at] ^= 1;
            assert!(Tally::decode(&damaged, &catalog()).is_err());
        }
        let other = Catalog::new(Vec::new(), Vec::new());
        assert!(Tally::decode(&bytes, &other).unwrap_err().message.contains("another index"));
    }
}
