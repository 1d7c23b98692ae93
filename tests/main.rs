//! End-to-end tests of the binary.
//!
//! Tests marked `#[ignore]` need the real data; see `support::shared`.

mod analysis;
mod count;
mod docs;
mod experiment;
mod faults;
mod inspect;
mod lab;
mod map;
mod normalize;
mod outputs;
mod references;
mod simulate;
mod stored;
mod support;
mod tables;
