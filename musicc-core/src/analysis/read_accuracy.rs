//! How well a mapper's reads match per-read truth.
