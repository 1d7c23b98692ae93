//! The flagellar assembly pathway, the invariant of the MUSiCC paper's simulation.

use crate::Ko;

/// The pathway's 39 KOs: K02386–K02422, K02556 and K02557.
pub fn kos() -> Vec<Ko> {
    (2386..=2422).chain([2556, 2557]).filter_map(Ko::new).collect()
}
