//! Self-contained HTML reports and their figures.
//!
//! All text is plain text: whatever it holds is escaped.
//!
//! ```
//! use musicc_report::{Axis, Colour, Figure, Grid, Layer, Page, Panel, significant};
//!
//! let panel = Panel::new(Axis::log("Reads"), Axis::linear("Slope").include(0.0))
//!     .layer(Layer::horizontal_rule(1.0))
//!     .layer(Layer::line([(1e4, 0.8), (1e6, 1.0)]).colour(Colour::series(0)).label("inter"));
//! let mut page = Page::new("Depth", "Two depths, one method");
//! page.verdict("Deeper is better.")
//!     .section("Slope")
//!     .figure(Figure::new("slope", "Slope against depth.", [panel]))
//!     .table(Grid::new(["Method", "Slope"]).row(["inter".to_owned(), significant(1.0, 3)]));
//! assert!(page.to_string().contains("<svg"));
//! ```

pub mod diff;
pub mod experiment;
mod format;
mod grid;
pub mod inspect;
pub mod lab;
pub mod map;
mod page;
mod plot;
pub mod resample;

pub use format::{fixed, percent, significant, thousands};
pub use grid::{Grid, GridColumns};
pub use page::Page;
pub use plot::{Axis, Colour, Figure, Layer, Panel};
