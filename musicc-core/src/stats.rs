//! Statistics shared by the methods, analyses and reports.

pub mod summary;
