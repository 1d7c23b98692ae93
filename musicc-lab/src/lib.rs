//! Experiments and sweeps that score normalization methods against simulated truth.
//!
//! A [`Spec`] describes an [`experiment`], or a [`lab`] of many. A [`Runner`] says where and how to
//! run it. Both return data, and print nothing.
//!
//! Here a method of one's own, with a parameter, is scored beside a built-in one:
//!
//! ```
//! use musicc_core::method::{Fit, Method, Need};
//! use musicc_core::stats::summary::quantile;
//! use musicc_lab::{Runner, Spec, experiment};
//!
//! /// Divides each sample by a quantile of its counts above zero.
//! fn by_quantile(share: f64) -> Method {
//!     Method::new(format!("quantile-{share}"), &[Need::Counts], move |evidence| {
//!         let counts = Need::Counts.of(evidence.counts)?.values();
//!         let factors = counts.columns().into_iter().map(|sample| {
//!             quantile(&mut Vec::from_iter(sample.iter().copied().filter(|&n| n > 0.0)), share)
//!         });
//!         Ok(Fit::scaling(factors.collect()))
//!     })
//! }
//!
//! let design = "methods = ['inter']
//!     panel.synthetic = { genomes = 4, min_mb = 0.25, max_mb = 0.6 }
//!     community = { samples = 6, richness = 2 }
//!     sequencing.reads = 20_000
//!     reference.compare = false";
//! let spec = Spec::parse(design, "design.toml".as_ref())?;
//! let (folder, methods) = (tempfile::tempdir()?, [by_quantile(0.5), by_quantile(0.9)]);
//! let runner = Runner { methods: &methods, ..Runner::new(folder.path()) };
//!
//! let results = experiment::run(&spec, &runner)?.finish()?;
//! let variation = |method| results.evaluations[0].score(method).unwrap().slope_cov;
//! assert_ne!(variation("quantile-0.5"), variation("quantile-0.9"));
//! assert!(variation("inter") < 0.1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bench;
pub mod experiment;
mod inputs;
pub mod lab;
mod runner;
pub mod spec;

pub use runner::{Runner, Unfinished};
pub use spec::Spec;
