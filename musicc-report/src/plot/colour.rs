//! Colours that stay distinct under colour blindness.

use std::fmt;

mod methods;

/// A colour of marks or text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Colour([u8; 3]);

impl Colour {
    /// Text and axes.
    pub const INK: Self = Self::rgb(0x222222);
    /// Reference lines and whatever is only context.
    pub const GREY: Self = Self::rgb(0x8c8c8c);
    /// The one mark that must stand out.
    pub const ACCENT: Self = Self::rgb(0xd55e00);
    /// What is unknown.
    pub(crate) const MISSING: Self = Self::rgb(0xcccccc);
    pub(super) const FAINT: Self = Self::rgb(0xebebeb);
    pub(super) const WHITE: Self = Self::rgb(0xffffff);

    /// The colour of the `index`th group: Okabe and Ito's palette, then Tol's; it repeats after 12.
    pub const fn series(index: usize) -> Self {
        const PALETTE: [u32; 12] = [
            0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00, 0x332288, 0x999933,
            0x882255, 0x222222, 0x44aa99, 0x8c8c8c,
        ];
        Self::rgb(PALETTE[index % PALETTE.len()])
    }

    /// The colour at `share` (0 to 1) of an ordered scale, for many or ordered groups.
    pub fn gradient(share: f64) -> Self {
        /// Evenly spaced colours of the viridis scale.
        const VIRIDIS: [u32; 8] =
            [0x440154, 0x46327f, 0x365c8d, 0x277f8f, 0x1fa288, 0x4ac26e, 0xa0db39, 0xfee825];
        // The palest end is too faint for lines on white.
        let place = stepped(0.9 * share) * (VIRIDIS.len() - 1) as f64;
        let [from, to] = [place.floor(), place.ceil()].map(|at| Self::rgb(VIRIDIS[at as usize]));
        Self(from.blend(to, place.fract()).map(|level| level.round() as u8))
    }

    /// The colour of a heat map at `share`: blue at 0, white midway, red at 1.
    pub(super) fn heat(share: f64) -> Self {
        let share = stepped(share);
        let end = Self::rgb(if share < 0.5 { 0x2166ac } else { 0xb2182b });
        Self::rgb(0xf7f7f7).mix(end, (2.0 * share - 1.0).abs())
    }

    const fn rgb(code: u32) -> Self {
        Self([(code >> 16) as u8, (code >> 8) as u8, code as u8])
    }

    pub(super) fn mix(self, other: Self, share: f64) -> Self {
        Self(self.blend(other, share).map(|level| level as u8))
    }

    fn blend(self, other: Self, share: f64) -> [f64; 3] {
        std::array::from_fn(|i| {
            f64::from(self.0[i]) * (1.0 - share) + f64::from(other.0[i]) * share
        })
    }
}

/// The nearest of 33 steps from 0 to 1, which is more than the eye tells apart.
fn stepped(share: f64) -> f64 {
    if share.is_nan() { 0.5 } else { (share.clamp(0.0, 1.0) * 32.0).round() / 32.0 }
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(f, "#{red:02X}{green:02X}{blue:02X}")
    }
}
