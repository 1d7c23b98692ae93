//! DNA at two bits a base, and its sampled 16-mers.
//!
//! A word holds 32 bases, the first in its lowest bits. A, C, T and G are 0 to 3, which is bits 1
//! and 2 of their letters in either case.

/// The bases in a word.
pub const WORD_BASES: usize = 32;
/// The bases in a seed.
pub const SEED_BASES: usize = 16;
/// The bits of a seed's key. The other 4 bits of its hash are zero, so one 16-mer in 16 is a seed.
pub const KEY_BITS: u32 = 28;

const LOW_BITS: u64 = 0x5555_5555_5555_5555;

/// A sampled 16-mer.
#[derive(Debug, Clone, Copy)]
pub struct Seed {
    /// The same for the 16-mer and its reverse complement, and for nothing else.
    pub key: u32,
    /// Whether the key is that of the reverse complement.
    pub is_flipped: bool,
    /// Where it starts in its sequence.
    pub offset: usize,
}

/// The stretches of a sequence that hold only A, C, G and T.
pub fn stretches(letters: &[u8]) -> impl Iterator<Item = &[u8]> {
    // Written without early exits, so that the usual, clean sequence is checked in vectors.
    let is_base = |letter: u8| {
        let upper = letter & !0x20;
        (upper == b'A') | (upper == b'C') | (upper == b'G') | (upper == b'T')
    };
    let is_clean = letters.iter().fold(true, |all, &letter| all & is_base(letter));
    let split = (!is_clean).then(|| letters.split(move |&letter| !is_base(letter)));
    is_clean.then_some(letters).into_iter().chain(split.into_iter().flatten())
}

/// How many words [`pack`] appends.
pub fn words_for(bases: usize) -> usize {
    bases / WORD_BASES + 2
}

/// Appends a clean sequence, and padding so that a [`window`] may start at any of its bases.
pub fn pack(bases: &[u8], words: &mut Vec<u64>) {
    let word = |letters: &[u8; WORD_BASES]| {
        letters.as_chunks::<8>().0.iter().rev().fold(0, |word, &eight| {
            let mut bits = (u64::from_le_bytes(eight) >> 1) & 0x0303_0303_0303_0303;
            bits = (bits | bits >> 6) & 0x000f_000f_000f_000f;
            bits = (bits | bits >> 12) & 0x0000_00ff_0000_00ff;
            word << 16 | (bits | bits >> 24) & 0xffff
        })
    };
    let (whole, rest) = bases.as_chunks();
    let mut last = [0; WORD_BASES];
    last[..rest.len()].copy_from_slice(rest);
    words.extend(whole.iter().map(word));
    words.extend([word(&last), 0]);
}

/// The 32 bases from `start`.
#[inline]
pub fn window(words: &[u64], start: usize) -> u64 {
    let at = start / WORD_BASES;
    ((u128::from(words[at + 1]) << 64 | u128::from(words[at])) >> (2 * (start % WORD_BASES))) as u64
}

#[inline]
pub fn reverse_complement(word: u64) -> u64 {
    const LOW_PAIRS: u64 = 0x3333_3333_3333_3333;
    const LOW_FOURS: u64 = 0x0f0f_0f0f_0f0f_0f0f;
    let word = (word >> 2) & LOW_PAIRS | (word & LOW_PAIRS) << 2;
    let word = (word >> 4) & LOW_FOURS | (word & LOW_FOURS) << 4;
    word.swap_bytes() ^ !LOW_BITS
}

/// The lower bit of each base in which two words differ.
#[inline]
pub fn mismatches(a: u64, b: u64) -> u64 {
    ((a ^ b) | (a ^ b) >> 1) & LOW_BITS
}

/// Visits the seeds of the packed sequence of `length` bases at the start of `words`.
///
/// Whether a 16-mer is a seed depends on it alone, so a read and a genome choose the same ones.
#[inline]
pub fn each_seed(words: &[u64], length: usize, mut visit: impl FnMut(Seed)) {
    // Both steps are one-to-one. The first keeps runs of one base from being seeds.
    let hash = |mer: u32| (mer ^ 0x5bd1_e995).wrapping_mul(0x9e37_79b1);
    let starts = (length + 1).saturating_sub(SEED_BASES);
    for block in (0..starts).step_by(SEED_BASES) {
        let forward = window(words, block);
        let reverse = reverse_complement(forward);
        let strands = |at: usize| ((forward >> (2 * at)) as u32, (reverse >> (32 - 2 * at)) as u32);
        let mut chosen = (0..SEED_BASES).fold(0_u32, |chosen, at| {
            let (mer, flipped) = strands(at);
            chosen | u32::from(hash(mer.min(flipped)) >> KEY_BITS == 0) << at
        });
        chosen &= (1 << (starts - block).min(SEED_BASES)) - 1;
        while chosen != 0 {
            let at = chosen.trailing_zeros() as usize;
            let (mer, flipped) = strands(at);
            visit(Seed {
                key: hash(mer.min(flipped)),
                is_flipped: flipped < mer,
                offset: block + at,
            });
            chosen &= chosen - 1;
        }
    }
}
