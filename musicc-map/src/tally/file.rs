//! Saved tallies.
//!
//! A file is a run of little-endian 64-bit words: the signature, the format version, the
//! reference's checksum, the aligner, the totals, each KO's sums, and an XXH3 hash of all those.

use std::{
    io::{self, Write},
    path::Path,
};

use bytemuck::{cast_slice, cast_slice_mut};
use musicc_core::{Cause, Error, Result};
use xxhash_rust::xxh3::xxh3_64;

use super::{Aligner, Catalog, Tally};

const SIGNATURE: u64 = u64::from_le_bytes(*b"musiccTL");
const FORMAT_VERSION: u64 = 1;
/// Room for every possible KO.
const MAX_BYTES: u64 = 64 << 20;

/// A file names its aligner by a place in this list.
const ALIGNERS: [Aligner; 6] = [
    Aligner::Own { sensitive: false, default_cutoff: false },
    Aligner::Own { sensitive: true, default_cutoff: false },
    Aligner::Own { sensitive: false, default_cutoff: true },
    Aligner::Own { sensitive: true, default_cutoff: true },
    Aligner::Other,
    Aligner::OtherWithoutIdentity,
];

impl Tally {
    /// Saves the tally.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let aligner = ALIGNERS.iter().position(|&a| a == self.aligner).expect("all are listed");
        let header = [SIGNATURE, FORMAT_VERSION, self.reference, aligner as u64];
        let totals = [self.totals];
        let mut bytes = Vec::new();
        for words in [&header[..], cast_slice(&totals), cast_slice(&self.kos)] {
            bytes.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        }
        out.write_all(&bytes)?;
        out.write_all(&xxh3_64(&bytes).to_le_bytes())
    }

    /// Reads a saved tally, which must be of this `catalog`.
    pub fn read(path: &Path, catalog: &Catalog) -> Result<Self> {
        let bytes = musicc_core::io::read_bytes(path, MAX_BYTES)?;
        Self::decode(&bytes, catalog).map_err(|(cause, fault)| {
            Error::new(cause, format!("{fault}; map the sample again")).about(path)
        })
    }

    fn decode(bytes: &[u8], catalog: &Catalog) -> Result<Self, (Cause, &'static str)> {
        const DAMAGED: (Cause, &str) = (Cause::Malformed, "the tally is truncated or damaged");
        let (words, odd) = bytes.as_chunks();
        let words: Vec<u64> = words.iter().copied().map(u64::from_le_bytes).collect();
        let &[SIGNATURE, version, reference, aligner, ref sums @ .., hash] = &words[..] else {
            return Err((Cause::Malformed, "not a musicc tally"));
        };
        if version != FORMAT_VERSION {
            return Err((Cause::Version, "the tally was written by another release of musicc"));
        }
        if !odd.is_empty() || hash != xxh3_64(&bytes[..bytes.len() - 8]) {
            return Err(DAMAGED);
        }
        if reference != catalog.checksum() {
            return Err((Cause::Unsuitable, "the tally was made with another index"));
        }
        let aligner = *ALIGNERS.get(aligner as usize).ok_or(DAMAGED)?;
        let mut tally = Self::new(catalog, aligner);
        let totals: &mut [u64] = cast_slice_mut(std::slice::from_mut(&mut tally.totals));
        let kos: &mut [u64] = cast_slice_mut(&mut tally.kos);
        if sums.len() != totals.len() + kos.len() {
            return Err(DAMAGED);
        }
        totals.iter_mut().chain(kos).zip(sums).for_each(|(sum, saved)| *sum = *saved);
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
        assert!(Tally::decode(&bytes, &other).unwrap_err().1.contains("another index"));
    }
}
