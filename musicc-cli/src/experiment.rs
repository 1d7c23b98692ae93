//! The experiment runner: plan, run each sample, merge.
