//! `musicc index`, the readers of genomes and labels, and `musicc markers`.

mod formats;
mod real;
