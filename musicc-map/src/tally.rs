//! One sample's sums.
