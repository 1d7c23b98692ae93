//! A sample's depth: the abundance of a gene that every genome has once.
//!
//! Markers are pooled, each weighted by the inverse of its variance, depth ÷ exposure +
//! (spread × depth)². Huber's bound on the residuals limits the pull of a marker that is duplicated
//! or missing in an abundant genome.
//!
//! The genomes that a sample hit may lack markers. If that is because they are incomplete, the reads
//! go to other genomes. If they are archaea, there are no such reads. The sample shows which: its
//! markers are regressed on the share of cells that lack them, and raised as far as the slope is clear.

use musicc_core::stats::summary::median;
use nalgebra::{Matrix2, Vector2};

/// Residuals count in full up to this many standard deviations.
const HUBER_BOUND: f64 = 1.5;
/// The fit starts at the median, which is close, so a fixed few steps do.
const STEPS: usize = 12;
const LOSS_STEPS: usize = 4;
/// The median of the absolute value of a standard normal variable.
const NORMAL_MAD: f64 = 0.6745;
/// A slope of up to this many standard errors is taken for chance, and a steeper one is shrunk.
const CHANCE: f64 = 2.0;
/// A marker that more than this share of the cells lack is left out.
pub(super) const MOSTLY: f64 = 0.7;
/// With fewer reads on a marker than this, counting hides any other scatter.
const READS_FOR_SPREAD: f64 = 5.0;

/// One marker in one sample.
#[derive(Debug, Clone, Copy)]
pub(super) struct Marker {
    /// Fragments per kilobase, after any correction.
    pub abundance: f64,
    /// The fragments expected for each unit of that abundance.
    pub exposure: f64,
    /// The share of the cells whose genome in the reference lacks it.
    pub lacking: f64,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Scale {
    /// Fragments per kilobase.
    pub depth: f64,
    /// Its standard error ÷ itself.
    pub relative_error: f64,
    /// The markers' relative scatter beyond that of counting, and whether they have the reads to show it.
    pub spread: f64,
    pub spread_is_known: bool,
    /// Whether that scatter is greater than that of counting, so that more reads would hardly help.
    pub is_scattered: bool,
}

/// Fits the depth to markers, most of which have reads unless most cells lack them.
pub(super) fn fit(markers: &[Marker]) -> Scale {
    let mut loss =
        if markers.iter().any(|marker| marker.lacking > 0.0) { 1.0 } else { return pool(markers) };
    let mut scale = pool(&raised(markers, loss));
    for _ in 0..LOSS_STEPS {
        loss = fit_loss(markers, scale, loss);
        scale = pool(&raised(markers, loss));
    }
    scale
}

/// The markers as they would be if all cells had them, given the `loss` from those that do not.
fn raised(markers: &[Marker], loss: f64) -> Vec<Marker> {
    let raise = |marker: &Marker| {
        let kept = 1.0 - loss * marker.lacking;
        Marker {
            abundance: marker.abundance / kept,
            exposure: marker.exposure * kept,
            lacking: 0.0,
        }
    };
    markers.iter().filter(|marker| loss * marker.lacking <= MOSTLY).map(raise).collect()
}

/// The share of a lacking marker's reads that are lost, by weighted least squares from a former fit.
fn fit_loss(markers: &[Marker], scale: Scale, loss: f64) -> f64 {
    let (mut squares, mut products) = (Matrix2::zeros(), Vector2::zeros());
    for marker in markers {
        let expected = scale.depth * (1.0 - loss * marker.lacking);
        let sd = deviation(marker, expected.max((1.0 - MOSTLY) * scale.depth), scale.spread);
        let weight = (HUBER_BOUND * sd / (marker.abundance - expected).abs()).min(1.0) / (sd * sd);
        let terms = Vector2::new(1.0, -marker.lacking);
        squares += weight * terms * terms.transpose();
        products += weight * marker.abundance * terms;
    }
    let Some(covariance) = squares.try_inverse() else { return 0.0 };
    let [depth, slope] = (covariance * products).into();
    let shrunk = slope - CHANCE * CHANCE * covariance[(1, 1)] / slope;
    if slope > 0.0 && shrunk > 0.0 && depth > 0.0 { (shrunk / depth).min(1.0) } else { 0.0 }
}

fn pool(markers: &[Marker]) -> Scale {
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
    let reads = depth * median(&mut markers.iter().map(|m| m.exposure).collect::<Vec<_>>());
    let spread = spread(markers, depth);
    Scale {
        depth,
        relative_error: 1.0 / (precision.sqrt() * depth),
        spread,
        spread_is_known: reads >= READS_FOR_SPREAD,
        is_scattered: reads >= READS_FOR_SPREAD && spread * spread * reads > 1.0,
    }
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
        let mut markers = [Marker { abundance: 400.0, exposure: 1.0, lacking: 0.0 }; 76];
        markers[..6].iter_mut().for_each(|marker| marker.abundance = 800.0);
        markers[6].abundance = 0.0;
        let scale = fit(&markers);
        assert!((scale.depth / 400.0 - 1.0).abs() < 0.01, "{scale:?}");
        assert!((scale.relative_error * (76.0f64 * 400.0).sqrt() - 1.0).abs() < 0.01);
    }

    #[test]
    fn lacking_markers_are_raised_only_if_their_reads_are_lost() {
        for (loss, share) in [(1.0, 0.4), (1.0, 1.0), (0.0, 0.4), (0.5, 0.6)] {
            let marker = |number: usize| {
                let lacking = if number < 40 { share } else { 0.0 };
                let noise = [0.95, 1.0, 1.05][number % 3];
                Marker { abundance: 400.0 * noise * (1.0 - loss * lacking), exposure: 1.0, lacking }
            };
            let scale = fit(&Vec::from_iter((0..76).map(marker)));
            assert!((scale.depth / 400.0 - 1.0).abs() < 0.01, "{loss}, {share}: {scale:?}");
        }
    }
}
