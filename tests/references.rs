//! `musicc index`, the readers of genomes and labels, and `musicc markers`.

mod copies;
mod download;
mod formats;
mod genes;
mod index;
mod index_faults;
mod index_file;
mod invented;
mod markers;
mod pools;
mod real;
mod size;
mod taxonomy;
mod tools;
