//! Markers, co-occurring genes and gene features of a genome collection.
