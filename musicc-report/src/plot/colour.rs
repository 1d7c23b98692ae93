//! Colours that stay distinct under colour blindness.

use plotters::style::{RGBColor, colors::colormaps::ViridisRGB};

/// A colour of marks or text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Colour(pub(super) RGBColor);

impl Colour {
    /// Text and axes.
    pub const INK: Self = Self::rgb(0x222222);
    /// Reference lines and whatever is only context.
    pub const GREY: Self = Self::rgb(0x8c8c8c);
    /// The one mark that must stand out.
    pub const ACCENT: Self = Self::rgb(0xd55e00);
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
        // The palest end of viridis is too faint for lines on white.
        Ramp::Sequential(0.0, 1.0).at(0.9 * share)
    }

    const fn rgb(code: u32) -> Self {
        Self(RGBColor((code >> 16) as u8, (code >> 8) as u8, code as u8))
    }

    pub(super) fn mix(self, other: Self, share: f64) -> Self {
        let blend = |a: u8, b: u8| (f64::from(a) * (1.0 - share) + f64::from(b) * share) as u8;
        let (RGBColor(r, g, b), RGBColor(to_r, to_g, to_b)) = (self.0, other.0);
        Self(RGBColor(blend(r, to_r), blend(g, to_g), blend(b, to_b)))
    }
}

/// How a heat map turns values from `low` to `high` into colours. Values beyond take the end's.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ramp {
    /// Viridis, from `low` to `high`.
    Sequential(f64, f64),
    /// Blue at `low`, white midway, red at `high`.
    Diverging(f64, f64),
}

impl Ramp {
    pub(super) fn limits(self) -> (f64, f64) {
        let (Self::Sequential(low, high) | Self::Diverging(low, high)) = self;
        (low, high)
    }

    /// The colour of a value; grey if it is missing.
    pub(super) fn of(self, value: f64) -> Colour {
        let (low, high) = self.limits();
        if value.is_nan() { Colour::rgb(0xcccccc) } else { self.at((value - low) / (high - low)) }
    }

    pub(super) fn at(self, share: f64) -> Colour {
        let share =
            if share.is_nan() { 0.5 } else { (share.clamp(0.0, 1.0) * 32.0).round() / 32.0 };
        match self {
            Self::Sequential(..) => Colour(ViridisRGB::get_color(share)),
            Self::Diverging(..) => {
                let end = Colour::rgb(if share < 0.5 { 0x2166ac } else { 0xb2182b });
                Colour::rgb(0xf7f7f7).mix(end, (2.0 * share - 1.0).abs())
            }
        }
    }
}
