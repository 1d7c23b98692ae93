//! Files that give genes their KOs.

mod columns;
mod layout;

use std::{
    borrow::Cow,
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use rustc_hash::FxHashMap;

use super::ids;
use crate::{Cause, Error, Ko, Result, io::Lines};
use layout::Layout;

/// The most labelled genes in one file.
const MAX_GENES: usize = 200_000_000;
/// The most lines in one row. A quote that stays open for longer was never meant to be closed.
const MAX_ROW_LINES: usize = 100;
/// Enough lines to reach a significant hit among KofamScan's weak ones.
const GLANCE_LINES: u64 = 1000;

/// The KOs of genes, from KofamScan, eggNOG-mapper, KOALA, Bakta, DRAM, anvi'o, a KEGG link list, or
/// any list of ids and KOs.
#[derive(Debug, Default)]
pub struct Labels {
    path: PathBuf,
    /// The KOs of each labelled gene, in the file's order.
    kos: Vec<Vec<Ko>>,
    /// Places in `kos`, by id.
    by_id: FxHashMap<Box<str>, usize>,
    /// The same by the gene within a longer id, such as KEGG's or NCBI's.
    by_wrapped: FxHashMap<Box<str>, usize>,
    /// The genomes that the genes are said to be from.
    bins: BTreeSet<String>,
}

impl Labels {
    pub(super) fn new(path: &Path) -> Self {
        Self { path: path.to_owned(), ..Self::default() }
    }

    /// Reads a file that must hold labels.
    pub fn read(path: &Path) -> Result<Self> {
        Self::read_if_any(path)?.ok_or_else(|| {
            Error::in_file(
                path,
                "gives no gene a KO; expected significant hits of KofamScan, output of eggNOG-mapper or KOALA, a table with a column named KO, or lines of a gene id, a tab and a KO",
            )
        })
    }

    /// Reads a file that may be about something else.
    pub(super) fn read_if_any(path: &Path) -> Result<Option<Self>> {
        let (mut labels, mut layout) = (Self::new(path), Layout::default());
        let mut lines = Lines::open(path)?;
        while lines.advance()? {
            let mut text = Cow::Borrowed(lines.text());
            if layout.is_open(&text) {
                text = whole_row(&mut lines, &layout)?.into();
            }
            let was_kofam = layout == Layout::Kofam;
            let row = layout.read(&text);
            if layout == Layout::Kofam && !was_kofam {
                // What came before the first star was hits below their threshold.
                labels = Self::new(path);
            }
            if let Some(row) = row {
                labels.add(row.id, &row.kos);
                labels.bins.extend(row.bin.map(str::to_owned));
            }
            if labels.len() > MAX_GENES {
                return Err(lines
                    .error(format!("more than the limit of {MAX_GENES} labelled genes"))
                    .because(Cause::Limit));
            }
        }
        Ok((labels.len() > 0).then_some(labels))
    }

    /// Whether a file has a label among its first lines.
    pub(super) fn seem_to_be_in(path: &Path) -> bool {
        let Some(Ok(mut lines)) = path.is_file().then(|| Lines::open(path)) else { return false };
        let mut layout = Layout::default();
        while lines.advance().is_ok_and(|more| more && lines.number() <= GLANCE_LINES) {
            if layout.read(lines.text()).is_some() {
                return true;
            }
        }
        false
    }

    pub(super) fn add(&mut self, id: &str, kos: &[Ko]) {
        if kos.is_empty() {
            return;
        }
        let entry = *self.by_id.entry(id.into()).or_insert(self.kos.len());
        if entry == self.kos.len() {
            self.kos.push(Vec::new());
            self.by_wrapped.extend(ids::wrapped_gene(id).map(|gene| (gene.into(), entry)));
        }
        add_kos(&mut self.kos[entry], kos);
    }

    /// The sorted KOs of the gene with this id, in any of its [`ids::spellings`].
    pub fn get(&self, id: &str) -> Option<&[Ko]> {
        self.find(id).map(|entry| self.kos(entry))
    }

    /// The place of a gene among the labelled ones.
    pub(super) fn find(&self, id: &str) -> Option<usize> {
        ids::spellings(id).find_map(|id| self.by_id.get(id)).or(self.by_wrapped.get(id)).copied()
    }

    pub(super) fn kos(&self, entry: usize) -> &[Ko] {
        &self.kos[entry]
    }

    /// Every KO in the file, with repeats.
    pub fn all_kos(&self) -> impl Iterator<Item = Ko> {
        self.kos.iter().flatten().copied()
    }

    pub(super) fn bins(&self) -> &BTreeSet<String> {
        &self.bins
    }

    pub(super) fn len(&self) -> usize {
        self.kos.len()
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// The id of a labelled gene. It is slow, and meant for messages.
    pub(super) fn id(&self, entry: usize) -> &str {
        self.by_id.iter().find(|&(_, &at)| at == entry).map_or("", |(id, _)| id)
    }

    /// The fault that no label belongs to any gene of `source`, of which `gene` is one.
    pub fn mismatch(&self, source: &str, gene: &str) -> Error {
        Error::in_file(
            &self.path,
            format!(
                "the labels do not join the genes: this file has ids such as {:?}, and {source} has ids such as {gene:?}; use the labels that were made from these genes",
                self.id(0)
            ),
        ).because(Cause::Unsuitable)
    }
}

/// The row that starts on the current line, with spaces for the line breaks in its cells.
fn whole_row(lines: &mut Lines, layout: &Layout) -> Result<String> {
    let fault =
        lines.error("a quote opens a cell here and is never closed; close it or take it out");
    let mut row = lines.text().to_owned();
    for _ in 1..MAX_ROW_LINES {
        if !lines.advance()? {
            break;
        }
        row.extend([" ", lines.text()]);
        if !layout.is_open(&row) {
            return if row.matches('"').count().is_multiple_of(2) { Ok(row) } else { Err(fault) };
        }
    }
    Err(fault)
}

/// Adds to a sorted, distinct list of KOs.
pub(super) fn add_kos(kos: &mut Vec<Ko>, more: &[Ko]) {
    kos.extend_from_slice(more);
    kos.sort();
    kos.dedup();
}
