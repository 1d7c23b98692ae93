//! Says what each row of a file stands for: which features, whole or in one taxon, or none.

use std::borrow::Cow;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Grid, id};
use crate::{
    Error, Note, Remedy, Result, Topic,
    genome::Labels,
    table::{Options, Reading, name_some},
};

/// A word like a KO within ids is a strain's name if it has more rows than this on average, unless
/// there are too many such words for strains.
const MOST_ROWS_PER_KO: usize = 50;
const MOST_STRAINS: usize = 1000;
/// Annotators label at least one gene in this many.
const ONE_ROW_IN: usize = 10;

/// A row that enters the table.
#[derive(Debug)]
pub(super) struct Entry<'a> {
    /// Its row in the grid.
    pub source: usize,
    /// The features for each of which it counts whole.
    pub features: Vec<Cow<'a, str>>,
    /// Its gene, or else its id.
    pub name: &'a str,
    /// Whether the name is a gene's.
    pub is_gene: bool,
    /// The taxon whose part of the feature it is.
    pub taxon: Option<Cow<'a, str>>,
    /// Whether the taxon stands before the feature, where it may also be a pathway.
    pub is_prefixed: bool,
}

/// The rows that are features or their parts. Notes account for the others.
pub(super) fn of<'a>(
    grid: &'a Grid,
    options: &Options,
    notes: &mut Vec<Note>,
) -> Result<Vec<Entry<'a>>> {
    let is_literal = options.has(Reading::LiteralIds);
    let ko_map = options.ko_map.as_ref().filter(|labels| !is_summed(grid, labels));
    if ko_map.is_none() && options.ko_map.is_some() {
        notes.push(Note::new(Topic::Guessed, "the rows are KOs already, and need no labels"));
    }
    let found = orthologs(&grid.ids, is_literal || ko_map.is_some(), notes);
    let has_strays = found.iter().any(Option::is_none);
    let of_labelled_genes = grid.genes.is_some() && found.iter().flatten().any(id::Found::is_ko);
    let of_orthologs = grid.genes.is_some() || 2 * found.iter().flatten().count() > found.len();
    let bars = Bars::new(if is_literal { &[] } else { &grid.ids }, &found);
    let taxa = grid.taxa.as_ref().filter(|_| !grid.ids.iter().all_unique());
    let mut entries = Vec::with_capacity(grid.ids.len());
    let (mut left_out, mut unlabelled) = (Vec::new(), Vec::new());
    for (source, (id, found)) in grid.ids.iter().zip(found).enumerate() {
        let gene = grid.genes.as_ref().map(|genes| &*genes[source]);
        let mut entry = Entry {
            source,
            features: Vec::new(),
            name: id,
            is_gene: gene.is_some(),
            taxon: None,
            is_prefixed: false,
        };
        let is_feature = if let Some(found) = found {
            let before = id[..found.place.start].rsplit_once('|').map(|(before, _)| before);
            let after = id[found.place.end..].split_once('|').map(|(_, after)| after);
            entry.is_prefixed = before.is_some();
            entry.taxon = match (before, after) {
                (Some(before), Some(after)) => Some(format!("{before}|{after}").into()),
                _ => before.or(after).map(Cow::from),
            };
            entry.features = found.orthologs.into_iter().map(Cow::from).collect();
            !id::is_excluded(&entry.features[0])
        } else if let Some((name, taxon)) = bars.split(id) {
            (entry.name, entry.taxon, entry.features) =
                (name, taxon.map(Cow::from), vec![name.into()]);
            !(of_labelled_genes || id::is_excluded(name) || (of_orthologs && id::is_negation(name)))
        } else {
            left_out.push((&**id, None));
            continue;
        };
        if let Some(taxon) = taxa.map(|taxa| &*taxa[source]) {
            // A gene without a taxon is one more part, but a feature without one is the total.
            entry.taxon = if taxon.is_empty() {
                gene.map(|_| "unclassified".into())
            } else {
                Some(taxon.into())
            };
        }
        if !is_feature && (!options.has(Reading::AllRows) || entry.name.is_empty()) {
            let name = if entry.name.is_empty() { "(no id)" } else { entry.name };
            match gene {
                Some(gene) if !id::is_excluded(gene) => unlabelled.push(source),
                _ => left_out
                    .push((gene.filter(|gene| !gene.is_empty()).unwrap_or(name), Some(source))),
            }
            continue;
        }
        entry.name = gene.unwrap_or(entry.name);
        if let Some(labels) = ko_map {
            (entry.features, entry.is_gene) = (kos(labels, entry.name), true);
            if entry.features.is_empty() {
                unlabelled.extend(entry.taxon.is_none().then_some(source));
                continue;
            }
        }
        entries.push(entry);
    }

    if let (Some(labels), [], Some(&first)) = (ko_map, &entries[..], unlabelled.first()) {
        return Err(labels.mismatch("the table", &grid.ids[first]));
    } else if entries.is_empty() && !unlabelled.is_empty() {
        return Err(Error::unsuitable("no gene of the table has a KO").remedy(Remedy::IdColumn));
    }
    if !left_out.is_empty() {
        let names = name_some(left_out.iter().map(|row| row.0).unique());
        let note = Note::new(
            Topic::LeftOut,
            format!("left out rows that are totals or no features: {names}"),
        );
        notes.push(if left_out.iter().any(|row| row.1.is_some()) {
            note.remedy(Remedy::Rows)
        } else {
            note
        });
    }
    let is_stray = |entry: &&Entry<'_>| {
        has_strays && of_orthologs && !entry.is_gene && !id::is_ortholog(&entry.features[0])
    };
    let strays = name_some(entries.iter().filter(is_stray).map(|entry| entry.name).unique());
    if !strays.is_empty() {
        let text = format!(
            "rows that are no KOs or COGs, and are kept as features: {strays}; remove those that are none"
        );
        notes.push(Note::new(Topic::Doubt, text));
    }
    if !unlabelled.is_empty() {
        let sum = |row: usize| grid.row(row).iter().filter(|value| !value.is_nan()).sum::<f64>();
        let has_totals = entries.iter().any(|entry| entry.taxon.is_none());
        let kept = entries.iter().filter(|entry| entry.taxon.is_none() || !has_totals);
        let (lost, kept): (f64, f64) =
            (unlabelled.iter().map(|&row| sum(row)).sum(), kept.map(|e| sum(e.source)).sum());
        let percent = 100.0 * lost / (lost + kept).max(f64::MIN_POSITIVE);
        notes.push(Note::new(
            Topic::LeftOut,
            format!(
                "left out {} genes without a KO, which hold {percent:.0}% of the table",
                unlabelled.len()
            ),
        ));
    }
    Ok(entries)
}

/// Whether the rows are KOs, and none is a gene that the `labels` know.
fn is_summed(grid: &Grid, labels: &Labels) -> bool {
    let orthologs = grid.ids.iter().filter(|id| id::is_ortholog(id)).count();
    2 * orthologs > grid.ids.len() && grid.ids.iter().all(|id| labels.get(id).is_none())
}

/// The KOs of a gene, whose id may be followed by its description.
fn kos(labels: &Labels, gene: &str) -> Vec<Cow<'static, str>> {
    let word = || labels.get(gene.split_whitespace().next()?.trim_end_matches(':'));
    labels
        .get(gene)
        .or_else(word)
        .unwrap_or_default()
        .iter()
        .map(|ko| ko.to_string().into())
        .collect()
}

/// Each id's orthologs. Those that do not plainly lead an id count if the ids show them to be such.
fn orthologs(ids: &[String], is_off: bool, notes: &mut Vec<Note>) -> Vec<Option<id::Found>> {
    let mut found = ids.iter().map(|id| if is_off { None } else { id::find(id) }).collect_vec();
    let rows = found.iter().flatten().count();
    if ONE_ROW_IN * rows < ids.len() {
        // The table is of something else, whose names may mention orthologs.
        found
            .iter_mut()
            .for_each(|found| _ = found.take_if(|f| !f.is_plain || f.orthologs.len() > 1));
    }
    let Some(example) = found.iter().position(|f| f.as_ref().is_some_and(|f| !f.is_plain)) else {
        return found;
    };
    let distinct = found.iter().flatten().map(|found| &found.orthologs[0]).unique().count();
    if distinct > MOST_STRAINS || (distinct > 1 && rows <= MOST_ROWS_PER_KO * distinct) {
        let text = format!("took the KO or COG from within ids such as {:?}", ids[example]);
        notes.push(Note::new(Topic::Guessed, text).remedy(Remedy::Ids));
    } else {
        found.iter_mut().for_each(|found| _ = found.take_if(|found| !found.is_plain));
    }
    found
}

/// What a `|` means in ids without an ortholog: it sets off a taxon, or joins the ranks of a lineage.
struct Bars<'a> {
    has_lineages: bool,
    /// The ids that other ids continue after a `|`.
    totals: FxHashSet<&'a str>,
    is_off: bool,
}

impl<'a> Bars<'a> {
    fn new(ids: &'a [String], found: &[Option<id::Found>]) -> Self {
        let leads = |found: &Option<id::Found>| found.as_ref().is_some_and(|found| found.is_plain);
        let others = || ids.iter().zip(found).filter(|(_, found)| !leads(found));
        let prefixes: FxHashSet<&str> =
            others().flat_map(|(id, _)| id.match_indices('|').map(|(at, _)| &id[..at])).collect();
        // Only a lineage has several bars, or leads to an ortholog.
        let has_lineages =
            others().any(|(id, found)| id.matches('|').count() > usize::from(found.is_none()));
        let totals = ids.iter().map(String::as_str).filter(|id| prefixes.contains(id)).collect();
        Self { has_lineages, totals, is_off: ids.is_empty() }
    }

    /// The feature and its taxon; `None` for a clade, which is the sum of the rows below it.
    fn split(&self, id: &'a str) -> Option<(&'a str, Option<&'a str>)> {
        let is_taxon = |taxon: &str| taxon.starts_with("g__") || taxon == "unclassified";
        match id.split_once('|').filter(|_| !self.is_off) {
            _ if self.has_lineages && self.totals.contains(id) => None,
            Some((feature, taxon))
                if !self.has_lineages && (self.totals.contains(feature) || is_taxon(taxon)) =>
            {
                Some((feature, Some(taxon)))
            }
            _ => Some((id, None)),
        }
    }
}
