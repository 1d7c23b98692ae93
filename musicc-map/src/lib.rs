//! Fast translated search from metagenomic reads to KEGG ortholog copy numbers.

pub mod alphabet;
pub mod calibrate;
pub mod dna;
pub mod index;
pub mod input;
mod kernels;
pub mod mapper;
pub mod search;
mod seeds;
pub mod tabular;
pub mod tally;
