//! `count`.
