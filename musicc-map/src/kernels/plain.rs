//! The kernel for any processor, and the definition that the others are tested against.

use super::{Kernel, LANES, PairScores, Window};
use crate::{alphabet::Lookup, seeds};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Plain;

impl Kernel for Plain {
    #[inline(always)]
    fn look_up(self, table: &Lookup, keys: &Window) -> Window {
        keys.map(|key| table[usize::from(key % 64)])
    }

    #[inline(always)]
    fn equal(self, a: &Window, b: &Window) -> u64 {
        (0..LANES).fold(0, |mask, lane| mask | u64::from(a[lane] == b[lane]) << lane)
    }

    #[inline(always)]
    fn sum(self, values: &Window, lanes: u64) -> u32 {
        super::lanes(lanes).map(|lane| u32::from(values[lane])).sum()
    }

    #[inline(always)]
    fn near(self, signatures: &[u32; 16], query: u32, mask: u32, limit: u32) -> u16 {
        let is_near = |lane: usize| seeds::distance(signatures[lane], query, mask) <= limit;
        (0..16).fold(0, |near, lane| near | u16::from(is_near(lane)) << lane)
    }

    #[inline(always)]
    fn score(self, scores: &PairScores, a: &Window, b: &Window, lanes: u64) -> i32 {
        let (mut running, mut best) = (0, 0);
        for lane in lanes.trailing_zeros() as usize..LANES - lanes.leading_zeros() as usize {
            let pair = scores.square[usize::from(a[lane] % 32)][usize::from(b[lane] % 32)];
            running = 0.max(running + i32::from(pair));
            best = best.max(running);
        }
        best
    }
}
