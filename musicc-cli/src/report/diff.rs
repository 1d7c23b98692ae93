//! The report of `musicc diff`.
