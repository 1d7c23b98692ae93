//! Methods that scale by single-copy marker genes.

use super::Method;

pub(super) const METHODS: &[&Method] = &[];

/// Choices for the marker methods.
#[derive(Debug, Clone, Default)]
pub struct Settings {}
