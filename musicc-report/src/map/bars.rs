//! Stacked bars: where each sample's reads went, and what its cells are.

use itertools::Itertools;
use musicc_core::stats::summary::{known, mean};
use musicc_map::{
    tally::Summary,
    taxa::{Leading, Taxa},
    taxonomy::Rank,
};

use super::{GROUP_NAME, Overview, SAMPLE_NAME, Set, abridged};
use crate::{Axis, Colour, Figure, Layer, Page, Panel, format::counted, inspect::spaced};

/// The most samples with a bar of their own: about a screen.
const MOST_BARS: usize = 40;
/// More groups would leave each of them too few bars.
const MOST_SETS: usize = 12;
/// The height of a bar with its gap, in pixels: a line of text.
const BAR_HEIGHT: f64 = 16.0;
/// The characters that an axis has room for, unless it is told of long names.
const SHORT_NAME: usize = 28;
/// The colours that the eye tells apart, besides the greys.
const MOST_TAXA: usize = 9;
/// A rank is fine enough to draw if its leading taxa hold this share of the cells.
const MOST_CELLS: f64 = 0.5;

/// One colour of the bars.
struct Part<'a> {
    name: &'a str,
    colour: Colour,
    /// By sample; NaN if it has no bar.
    shares: Vec<f64>,
}

/// The five fates of the reads.
pub fn fates(page: &mut Page, overview: &Overview<'_>) {
    let part = |name, colour, reads: fn(&Summary) -> f64| {
        let shares = overview.summaries.iter().map(|s| reads(s) / s.fragments).collect();
        Part { name, colour, shares }
    };
    let parts = [
        part("got a KO", Colour::series(0), |s| s.assigned),
        part("hit a protein without a KO", Colour::series(4), |s| s.unlabelled),
        part("hit nothing", Colour::MISSING, |s| s.no_hit),
        part("too short", Colour::series(1), |s| s.too_short),
        part("simple repeats", Colour::series(3), |s| s.low_complexity),
    ];
    let caption = "Reads hit nothing if they lie between genes, or come from a host or from genes \
                   that the reference lacks.";
    page.section("Where the reads went").figure(figure(overview, "Reads", caption, &parts));
}

/// The leading taxa, at the lowest rank where they hold most cells, or else where they hold the most.
pub fn composition(page: &mut Page, overview: &Overview<'_>, taxa: &Taxa) {
    use Rank::{Class, Family, Genus, Order, Phylum, Species};
    let held = |leading: &Leading<'_>| {
        leading.taxa.iter().map(|(_, shares)| mean(&known(shares))).sum::<f64>().min(MOST_CELLS)
    };
    // Of equally good ranks this takes the last, and so the lowest.
    let ranks = [Phylum, Class, Order, Family, Genus, Species].map(|r| taxa.leading(r, MOST_TAXA));
    let best = ranks.into_iter().max_by(|a, b| held(a).total_cmp(&held(b)));
    let Some(leading) = best.filter(|leading| !leading.taxa.is_empty()) else { return };
    let named = leading.taxa.into_iter().enumerate();
    let named = named.map(|(at, (name, shares))| Part { name, colour: Colour::series(at), shares });
    let rest = [
        Part { name: "other taxa", colour: Colour::GREY, shares: leading.others },
        Part { name: "unclassified", colour: Colour::MISSING, shares: leading.unclassified },
    ];
    let caption = "The most abundant taxa, summed to a higher rank if species are too many to draw; \
                   taxa.tsv has all. Cells that the reference lacks go to a higher rank, or are \
                   unclassified.";
    let parts = named.chain(rest).collect_vec();
    page.section("Composition").figure(figure(overview, "Cells", caption, &parts));
}

/// A bar for the mean of each set, and below it bars for its samples.
fn figure(overview: &Overview<'_>, unit: &str, caption: &str, parts: &[Part<'_>]) -> Figure {
    let bars = bars(overview, &parts[0].shares);
    let mut ends = vec![0.0; bars.len()];
    let layers = parts.iter().filter(|part| part.shares.iter().any(|&share| share > 0.0));
    let layers = layers.map(|part| {
        let blocks = bars.iter().zip(&mut ends).zip(0_u32..).filter_map(|((bar, end), row)| {
            let shares = known(bar.samples.iter().map(|&sample| part.shares[sample]));
            let (start, width, y) = (*end, 100.0 * mean(&shares), f64::from(row));
            *end += width;
            (width > 0.0).then_some(((start, y - 0.4), (*end, y + 0.4)))
        });
        Layer::blocks(blocks).colour(part.colour).label(abridged(part.name, SAMPLE_NAME))
    });
    let names = Axis::categories("", bars.iter().map(|bar| &bar.name));
    let is_long = bars.iter().any(|bar| bar.name.chars().count() > SHORT_NAME);
    let names = if is_long { names.with_long_names() } else { names };
    let panel = Panel::new(Axis::linear(format!("{unit} (%)")).range(0.0, 100.0), names);
    let caption = match overview.summaries.len() {
        ..=MOST_BARS => caption.to_owned(),
        all => format!(
            "{caption} The means cover all {}. The samples shown are evenly spaced in the order of \
             the first colour.",
            counted(all, "sample")
        ),
    };
    Figure::new(&unit.to_lowercase(), caption, [panel.layers(layers)])
        .height(BAR_HEIGHT * (bars.len() + 1) as f64)
}

/// The mean of some samples; of none, a gap.
#[derive(Default)]
struct Bar {
    name: String,
    samples: Vec<usize>,
}

/// The bars from the top. Of too many samples, some are picked along their `first` shares.
fn bars(overview: &Overview<'_>, first: &[f64]) -> Vec<Bar> {
    let all = [Set::all(first.len())];
    let sets = if overview.sets.len() > MOST_SETS { &all[..] } else { &overview.sets };
    let mut bars = Vec::new();
    for set in sets {
        bars.extend((!bars.is_empty()).then(Bar::default));
        if first.len() > 1 {
            let name = format!("Mean: {}", abridged(set.name, GROUP_NAME));
            bars.push(Bar { name, samples: set.samples.clone() });
        }
        let mut shown = set.samples.clone();
        if first.len() > MOST_BARS {
            shown.retain(|&sample| !first[sample].is_nan());
            shown.sort_by(|&a, &b| first[b].total_cmp(&first[a]));
            shown = spaced(&shown, MOST_BARS / sets.len());
        }
        bars.extend(shown.into_iter().map(|sample| Bar {
            name: abridged(&overview.summaries[sample].sample, SAMPLE_NAME),
            samples: vec![sample],
        }));
    }
    bars
}
