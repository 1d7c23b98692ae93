//! Pathways and other sets of features.
