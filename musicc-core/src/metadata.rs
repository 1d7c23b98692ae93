//! What is known about each sample.
