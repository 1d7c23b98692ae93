//! The report of `musicc inspect`.
