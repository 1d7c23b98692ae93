//! What one read adds to a normalized value, which tells the default test about counting noise.

use musicc_core::stats::summary::{median, variance};
use ndarray::{ArrayView1, parallel::prelude::*};

use super::Depths;
use crate::diff::{Contrast, Observations};

/// The default test's offset is at least half a read. Inferred reads are rough, and a larger offset
/// keeps its scale nearly linear where their error would matter.
const LEAST_OFFSET: f64 = 0.5;
const LEAST_OFFSET_IF_INFERRED: f64 = 2.0;
/// Depths are uneven if their natural logarithms have this variance: a spread of about twofold.
const UNEVEN: f64 = 0.5;

/// A size for each row, in a sample of typical depth, and a multiple of that for each sample.
#[derive(Debug, Clone)]
pub struct ReadSizes {
    of_rows: Vec<f64>,
    of_samples: Vec<f64>,
    least_offset: f64,
    /// Whether the samples differ much in depth.
    pub are_uneven: bool,
}

impl ReadSizes {
    /// The sizes in normalized `data` whose rows have these `reads`, if those are known. `all` is the
    /// contrast that the `depths` were measured for.
    pub fn new(
        depths: &Depths,
        all: &Contrast,
        data: &Observations,
        reads: &[f64],
    ) -> Option<Self> {
        let least_offset = if depths.is_inferred { LEAST_OFFSET_IF_INFERRED } else { LEAST_OFFSET };
        let (tested, place) = (depths.tested(), |sample| all.samples.binary_search(sample).ok());
        let places = data.contrast.samples.iter().filter_map(place);
        let depths: Vec<f64> = places.map(|place| tested[place].max(1.0)).collect();
        let typical = median(&mut depths.clone());
        let of_row = |(values, reads): (ArrayView1<'_, f64>, &f64)| {
            let weighted = values.iter().zip(&depths).map(|(value, depth)| value * depth);
            let size = weighted.filter(|part| part.is_finite()).sum::<f64>() / (reads * typical);
            if size.is_finite() { size } else { 0.0 }
        };
        let values = data.table.values();
        (!reads.is_empty()).then(|| Self {
            of_rows: values.outer_iter().into_par_iter().zip(reads).map(of_row).collect(),
            of_samples: depths.iter().map(|depth| typical / depth).collect(),
            are_uneven: variance(&depths.iter().copied().map(libm::log).collect::<Vec<_>>())
                > UNEVEN,
            least_offset,
        })
    }

    pub fn of_row(&self, row: usize) -> RowReads<'_> {
        let Self { of_rows, of_samples, least_offset, .. } = self;
        RowReads { typical: of_rows[row], of_samples, least_offset: *least_offset }
    }
}

/// [`ReadSizes`] in one row.
#[derive(Clone, Copy)]
pub struct RowReads<'a> {
    /// The size in a sample of typical depth.
    pub typical: f64,
    of_samples: &'a [f64],
    /// The least offset, in reads.
    pub least_offset: f64,
}

impl RowReads<'_> {
    /// The size in each sample.
    pub fn sizes(self) -> Vec<f64> {
        self.of_samples.iter().map(|multiple| multiple * self.typical).collect()
    }
}
