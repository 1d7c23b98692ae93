//! Sweeps, replicates and case–control designs.
