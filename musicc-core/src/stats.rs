//! Statistics shared by the methods, analyses and reports.
//!
//! Tests are two-sided and follow R's defaults. A result that the data cannot give is NaN.

pub mod correction;
pub mod correlation;
pub mod design;
pub mod distribution;
pub mod fisher;
pub mod linear;
pub mod moderation;
pub mod oglm;
pub mod rank;
pub mod regression;
pub mod sort;
pub mod student;
pub mod summary;
pub mod wilcoxon;

#[cfg(test)]
mod tests;

/// The lower end of `range` after halving it `steps` times towards where `is_below` turns false.
pub fn bisect(range: (f64, f64), steps: usize, is_below: impl Fn(f64) -> bool) -> f64 {
    let halve = |(low, high): (f64, f64), _| {
        let middle = low.midpoint(high);
        if is_below(middle) { (middle, high) } else { (low, middle) }
    };
    (0..steps).fold(range, halve).0
}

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
