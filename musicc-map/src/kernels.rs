//! The inner loops, once for each instruction set. All versions give the same results.
#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
#[cfg(target_arch = "aarch64")]
mod neon;
mod plain;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use crate::alphabet::{CODES, Lookup, SCORES};

/// The residues that are compared in one go.
pub(crate) const LANES: usize = 64;

/// One residue for each lane.
pub(crate) type Window = [u8; LANES];

/// The operations that compilers do not vectorize well by themselves. In masks, bit i is lane i.
pub(crate) trait Kernel: Copy {
    /// `table[key % 64]` in each lane.
    fn look_up(self, table: &Lookup, keys: &Window) -> Window;
    /// The lanes in which two windows agree.
    fn equal(self, a: &Window, b: &Window) -> u64;
    /// The sum of the values in `lanes`.
    fn sum(self, values: &Window, lanes: u64) -> u32;
    /// The `signatures` within `limit` of `query`; see [`crate::seeds::distance`].
    fn near(self, signatures: &[u32; 16], query: u32, mask: u32, limit: u32) -> u16;
    /// The BLOSUM62 score of the best ungapped local alignment within `lanes`, a contiguous range.
    fn score(self, scores: &PairScores, a: &Window, b: &Window, lanes: u64) -> i32;
}

/// Work to be compiled once for each kernel. `run`, and all that it calls in its hot loops, must be
/// `#[inline(always)]` to be compiled with the kernel's instructions.
pub(crate) trait Job {
    fn run(self, kernel: impl Kernel);
}

/// A kernel that this processor can run.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Choice {
    Plain,
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(avx512::Avx512),
    #[cfg(target_arch = "aarch64")]
    Neon,
}

impl Choice {
    /// The usable kernels, from the narrowest to the widest, by name.
    pub fn available() -> Vec<(&'static str, Self)> {
        let all = [
            Some(("plain", Self::Plain)),
            #[cfg(target_arch = "x86_64")]
            avx2::Avx2::detect().map(|kernel| ("avx2", Self::Avx2(kernel))),
            #[cfg(target_arch = "x86_64")]
            avx512::Avx512::detect().map(|kernel| ("avx512", Self::Avx512(kernel))),
            #[cfg(target_arch = "aarch64")]
            Some(("neon", Self::Neon)),
        ];
        all.into_iter().flatten().collect()
    }

    /// The widest kernel, or the narrower one that the environment variable `MUSICC_SIMD` names.
    pub fn best() -> Self {
        static BEST: LazyLock<Choice> = LazyLock::new(|| {
            let (available, wanted) =
                (Choice::available(), std::env::var("MUSICC_SIMD").unwrap_or_default());
            let named = available.iter().find(|(name, _)| name.eq_ignore_ascii_case(&wanted));
            named.or(available.last()).map_or(Choice::Plain, |&(_, kernel)| kernel)
        });
        *BEST
    }

    pub fn run(self, job: impl Job) {
        match self {
            Self::Plain => job.run(plain::Plain),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(kernel) => kernel.run(job),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(kernel) => kernel.run(job),
            #[cfg(target_arch = "aarch64")]
            Self::Neon => job.run(neon::Neon),
        }
    }
}

/// BLOSUM62 in two layouts. The matrix is symmetric and its scores span 16 values, so one triangle
/// fits 128 bytes, which vectors can look up by shuffling.
#[derive(Debug, Clone)]
#[cfg_attr(not(any(target_arch = "x86_64", target_arch = "aarch64")), expect(dead_code))]
pub(crate) struct PairScores {
    square: &'static [[i8; 32]; 32],
    /// Where the row of the larger code starts in the triangle.
    row_starts: Lookup,
    /// Cell i of the triangle, plus [`Self::BIAS`]: the low half of byte i, or the high half of
    /// byte i − 128.
    triangle: [u8; 128],
}

impl PairScores {
    /// BLOSUM62's lowest score is −4.
    const BIAS: i8 = 4;

    pub fn new() -> Self {
        let (mut row_starts, mut triangle) = ([0; 64], [0; 128]);
        for high in 0..CODES {
            let start = high * (high + 1) / 2;
            row_starts[high] = start as u8;
            for (cell, score) in (start..).zip(&SCORES[high][..=high]) {
                triangle[cell % 128] |= ((score + Self::BIAS) as u8) << (cell / 128 * 4);
            }
        }
        Self { square: &SCORES, row_starts, triangle }
    }
}

/// Starts loading `slice[at]` into the cache. Any `at` is allowed.
#[inline(always)]
pub(crate) fn prefetch<T>(slice: &[T], at: usize) {
    let address = slice.as_ptr().wrapping_add(at);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: SSE is part of x86-64, and a prefetch never faults, whatever the address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch never faults, whatever the address, and changes no register or flag.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{0}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    let _ = address;
}

/// The lanes of a mask, from the lowest.
#[inline(always)]
pub(crate) fn lanes(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then_some(mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}
