//! `synthesize` and `simulate`.
