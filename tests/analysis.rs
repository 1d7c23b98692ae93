//! `diff`, `pathways` and `resample`.
