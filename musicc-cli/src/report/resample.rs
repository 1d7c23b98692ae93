//! The report of `musicc resample`.
