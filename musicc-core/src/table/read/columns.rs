//! Decides what each column of a text table holds, from its name and its first cells.

mod values;

use std::borrow::Cow;

use itertools::Itertools;

use super::{
    census::Census,
    id,
    words::{
        DESCRIPTIONS, GENES, GENOMES, KOS, TAXA, names_places, names_row_numbers, names_samples,
        names_sets,
    },
};
use crate::{
    Error, Note, Remedy, Result, Topic, markers,
    table::{
        Options, Reading, name_some,
        text::{CORNERS, is_numeric, plain},
    },
};

/// A column named for KOs that is blank in more first rows than this belongs to a long list of
/// genes, whose labelled ones come later.
const LEAST_UNLABELLED: usize = 19;
/// A sample lists at least this many features, which is more than share a value in a column of counts.
const LEAST_RUN: usize = 1000;

/// A header with this many marker genes somewhere in its names lists no samples.
const LEAST_MARKERS: usize = 20;

/// What a column holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// The names of the rows.
    Id,
    /// A sample's values, or a feature's if samples are in rows.
    Values,
    /// Descriptions, metadata or row numbers.
    Annotation,
    /// The gene of each row, beside its KO.
    Gene,
    /// The taxon of each row.
    Taxon,
    /// The sample of each row of a long table, by the column's name.
    Sample,
    /// Text that the whole table may yet show to be that.
    MaybeSample,
    /// Gene lengths, or one of the two ends of each gene.
    Length,
    /// Nothing, not even a name.
    Empty,
}

/// How the columns of [`Role::Length`] give lengths.
#[derive(Debug, Clone, Copy)]
pub(super) enum Ruler {
    /// In units of this many bases.
    Units(f64),
    /// As a gene's first and last base.
    Ends,
}

/// The roles of a table's columns.
pub(super) struct Columns<'a> {
    pub header: &'a [String],
    pub roles: Vec<Role>,
    /// The column of [`Role::Id`].
    pub id: usize,
    /// Whether each row is a sample.
    pub is_transposed: bool,
    /// The name of each column of values; empty for an only sample that has none.
    pub samples: Vec<&'a str>,
    pub ruler: Ruler,
    pub notes: Vec<Note>,
    /// The header as [`plain`] spells it.
    names: Vec<String>,
    census: Vec<Census>,
}

impl<'a> Columns<'a> {
    /// The roles for a `header` and the first `rows` below it.
    pub fn new(
        header: &'a [String],
        rows: &[Vec<Cow<'_, str>>],
        options: &Options,
    ) -> Result<Self> {
        let cells = |column: usize| rows.iter().filter_map(move |row| Some(&**row.get(column)?));
        let mut columns = Self {
            header,
            roles: Vec::new(),
            id: 0,
            is_transposed: false,
            samples: Vec::new(),
            ruler: Ruler::Units(1.0),
            notes: Vec::new(),
            names: header.iter().map(|name| plain(name)).collect(),
            census: (0..header.len()).map(|column| Census::of(cells(column))).collect(),
        };
        let orthologs = columns.ortholog_column();
        let features = header_features(header);
        let has_features = 2 * features.iter().filter(|&&is| is).count() >= header.len();
        columns.is_transposed = options.has(Reading::SamplesInRows)
            || (orthologs.is_none() && has_features && !options.has(Reading::SamplesInColumns));

        let mut gene = None;
        columns.id = match (&options.id_column, orthologs.filter(|_| !columns.is_transposed)) {
            (Some(name), _) => columns.named(name)?,
            (None, None) => {
                let is_labelled = |&column: &usize| {
                    let labels = options.ko_map.as_ref();
                    labels.is_some_and(|labels| cells(column).any(|id| labels.get(id).is_some()))
                };
                let ids = columns.first_ids();
                let texts = columns.all().filter(|&column| columns.census[column].is_text());
                [ids].into_iter().chain(texts).find(is_labelled).unwrap_or(ids)
            }
            (None, Some(orthologs)) => {
                gene = columns.gene_column(orthologs);
                gene.take_if(|_| options.ko_map.is_some()).unwrap_or(orthologs)
            }
        };
        if gene.is_some() {
            let text = format!("took the features from the column {}", header[columns.id]);
            columns.notes.push(Note::new(Topic::Guessed, text).remedy(Remedy::IdColumn));
        }
        let has_coordinates =
            match columns.all().filter(|&c| names_places(&columns.names[c])).collect_vec()[..] {
                // The start and the end of an experiment are samples.
                [start, end] if gene.is_none() => {
                    cells(start).zip(cells(end)).all(|(start, end)| {
                        start.parse().ok().zip(end.parse().ok()).map_or(
                            !is_numeric(start) || !is_numeric(end),
                            |(start, end): (u64, u64)| start < end,
                        )
                    })
                }
                ref all => all.len() > 1,
            };
        let is_long = columns.all().any(|column| columns.holds_samples(column))
            && !options.has(Reading::SamplesInColumns);
        let first = columns.first();
        let role = |column: usize| {
            let (name, cells) = (&*columns.names[column], &columns.census[column]);
            if column == columns.id {
                Role::Id
            } else if columns.is_empty(column) {
                Role::Empty
            } else if columns.is_transposed {
                let is_feature = match has_features {
                    true => features[column],
                    false => !cells.is_text() && !header[column].is_empty(),
                };
                if is_feature { Role::Values } else { Role::Annotation }
            } else if Some(column) == gene {
                Role::Gene
            } else if is_long && columns.holds_samples(column) {
                Role::Sample
            } else if (TAXA.contains(&name) && (cells.is_text() || is_long))
                || (GENOMES.contains(&name) && is_long)
            {
                Role::Taxon
            } else if (column < columns.id
                && (names_row_numbers(name) || (column == first && cells.is_row_numbers())))
                || (has_coordinates && names_places(name))
                || ((DESCRIPTIONS.contains(&name) || KOS.contains(&name))
                    && 2 * cells.numbers <= cells.filled)
            {
                Role::Annotation
            } else {
                Role::Values
            }
        };
        columns.roles = columns.all().map(role).collect();
        if columns.is_transposed {
            columns.samples = columns.with(Role::Values).map(|column| &*header[column]).collect();
        } else {
            columns.choose_values(rows, options)?;
        }
        Ok(columns)
    }

    /// The columns that have `role`.
    pub fn with(&self, role: Role) -> impl Iterator<Item = usize> {
        self.roles.iter().positions(move |&other| other == role)
    }

    /// Whether a column lists the rows under pathways or other sets.
    pub fn has_sets(&self) -> bool {
        self.with(Role::Annotation).any(|column| names_sets(&self.names[column]))
    }

    fn all(&self) -> std::ops::Range<usize> {
        0..self.header.len()
    }

    fn is_empty(&self, column: usize) -> bool {
        self.header[column].is_empty() && self.census[column].filled == 0
    }

    fn first(&self) -> usize {
        self.all().find(|&column| !self.is_empty(column)).unwrap_or(0)
    }

    fn named(&self, name: &str) -> Result<usize> {
        let exact = self.header.iter().position(|other| other == name);
        exact.or_else(|| self.names.iter().position(|other| *other == plain(name))).ok_or_else(
            || {
                Error::invalid(format!(
                    "there is no column {name:?}; there are {}",
                    name_some(self.header)
                ))
            },
        )
    }

    /// Whether a column names each row's sample, as in a long table.
    fn holds_samples(&self, column: usize) -> bool {
        let (name, cells, ids) = (&self.names[column], &self.census[column], &self.census[self.id]);
        // Numbers under such a name may be a sample's values, unless they mark runs of rows.
        let are_numbered = || {
            let is_only =
                !self.names.iter().any(|other| other != name && other.starts_with("sample"));
            let are_runs = column < self.id
                || 2 * ids.distinct <= ids.rows
                || cells.distinct * LEAST_RUN <= cells.rows;
            name.starts_with("sample") && is_only && self.header.len() > 2 && are_runs
        };
        column != self.id
            && names_samples(name)
            && (cells.has_repeats() || ids.has_repeats())
            && (cells.is_text() || are_numbered())
    }

    /// The first column if it holds orthologs, or else one of KOs before one of COGs.
    fn ortholog_column(&self) -> Option<usize> {
        let first = self.first();
        let holds = |&column: &usize| {
            let cells = &self.census[column];
            // A table of pathways may list the members of each.
            let are_members = names_sets(&self.names[first]) && 2 * cells.lists > cells.orthologs;
            let is_named = KOS.contains(&&*self.names[column]);
            let is_blank = column != first
                && cells.numbers == 0
                && (!cells.is_text() || cells.distinct == 1)
                && cells.rows > LEAST_UNLABELLED;
            (cells.is_orthologs() || (is_named && (cells.kos > 0 || is_blank))) && !are_members
        };
        let rank = |&column: &usize| {
            let cells = &self.census[column];
            (
                column != first,
                cells.kos < cells.orthologs,
                !KOS.contains(&&*self.names[column]),
                std::cmp::Reverse(cells.orthologs),
            )
        };
        self.all().filter(holds).min_by_key(rank)
    }

    /// The column of the genes whose orthologs stand in another: by its name, or as text that never repeats.
    fn gene_column(&self, orthologs: usize) -> Option<usize> {
        let others = || self.all().rev().filter(|&column| column != orthologs);
        let by_name = others().filter(|&column| GENES.contains(&&*self.names[column]));
        by_name.max_by_key(|&column| self.census[column].distinct).or_else(|| {
            let column = self.first_ids();
            let (name, cells) = (&*self.names[column], &self.census[column]);
            let is_other = names_sets(name) || names_samples(name) || TAXA.contains(&name);
            (column != orthologs && cells.is_text() && !cells.has_repeats() && !is_other)
                .then_some(column)
        })
    }

    /// The column of ids if none holds orthologs: the first, after row numbers and samples.
    fn first_ids(&self) -> usize {
        let (first, census, names) = (self.first(), &self.census, &self.names);
        let is_sample = |column: usize| names_samples(&names[column]);
        if self.is_transposed
            && let Some(column) = self.all().find(|&c| {
                is_sample(c) && (names[c].starts_with("sample") || !census[c].has_repeats())
            })
        {
            return column;
        }
        let has_row_numbers = census[first].is_row_numbers()
            && census.get(first + 1).is_some_and(Census::is_text)
            && !DESCRIPTIONS.contains(&&*names[first + 1]);
        let start = first + usize::from(has_row_numbers);
        let is_corner = |column: usize| CORNERS.contains(&&*names[column]);
        let mut texts = (first..names.len()).filter(|&column| census[column].is_text());
        if is_sample(start) && census[start].has_repeats() {
            let others = texts.filter(|&column| !is_sample(column)).rev();
            return others.max_by_key(|&c| (is_corner(c), census[c].distinct)).unwrap_or(start);
        }
        if names_sets(&names[start]) && census[start].has_repeats() {
            // Of the levels of a hierarchy, the finest holds the features.
            let levels = texts.filter(|&column| is_corner(column) || names_sets(&names[column]));
            return levels.max_by_key(|&column| census[column].distinct).unwrap_or(start);
        }
        let by_corner = texts.find(|&column| is_corner(column));
        by_corner.filter(|_| !is_corner(first) && !census[first].is_text()).unwrap_or(start)
    }
}

/// Which names of a header are orthologs. A name that only holds one, as `K10001_gut` does, may be a
/// sample's, unless the header has the marker genes.
fn header_features(header: &[String]) -> Vec<bool> {
    let (found, markers) =
        (header.iter().map(|name| id::find(name)).collect_vec(), markers::universal());
    let kos = found.iter().flatten().filter_map(|found| crate::Ko::parse(&found.orthologs[0]));
    let has_markers = kos.filter(|ko| markers.contains(ko)).count() >= LEAST_MARKERS;
    found.iter().map(|found| found.as_ref().is_some_and(|f| f.is_plain || has_markers)).collect()
}
