//! Signs that reads are not clean shotgun DNA.

use std::sync::LazyLock;

use bio::alphabets::dna::revcomp;
use bytemuck::{Pod, Zeroable};
use memchr::memmem::Finder;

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
/// One read in this many is screened. The number is odd, so that first and second mates take turns.
const SCREENED_EVERY: usize = 41;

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

    /// Screens some of a batch's reads.
    pub fn screen(&mut self, reads: &[&[u8]]) {
        let some = reads.iter().step_by(SCREENED_EVERY);
        some.for_each(|bases| self.add_screened(&bases.to_ascii_uppercase()));
    }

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
