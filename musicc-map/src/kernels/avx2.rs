//! The kernel for AVX2.

use std::arch::x86_64::*;

use bytemuck::cast;

use super::{Job, Kernel, PairScores, Window};
use crate::alphabet::Lookup;

/// Proof that the processor has the instructions: only [`Self::detect`] makes one.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Avx2(());

impl Avx2 {
    pub fn detect() -> Option<Self> {
        let found = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt");
        found.then_some(Self(()))
    }

    pub fn run(self, job: impl Job) {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        fn compiled(kernel: Avx2, job: impl Job) {
            job.run(kernel);
        }
        // SAFETY: `self` proves the features.
        unsafe { compiled(self, job) }
    }

    /// `table[key]` in each byte, for keys below the table's length, a multiple of 16 up to 128.
    #[inline(always)]
    fn shuffle(self, table: &[u8], mut keys: __m256i) -> __m256i {
        // SAFETY: `self` proves the features.
        unsafe {
            // A shuffle gives zero for a negative key, so a key collects from its own row and all
            // earlier ones. Differences between rows make the earlier ones cancel.
            let (mut found, mut previous) = (_mm256_setzero_si256(), _mm256_setzero_si256());
            for row in table.as_chunks::<16>().0 {
                let row = _mm256_broadcastsi128_si256(cast(*row));
                found = _mm256_xor_si256(
                    found,
                    _mm256_shuffle_epi8(_mm256_xor_si256(row, previous), keys),
                );
                (previous, keys) = (row, _mm256_sub_epi8(keys, _mm256_set1_epi8(16)));
            }
            found
        }
    }

    /// The scores of 32 pairs of residues; zero outside `lanes`.
    #[inline(always)]
    fn pair_scores(self, scores: &PairScores, a: __m256i, b: __m256i, lanes: u32) -> __m256i {
        // SAFETY: `self` proves the features.
        unsafe {
            let cells = _mm256_add_epi8(
                self.shuffle(&scores.row_starts[..32], _mm256_max_epu8(a, b)),
                _mm256_min_epu8(a, b),
            );
            let both =
                self.shuffle(&scores.triangle, _mm256_and_si256(cells, _mm256_set1_epi8(127)));
            let half = _mm256_and_si256(
                _mm256_blendv_epi8(both, _mm256_srli_epi16::<4>(both), cells),
                _mm256_set1_epi8(15),
            );
            self.keep(_mm256_sub_epi8(half, _mm256_set1_epi8(PairScores::BIAS)), lanes)
        }
    }

    /// Zeroes the bytes outside `lanes`.
    #[inline(always)]
    fn keep(self, values: __m256i, lanes: u32) -> __m256i {
        // SAFETY: `self` proves the features.
        unsafe {
            let bits = _mm256_set1_epi64x(0x8040_2010_0804_0201_u64 as i64);
            let bytes = _mm256_shuffle_epi8(
                _mm256_set1_epi32(lanes as i32),
                cast([[0u8; 8], [1; 8], [2; 8], [3; 8]]),
            );
            let inside = _mm256_cmpeq_epi8(_mm256_and_si256(bytes, bits), bits);
            _mm256_and_si256(values, inside)
        }
    }

    /// Moves 16-bit lanes up by (16 − `KEEP`) ÷ 2, filling from the top of `fill`'s lower half.
    #[inline(always)]
    fn shift<const KEEP: i32>(self, values: __m256i, fill: __m256i) -> __m256i {
        // SAFETY: `self` proves the features.
        unsafe {
            _mm256_alignr_epi8::<KEEP>(values, _mm256_permute2x128_si256::<0x02>(values, fill))
        }
    }

    /// The last 16-bit lane, in all lanes.
    #[inline(always)]
    fn last(self, values: __m256i) -> __m256i {
        // SAFETY: `self` proves the features.
        unsafe { _mm256_permute4x64_epi64::<0xff>(_mm256_shufflehi_epi16::<0xff>(values)) }
    }
}

/// The largest of 16 non-negative 16-bit values.
#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn largest(values: __m256i) -> i32 {
    let eight =
        _mm_max_epi16(_mm256_castsi256_si128(values), _mm256_extracti128_si256::<1>(values));
    !_mm_cvtsi128_si32(_mm_minpos_epu16(_mm_xor_si128(eight, _mm_set1_epi8(-1)))) & 0xffff
}

impl Kernel for Avx2 {
    #[inline(always)]
    fn look_up(self, table: &Lookup, keys: &Window) -> Window {
        let mut halves: [__m256i; 2] = cast(*keys);
        for half in &mut halves {
            // SAFETY: `self` proves the features.
            *half = self.shuffle(table, unsafe { _mm256_and_si256(*half, _mm256_set1_epi8(63)) });
        }
        cast(halves)
    }

    #[inline(always)]
    fn equal(self, a: &Window, b: &Window) -> u64 {
        let (a, b): ([__m256i; 2], [__m256i; 2]) = (cast(*a), cast(*b));
        // SAFETY: `self` proves the features.
        cast(unsafe {
            [
                _mm256_movemask_epi8(_mm256_cmpeq_epi8(a[0], b[0])),
                _mm256_movemask_epi8(_mm256_cmpeq_epi8(a[1], b[1])),
            ]
        })
    }

    #[inline(always)]
    fn sum(self, values: &Window, lanes: u64) -> u32 {
        let (values, lanes): ([__m256i; 2], [u32; 2]) = (cast(*values), cast(lanes));
        // SAFETY: `self` proves the features.
        let sums: [u64; 4] = cast(unsafe {
            let zero = _mm256_setzero_si256();
            _mm256_add_epi64(
                _mm256_sad_epu8(self.keep(values[0], lanes[0]), zero),
                _mm256_sad_epu8(self.keep(values[1], lanes[1]), zero),
            )
        });
        sums.iter().sum::<u64>() as u32
    }

    #[inline(always)]
    fn near(self, signatures: &[u32; 16], query: u32, mask: u32, limit: u32) -> u16 {
        /// How many of the two fields in four bits are not zero.
        const FIELDS: [u8; 16] = [0, 1, 1, 1, 1, 2, 2, 2, 1, 2, 2, 2, 1, 2, 2, 2];
        let (mut halves, mask): ([__m256i; 2], _) = (cast(*signatures), mask * 0b11);
        // SAFETY: `self` proves the features.
        unsafe {
            let (fields, ones) = (cast([FIELDS; 2]), _mm256_set1_epi8(1));
            let low = _mm256_set1_epi32((mask & 0x0f0f_0f0f) as i32);
            let high = _mm256_set1_epi32((mask >> 4 & 0x0f0f_0f0f) as i32);
            for half in &mut halves {
                let bits = _mm256_xor_si256(*half, _mm256_set1_epi32(query as i32));
                let in_bytes = _mm256_add_epi8(
                    _mm256_shuffle_epi8(fields, _mm256_and_si256(bits, low)),
                    _mm256_shuffle_epi8(
                        fields,
                        _mm256_and_si256(_mm256_srli_epi32::<4>(bits), high),
                    ),
                );
                *half = _mm256_maddubs_epi16(in_bytes, ones);
            }
            // Packing interleaves the two halves by fours, which the shuffle undoes.
            let distances = _mm256_maddubs_epi16(_mm256_packus_epi16(halves[0], halves[1]), ones);
            let near = _mm256_cmpgt_epi16(_mm256_set1_epi16(limit as i16 + 1), distances);
            let near =
                _mm_packs_epi16(_mm256_castsi256_si128(near), _mm256_extracti128_si256::<1>(near));
            _mm_movemask_epi8(_mm_shuffle_epi32::<0b11_01_10_00>(near)) as u16
        }
    }

    /// The method of the AVX-512 kernel, on two halves in turn.
    #[inline(always)]
    fn score(self, scores: &PairScores, a: &Window, b: &Window, lanes: u64) -> i32 {
        let (a, b, lanes): ([__m256i; 2], [__m256i; 2], [u32; 2]) =
            (cast(*a), cast(*b), cast(lanes));
        // SAFETY: `self` proves the features.
        unsafe {
            let zero = _mm256_setzero_si256();
            // The sum is counted from the lowest value so far, so that zero is the right fill.
            let (mut carried, mut best) = (zero, zero);
            for half in 0..2 {
                let pairs = self.pair_scores(scores, a[half], b[half], lanes[half]);
                let mut after_odd = _mm256_maddubs_epi16(_mm256_set1_epi8(1), pairs);
                after_odd = _mm256_add_epi16(after_odd, self.shift::<14>(after_odd, zero));
                after_odd = _mm256_add_epi16(after_odd, self.shift::<12>(after_odd, zero));
                after_odd = _mm256_add_epi16(after_odd, self.shift::<8>(after_odd, zero));
                after_odd = _mm256_add_epi16(after_odd, self.shift::<0>(after_odd, zero));
                after_odd = _mm256_add_epi16(after_odd, carried);
                let after_even = _mm256_sub_epi16(after_odd, _mm256_srai_epi16::<8>(pairs));

                let mut lowest = _mm256_min_epi16(after_even, self.shift::<14>(after_odd, zero));
                lowest = _mm256_min_epi16(lowest, self.shift::<14>(lowest, zero));
                lowest = _mm256_min_epi16(lowest, self.shift::<12>(lowest, zero));
                lowest = _mm256_min_epi16(lowest, self.shift::<8>(lowest, zero));
                lowest = _mm256_min_epi16(lowest, self.shift::<0>(lowest, zero));

                best = _mm256_max_epi16(
                    best,
                    _mm256_sub_epi16(_mm256_max_epi16(after_even, after_odd), lowest),
                );
                carried = self.last(_mm256_max_epi16(_mm256_sub_epi16(after_odd, lowest), zero));
            }
            largest(best)
        }
    }
}
