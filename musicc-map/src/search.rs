//! Translated search.
