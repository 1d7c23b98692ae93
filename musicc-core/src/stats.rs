//! Statistics shared by the methods, analyses and reports.
//!
//! Tests are two-sided and follow R's defaults. A result that the data cannot give is NaN.

pub mod correction;
pub mod correlation;
pub mod design;
pub mod distribution;
pub mod oglm;
pub mod rank;
pub mod regression;
pub mod student;
pub mod summary;
pub mod wilcoxon;

#[cfg(test)]
mod tests;

/// The outcome of a test.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Test {
    /// The statistic, as each test defines it.
    pub statistic: f64,
    /// The p-value.
    pub p: f64,
}

impl Test {
    /// The outcome when the data allow no test.
    pub const UNDEFINED: Self = Self { statistic: f64::NAN, p: f64::NAN };
}
