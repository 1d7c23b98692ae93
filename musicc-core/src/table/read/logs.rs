//! Keeps logarithms from being taken for abundances.
//!
//! Abundances have a long tail: a few genes are many times as abundant as the common ones. Their
//! logarithms have none.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Grid, feature_id, id};
use crate::{
    Error, Note, Remedy, Result, Topic, markers,
    stats::summary::median,
    table::{Options, Reading},
};

/// log₂ of a billion, which is more reads than any feature has.
const LARGEST_LOG: f64 = 30.0;
/// Shares and copy numbers put the common genes at 1 or below.
const LEAST_COMMON: f64 = 1.5;
/// The largest value over the common ones is below this for logarithms.
const TAIL: f64 = 1.8;
/// Logarithms of a gene in two samples differ by less than this share.
const SPREAD: f64 = 0.15;
/// Some gene is below this share of the common ones, or this many of their median
/// deviations away, which is five standard deviations.
const LOWEST: f64 = 0.85;
const FAR: f64 = 7.5;
/// How many times better a factor must fit than a shift, or the reverse, for noise not to be the reason.
const CLEARLY: f64 = 3.0;
/// The fewest markers, or else features, by which a sample is judged.
const LEAST_MARKERS: usize = 20;
const LEAST_FEATURES: usize = 500;
const SAMPLES_JUDGED: usize = 9;
/// Logarithms of counts are told by those of 2 to this number, to within rounding to two decimals.
const LAST_COUNT: u32 = 7;
const ROUNDING: f64 = 0.006;

/// Undoes a logarithm that the caller stated, and refuses or points out one that shows.
pub(super) fn settle(grid: &mut Grid, options: &Options) -> Result<()> {
    if let Some(base) = options.log_base() {
        // Without negative values, 1 was added to keep the zeros.
        let (added, of) =
            if grid.values.iter().any(|&v| v < 0.0) { (0.0, "x") } else { (1.0, "x + 1") };
        grid.values.iter_mut().for_each(|value| *value = libm::pow(base, *value) - added);
        grid.notes.push(Note::new(
            Topic::Changed,
            format!("read the values as logarithms of {of}, and undid them"),
        ));
    } else if !options.has(Reading::Linear) && looks_logged(grid) {
        let text = "the table looks log-transformed: its values are small, and lie as close together as logarithms do";
        if options.needs_abundances {
            return Err(Error::unsuitable(format!(
                "{text}. Give the values from before the logarithm"
            ))
            .remedy(Remedy::Scale));
        }
        let text = format!("{text}, so sums and fold changes of them are not those of abundances");
        grid.notes.push(Note::new(Topic::Doubt, text).remedy(Remedy::Scale));
    }
    Ok(())
}

fn looks_logged(grid: &Grid) -> bool {
    let judged = grid.samples.len().min(SAMPLES_JUDGED);
    let rows = || 0..grid.ids.len();
    let any = |test: fn(f64) -> bool| {
        rows().any(|row| {
            grid.row(row)[..judged].iter().any(|&v| test(v)) && !id::is_excluded(&grid.ids[row])
        })
    };
    if any(|v| v > LARGEST_LOG) || !any(|v| v > 1.0 && v.fract() > 0.0) {
        return false;
    }
    let rows = rows().filter(|&row| !id::is_excluded(&grid.ids[row])).collect_vec();
    if are_of_counts(rows.iter().flat_map(|&row| &grid.row(row)[..judged]).copied()) {
        return true;
    }
    let known: FxHashSet<String> =
        markers::universal().into_iter().map(String::from).chain(markers::cogs()).collect();
    let markers = rows
        .iter()
        .copied()
        .filter(|&row| known.contains(&*feature_id(&grid.ids[row])))
        .collect_vec();
    let positive = |rows: &[usize], sample: usize| {
        rows.iter()
            .map(|&row| grid.row(row)[sample])
            .filter(|&v| v > 0.0)
            .sorted_by(f64::total_cmp)
            .collect_vec()
    };
    let is_logged = |sample: usize| {
        let (all, marked) = (positive(&rows, sample), positive(&markers, sample));
        let largest = *all.last()?;
        // The common genes are the markers, or else those at the upper decile.
        let has_markers = marked.len() >= LEAST_MARKERS && grid.genes.is_none();
        let (common, mut gaps) = if has_markers {
            let middle = marked[marked.len() / 2];
            (middle, marked.iter().map(|value| (value - middle).abs()).collect_vec())
        } else if all.len() >= LEAST_FEATURES && judged > 1 {
            let pairs = rows
                .iter()
                .map(|&row| (grid.row(row)[sample], grid.row(row)[(sample + 1) % judged]));
            (
                all[all.len() * 9 / 10],
                pairs.filter(|&(a, b)| a > 0.0 && b > 0.0).map(|(a, b)| (a - b).abs()).collect(),
            )
        } else {
            return None;
        };
        // Genes that are all alike have no tail on any scale.
        let gap = median(&mut gaps);
        // One odd value may be noise, so the gene must stand out in the next sample too.
        let stands_out = |row: &[f64]| {
            let (here, next) = (row[sample], row[(sample + 1) % judged]);
            let (low, high) = (here.min(next), here.max(next));
            here > 0.0 && (high < LOWEST * common || (low - common).max(common - high) > FAR * gap)
        };
        let differ = rows.iter().any(|&row| stands_out(grid.row(row)));
        // Markers differ by their lengths too, so their own spread tells nothing.
        let is_close = has_markers || gap < SPREAD * common;
        let is_flat = common >= LEAST_COMMON && largest < TAIL * common && is_close;
        (all.len() > marked.len()).then_some(is_flat.then_some((sample, common, differ)))
    };
    let verdicts = (0..judged).filter_map(is_logged).collect_vec();
    let logged =
        verdicts.iter().flatten().copied().sorted_by(|a, b| a.1.total_cmp(&b.1)).collect_vec();
    let [(a, low, _), .., (b, high, _)] = logged[..] else {
        return verdicts.len() == 1 && logged.iter().any(|sample| sample.2);
    };
    let (scaled, shifted) = misfits(grid, &rows, (a, low), (b, high));
    let is_scaled = CLEARLY * scaled < shifted;
    2 * logged.len() > verdicts.len()
        && !is_scaled
        && (CLEARLY * shifted < scaled || logged.iter().any(|sample| sample.2))
}

/// Whether the smallest values above zero are the logarithms of 2, 3, 4 and so on, and no others.
/// That shows logarithms of counts however shallow the samples are.
fn are_of_counts(values: impl Iterator<Item = f64> + Clone) -> bool {
    [2.0, std::f64::consts::E, 10.0].into_iter().any(|base| {
        let logs = (2..=LAST_COUNT).map(|n| libm::log(n.into()) / libm::log(base)).collect_vec();
        let small = values.clone().filter(|&v| v > 0.0 && v < logs[logs.len() - 1] + ROUNDING);
        let counts = small.map(|v| logs.iter().position(|log| (v - log).abs() < ROUNDING));
        counts.collect::<Option<FxHashSet<_>>>().is_some_and(|seen| 2 * seen.len() > logs.len())
    })
}

/// How far one sample is from the other times a factor, as depth makes abundances, and from the other
/// plus a shift, as it makes logarithms. Each sample comes with the value of its common genes.
fn misfits(
    grid: &Grid,
    rows: &[usize],
    (a, low): (usize, f64),
    (b, high): (usize, f64),
) -> (f64, f64) {
    let pairs = rows.iter().map(|&row| (grid.row(row)[a], grid.row(row)[b]));
    let telling = pairs.filter(|&(a, b)| a > 0.0 && b > 0.0 && (a - low).abs() > SPREAD * low);
    let misses = telling.map(|(a, b)| ((b - a * high / low).abs(), (b - a - high + low).abs()));
    let (mut scaled, mut shifted): (Vec<_>, Vec<_>) = misses.unzip();
    if scaled.is_empty() { (0.0, 0.0) } else { (median(&mut scaled), median(&mut shifted)) }
}
