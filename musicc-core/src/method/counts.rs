//! Methods that scale by a statistic of the counts.
//!
//! A scaling method's factors are its whole divisors, library size included, scaled to a geometric
//! mean of 1, so normalized values stay on the scale of the counts.

mod clr;
mod css;
mod gmpr;
mod matrix;
mod median;
mod memo;
mod poscounts;
mod quantile;
mod rarefy;
mod ratios;
mod rcss;
mod rle;
mod tmm;
mod tmmwsp;
mod total;
mod trim;
mod uq;

pub use self::memo::Memo;
use super::{Evidence, Family, Fit, Method, Need};
use crate::Result;

pub(super) const METHODS: &[Method] = &[
    total::METHOD,
    median::METHOD,
    uq::METHOD,
    tmm::METHOD,
    rle::METHOD,
    css::METHOD,
    rcss::METHOD,
    quantile::METHOD,
    rarefy::METHOD,
    tmmwsp::METHOD,
    poscounts::METHOD,
    gmpr::METHOD,
    clr::METHOD,
];

/// A method that needs only counts and whose result has no unit.
const fn method(
    name: &'static str,
    summary: &'static str,
    fit: fn(&Evidence<'_>) -> Result<Fit>,
) -> Method {
    Method::builtin(name, summary, Family::Counts, &[Need::Counts], fit)
}
