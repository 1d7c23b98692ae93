//! The kernel for AVX-512 with byte permutes: Ice Lake, Zen 4 and later.

use std::{arch::x86_64::*, mem::transmute};

use bytemuck::cast;

use super::{Job, Kernel, PairScores, Window};
use crate::alphabet::Lookup;

/// Proof that the processor has the instructions: only [`Self::detect`] makes one.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Avx512(());

impl Avx512 {
    pub fn detect() -> Option<Self> {
        let found = super::avx2::Avx2::detect().is_some()
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512vl")
            && is_x86_feature_detected!("avx512vbmi")
            && is_x86_feature_detected!("avx512vpopcntdq");
        found.then_some(Self(()))
    }

    pub fn run(self, job: impl Job) {
        #[target_feature(
            enable = "avx512bw,avx512vl,avx512vbmi,avx512vpopcntdq,bmi1,bmi2,lzcnt,popcnt"
        )]
        fn compiled(kernel: Avx512, job: impl Job) {
            job.run(kernel);
        }
        // SAFETY: `self` proves the features.
        unsafe { compiled(self, job) }
    }
}

impl Kernel for Avx512 {
    #[inline(always)]
    fn look_up(self, table: &Lookup, keys: &Window) -> Window {
        // SAFETY: `self` proves the features.
        unsafe {
            transmute::<__m512i, Window>(_mm512_permutexvar_epi8(vector(*keys), vector(*table)))
        }
    }

    #[inline(always)]
    fn equal(self, a: &Window, b: &Window) -> u64 {
        // SAFETY: `self` proves the features.
        unsafe { _mm512_cmpeq_epi8_mask(vector(*a), vector(*b)) }
    }

    #[inline(always)]
    fn sum(self, values: &Window, lanes: u64) -> u32 {
        // SAFETY: `self` proves the features.
        unsafe {
            _mm512_reduce_add_epi64(_mm512_sad_epu8(
                _mm512_maskz_mov_epi8(lanes, vector(*values)),
                _mm512_setzero_si512(),
            )) as u32
        }
    }

    #[inline(always)]
    fn near(self, signatures: &[u32; 16], query: u32, mask: u32, limit: u32) -> u16 {
        // SAFETY: `self` proves the features.
        unsafe {
            let bits = _mm512_xor_si512(vector(*signatures), _mm512_set1_epi32(query as i32));
            let positions = _mm512_and_si512(
                _mm512_or_si512(bits, _mm512_srli_epi32::<1>(bits)),
                _mm512_set1_epi32(mask as i32),
            );
            _mm512_cmple_epu32_mask(_mm512_popcnt_epi32(positions), _mm512_set1_epi32(limit as i32))
        }
    }

    /// The best segment is the largest rise of the running sum above its lowest earlier value. Each
    /// 16-bit lane holds two neighbouring residues.
    #[inline(always)]
    fn score(self, scores: &PairScores, a: &Window, b: &Window, lanes: u64) -> i32 {
        // SAFETY: `self` proves the features.
        unsafe {
            let (a, b) = (vector(*a), vector(*b));
            let cells = _mm512_add_epi8(
                _mm512_permutexvar_epi8(_mm512_max_epu8(a, b), vector(scores.row_starts)),
                _mm512_min_epu8(a, b),
            );
            let [first, second] = cast::<_, [Window; 2]>(scores.triangle).map(vector);
            let both = _mm512_permutex2var_epi8(first, cells, second);
            let half = _mm512_mask_blend_epi8(
                _mm512_movepi8_mask(cells),
                both,
                _mm512_srli_epi16::<4>(both),
            );
            let pairs = _mm512_maskz_sub_epi8(
                lanes,
                _mm512_and_si512(half, _mm512_set1_epi8(15)),
                _mm512_set1_epi8(PairScores::BIAS),
            );

            let mut after_odd = _mm512_maddubs_epi16(_mm512_set1_epi8(1), pairs);
            after_odd = _mm512_add_epi16(after_odd, self.shift_one(after_odd));
            after_odd = _mm512_add_epi16(after_odd, self.shift_pairs::<15>(after_odd));
            after_odd = _mm512_add_epi16(after_odd, self.shift_pairs::<14>(after_odd));
            after_odd = _mm512_add_epi16(after_odd, self.shift_pairs::<12>(after_odd));
            after_odd = _mm512_add_epi16(after_odd, self.shift_pairs::<8>(after_odd));
            let after_even = _mm512_sub_epi16(after_odd, _mm512_srai_epi16::<8>(pairs));

            let mut lowest = _mm512_min_epi16(after_even, self.shift_one(after_odd));
            lowest = _mm512_min_epi16(lowest, self.shift_one(lowest));
            lowest = _mm512_min_epi16(lowest, self.shift_pairs::<15>(lowest));
            lowest = _mm512_min_epi16(lowest, self.shift_pairs::<14>(lowest));
            lowest = _mm512_min_epi16(lowest, self.shift_pairs::<12>(lowest));
            lowest = _mm512_min_epi16(lowest, self.shift_pairs::<8>(lowest));

            let rise = _mm512_sub_epi16(_mm512_max_epi16(after_even, after_odd), lowest);
            super::avx2::largest(_mm256_max_epi16(
                _mm512_castsi512_si256(rise),
                _mm512_extracti64x4_epi64::<1>(rise),
            ))
        }
    }
}

impl Avx512 {
    /// Moves 16-bit lanes up by one, filling with zero.
    #[inline(always)]
    fn shift_one(self, values: __m512i) -> __m512i {
        // SAFETY: `self` proves the features.
        unsafe {
            _mm512_or_si512(
                _mm512_slli_epi32::<16>(values),
                _mm512_srli_epi32::<16>(self.shift_pairs::<15>(values)),
            )
        }
    }

    /// Moves 32-bit lanes up by 16 − `KEEP`, filling with zero.
    #[inline(always)]
    fn shift_pairs<const KEEP: i32>(self, values: __m512i) -> __m512i {
        // SAFETY: `self` proves the features.
        unsafe { _mm512_alignr_epi32::<KEEP>(values, _mm512_setzero_si512()) }
    }
}

/// Any 64 bytes as a vector.
#[inline(always)]
fn vector(bytes: impl bytemuck::Pod) -> __m512i {
    // SAFETY: the sizes are equal, and every bit pattern is a vector.
    unsafe { transmute::<Window, __m512i>(cast(bytes)) }
}
