//! Differential abundance.
//!
//! A [`Contrast`] picks the samples and the design from metadata. A [`Study`] evens out their
//! [`Depths`] and normalizes them into [`Observations`], whose features are then tested.

mod agreement;
mod carriers;
mod choice;
mod contrast;
mod depth;
mod finding;
mod levels;
mod mapped;
mod model;
mod recovery;
pub mod scored;
mod study;
mod tables;
mod term;
mod test;
mod trend;
mod variable;

pub use agreement::{Enrichment, Overlap, enrichment, overlaps};
pub use carriers::Stratified;
pub use choice::{default_method, holds_counts};
pub use contrast::{Contrast, Request};
pub use depth::Depths;
pub use finding::{Finding, Tested, ranking};
pub use mapped::Mapped;
pub use study::{Level, Outcome, Sets, Settings, Study};
pub use term::{Kind, Term};
pub use test::{Observations, TestKind, TestOptions};
pub use trend::trend;
pub use variable::Variable;
