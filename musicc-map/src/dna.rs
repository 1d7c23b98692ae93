//! Assigns reads to genomes in DNA.
