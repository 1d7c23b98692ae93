//! Seeded random streams that give the same values on every platform and at any thread count.
//!
//! Work that may run in parallel takes one stream per unit of work (a sample, a chunk, a draw), so
//! the order in which threads reach it cannot matter. Samplers use `libm` and not the platform's
//! maths library, whose last bits differ between systems.

mod binomial;
mod hypergeometric;
mod multinomial;

use rand::{RngExt, SeedableRng};
use sha2::{Digest, Sha256};

pub use self::{binomial::binomial, hypergeometric::hypergeometric, multinomial::multinomial};

/// The generator behind every stream.
pub type Stream = rand_chacha::ChaCha8Rng;

/// The stream for one `purpose` and unit of work, such as `stream(seed, "reads", &[sample, chunk])`.
pub fn stream(seed: u64, purpose: &str, unit: &[u64]) -> Stream {
    let mut hash = Sha256::new();
    hash.update(seed.to_le_bytes());
    hash.update((purpose.len() as u64).to_le_bytes());
    hash.update(purpose);
    for index in unit {
        hash.update(index.to_le_bytes());
    }
    Stream::from_seed(hash.finalize().into())
}

/// A standard exponential value.
#[inline]
pub fn exponential(stream: &mut Stream) -> f64 {
    -libm::log(1.0 - stream.random::<f64>())
}

/// A standard normal value (Box–Muller).
pub fn normal(stream: &mut Stream) -> f64 {
    let radius = (2.0 * exponential(stream)).sqrt();
    radius * libm::cos(std::f64::consts::TAU * stream.random::<f64>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_part_of_the_key_changes_the_stream() {
        let first = |seed, purpose, unit: &[u64]| stream(seed, purpose, unit).random::<u64>();
        let base = first(1, "a", &[0, 1]);
        assert_eq!(base, first(1, "a", &[0, 1]));
        for other in [
            first(2, "a", &[0, 1]),
            first(1, "b", &[0, 1]),
            first(1, "a", &[1, 0]),
            first(1, "a", &[0]),
        ] {
            assert_ne!(base, other);
        }
    }

    #[test]
    fn normal_values_have_unit_variance() {
        let mut stream = stream(1, "test", &[]);
        let values: Vec<f64> = (0..40_000).map(|_| normal(&mut stream)).collect();
        assert!(crate::stats::summary::mean(&values).abs() < 0.02);
        assert!((crate::stats::summary::variance(&values) - 1.0).abs() < 0.03);
    }
}
