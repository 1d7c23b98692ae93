//! Reads from files.
