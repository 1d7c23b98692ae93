//! What the tree dictates for a genome.

use musicc_core::{
    random::{self, Stream},
    stats::summary::mean,
};

use super::SyntheticDesign;

/// The range of GC contents, just inside 30–68% so that chance cannot carry a genome outside.
const GC: (f64, f64) = (0.304, 0.676);
/// The range of [`Traits::labelled`], from obscure clades to those of model organisms.
const LABELLED: (f64, f64) = (0.18, 0.68);
/// The standard deviations by which a relative's log length and GC content differ after a time of 1.
const DRIFT: (f64, f64) = (0.2, 0.04);
/// The most by which a relative's length differs, so that it holds the essential genes.
const LARGEST_FOLD: f64 = 1.4;

#[derive(Debug, Clone, Copy)]
pub(super) struct Traits {
    pub length: usize,
    pub gc: f64,
    /// The share of the operons on offer that carry KOs.
    pub labelled: f64,
}

impl Traits {
    /// The traits of these ranks, from 0 to 1.
    pub fn at(design: &SyntheticDesign, size: f64, gc: f64, labelled: f64) -> Self {
        // As among real bacteria, middling sizes are the commonest.
        let size = 0.5 + libm::asin(2.0 * size - 1.0) / std::f64::consts::PI;
        let megabases = design.min_mb * libm::pow(design.max_mb / design.min_mb, size);
        Self {
            length: (1e6 * megabases).round() as usize,
            gc: GC.0 + (GC.1 - GC.0) * gc,
            labelled: LABELLED.0 + (LABELLED.1 - LABELLED.0) * labelled,
        }
    }

    pub fn mean(all: &[Self]) -> Self {
        let of = |value: fn(&Self) -> f64| mean(&Vec::from_iter(all.iter().map(value)));
        Self {
            length: all.iter().map(|one| one.length).sum::<usize>() / all.len(),
            gc: of(|one| one.gc),
            labelled: of(|one| one.labelled),
        }
    }

    /// Those of a relative that is `time` away.
    pub fn drift(self, time: f64, stream: &mut Stream) -> Self {
        let mut step = |sd: f64| sd * time.sqrt() * random::normal(stream);
        let fold = libm::exp(step(DRIFT.0)).clamp(1.0 / LARGEST_FOLD, LARGEST_FOLD);
        Self {
            length: (self.length as f64 * fold).round() as usize,
            gc: (self.gc + step(DRIFT.1)).clamp(GC.0, GC.1),
            ..self
        }
    }
}
