//! Signs that reads are not clean shotgun DNA.

use std::sync::LazyLock;

use bio::alphabets::dna::revcomp;
use bytemuck::{Pod, Zeroable};
use memchr::memmem::Finder;
use xxhash_rust::xxh3::xxh3_64;

use crate::search::Hit;

/// The starts of the adapters of Illumina's TruSeq and Nextera, and of MGI's two reads.
const ADAPTERS: [&[u8]; 4] =
    [b"AGATCGGAAGAGC", b"CTGTCTCTTATAC", b"AAGTCGGAGGCCA", b"AAGTCGGATCGTA"];
/// Conserved stretches of 16S rRNA, at the primers 338F, 515F, 785F, 907R and 1391R, and of 23S rRNA,
/// at its bases 1930 and 2490.
const RIBOSOMAL: [&[u8]; 7] = [
    b"CCTACGGGAGGCAGCA",
    b"GCCAGCAGCCGCGGTA",
    b"GATTAGATACCCTGGT",
    b"AAGGAATTGACGGGGG",
    b"TGTACACACCGCCCGT",
    b"GCGAAATTCCTTGTCG",
    b"GGCACCTCGATGTCGG",
];
/// One read in this many is screened, as chosen by the bases around its middle.
const SCREENED_EVERY: u64 = 32;
const HASHED_BASES: usize = 16;

/// Counts of reads, and of the windows of long ones.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Symptoms {
    /// Those with a hit, and those of them that match closely up to a point and then not at all.
    pub hit: u64,
    pub broken: u64,
    /// Those that were screened, their bases, and those that hold an adapter or a stretch of rRNA.
    pub screened: u64,
    pub screened_bases: u64,
    pub adapters: u64,
    pub ribosomal: u64,
}

impl Symptoms {
    #[inline]
    pub fn add_hit(&mut self, hit: &Hit) {
        let [identities, aligned, compared] = [hit.identities, hit.aligned, hit.compared];
        self.hit += 1;
        self.broken += u64::from(10 * identities >= 9 * aligned && 4 * aligned < 3 * compared);
    }

    #[inline]
    pub fn screen(&mut self, bases: &[u8]) {
        let middle = bases[bases.len() / 2..].first_chunk::<HASHED_BASES>();
        // This bit is a letter's case.
        let hash = |middle: &[u8; HASHED_BASES]| xxh3_64(&middle.map(|letter| letter & !0x20));
        if middle.is_some_and(|middle| hash(middle).is_multiple_of(SCREENED_EVERY)) {
            self.add_screened(&bases.to_ascii_uppercase());
        }
    }

    #[cold]
    fn add_screened(&mut self, bases: &[u8]) {
        static FINDERS: LazyLock<[Vec<Finder<'static>>; 2]> = LazyLock::new(|| {
            let strands = RIBOSOMAL.iter().flat_map(|&motif| [motif.to_vec(), revcomp(motif)]);
            let ribosomal = strands.map(|motif| Finder::new(&motif).into_owned());
            [ADAPTERS.map(Finder::new).into(), ribosomal.collect()]
        });
        let holds =
            |motifs: &Vec<Finder<'_>>| motifs.iter().any(|motif| motif.find(bases).is_some());
        let [adapter, ribosomal] = FINDERS.each_ref().map(holds);
        self.screened += 1;
        self.screened_bases += bases.len() as u64;
        self.adapters += u64::from(adapter);
        self.ribosomal += u64::from(ribosomal);
    }
}
