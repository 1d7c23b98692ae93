//! Hits from other aligners.
