//! Synthetic genomes, communities and sequencing reads with known gene copy numbers.
