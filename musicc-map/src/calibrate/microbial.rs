//! The share of a sample's DNA that is microbial.
//!
//! The reads that hit a protein, raised for those that were missed and for the DNA between genes, are
//! the microbial reads. That figure is rougher than the number of all reads. So a sample is taken to
//! be all microbial, unless the two differ by more than the figure's error explains.

/// What the figure errs by, for each unit of the logarithm by which it was raised for missed reads.
const ERROR_OF_MISSED: f64 = 0.1;
/// A relative of a genome of the reference has genes of its own, which leave no hit at all. They make
/// the figure err by this much, once the share of distant hits has risen from the first value to the second.
const ERROR_OF_ACCESSORY: f64 = 0.13;
const RELATIVES: (f64, f64) = (0.005, 0.03);
/// From the first of these gaps to the second, in standard errors, the figure takes over.
const DOUBT: (f64, f64) = (2.0, 3.5);

/// From the share of the reads that `hit`, the factor by which that falls `short` of the reads on
/// genes, the share of DNA that is `coding`, with its relative error, and that of the hits that are
/// `distant`.
pub(super) fn fraction(hit: f64, short: f64, [coding, error]: [f64; 2], distant: f64) -> f64 {
    let figure = hit * short / coding;
    let error = libm::hypot(error, ERROR_OF_ACCESSORY * along(distant, RELATIVES));
    let gap = -libm::log(figure) / libm::hypot(error, ERROR_OF_MISSED * libm::log(short));
    libm::pow(figure, along(gap, DOUBT))
}

/// How far along a range a value lies, from 0 to 1.
fn along(value: f64, (from, to): (f64, f64)) -> f64 {
    ((value - from) / (to - from)).clamp(0.0, 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gap_is_foreign_dna_only_if_the_reference_does_not_explain_it() {
        let coding = [0.9, 0.02];
        assert_eq!([0.88, 0.95].map(|hit| fraction(hit, 1.0, coding, 0.0)), [1.0; 2]);
        assert!((fraction(0.72, 1.0, coding, 0.0) - 0.8).abs() < 1e-9);
        assert_eq!(fraction(0.72, 1.0, coding, 0.05), 1.0);
        assert_eq!(fraction(0.27, 3.0, coding, 0.8), 1.0);
        assert_eq!(fraction(0.0, 1.0, coding, 0.0), 0.0);
    }
}
