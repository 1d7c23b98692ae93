//! Six-frame translation of a batch of reads, as one text.

use musicc_core::genome::GeneticCode;

use super::{Miss, coding};
use crate::{
    alphabet::{self, Lookup, UNKNOWN, WALL},
    kernels::{Kernel, LANES, Window},
};

/// The lane of a window that holds the codon over the read's middle base.
pub(super) const MIDDLE: usize = LANES / 2;

/// Bases kept on each side of the middle one: all that a window can hold in any frame.
const FLANK: usize = 3 * MIDDLE + 2;
/// Flags on base numbers, placed so that they survive being combined into codons.
const UNKNOWN_BASE: u8 = 0x40;
const READ_END: u8 = 0x80;
/// A read whose middle repeats with one of these periods, in this share of sixteenths, is not searched.
const PERIODS: [usize; 3] = [4, 5, 6];
const REPEAT_SIXTEENTHS: u32 = 13;

/// The translations of a batch.
#[derive(Debug)]
pub(super) struct Frames {
    /// Residue codes, with walls between reads, and a window of walls at each end.
    pub text: Vec<u8>,
    /// In the same places, the codons of the forward strand that they come from.
    pub sources: Vec<u8>,
    /// Where the middle of each frame of each searchable query is in the text.
    pub middles: Vec<u32>,
    pub queries: Vec<Query>,
    bases: Vec<u8>,
    codons: Vec<u8>,
    /// Amino acids by codon, for the forward and the reverse strand.
    tables: [Lookup; 2],
    /// Base numbers by the low six bits of their letters.
    numbers: Lookup,
}

/// A read or peptide.
#[derive(Debug, Clone, Copy)]
pub(super) struct Query {
    /// How many of the `middles` are its own.
    pub frames: usize,
    /// The whole codons of a frame.
    pub residues: usize,
    /// The score of its likeliest piece by [`coding`], if that is above 0.
    pub coding: i16,
    /// Its GC content in twentieths, if it is a read.
    pub gc: Option<u8>,
    /// The reason, if it gets no hit.
    pub otherwise: Miss,
}

impl Frames {
    pub fn new() -> Self {
        let forward = GeneticCode::Bacterial
            .amino_acids()
            .map(|letter| if letter == b'*' { WALL } else { alphabet::encode(letter) });
        let numbers = std::array::from_fn(|low| {
            musicc_core::genome::translate::base_number(64 + low as u8).unwrap_or(UNKNOWN_BASE)
        });
        Self {
            text: Vec::new(),
            sources: Vec::new(),
            middles: Vec::new(),
            queries: Vec::new(),
            bases: Vec::new(),
            codons: Vec::new(),
            tables: [forward, coding::opposite(&forward)],
            numbers,
        }
    }

    pub fn copy_peptides(&mut self, peptides: &[&[u8]]) {
        self.clear();
        for peptide in peptides {
            self.middles.push((self.text.len() + peptide.len() / 2) as u32);
            self.queries.push(Query {
                frames: 1,
                residues: peptide.len(),
                coding: 0,
                gc: None,
                otherwise: Miss::NoHit,
            });
            self.text.extend(peptide.iter().map(|&code| code.min(WALL)));
            self.text.push(WALL);
        }
        self.text.extend([WALL; LANES]);
        self.sources.clone_from(&self.text);
    }

    #[inline(always)]
    pub fn translate(&mut self, kernel: impl Kernel, reads: &[&[u8]]) {
        self.clear();
        let places = self.number_bases(kernel, reads);
        let length = self.bases.len() / 3 - LANES;
        self.codons.resize(3 * length, 0);
        let shifted = self.bases.iter().zip(&self.bases[1..]).zip(&self.bases[2..]);
        for (codon, ((&first, &second), &third)) in self.codons.iter_mut().zip(shifted) {
            *codon =
                first << 4 | second << 2 | third | (first | second) & (UNKNOWN_BASE | READ_END);
        }

        // Frame f of the forward strand starts at LANES + f × length, and the reverse frames mirror
        // them from the other end.
        self.text.resize(LANES + 6 * length + LANES, WALL);
        self.sources.resize(self.text.len(), 0);
        let (forward, reverse) = self.sources[LANES..][..6 * length].split_at_mut(3 * length);
        let (first, rest) = forward.split_at_mut(length);
        let (second, third) = rest.split_at_mut(length);
        for (((codons, first), second), third) in
            self.codons.as_chunks::<3>().0.iter().zip(first).zip(second).zip(third)
        {
            [*first, *second, *third] = *codons;
        }
        let (forward, reverse) = (forward.as_chunks::<LANES>().0, reverse.as_chunks_mut().0);
        for (forward, reverse) in forward.iter().zip(reverse.iter_mut().rev()) {
            let mut backwards = [0; LANES];
            for lane in 0..LANES {
                backwards[lane] = forward[LANES - 1 - lane];
            }
            *reverse = backwards;
        }
        let mut windows = self.text[LANES..].as_chunks_mut().0.iter_mut();
        for (strand, table) in [forward, reverse].into_iter().zip(&self.tables) {
            for (codons, window) in strand.iter().zip(&mut windows) {
                *window = residues(kernel, table, codons);
            }
        }

        for (read, &(start, middle)) in reads.iter().zip(&places) {
            let repeat = self.is_repeat(kernel, start, middle, read.len());
            let (frames, otherwise) =
                if repeat { (0, Miss::LowComplexity) } else { (6, Miss::NoHit) };
            let gc = Some(gc_twentieths(&self.bases[start..2 * middle - start + read.len() % 2]));
            self.queries.push(Query { frames, residues: read.len() / 3, coding: 0, gc, otherwise });
            if !repeat {
                // In a read of even length, each strand takes the later of the two middle bases
                // in its own direction, so a read and its reverse complement give the same result.
                let other = middle + read.len() % 2 - 1;
                let at = |codon: usize| codon % 3 * length + codon / 3;
                let forward =
                    [middle - 2, middle - 1, middle].map(|codon| (LANES + at(codon)) as u32);
                let reverse = [other - 2, other - 1, other]
                    .map(|codon| (LANES + 6 * length - 1 - at(codon)) as u32);
                self.middles.extend(forward);
                self.middles.extend(reverse);
            }
        }
    }

    fn clear(&mut self) {
        self.text.clear();
        self.text.extend([WALL; LANES]);
        self.middles.clear();
        self.queries.clear();
    }

    /// Joins the reads' central bases as numbers, and gives where each starts and has its middle.
    #[inline(always)]
    fn number_bases(&mut self, kernel: impl Kernel, reads: &[&[u8]]) -> Vec<(usize, usize)> {
        self.bases.clear();
        self.bases.extend([0; 3]);
        let mut places = Vec::with_capacity(reads.len());
        let mut ends = Vec::with_capacity(reads.len());
        for read in reads {
            let skipped = (read.len() / 2).saturating_sub(FLANK + 1);
            places.push((self.bases.len(), self.bases.len() + read.len() / 2 - skipped));
            self.bases.extend_from_slice(&read[skipped..read.len() - skipped]);
            ends.push(self.bases.len());
            self.bases.push(0);
        }
        let used = self.bases.len();
        self.bases.resize(used.next_multiple_of(3 * LANES) + 3 * LANES, 0);
        for block in self.bases.as_chunks_mut().0 {
            let numbers = kernel.look_up(&self.numbers, block);
            for lane in 0..LANES {
                block[lane] = if block[lane] & 0xc0 == 0x40 { numbers[lane] } else { UNKNOWN_BASE };
            }
        }
        self.bases[..3].fill(READ_END);
        self.bases[used..].fill(READ_END);
        ends.into_iter().for_each(|end| self.bases[end] = READ_END);
        places
    }

    #[inline(always)]
    fn is_repeat(&self, kernel: impl Kernel, start: usize, middle: usize, length: usize) -> bool {
        let first = start.max(middle.saturating_sub(MIDDLE + 3));
        let compared = length.saturating_sub(6).min(LANES) as u32;
        let mask = !u64::MAX.unbounded_shl(compared);
        let mut most = 0;
        for period in PERIODS {
            most = most.max(
                (kernel.equal(window(&self.bases, first), window(&self.bases, first + period))
                    & mask)
                    .count_ones(),
            );
        }
        16 * most > REPEAT_SIXTEENTHS * compared
    }
}

/// The share of G and C in at most 255 bases, to the nearest twentieth.
#[inline(always)]
fn gc_twentieths(bases: &[u8]) -> u8 {
    let gc = bases.iter().fold(0u8, |sum, &base| sum.wrapping_add(coding::is_gc(base)));
    ((20 * u32::from(gc) + bases.len() as u32 / 2) / bases.len().max(1) as u32) as u8
}

#[inline(always)]
fn residues(kernel: impl Kernel, table: &Lookup, codons: &Window) -> Window {
    let mut residues = kernel.look_up(table, codons);
    for lane in 0..LANES {
        let known = if codons[lane] >= UNKNOWN_BASE { UNKNOWN } else { residues[lane] };
        residues[lane] = if codons[lane] >= READ_END { WALL } else { known };
    }
    residues
}

/// The window that starts at `start` in a padded text.
#[inline(always)]
pub(super) fn window(text: &[u8], start: usize) -> &Window {
    text[start..].first_chunk().expect("the text is padded")
}

/// The lanes between the walls on either side of the middle. A wall in the middle is a stop codon,
/// which belongs to the gene before it.
#[inline(always)]
pub(super) fn open_lanes(kernel: impl Kernel, window: &Window) -> u64 {
    let walls = kernel.equal(window, &[WALL; LANES]);
    let (before, after) = (walls as u32, (walls >> MIDDLE) as u32);
    let left = !u32::MAX.unbounded_shr(before.leading_zeros());
    let right = !after & after.wrapping_sub(1);
    u64::from(right) << MIDDLE | u64::from(left)
}
