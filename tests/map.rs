//! `map` and `merge`.
