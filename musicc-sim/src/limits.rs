//! Checks of parameter ranges.

use std::{fmt::Display, ops::RangeInclusive};

use musicc_core::{Error, Result};

/// Fails unless the parameter `name` lies in `range`. NaN lies in none.
pub(crate) fn within<T: PartialOrd + Display>(
    name: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<()> {
    if range.contains(&value) {
        return Ok(());
    }
    let (least, most) = range.into_inner();
    Err(Error::invalid(format!("`{name}` is {value}; choose a value from {least} to {most}")))
}
