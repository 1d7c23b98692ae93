//! Saved tallies and fates.
//!
//! A file is a run of little-endian 64-bit words: the signature, the format version, the
//! reference's checksum, the aligner, the content, and an XXH3 hash of all those. A tally's content
//! is [packed](super::packed): the totals, each KO's sums, each genome's, and whether origins follow.
//! In version 1 it was the totals without symptoms, and the KOs' sums, word by word.

use std::{
    io::{self, Write},
    path::Path,
};

use bytemuck::{cast_slice, cast_slice_mut};
use musicc_core::{Cause, Error, Result};
use xxhash_rust::xxh3::xxh3_64;

use super::{
    Aligner, Catalog, Origins, Symptoms, Tally,
    packed::{Packer, Unpacker},
};

const TALLY: Format = Format {
    name: "tally",
    signature: *b"musiccTL",
    version: 2,
    // Room for the ties of a billion reads.
    max_bytes: 16 << 30,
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

    /// The version, the aligner and the content of a file, which must be of this `catalog`.
    pub fn open(&self, bytes: &[u8], catalog: &Catalog) -> Result<(u64, Aligner, Vec<u64>)> {
        let (name, (words, odd)) = (self.name, bytes.as_chunks::<8>());
        let foreign = || Error::new(Cause::Malformed, format!("not a musicc {name}"));
        let &[signature, version, reference, aligner, ref content @ .., hash] = words else {
            return Err(foreign());
        };
        if signature != self.signature {
            return Err(foreign());
        }
        let version = u64::from_le_bytes(version);
        if !(1..=self.version).contains(&version) {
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
        Ok((version, *aligner.ok_or_else(|| self.damaged())?, content))
    }

    pub fn damaged(&self) -> Error {
        Error::new(Cause::Malformed, format!("the {} is truncated or damaged", self.name))
    }
}

impl Tally {
    /// Saves the tally.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut content = Packer::default();
        content.sparse(cast_slice(std::slice::from_ref(&self.totals)));
        content.sparse(cast_slice(&self.sums.kos));
        content.sparse(cast_slice(&self.sums.genomes));
        content.number(self.has_origins().into());
        self.origins.iter().for_each(|origins| origins.pack(&mut content));
        TALLY.write(out, self.reference, self.aligner, &[&content.into_words()])
    }

    /// Reads a saved tally, which must be of this `catalog`.
    pub fn read(path: &Path, catalog: &Catalog) -> Result<Self> {
        let bytes = musicc_core::io::read_bytes(path, TALLY.max_bytes)?;
        Self::decode(&bytes, catalog).map_err(|error| {
            Error::new(error.cause, format!("{}; map the sample again", error.message)).about(path)
        })
    }

    fn decode(bytes: &[u8], catalog: &Catalog) -> Result<Self> {
        let (version, aligner, content) = TALLY.open(bytes, catalog)?;
        let mut tally = Self::new(catalog, aligner);
        tally.fill(version, &content, catalog).map(|()| tally).ok_or_else(|| TALLY.damaged())
    }

    fn fill(&mut self, version: u64, content: &[u64], catalog: &Catalog) -> Option<()> {
        let totals: &mut [u64] = cast_slice_mut(std::slice::from_mut(&mut self.totals));
        let kos: &mut [u64] = cast_slice_mut(&mut self.sums.kos);
        if version == 1 {
            let words = totals.len() - size_of::<Symptoms>() / size_of::<u64>();
            let totals = &mut totals[..words];
            let is_whole = content.len() == totals.len() + kos.len();
            totals.iter_mut().chain(kos).zip(content).for_each(|(sum, saved)| *sum = *saved);
            return is_whole.then_some(());
        }
        let mut content = Unpacker(cast_slice(content));
        content.sparse(totals)?;
        content.sparse(kos)?;
        content.sparse(cast_slice_mut(&mut self.sums.genomes))?;
        // A catalog that was itself stored has no genomes, and no use for origins.
        if let (1, Some(taxonomy)) = (content.number()?, catalog.taxonomy()) {
            let (genomes, kos) = (taxonomy.genome_count(), self.sums.kos.len());
            self.origins = Some(Origins::unpack(&mut content, genomes, kos)?);
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::{
        super::tests::{catalog, tally},
        *,
    };
    use crate::{
        tally::{Match, Weight, origins::Gatherer},
        taxonomy::{Lineages, Taxonomy},
    };

    #[test]
    fn a_saved_tally_reads_back_and_any_damage_is_noticed() {
        let genomes = [("a", 900.0), ("b", 900.0)].into_iter();
        let catalog = || catalog().with_taxonomy(Taxonomy::new(genomes.clone(), &Lineages::new()));
        let (mut tally, mut gatherer) = (tally(&[vec![(300, vec![0, 2])]]), Gatherer::default());
        for genomes in [&[1, 0][..], &[1]] {
            gatherer.add_read(Weight::READ, 0.8, genomes.iter().copied());
            let hit = Match { kos: &[0, 2], effective_length: 300.0, genome: None, identity: 0.8 };
            tally.totals.add_hits(Weight::READ, [hit].into_iter(), &mut |c| gatherer.add_credit(c));
        }
        let tally = tally.with_origins(Some(gatherer.finish()));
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
