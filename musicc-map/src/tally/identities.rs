//! A tally's abundance by the identity of its hits, for methods of the user's own.

use musicc_core::method::Identities;
use ndarray::Array2;

use super::Tally;
use crate::calibrate::{IDENTITY_BINS, least_identity};

impl Tally {
    /// Fragments per kilobase, indexed `[[KO, level of identity]]`.
    pub fn by_identity(&self) -> Array2<f64> {
        let shape = (self.sums.kos.len(), IDENTITY_BINS);
        Array2::from_shape_fn(shape, |(ko, bin)| self.sums.kos[ko].abundance[bin].value())
    }

    /// Sets what [`by_identity`](Self::by_identity) gave for some samples side by side.
    pub fn identities(samples: Vec<Array2<f64>>) -> Identities {
        Identities { levels: (0..IDENTITY_BINS).map(least_identity).collect(), samples }
    }
}
