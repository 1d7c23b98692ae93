//! Experiments and sweeps that score normalization methods against simulated truth.

pub mod experiment;
pub mod lab;
pub mod spec;
