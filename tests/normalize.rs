//! `normalize` and `classic`.
