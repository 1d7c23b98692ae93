//! `musicc index`, the readers of genomes and labels, and `musicc markers`.

mod formats;
mod index;
mod markers;
mod real;
