//! The kernel for NEON, which every 64-bit ARM processor has.

use std::arch::aarch64::*;

use bytemuck::cast;

use super::{Kernel, PairScores, Window};
use crate::alphabet::Lookup;

/// For each byte, the bit that stands for it among eight.
const BITS: [u64; 2] = [0x8040_2010_0804_0201; 2];

#[derive(Debug, Clone, Copy)]
pub(crate) struct Neon;

#[inline(always)]
fn quarters(window: &Window) -> [uint8x16_t; 4] {
    cast(*window)
}

/// One bit for each of the bytes, which are all ones or all zeros.
#[inline]
#[target_feature(enable = "neon")]
fn to_mask(bytes: [uint8x16_t; 4]) -> u64 {
    let [a, b, c, d] = bytes.map(|quarter| vandq_u8(quarter, cast(BITS)));
    let fours = vpaddq_u8(vpaddq_u8(a, b), vpaddq_u8(c, d));
    vgetq_lane_u64::<0>(cast(vpaddq_u8(fours, fours)))
}

/// Zeroes the bytes of a window's `quarter` that are outside `lanes`.
#[inline]
#[target_feature(enable = "neon")]
fn keep(values: uint8x16_t, quarter: usize, lanes: u64) -> uint8x16_t {
    let own = lanes >> (16 * quarter);
    vandq_u8(
        values,
        vtstq_u8(vcombine_u8(vdup_n_u8(own as u8), vdup_n_u8((own >> 8) as u8)), cast(BITS)),
    )
}

/// The scores of 16 pairs of residues.
#[inline]
#[target_feature(enable = "neon")]
fn pair_scores(scores: &PairScores, a: uint8x16_t, b: uint8x16_t) -> uint8x16_t {
    let cells = vaddq_u8(vqtbl4q_u8(cast(scores.row_starts), vmaxq_u8(a, b)), vminq_u8(a, b));
    let [first, second]: [uint8x16x4_t; 2] = cast(scores.triangle);
    let bytes = vandq_u8(cells, vdupq_n_u8(127));
    let both = vqtbx4q_u8(vqtbl4q_u8(first, bytes), second, vsubq_u8(bytes, vdupq_n_u8(64)));
    let half =
        vbslq_u8(vcltzq_s8(cast(cells)), vshrq_n_u8::<4>(both), vandq_u8(both, vdupq_n_u8(15)));
    vsubq_u8(half, vdupq_n_u8(PairScores::BIAS as u8))
}

/// Moves the lanes up by 8 − `KEEP`, filling with zero.
#[inline]
#[target_feature(enable = "neon")]
fn shift<const KEEP: i32>(values: int16x8_t) -> int16x8_t {
    vextq_s16::<KEEP>(vdupq_n_s16(0), values)
}

impl Kernel for Neon {
    #[inline(always)]
    fn look_up(self, table: &Lookup, keys: &Window) -> Window {
        // SAFETY: NEON is part of the target.
        cast(
            quarters(keys)
                .map(|keys| unsafe { vqtbl4q_u8(cast(*table), vandq_u8(keys, vdupq_n_u8(63))) }),
        )
    }

    #[inline(always)]
    fn equal(self, a: &Window, b: &Window) -> u64 {
        let (a, b) = (quarters(a), quarters(b));
        // SAFETY: NEON is part of the target.
        unsafe { to_mask(std::array::from_fn(|quarter| vceqq_u8(a[quarter], b[quarter]))) }
    }

    #[inline(always)]
    fn sum(self, values: &Window, lanes: u64) -> u32 {
        // SAFETY: NEON is part of the target.
        unsafe {
            let add = |sums, (quarter, values)| vpadalq_u8(sums, keep(values, quarter, lanes));
            vaddvq_u16(quarters(values).into_iter().enumerate().fold(vdupq_n_u16(0), add)).into()
        }
    }

    #[inline(always)]
    fn near(self, signatures: &[u32; 16], query: u32, mask: u32, limit: u32) -> u16 {
        // SAFETY: NEON is part of the target.
        unsafe {
            let [a, b, c, d] = cast::<_, [uint32x4_t; 4]>(*signatures).map(|four| {
                let bits = veorq_u32(four, vdupq_n_u32(query));
                vcntq_u8(cast(vandq_u32(
                    vorrq_u32(bits, vshrq_n_u32::<1>(bits)),
                    vdupq_n_u32(mask),
                )))
            });
            let distances = vpaddq_u8(vpaddq_u8(a, b), vpaddq_u8(c, d));
            let near = vandq_u8(vcleq_u8(distances, vdupq_n_u8(limit as u8)), cast(BITS));
            u16::from_le_bytes([vaddv_u8(vget_low_u8(near)), vaddv_u8(vget_high_u8(near))])
        }
    }

    /// The best segment is the largest rise of the running sum above its lowest earlier value. Each
    /// 16-bit lane holds two neighbouring residues.
    #[inline(always)]
    fn score(self, scores: &PairScores, a: &Window, b: &Window, lanes: u64) -> i32 {
        // SAFETY: NEON is part of the target.
        unsafe {
            let zero = vdupq_n_s16(0);
            // The sum is counted from the lowest value so far, so that zero is the right fill.
            let (mut carried, mut best) = (zero, zero);
            for (quarter, (a, b)) in quarters(a).into_iter().zip(quarters(b)).enumerate() {
                let pairs = keep(pair_scores(scores, a, b), quarter, lanes);
                let mut after_odd = vpaddlq_s8(cast(pairs));
                after_odd = vaddq_s16(after_odd, shift::<7>(after_odd));
                after_odd = vaddq_s16(after_odd, shift::<6>(after_odd));
                after_odd = vaddq_s16(after_odd, shift::<4>(after_odd));
                after_odd = vaddq_s16(after_odd, carried);
                let after_even = vsubq_s16(after_odd, vshrq_n_s16::<8>(cast(pairs)));

                let mut lowest = vminq_s16(after_even, shift::<7>(after_odd));
                lowest = vminq_s16(lowest, shift::<7>(lowest));
                lowest = vminq_s16(lowest, shift::<6>(lowest));
                lowest = vminq_s16(lowest, shift::<4>(lowest));

                best = vmaxq_s16(best, vsubq_s16(vmaxq_s16(after_even, after_odd), lowest));
                carried = vdupq_laneq_s16::<7>(vmaxq_s16(vsubq_s16(after_odd, lowest), zero));
            }
            vmaxvq_s16(best).into()
        }
    }
}
