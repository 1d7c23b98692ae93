//! Baselines that scale by average genome size.

use super::Method;

pub(super) const METHODS: &[&Method] = &[];
