//! Sweeps, case–control designs and external commands.
