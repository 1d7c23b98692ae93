//! Marker genes: the lists and gene features published with MUSiCC.

use crate::Ko;

/// The 76 universal single-copy genes of Manor & Borenstein (2015).
pub fn universal() -> Vec<Ko> {
    Ko::find_all(include_str!("../data/markers.txt")).collect()
}
