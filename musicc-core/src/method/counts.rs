//! Methods that scale by a statistic of the counts.
//!
//! A scaling method's factors are its whole divisors, library size included, scaled to a geometric
//! mean of 1, so normalized values stay on the scale of the counts.

mod matrix;
mod total;

use super::{Evidence, Family, Fit, Method, Need};
use crate::{Result, Unit};

pub(super) const METHODS: &[&Method] = &[&total::METHOD];

/// A method that needs only counts and whose result has no unit.
const fn method(
    name: &'static str,
    summary: &'static str,
    fit: fn(&Evidence<'_>) -> Result<Fit>,
) -> Method {
    Method {
        name,
        summary,
        family: Family::Counts,
        needs: &[Need::Counts],
        unit: Unit::Unitless,
        fit,
    }
}
