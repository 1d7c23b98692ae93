//! Sums of features over sets.
