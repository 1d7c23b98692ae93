//! The plotting layer: a [`Figure`] is a grid of [`Panel`]s, each two [`Axis`] and some [`Layer`]s.
//!
//! Values that cannot be placed (NaN, infinite, or not positive on a log axis) are left out.

mod axis;
mod canvas;
mod colour;
mod data;
mod figure;
mod layer;
mod panel;
mod thin;

pub use axis::Axis;
pub use colour::Colour;
pub(crate) use data::Data;
pub use figure::Figure;
pub use layer::Layer;
pub use panel::Panel;

/// `(x, y)`, in data or in pixels.
type Point = (f64, f64);
