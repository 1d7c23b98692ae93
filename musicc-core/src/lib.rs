//! KO tables, annotated genomes, normalization and statistics for functional metagenomics.
//!
//! [`table::read`] reads a [`Table`] in any usual format, [`method::registry`] lists the
//! normalizations, [`score`] compares them with a truth, and [`genome`] reads annotated genomes.
//! Nothing here prints: remarks come back as a [`Note`], and faults as an [`Error`].
//!
//! ```
//! use musicc_core::method::{Evidence, registry};
//! use musicc_core::{Table, Unit, markers};
//!
//! // The markers are 10 deep in one sample and 40 in the other. One more gene is 20 deep in both.
//! let mut features = vec!["K02406".to_owned()];
//! features.extend(markers::universal().iter().map(ToString::to_string));
//! let depth = |(row, sample): (usize, usize)| if row == 0 { 20.0 } else { [10.0, 40.0][sample] };
//! let values = ndarray::Array2::from_shape_fn((features.len(), 2), depth);
//! let table = Table::new(features, vec!["gut".into(), "soil".into()], values, Unit::Abundance)?;
//!
//! let evidence = Evidence { abundance: Some(&table), ..Evidence::default() };
//! let copies = registry::find("inter")?.estimate(&evidence)?.table;
//! assert_eq!(copies.values().row(0).to_vec(), [2.0, 0.5]);
//! # Ok::<(), musicc_core::Error>(())
//! ```

mod error;
pub mod genome;
pub mod host;
pub mod io;
mod ko;
pub mod markers;
pub mod metadata;
pub mod method;
mod note;
mod progress;
pub mod random;
pub mod score;
pub mod stats;
pub mod table;

pub use error::{Cause, Error, Result};
pub use ko::Ko;
pub use note::{Note, Remedy, Topic};
pub use progress::{Progress, Task, Watch};
pub use table::{Table, Unit};
