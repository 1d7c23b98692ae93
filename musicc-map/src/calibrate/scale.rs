//! A sample's depth: the abundance of a gene that every genome has once.
//!
//! Markers are pooled, each weighted by the inverse of its variance, depth ÷ exposure +
//! (spread × depth)². Huber's bound on the residuals limits the pull of a marker that is duplicated
//! or missing in an abundant genome.

use musicc_core::stats::summary::median;

/// Residuals count in full up to this many standard deviations.
const HUBER_BOUND: f64 = 1.5;
/// The fit starts at the median, which is close, so a fixed few steps do.
const STEPS: usize = 12;
/// The median of the absolute value of a standard normal variable.
const NORMAL_MAD: f64 = 0.6745;

/// One marker in one sample.
#[derive(Debug, Clone, Copy)]
pub(super) struct Marker {
    /// Fragments per kilobase, after any correction.
    pub abundance: f64,
    /// The fragments expected for each unit of that abundance.
    pub exposure: f64,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Scale {
    /// Fragments per kilobase.
    pub depth: f64,
    /// Its standard error ÷ itself.
    pub relative_error: f64,
}

/// Fits the depth to markers, most of which have reads.
pub(super) fn fit(markers: &[Marker]) -> Scale {
    let mut depth = median(&mut markers.iter().map(|m| m.abundance).collect::<Vec<_>>());
    let mut precision = 0.0;
    for _ in 0..STEPS {
        let spread = spread(markers, depth);
        let mut pull = 0.0;
        precision = 0.0;
        for marker in markers {
            let sd = deviation(marker, depth, spread);
            pull += ((marker.abundance - depth) / sd).clamp(-HUBER_BOUND, HUBER_BOUND) / sd;
            precision += 1.0 / (sd * sd);
        }
        depth = (depth + pull / precision).max(depth / 2.0);
    }
    Scale { depth, relative_error: 1.0 / (precision.sqrt() * depth) }
}

fn deviation(marker: &Marker, depth: f64, spread: f64) -> f64 {
    (depth / marker.exposure + (spread * depth) * (spread * depth)).sqrt()
}

/// The relative scatter, beyond that of counting, at which the median residual is a normal one's.
fn spread(markers: &[Marker], depth: f64) -> f64 {
    let excess = |marker: &Marker| {
        let sd = (marker.abundance - depth) / NORMAL_MAD;
        sd * sd - depth / marker.exposure
    };
    median(&mut markers.iter().map(excess).collect::<Vec<_>>()).max(0.0).sqrt() / depth
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn duplicated_and_missing_markers_barely_move_the_depth() {
        let mut markers = [Marker { abundance: 400.0, exposure: 1.0 }; 76];
        markers[..6].iter_mut().for_each(|marker| marker.abundance = 800.0);
        markers[6].abundance = 0.0;
        let scale = fit(&markers);
        assert!((scale.depth / 400.0 - 1.0).abs() < 0.01, "{scale:?}");
        assert!((scale.relative_error * (76.0f64 * 400.0).sqrt() - 1.0).abs() < 0.01);
    }
}
