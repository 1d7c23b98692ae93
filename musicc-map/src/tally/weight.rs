//! Fractions of reads in fixed point.

use std::ops::{AddAssign, Range, Sub};

/// An amount of fragments: one unpaired read, or one pair, weighs 1.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Weight(u64);

impl Weight {
    /// An unpaired read. Ties of up to 16 split it exactly, and 10¹¹ reads fit in a sum.
    pub const READ: Self = Self(720_720 << 8);
    /// One read of a pair.
    pub const MATE: Self = Self(Self::READ.0 / 2);

    /// The amount in fragments.
    pub fn value(self) -> f64 {
        self.0 as f64 / Self::READ.0 as f64
    }

    /// One of `ways` equal shares, rounded down.
    pub(super) fn split(self, ways: usize) -> Self {
        if ways == 1 { self } else { Self(self.0 / ways as u64) }
    }

    /// These of `ways` near-equal shares. Adjoining parts add up exactly.
    pub(crate) fn part(self, shares: Range<usize>, ways: usize) -> Self {
        if shares.len() == ways {
            return self;
        }
        let up_to = |share: usize| self.0 * share as u64 / ways as u64;
        Self(up_to(shares.end) - up_to(shares.start))
    }

    pub(super) fn times(self, times: u64) -> Self {
        Self(self.0.saturating_mul(times))
    }

    pub(super) fn scaled(self, factor: f64) -> Self {
        Self((self.0 as f64 * factor + 0.5) as u64)
    }
}

impl AddAssign for Weight {
    fn add_assign(&mut self, other: Self) {
        self.0 = self.0.saturating_add(other.0);
    }
}

impl Sub for Weight {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}
