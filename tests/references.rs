//! `musicc index`, the readers of genomes and labels, and `musicc markers`.

mod formats;
mod index;
mod index_faults;
mod markers;
mod real;
