//! The report of sweeps, replicates and case–control designs.
