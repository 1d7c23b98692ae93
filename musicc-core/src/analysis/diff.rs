//! Differential abundance between two groups.
