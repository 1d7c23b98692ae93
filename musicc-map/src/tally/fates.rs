//! What the fragments of one genome become, from which any number of them can be drawn.
//!
//! A *fate* is all that one fragment adds to a tally, with its mate, its windows and its ties. A
//! sample's fragments fall on the fates by a multinomial law, so a tally that is drawn from them has
//! the means, variances and covariances of one that is mapped.

mod census;
#[cfg(test)]
mod tests;

use std::{
    collections::BTreeMap,
    io::{self, Write},
    path::Path,
};

use bytemuck::{cast_slice, try_cast_slice};
use musicc_core::{
    Result,
    random::{Stream, multinomial},
};

pub(crate) use census::Census;
pub use census::Vote;

use super::{Aligner, Catalog, Credit, IDENTITY_BINS, Tally, Totals, file::Format};

const FORMAT: Format = Format {
    name: "profile",
    signature: *b"musiccFT",
    version: Fates::FORMAT_VERSION,
    // A hundred times what the largest bacterial genome takes.
    max_bytes: 4 << 30,
};

/// The fates of one genome's fragments, and how likely each is.
#[derive(Debug, Clone, PartialEq)]
pub struct Fates {
    /// The checksum of the catalog.
    reference: u64,
    aligner: Aligner,
    /// By weight, which makes drawing quicker.
    fates: Vec<Fate>,
    /// The few ways in which fates add to a tally's totals.
    totals: Vec<Totals>,
    /// Those of each fate in turn.
    credits: Vec<Credit>,
}

#[derive(Debug, Clone, Copy, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Fate {
    /// The weight of its votes in each half of the census.
    weights: [u64; 2],
    /// Its place among the totals.
    totals: u64,
    /// How many credits it has.
    credits: u64,
}

impl Fate {
    fn weight(&self) -> f64 {
        self.weights[0] as f64 + self.weights[1] as f64
    }
}

/// Two variances of a KO's count, each summed over the KOs.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Variances {
    /// That from one sample to the next.
    pub counting: f64,
    /// That of the mean, which is the same error in every sample, since the fates come from a
    /// limited number of reads.
    pub profile: f64,
}

impl Variances {
    /// Adds those of so many `fragments`, given those of `one`.
    pub fn add(&mut self, one: Self, fragments: u64) {
        self.counting += one.counting * fragments as f64;
        self.profile += one.profile * fragments as f64 * fragments as f64;
    }

    /// The standard error of the mean, in standard deviations of counting; 0 without any count.
    pub fn ratio(self) -> f64 {
        if self.counting > 0.0 { (self.profile / self.counting).sqrt() } else { 0.0 }
    }
}

impl Fates {
    /// The version of the saved form.
    pub const FORMAT_VERSION: u64 = 2;

    /// Whether no fragment has any weight.
    pub fn is_empty(&self) -> bool {
        self.fates.is_empty()
    }

    /// What found the hits.
    pub fn aligner(&self) -> Aligner {
        self.aligner
    }

    /// Adds so many `fragments` to a tally of the same reference, at a cost that hardly depends on
    /// their number.
    pub fn draw(&self, fragments: u64, stream: &mut Stream, tally: &mut Tally) {
        assert_eq!((self.reference, self.aligner), (tally.reference, tally.aligner));
        let weights: Vec<f64> = self.fates.iter().map(Fate::weight).collect();
        let mut by_totals = vec![0; self.totals.len()];
        for ((fate, credits), times) in self.each().zip(multinomial(stream, fragments, &weights)) {
            by_totals[fate.totals as usize] += times;
            credits.iter().for_each(|credit| tally.sums.add(credit.times(times)));
        }
        for (totals, times) in self.totals.iter().zip(by_totals) {
            tally.totals.add(totals, times);
        }
    }

    /// The variances that one fragment brings.
    ///
    /// That of the mean is the squared difference between the two halves of the census. Each half
    /// is coarser than the whole, so this errs on the high side.
    pub fn variances(&self) -> Variances {
        let total: f64 = self.fates.iter().map(Fate::weight).sum();
        // For each KO, the mean count, its mean square, and the difference between the halves.
        let mut kos = BTreeMap::<u32, [f64; 3]>::new();
        for (fate, credits) in self.each() {
            let chance = fate.weight() / total;
            let lean = (fate.weights[0] as f64 - fate.weights[1] as f64) / total;
            for of_ko in credits.chunk_by(|a, b| a.ko == b.ko) {
                let count: f64 = of_ko.iter().map(|credit| credit.count.value()).sum();
                let [mean, square, difference] = kos.entry(of_ko[0].ko).or_default();
                *mean += chance * count;
                *square += chance * count * count;
                *difference += lean * count;
            }
        }
        Variances {
            counting: kos.values().map(|[mean, square, _]| square - mean * mean).sum(),
            profile: kos.values().map(|[.., difference]| difference * difference).sum(),
        }
    }

    fn each(&self) -> impl Iterator<Item = (&Fate, &[Credit])> {
        let mut end = 0;
        self.fates.iter().map(move |fate| {
            let start = end;
            end += fate.credits as usize;
            (fate, &self.credits[start..end])
        })
    }

    /// Saves them: how many words the fates and the totals take, then those, then the credits.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let (fates, totals): (&[u64], &[u64]) = (cast_slice(&self.fates), cast_slice(&self.totals));
        let sizes = [fates.len() as u64, totals.len() as u64];
        let parts = [&sizes, fates, totals, cast_slice(&self.credits)];
        FORMAT.write(out, self.reference, self.aligner, &parts)
    }

    /// Reads saved fates, which must be of this `catalog`.
    pub fn read(path: &Path, catalog: &Catalog) -> Result<Self> {
        let bytes = musicc_core::io::read_bytes(path, FORMAT.max_bytes)?;
        let (_, aligner, words) = FORMAT.open(&bytes, catalog).map_err(|e| e.about(path))?;
        Self::decode(&words, aligner, catalog).ok_or_else(|| FORMAT.damaged().about(path))
    }

    fn decode(words: &[u64], aligner: Aligner, catalog: &Catalog) -> Option<Self> {
        let (&[fates, totals], words) = words.split_first_chunk()?;
        let (fates, words) = words.split_at_checked(fates as usize)?;
        let (totals, credits) = words.split_at_checked(totals as usize)?;
        let fates: Vec<Fate> = try_cast_slice(fates).ok()?.to_vec();
        let totals: Vec<Totals> = try_cast_slice(totals).ok()?.to_vec();
        let credits: Vec<Credit> = try_cast_slice(credits).ok()?.to_vec();
        let (kos, bins) = (catalog.kos().len() as u32, IDENTITY_BINS as u32);
        let listed = fates.iter().try_fold(0, |sum, fate| fate.credits.checked_add(sum))?;
        let is_sound = listed == credits.len() as u64
            && fates.iter().all(|fate| fate.totals < totals.len() as u64)
            && credits.iter().all(|credit| credit.ko < kos && credit.bin < bins);
        is_sound.then(|| Self { reference: catalog.checksum(), aligner, fates, totals, credits })
    }
}
