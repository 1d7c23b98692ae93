//! Fast translated search from metagenomic reads to KEGG ortholog copy numbers.

pub mod alphabet;
mod kernels;
mod seeds;
pub mod tune;
pub mod calibrate;
pub mod dna;
pub mod index;
pub mod input;
pub mod mapper;
pub mod search;
pub mod tabular;
pub mod tally;
