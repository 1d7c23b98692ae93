//! The report of `musicc map`, `merge` and `count`: which samples to trust, and whether their groups
//! can be compared.

mod bars;
mod groups;
mod measure;
mod measured;
mod samples;
mod spread;
mod verdict;

use itertools::Itertools;
use musicc_analysis::inspect::Grouping;
use musicc_map::tally::{Summary, Tables};

use self::measured::Measured;
use crate::{Page, format::counted};

/// The most characters of a group's name in a figure or a table.
const GROUP_NAME: usize = 22;
/// The same for a sample's name.
const SAMPLE_NAME: usize = 60;

/// What the tables were made from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// All reads.
    Reads,
    /// Another aligner's hits, which do not show the reads that hit nothing.
    Hits,
}

/// The report on these tables, whose samples the `grouping` divides.
pub fn page(tables: &Tables, source: Source, grouping: Option<&Grouping>) -> Page {
    let overview = Overview::new(&tables.summaries, source, grouping);
    let by = grouping.map(|grouping| format!(", grouped by {}", grouping.name));
    let subtitle = counted(tables.summaries.len(), "sample") + &by.unwrap_or_default();
    let mut page = Page::new("Are the samples fit to use?", subtitle);
    for paragraph in verdict::paragraphs(&overview, &tables.notes()) {
        page.verdict(paragraph);
    }
    groups::differences(&mut page, &overview);
    samples::reliability(&mut page, &overview);
    spread::measures(&mut page, &overview);
    spread::outliers(&mut page, &overview);
    if source == Source::Reads {
        bars::fates(&mut page, &overview);
    }
    if let Some(taxa) = &tables.taxa {
        bars::composition(&mut page, &overview, taxa);
    }
    samples::table(&mut page, &overview);
    page
}

/// What the sections share. Samples are numbered as in the tables.
struct Overview<'a> {
    summaries: &'a [Summary],
    grouping: Option<&'a Grouping>,
    /// The groups and then any samples without one, or else all samples as one.
    sets: Vec<Set<'a>>,
    /// The measures that any sample has.
    measures: Vec<Measured>,
}

/// Samples that are shown together.
struct Set<'a> {
    name: &'a str,
    samples: Vec<usize>,
    is_group: bool,
}

impl Set<'_> {
    fn all(count: usize) -> Self {
        Self { name: "all samples", samples: (0..count).collect(), is_group: false }
    }
}

impl<'a> Overview<'a> {
    fn new(summaries: &'a [Summary], source: Source, grouping: Option<&'a Grouping>) -> Self {
        let divide = |grouping: &'a Grouping| {
            let groups = (0..grouping.levels.len()).map(Some).chain([None]);
            let sets = groups.map(|group| Set {
                name: group.map_or("no group", |group| &grouping.levels[group]),
                samples: grouping.of_sample.iter().positions(|&own| own == group).collect(),
                is_group: group.is_some(),
            });
            sets.filter(|set| !set.samples.is_empty()).collect()
        };
        let sets = grouping.map_or_else(|| vec![Set::all(summaries.len())], divide);
        let measures = measure::of(source).iter();
        let measures = measures.filter_map(|measure| Measured::new(measure, summaries, &sets));
        Self { summaries, grouping, measures: measures.collect(), sets }
    }

    /// The ways in which a sample stands out.
    fn signs(&self, sample: usize) -> impl Iterator<Item = &'static str> {
        self.measures.iter().filter_map(move |measured| Some(measured.outliers[sample]?.sign))
    }

    /// Whether a sample can be used without a second look.
    fn is_fine(&self, sample: usize) -> bool {
        let verdict = self.summaries[sample].estimate.verdict;
        !verdict.calls_for_care() && self.signs(sample).next().is_none()
    }
}

/// A name of at most `most` characters. It loses its middle, since names often differ only at an end.
fn abridged(name: &str, most: usize) -> String {
    let letters = name.chars().collect_vec();
    if letters.len() <= most {
        return name.to_owned();
    }
    let kept = (most - 1) / 2;
    letters[..kept].iter().chain(&['…']).chain(&letters[letters.len() - kept..]).collect()
}
