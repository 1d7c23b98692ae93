//! `experiment` and `score`.
