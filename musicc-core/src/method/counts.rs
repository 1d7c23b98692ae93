//! Methods that scale by a statistic of the counts.

use super::Method;

pub(super) const METHODS: &[&Method] = &[];
